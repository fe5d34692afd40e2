// Dequantises a piece of a block format, which is one vector of A. The contract is in piece.cl.
//
// Takes: A_VECTOR
// Gives: gather_piece()

STATIC_ASSERT(a_piece_is_one_vector, PIECE == A_VECTOR);

INLINE uint4 gather_piece(const Call *call, int batch, int line, int first) {
    a_Loaded loaded = a_fetch(call, batch, line, first, a_offset(call, batch, line, first),
                              (line < call->m.length) & (first < call->k.length));
    Bits operands = a_operands(&loaded, 0);
    return words_from(&operands, 0);
}
