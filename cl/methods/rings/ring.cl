// A warp's own ring of slots in local memory, filled by cp.async. For each k-step it brings B_SLOTS
// slots of B, each with 8 columns and B_SLOT_K values of k, then a slot for each block of A:
//   ring_start(&ring, call, work, slots, warp, lane)
//   ring_take_b(&ring, call, vectors, lane), ring_take_a(&ring, call, vectors, lane)
// Each take waits for the oldest slot, reads it, and starts the next copy into it.
//
// Takes: A_BITS, A_PITCH, A_SCALES_ELEMENTS, A_TILE_BYTES, A_VECTOR, B_PITCH, B_VECTOR, HAS_A_ZERO,
// LANES, MMA_M, TILE_K
//   RING_SLOTS  the slots in a ring
// Gives: SLOT_BYTES, B_SLOTS, B_SLOT_PIECES, Ring, ring_start(), ring_take_b(), ring_take_a()

enum {
    SLOT_BYTES = A_TILE_BYTES,
    B_SLOT_K = B_PITCH / OPERAND_BYTES,
    B_SLOTS = COL_BLOCKS * WARP_K / B_SLOT_K,
    B_SLOT_PIECES = B_PITCH / PIECE_BYTES / QUAD, // that a lane reads
};
STATIC_ASSERT(a_slot_holds_a_block_of_a, SLOT_BYTES >= BLOCK_ROWS * A_PITCH);
STATIC_ASSERT(a_slot_holds_a_block_of_b, SLOT_BYTES >= BLOCK_COLS * B_PITCH);

typedef struct {
    local uchar *slots;
    int oldest;
    int batch, row, col;
    int next, k, end; // the next copy: its number within its k-step, and the warp's k there
} Ring;

// Two rows are read at once, so odd rows swap their halves to lie in other banks.
INLINE int a_slot_offset(uint row, uint k) {
    return row * A_PITCH + (k * A_BITS / 8 ^ row % 2 * (A_PITCH / 2));
}

INLINE void request_a(const Ring *ring, const Call *call, int block, local uchar *slot, uint lane) {
    enum { ROW_LANES = A_PITCH / PIECE_BYTES, ROWS_AT_ONCE = LANES / ROW_LANES };
    int block_row = ring->row + block * MMA_M;
#if A_SCALES_ELEMENTS
    a_scale_request(call, ring->batch, block_row, ring->k, slot, lane);
#endif
#if HAS_A_ZERO
    a_zero_request(call, ring->batch, block_row, ring->k, slot, lane);
#endif
    int row = lane / ROW_LANES, k = lane % ROW_LANES * A_VECTOR;
    int rows_left = ring->k + k < call->k.length ? call->m.length - block_row - row : 0;
    const global uchar *from =
        a_address(call, a_offset(call, ring->batch, block_row + row, ring->k + k));
    FOR_EVERY (r, MMA_M, ROWS_AT_ONCE) {
        copy_piece(shared_address(slot) + a_slot_offset(row, k) + r * A_PITCH, from, r < rows_left);
        from += (long)a_row_offset(call, 1) * (ROWS_AT_ONCE * A_BITS / 8);
    }
}

INLINE void request_b(const Ring *ring, const Call *call, uint index, local uchar *slot,
                      uint lane) {
    enum { COL_LANES = B_PITCH / PIECE_BYTES, COLS_AT_ONCE = LANES / COL_LANES };
    int slot_col = ring->col + index % COL_BLOCKS * BLOCK_COLS;
    int slot_k = ring->k + index / COL_BLOCKS * B_SLOT_K;
    int col = lane / COL_LANES, k = lane % COL_LANES * B_VECTOR;
    int cols_left = slot_k + k < call->k.length ? call->n.length - slot_col - col : 0;
    const global uchar *from =
        b_address(call, b_offset(call, ring->batch, slot_col + col, slot_k + k));
    FOR_EVERY (c, BLOCK_COLS, COLS_AT_ONCE) {
        copy_piece(shared_address(slot) + b_local_offset(col, k) + c * B_PITCH, from,
                   c < cols_left);
        from += (long)b_row_offset(call, 1) * (COLS_AT_ONCE * OPERAND_BYTES);
    }
}

// Past the end of k it commits an empty group. await_oldest() counts groups, so each slot needs
// one.
INLINE void request_next(Ring *ring, const Call *call, local uchar *slot, uint lane) {
    if (ring->k < ring->end && ring->next < B_SLOTS)
        request_b(ring, call, ring->next, slot, lane);
    else if (ring->k < ring->end)
        request_a(ring, call, ring->next - B_SLOTS, slot, lane);
    commit_copies();
    if (++ring->next < B_SLOTS + ROW_BLOCKS) return;
    ring->next = 0;
    if (ring->k < ring->end) ring->k += TILE_K;
}

INLINE void ring_start(Ring *ring, const Call *call, const Work *work, local uchar *slots,
                       uint warp, uint lane) {
    *ring = (Ring){.slots = slots, .batch = work->batch, .row = work->row, .col = work->col};
    ring->k = work->k_step * TILE_K + warp * WARP_K;
    ring->end = work->end * TILE_K;
    FOR_EACH (slot, RING_SLOTS) request_next(ring, call, slots + slot * SLOT_BYTES, lane);
}

INLINE const local uchar *await_oldest(const Ring *ring) {
    AWAIT_COPIES(RING_SLOTS - 1);
    sync_warp();
    return ring->slots + ring->oldest;
}

INLINE void replace_oldest(Ring *ring, const Call *call, uint lane) {
    sync_warp();
    request_next(ring, call, ring->slots + ring->oldest, lane);
    ring->oldest = ring->oldest == (RING_SLOTS - 1) * SLOT_BYTES ? 0 : ring->oldest + SLOT_BYTES;
}

// Gives the vectors of B that multiply the lane's vectors of A, in order of k.
INLINE void ring_take_b(Ring *ring, const Call *call, Bits *vectors, uint lane) {
    enum { TURN_PIECES = A_VECTOR / B_VECTOR };
    const local uchar *slot = await_oldest(ring);
    FOR_EACH (i, B_SLOT_PIECES) {
        int k = vector_k(lane, i / TURN_PIECES * 2) + i % TURN_PIECES * B_VECTOR;
        vectors[i] = load_local(slot + b_local_offset(lane / QUAD, k), PIECE_BYTES);
    }
    replace_oldest(ring, call, lane);
}

INLINE void ring_take_a(Ring *ring, const Call *call, a_Loaded *vectors, uint lane) {
    const local uchar *slot = await_oldest(ring);
    Bits scales[LANE_VECTORS], zeros[LANE_VECTORS];
    FOR_EACH (v, LANE_VECTORS) scales[v] = zeros[v] = no_bits();
#if A_SCALES_ELEMENTS
    a_scale_take(scales, slot, lane);
#endif
#if HAS_A_ZERO
    a_zero_take(zeros, slot, lane);
#endif
    FOR_EACH (v, LANE_VECTORS) {
        int offset = a_slot_offset(vector_row(lane, v), vector_k(lane, v));
        vectors[v] = a_assemble(load_local(slot + offset, PIECE_BYTES), scales[v], zeros[v]);
    }
    replace_oldest(ring, call, lane);
}
