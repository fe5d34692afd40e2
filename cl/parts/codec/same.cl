// A codec turns THIS_VECTOR stored elements into operands. It has two halves, so that a loop can do
// other work while the loads are under way:
//   this_Loaded this_fetch(call, batch, row, col, offset, inside)   zero where not inside
//   Bits this_operands(&loaded, plane)
// A codec that converts also takes a vector that the loop has loaded by itself, with a single scale
// and zero point:
//   this_Loaded this_assemble(elements, scale, zero)
// This codec is for elements that are stored in the operands' type.
//
// Takes: THIS_VECTOR
// Gives: this_Loaded, this_fetch(), this_operands()

typedef Bits this_Loaded;

INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    return this_load_if(call, inside, offset, THIS_VECTOR);
}

INLINE Bits this_operands(const this_Loaded *loaded, int plane) { return *loaded; }
