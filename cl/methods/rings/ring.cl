// A warp's own ring of slots in local memory, filled by cp.async:
//   ring_start(&ring, call, work, slots, warp, lane)
//   await_oldest(&ring)                 gives the oldest slot, once its copy has landed
//   replace_oldest(&ring, call, lane)   starts the next copy into that slot
//
// Takes: A_PITCH, A_TILE_BYTES, TILE_K
//   RING_SLOTS  the slots in a ring
// Gives: SLOT_BYTES, Ring, ring_start(), await_oldest(), replace_oldest()

enum { SLOT_BYTES = A_TILE_BYTES };
STATIC_ASSERT(a_slot_holds_a_block_of_a, SLOT_BYTES >= BLOCK_ROWS * A_PITCH);

typedef struct {
    local uchar *slots;
    int oldest;
    Corner corner; // of the next copy's k-step
    int next, end; // that copy's number within its k-step, and the k at which the work ends
} Ring;

// Past the end of k it commits an empty group. await_oldest() counts groups, so each slot needs
// one.
INLINE void request_next(Ring *ring, const Call *call, local uchar *slot, uint lane) {
    if (ring->corner.k < ring->end) request_slot(call, ring->corner, ring->next, slot, lane);
    commit_copies();
    if (++ring->next < B_SLOTS + ROW_BLOCKS) return;
    ring->next = 0;
    if (ring->corner.k < ring->end) ring->corner.k += TILE_K;
}

INLINE void ring_start(Ring *ring, const Call *call, const Work *work, local uchar *slots,
                       uint warp, uint lane) {
    *ring = (Ring){.slots = slots, .corner = corner_of(work, work->k_step, warp)};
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
