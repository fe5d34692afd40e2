// Reads a piece of a line of Q, K or V: LINE_PIECE adjacent elements, from a multiple of that.
//   this_fetch(&piece, call, place, col)   the stored bits; zeros outside the tensor
//   this_decode(&piece, i)                 element i of them
// blocks.cl does the same for block formats.
//
// Takes: THIS_BITS, THIS_TYPE, THIS_VECTOR
//   LINE_PIECE        the elements in a piece
//   THIS_LENGTH  the elements in a line of Q, K, V or the output: its head size
// Gives: this_Piece, this_fetch(), this_decode()

typedef Bits this_Piece;

INLINE void this_fetch(this_Piece *piece, const Call *call, const Place *at, int col) {
    enum { BYTES = THIS_VECTOR * THIS_BITS / 8 };
    offset_t line = this_offset(call, at), step = THIS_VECTOR > 1 ? 1 : call->this_tensor.col;
    FOR_EACH (w, LINE_PIECE * THIS_BITS / 32) piece->word[w] = 0;
    FOR_EVERY (i, LINE_PIECE, THIS_VECTOR) {
        if (!at->is_inside || col + i >= THIS_LENGTH) continue;
        Bits part = load_global(this_address(call, line + (col + i) * step), BYTES);
        FOR_EACH (w, (BYTES + 3) / 4)
            piece->word[i * THIS_BITS / 32 + w] |= part.word[w] << i * THIS_BITS % 32;
    }
}

INLINE float this_decode(const this_Piece *piece, int i) {
    return CONCAT(decode_, THIS_TYPE)(piece, i);
}
