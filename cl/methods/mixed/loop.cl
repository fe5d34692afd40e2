// The consumers' loop over stages of weights that TMA has brought as they are stored. Each slice
// takes its own part of every k-step, so that a small tile too keeps several warpgroups busy.
//
// Takes: A_BOX_BYTES, A_K_MAJOR, A_TILE_BYTES, B_IN_STAGE, B_LOCAL_K_MAJOR, B_TILE_BYTES,
// LOCAL_BYTES, SLICES, SUMS_GROUPS, TILE_K, TMA_FEEDS, TMA_LINE_BYTES
//   OWN_START  the offset of the method's own local memory, which comes last
// Gives: add_products()

enum { SUM_PIECES = ACCUMULATORS / 4, SLICE_BYTES = ACCUMULATORS * SLICE_ITEMS * sizeof(acc_t) };
STATIC_ASSERT(slices_fit_in_local_memory, OWN_START + (SLICES - 1) * SLICE_BYTES <= LOCAL_BYTES);

INLINE void sync_consumers(void) { PTX("bar.sync 1, %0;" ::"n"(SLICES * SLICE_ITEMS) : "memory"); }

// Adds the other slices' accumulators to the first one's, in a fixed order.
INLINE void add_slices(acc_t *acc, local uchar *memory, int slice, uint item) {
    local float4 *pieces = (local float4 *)(memory + OWN_START) + item;
    sync_consumers(); // the first slice has read those of the tile before
    FOR_EACH (p, SUM_PIECES) {
        const acc_t *four = &acc[4 * p];
        if (slice > 0)
            pieces[((slice - 1) * SUM_PIECES + p) * SLICE_ITEMS] =
                (float4)(four[0], four[1], four[2], four[3]);
    }
    sync_consumers();
    if (slice > 0) return;
    FOR_EACH (p, (SLICES - 1) * SUM_PIECES) {
        float4 piece = pieces[p * SLICE_ITEMS];
        acc_t *four = &acc[p % SUM_PIECES * 4];
        four[0] += piece.x, four[1] += piece.y, four[2] += piece.z, four[3] += piece.w;
    }
}

// `depth` is what is left of k from this k-step on. No box of B that lies past it may be read.
INLINE void multiply_stage(acc_t *acc, const local uchar *stage, const Quantisers *quantisers,
                           int step, int depth, int slice, uint item) {
    enum {
        A_APART = A_K_MAJOR ? A_TILE_BYTES / SLICES : SLICE_K * A_BOX_BYTES,
        B_APART = B_LOCAL_K_MAJOR ? B_TILE_BYTES / SLICES : SLICE_K * TMA_LINE_BYTES,
    };
    // ptxas keeps the descriptors in uniform registers only if it knows that all lanes agree.
    uint b = from_first_lane(shared_address(stage + B_IN_STAGE) + slice * B_APART);
    Part part = {stage + slice * A_APART, b, quantisers, step};
    depth -= slice * SLICE_K;
    if (depth > BOX_K) {
        multiply_part(acc, &part, SLICE_K, item);
        return;
    }
    mma_drain(acc); // or ptxas would see fragments rewritten in flight, and serialise wgmma
    if (depth > 0) multiply_part(acc, &part, BOX_K, item);
    mma_drain(acc);
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, Ring *ring,
                         local uchar *memory, uint item) {
    int slice = own_slice(), previous = 0;
    bool releases = item % WARP == 0;
    Quantisers next;
    load_quantisers(&next, call, work, work->k_step, slice, item);
    clear_accumulators(acc);
    NO_UNROLL
    for (int first = work->k_step; first < work->end; first += STRETCH) {
        Quantisers now = next;
        load_quantisers(&next, call, work, first + STRETCH, slice, item);
        NO_UNROLL
        for (int k_step = first; k_step < min(first + STRETCH, work->end); k_step++) {
            barrier_await(full_barrier(memory, ring->stage), ring->parity);
            if (TMA_FEEDS < 2) publish_local_writes();
            multiply_stage(acc, stage_tiles(memory, ring->stage), &now, k_step - first,
                           call->k.length - k_step * TILE_K, slice, item);
            if (releases && (SUMS_GROUPS || k_step > work->k_step))
                barrier_arrive(empty_barrier(memory, SUMS_GROUPS ? ring->stage : previous));
            previous = ring->stage;
            advance(ring);
        }
    }
    if (!SUMS_GROUPS) mma_drain(acc);
    if (!SUMS_GROUPS && releases) barrier_arrive(empty_barrier(memory, previous));
    if (SLICES > 1) add_slices(acc, memory, slice, item);
}
