// Reads a piece of K or V in a block format. The contract is in vectors.cl.
//
// Takes: LINE_PIECE, THIS_LENGTH
//   THIS_BLOCK_LENGTH, THIS_BLOCK_BYTES  the elements in a block, and its size
// Gives: this_Piece, this_block(), this_fetch(), this_decode()

typedef this_Excerpt this_Piece;

INLINE const global uchar *this_block(const Call *call, offset_t offset) {
    return call->this_tensor.data + (ulong)offset / THIS_BLOCK_LENGTH * THIS_BLOCK_BYTES;
}

INLINE void this_fetch(this_Piece *piece, const Call *call, const Place *at, int col) {
    this_load_excerpt(piece, this_block(call, this_offset(call, at) + col),
                      (uint)col % THIS_BLOCK_LENGTH, LINE_PIECE,
                      at->is_inside && col < THIS_LENGTH);
}

INLINE float this_decode(const this_Piece *piece, int i) {
    return this_scale_and_min(piece).x * this_code(piece, i);
}
