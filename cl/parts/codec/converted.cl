// The codec for elements whose type is not the operands'. The contract is in same.cl.
//
// Takes: OPERAND_BITS, THIS_PLANES, THIS_TYPE, THIS_VECTOR
// Gives: this_Loaded, this_fetch(), this_operands(), this_assemble()

STATIC_ASSERT(this_operands_fit_in_bits, 8 * sizeof(Bits) >= THIS_VECTOR * OPERAND_BITS);

typedef Bits this_Loaded;

INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    return this_load_if(call, inside, offset, THIS_VECTOR);
}

INLINE this_Loaded this_assemble(Bits elements, Bits scale, Bits zero) { return elements; }

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    wide_t values[THIS_VECTOR];
    FOR_EACH (i, THIS_VECTOR) values[i] = CONCAT(decode_, THIS_TYPE)(loaded, i);
#if THIS_PLANES == 3
    FOR_EACH (i, THIS_VECTOR) values[i] = bf16_part(values[i], plane);
#endif
    return put_operands(values, THIS_VECTOR, plane);
}
