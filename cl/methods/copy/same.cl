// finish_piece(call, batch, line, first, &elements) gives the bits that D gets for a piece of A.
// This one keeps the elements as they are.
//
// Takes: nothing
// Gives: finish_piece()

INLINE uint4 finish_piece(const Call *call, int batch, int line, int first, const Bits *elements) {
    return words_from(elements, 0);
}
