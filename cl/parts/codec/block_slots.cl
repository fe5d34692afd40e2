// Fills a warp's slots with weights in one of GGUF's block formats, as they are stored. A slot has
// WARP_K of each of 16 rows. The contract is in methods/rings/copy_vectors.cl, but B has no slots.
//
// cp.async moves aligned pieces, so a row keeps its skew, the place in a piece at which it starts.
//
// Takes: A_BLOCK_BYTES, A_BLOCK_LENGTH, A_PITCH
//   ROW_ALIGNMENT  of a warp's part of any row, in bytes
// Gives: B_SLOTS, WARP_BLOCKS, row_start(), skew_of(), request_slot()

enum {
    B_SLOTS = 0,
    WARP_BLOCKS = WARP_K / A_BLOCK_LENGTH,
    LINE_PIECES = (WARP_BLOCKS * A_BLOCK_BYTES + 2 * PIECE_BYTES - ROW_ALIGNMENT - 1) / PIECE_BYTES,
    SLOT_PIECES = BLOCK_ROWS * LINE_PIECES,
};
STATIC_ASSERT(a_row_fits_its_line, A_PITCH >= LINE_PIECES * PIECE_BYTES);

INLINE const global uchar *row_start(const Call *call, Corner at, uint row) {
    long pitch = (ulong)a_row_offset(call, 1) / A_BLOCK_LENGTH * A_BLOCK_BYTES;
    return a_address(call, a_offset(call, at.batch, at.row, at.k)) + row * pitch;
}

INLINE uint skew_of(const global uchar *start) {
    return (size_t)start & (PIECE_BYTES - ROW_ALIGNMENT);
}

// Of piece `index` of a slot: its row, and its byte in that row's line.
INLINE int2 place_of_piece(uint index) {
    return (int2)(index / LINE_PIECES, index % LINE_PIECES * PIECE_BYTES);
}

// What lies past the end of k or of m becomes zeros, whose scales are finite.
INLINE void request_edge(const Call *call, Corner at, uint slot, uint lane) {
    int bytes = (uint)clamp(call->k.length - at.k, 0, WARP_K) / A_BLOCK_LENGTH * A_BLOCK_BYTES;
    int rows = bytes ? call->m.length - at.row : 0;
    NO_UNROLL
    for (uint index = lane; index < SLOT_PIECES; index += WARP) {
        int2 place = place_of_piece(index);
        const global uchar *start = row_start(call, at, place.x);
        int from = place.y - skew_of(start);
        copy_part_of_piece(slot + place.x * A_PITCH + place.y, start + from,
                           place.x < rows ? clamp(bytes - from, 0, PIECE_BYTES) : 0);
    }
}

INLINE void request_whole(const Call *call, Corner at, uint slot, uint lane) {
    FOR_EVERY (first, SLOT_PIECES, WARP) {
        int2 place = place_of_piece(first + lane);
        const global uchar *start = row_start(call, at, place.x);
        if (first + WARP <= SLOT_PIECES || place.x < BLOCK_ROWS)
            copy_piece(slot + place.x * A_PITCH + place.y, start - skew_of(start) + place.y, true);
    }
}

// A skewed row's last piece reaches past it, so the matrix must go on after it.
INLINE void request_slot(const Call *call, Corner at, int block, local uchar *slot, uint lane) {
    at.row += block * BLOCK_ROWS;
    int rows_after = call->m.length - at.row - BLOCK_ROWS, k_after = call->k.length - at.k - WARP_K;
    bool goes_on = ROW_ALIGNMENT == PIECE_BYTES || k_after >= WARP_K ||
                   (rows_after > 0 && a_row_offset(call, 1) >= WARP_K);
    if (rows_after >= 0 && k_after >= 0 && goes_on)
        request_whole(call, at, shared_address(slot), lane);
    else
        request_edge(call, at, shared_address(slot), lane);
}
