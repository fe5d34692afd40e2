// Where the parts of a split tile meet within the product's kernel: a counter for each warp, and a
// slot for each part.
//
// Takes: PARTIAL_TILE_BYTES
//   TILE_COUNTERS  the counters that the host has set aside for each split tile
// Gives: counter_of_warp(), piece_index()

STATIC_ASSERT(partial_tiles_are_the_hosts,
              PARTIAL_TILE_BYTES == ACCUMULATORS * SLICE_ITEMS * sizeof(sum_t));
STATIC_ASSERT(each_warp_has_a_counter, SLICE_ITEMS / WARP <= TILE_COUNTERS);

INLINE global ulong *counter_of_warp(const Call *call, const Work *work, int item) {
    return counter_at(call, work->split * (SLICE_ITEMS / WARP) + item / WARP);
}

// Each work-item leaves its sums in `pieces` pieces. Neighbours' pieces are adjacent.
INLINE long piece_index(int slot, int pieces, int piece, int item) {
    return ((long)slot * pieces + piece) * SLICE_ITEMS + item;
}
