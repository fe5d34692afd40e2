// In the place of loop.cl, for weights in one of GGUF's block formats. The stages hold only B. Each
// warp copies its 16 rows into two slots of its own, which last for several k-steps each.
//
// Takes: A_PITCH, LOCAL_BYTES, MMA_K, OWN_START, STAGES, TILE_K, TMA_FEEDS
// Gives: add_products()

enum {
    SLOTS = 2,
    SLOT_BYTES = BLOCK_ROWS * A_PITCH,
    SLOT_K_STEPS = WARP_K / TILE_K,
    BATCH = 2, // instructions whose fragments are expanded while those before them run
};
STATIC_ASSERT(slots_fit_in_local_memory,
              OWN_START + SLICE_ITEMS / WARP * SLOTS * SLOT_BYTES <= LOCAL_BYTES);

// `first` is where the k-step starts in its slot. The last batch stays in flight.
INLINE void multiply_stage(acc_t *acc, const Extract *rows, int first, uint b) {
    Terms terms[2];
    FOR_EVERY (k, TILE_K, BATCH * MMA_K) {
        Fragments fragments[BATCH];
        FOR_EACH (i, BATCH) fragments[i] = expand(rows, terms, first + k + i * MMA_K);
        wgmma_begin();
        FOR_EACH (i, BATCH) wgmma(acc, fragments[i], b, k + i * MMA_K, 1);
        wgmma_commit();
        WGMMA_AWAIT_ALL_BUT(1);
    }
}

INLINE uint previous_empty_barrier(local uchar *memory, const Ring *ring) {
    return empty_barrier(memory, (ring->stage ? ring->stage : STAGES) - 1);
}

// A part of split-K may start and end anywhere in a slot, whose first k-step is `first`.
INLINE void multiply_slot(acc_t *acc, const local uchar **starts, const Work *work, int first,
                          Ring *ring, local uchar *memory, uint item) {
    Extract rows[2];
    FOR_EACH (i, SLOT_K_STEPS) {
        if (i * TILE_K % EXTRACT_K == 0)
            FOR_EACH (r, 2) read_extract(&rows[r], starts[r], i * TILE_K, item);
        if (first + i < work->k_step || first + i >= work->end) {
            mma_drain(acc); // or ptxas would see fragments rewritten in flight, and serialise wgmma
            continue;
        }
        uint b = from_first_lane(shared_address(stage_tiles(memory, ring->stage)));
        barrier_await(full_barrier(memory, ring->stage), ring->parity);
        if (!TMA_FEEDS) publish_local_writes();
        multiply_stage(acc, rows, i * TILE_K, b);
        if (item % WARP == 0 && first + i > work->k_step)
            barrier_arrive(previous_empty_barrier(memory, ring));
        advance(ring);
    }
}

// Past the end it commits an empty group, since each slot needs one.
INLINE void request_if_needed(const Call *call, const Work *work, Corner at, int slots_on,
                              local uchar *slot, uint lane) {
    if (work->end * TILE_K - at.k > slots_on * WARP_K) {
        at.k += slots_on * WARP_K;
        request_slot(call, at, 0, slot, lane);
    }
    commit_copies();
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, Ring *ring,
                         local uchar *memory, uint item) {
    uint warp = from_first_lane(item / WARP), lane = item % WARP;
    local uchar *slots = memory + OWN_START + warp * SLOTS * SLOT_BYTES;
    int first = work->k_step & -SLOT_K_STEPS, oldest = 0;
    Corner at = {work->batch, work->row + warp * BLOCK_ROWS, work->col, first * TILE_K};
    FOR_EACH (slot, SLOTS) request_if_needed(call, work, at, slot, slots + slot * SLOT_BYTES, lane);
    clear_accumulators(acc);
    NO_UNROLL
    for (; first < work->end; first += SLOT_K_STEPS, at.k += WARP_K) {
        const local uchar *starts[2];
        FOR_EACH (r, 2) {
            uint row = acc_row(lane, r);
            starts[r] = slots + oldest + row * A_PITCH + skew_of(row_start(call, at, row));
        }
        AWAIT_COPIES(SLOTS - 1);
        sync_warp();
        multiply_slot(acc, starts, work, first, ring, memory, item);
        sync_warp();
        request_if_needed(call, work, at, SLOTS, slots + oldest, lane);
        oldest = SLOT_BYTES - oldest;
    }
    mma_drain(acc);
    if (lane == 0) barrier_arrive(previous_empty_barrier(memory, ring));
}
