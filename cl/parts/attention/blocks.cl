// Reads a piece of K or V in a block format. The contract is in vectors.cl.
//
// Takes: HAS_PAGES, LINE_PIECE, THIS_LENGTH
//   THIS_BLOCK_LENGTH, THIS_BLOCK_BYTES  the elements in a block, and its size
// Gives: this_Piece, this_block(), this_fetch(), this_decode()

typedef this_Excerpt this_Piece;

INLINE const global uchar *this_block(const Call *call, offset_t offset) {
    return call->this_tensor.data + (ulong)offset / THIS_BLOCK_LENGTH * THIS_BLOCK_BYTES;
}

// A test would make each piece wait for the one before. So a place outside reads the first key
// instead, which must exist, and loses its scale.
INLINE void this_fetch(this_Piece *piece, const Call *call, const Place *at, int col) {
    int within = min(col, THIS_LENGTH - LINE_PIECE);
    this_load_excerpt(piece, this_block(call, this_offset(call, at) + within),
                      (uint)within % THIS_BLOCK_LENGTH, LINE_PIECE, !HAS_PAGES || call->pool > 0);
    piece->head.start.x &= -(uint)(at->is_inside && col == within);
}

INLINE float this_decode(const this_Piece *piece, int i) {
    return this_scale_and_min(piece).x * this_code(piece, i);
}
