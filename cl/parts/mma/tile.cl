// An mma part multiplies local tiles into a work-item's sums. The sums cover ACC_ROWS rows of the
// tile, and in each ACC_RUNS runs of ACC_RUN adjacent columns:
//   acc_row(item, r), acc_col(item, run)   where they lie in the tile
//   acc_index(r, run)                      where a run starts in the array of sums
//   mma_read(&fragments, a_tile, b_tile, item, slice, k)   MMA_K of the slice's SLICE_K, from k
//   mma_multiply(sums, &fragments)
// wgmma, which reads the tiles by itself, has mma_k_step() in place of the last two.
// `item` counts within a slice. A part may also define READS_AHEAD (staged.cl), KERNEL_ATTRIBUTES
// and OWN_ITEM (uniform.cl), and UNROLLS_LONG_LOOPS and PLACES_ROWS (store_direct.cl), whose
// defaults are in those files. This one has what all of them share.

enum {
    ACCUMULATORS = ACC_ROWS * ACC_RUNS * ACC_RUN,
    SLICE_ITEMS = WARPS_M * WARPS_N * LANES,
    SLICE_K = TILE_K / SLICES,
    WARP_M = TILE_M / WARPS_M,
    WARP_N = TILE_N / WARPS_N,
};
STATIC_ASSERT(accumulators_cover_the_tile, ACCUMULATORS *SLICE_ITEMS == TILE_M * TILE_N);

INLINE int warp_row(uint item) { return item / LANES % WARPS_M * WARP_M; }
INLINE int warp_col(uint item) { return item / LANES / WARPS_M * WARP_N; }

INLINE void clear_accumulators(acc_t *acc) {
    FOR_EACH (i, ACCUMULATORS) acc[i] = 0;
}
