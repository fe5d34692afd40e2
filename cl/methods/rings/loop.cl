// For weights of 4 or 8 bits times a few columns, where dequantising takes nearly as long as
// reading. Each warp feeds itself through its own ring in local memory, so no warp waits for
// another until the end. A warp holds one k-step of B in registers, and multiplies each block of A
// by it. The accumulators lie in local memory, so that the loop over the blocks can stay rolled,
// which is faster for tall tiles.
// The file for the weights' kind gives that:
//   load_ahead(&ahead, call, corner, end, lane)   starts any loads that go around the ring
//   multiply_k_step(&ring, &ahead, call, corner, own_acc, lane)
//
// Takes: ACC_ROWS, ACC_RUNS, LANES, LOCAL_BYTES, MMA_M, RING_SLOTS, TILE_K, TILE_M,
// TILE_N
//   RINGS_BYTES  the local memory of all the rings; the accumulators follow it
// Gives: add_products()

enum { WARP_ACCUMULATORS = TILE_M * TILE_N };
STATIC_ASSERT(rings_are_the_hosts, RINGS_BYTES == WARPS * RING_SLOTS * SLOT_BYTES);
STATIC_ASSERT(accumulators_fit_in_local_memory,
              RINGS_BYTES + WARPS * WARP_ACCUMULATORS * sizeof(acc_t) <= LOCAL_BYTES);

INLINE void reduce_warps(acc_t *acc, const local acc_t *all_acc, uint item) {
    FOR_EACH (run, ACC_RUNS) {
        uint row = acc_row(item, 0), col = acc_col(item, run);
        const local acc_t *first =
            all_acc + acc_offset(col / BLOCK_COLS, row % HALF_ROWS * QUAD + col % BLOCK_COLS / 2) +
            row / HALF_ROWS * 2 + col % 2;
        FOR_EACH (r, ACC_ROWS) {
            FOR_EACH (warp, WARPS)
                acc[acc_index(r, run)] += first[warp * WARP_ACCUMULATORS + r * MMA_M * TILE_N];
        }
    }
    issue_loads(); // otherwise each result would be read only after the one before is stored
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *memory,
                         uint item) {
    uint warp = from_first_lane(item / LANES), lane = item % LANES;
    Ahead ahead;
    load_ahead(&ahead, call, corner_of(work, work->k_step, warp), work->end * TILE_K, lane);
    Ring ring;
    ring_start(&ring, call, work, memory + warp * RING_SLOTS * SLOT_BYTES, warp, lane);
    local acc_t *all_acc = (local acc_t *)(memory + RINGS_BYTES);
    local acc_t *own_acc = all_acc + warp * WARP_ACCUMULATORS;
    FOR_EACH (block, ROW_BLOCKS * COL_BLOCKS)
        *(local float4 *)(own_acc + acc_offset(block, lane)) = 0;
    NO_UNROLL
    for (int k_step = work->k_step; k_step < work->end; k_step++)
        multiply_k_step(&ring, &ahead, call, corner_of(work, k_step, warp), own_acc, lane);
    sync_group();
    clear_accumulators(acc);
    if (item < SLICE_ITEMS) reduce_warps(acc, all_acc, item);
}
