// Fills a ring's slots with weights that lie in aligned vectors. For each k-step there are B_SLOTS
// slots of B, each with 8 columns and B_SLOT_K values of k, then a slot for each block of A.
// A B that is split into planes has no slots.
//   request_slot(call, corner, index, slot, lane)   starts the copy of slot `index` of a k-step
//
// Takes: A_BITS, A_PITCH, A_SCALES_ELEMENTS, A_TILE_BYTES, A_VECTOR, B_PITCH, B_PLANES, B_VECTOR,
// HAS_A_ZERO, LANES, MMA_M
// Gives: B_SLOTS, B_SLOT_PIECES, a_slot_offset(), request_slot()

enum {
    B_SLOT_K = B_PITCH / OPERAND_BYTES,
    B_SLOTS = B_PLANES > 1 ? 0 : COL_BLOCKS *WARP_K / B_SLOT_K,
    B_SLOT_PIECES = B_PITCH / PIECE_BYTES / QUAD, // that a lane reads
};
STATIC_ASSERT(a_slot_holds_a_block_of_b, A_TILE_BYTES >= BLOCK_COLS * B_PITCH);

// The rows that are read at once must lie in different banks: two, or with ldmatrix eight.
INLINE int a_slot_offset(uint row, uint k) {
    uint swizzle = B_PLANES > 1 ? row % HALF_ROWS * PIECE_BYTES : row % 2 * (A_PITCH / 2);
    return row * A_PITCH + (k * A_BITS / 8 ^ swizzle);
}

INLINE void request_a(const Call *call, Corner at, int block, local uchar *slot, uint lane) {
    enum { ROW_LANES = A_PITCH / PIECE_BYTES, ROWS_AT_ONCE = LANES / ROW_LANES };
    int block_row = at.row + block * MMA_M;
#if A_SCALES_ELEMENTS
    a_scale_request(call, at.batch, block_row, at.k, slot, lane);
#endif
#if HAS_A_ZERO
    a_zero_request(call, at.batch, block_row, at.k, slot, lane);
#endif
    int row = lane / ROW_LANES, k = lane % ROW_LANES * A_VECTOR;
    int rows_left = at.k + k < call->k.length ? call->m.length - block_row - row : 0;
    const global uchar *from = a_address(call, a_offset(call, at.batch, block_row + row, at.k + k));
    FOR_EVERY (r, MMA_M, ROWS_AT_ONCE) {
        int within = B_PLANES > 1 ? r % HALF_ROWS : 0; // the rows over which the swizzle changes
        copy_piece(shared_address(slot) + a_slot_offset(row + within, k) + (r - within) * A_PITCH,
                   from, r < rows_left);
        from += (long)a_row_offset(call, 1) * (ROWS_AT_ONCE * A_BITS / 8);
    }
}

INLINE void request_b(const Call *call, Corner at, uint index, local uchar *slot, uint lane) {
    enum { COL_LANES = B_PITCH / PIECE_BYTES, COLS_AT_ONCE = LANES / COL_LANES };
    int slot_col = at.col + index % COL_BLOCKS * BLOCK_COLS;
    int slot_k = at.k + index / COL_BLOCKS * B_SLOT_K;
    int col = lane / COL_LANES, k = lane % COL_LANES * B_VECTOR;
    int cols_left = slot_k + k < call->k.length ? call->n.length - slot_col - col : 0;
    const global uchar *from =
        b_address(call, b_offset(call, at.batch, slot_col + col, slot_k + k));
    FOR_EVERY (c, BLOCK_COLS, COLS_AT_ONCE) {
        copy_piece(shared_address(slot) + b_local_offset(col, k) + c * B_PITCH, from,
                   c < cols_left);
        from += (long)b_row_offset(call, 1) * (COLS_AT_ONCE * OPERAND_BYTES);
    }
}

INLINE void request_slot(const Call *call, Corner at, int index, local uchar *slot, uint lane) {
    if (index < B_SLOTS)
        request_b(call, at, index, slot, lane);
    else
        request_a(call, at, index - B_SLOTS, slot, lane);
}
