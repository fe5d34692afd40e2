// An mma part multiplies local tiles into a work-item's accumulators. They cover ACC_ROWS rows of
// the tile, and in each row ACC_RUNS runs of ACC_RUN adjacent columns:
//   acc_row(item, r), acc_col(item, run)   where they lie in the tile
//   acc_index(r, run)                      where a run starts in the array of accumulators
//   mma_read(&fragments, a_tile, b_tile, item, slice, k)   reads MMA_K of the slice's k, from `k`
//   mma_multiply(acc, &fragments)
// `item` counts within a slice. wgmma reads the tiles by itself, and has mma_k_step() in place of
// the last two. A part may also override the defaults that other files have for READS_AHEAD and
// HELPER_ACCUMULATORS (methods/staged/loop.cl), KERNEL_ATTRIBUTES and OWN_ITEM (loop/uniform.cl),
// UNROLLS_LONG_LOOPS and STORED_TOGETHER (epilogue/store_direct.cl), and PLACES_ROWS
// (epilogue/result_row.cl). This file has what all the parts share.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, LANES, SLICES, TILE_K, TILE_M, TILE_N, WARPS_M, WARPS_N
// Gives: ACCUMULATORS, SLICE_ITEMS, SLICE_K, WARP_M, warp_row(), warp_col(), clear_accumulators()

enum {
    ACCUMULATORS = ACC_ROWS * ACC_RUNS * ACC_RUN,
    SLICE_ITEMS = WARPS_M * WARPS_N * LANES,
    SLICE_K = TILE_K / SLICES,
    WARP_M = TILE_M / WARPS_M,
    WARP_N = TILE_N / WARPS_N,
};
STATIC_ASSERT(accumulators_cover_the_tile, (TILE_M * TILE_N) == ACCUMULATORS * SLICE_ITEMS);

INLINE int warp_row(uint item) { return item / LANES % WARPS_M * WARP_M; }
INLINE int warp_col(uint item) { return item / LANES / WARPS_M * WARP_N; }

INLINE void clear_accumulators(acc_t *acc) {
    FOR_EACH (i, ACCUMULATORS) acc[i] = 0;
}
