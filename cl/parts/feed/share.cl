// Deals out the vectors of an input's tile to the FEED_ITEMS work-items that load it.
//
// Takes: FEED_ITEMS, THIS_K_MAJOR, THIS_ROW_AXIS, THIS_TILE, THIS_VECTOR, TILE_K
//   THIS_FAST_ITEMS  how many of them lie side by side along the major axis, so that their loads
//                    coalesce
//   THIS_LOADS       the vectors that each loads in a k-step, as the host counts them
// Gives: THIS_SLOW_ITEMS, THIS_ROW_LOADS, THIS_K_LOADS, this_row_of(), this_k_of(), this_in_tile(),
// this_rows_left(), this_has_row()

enum {
    THIS_SLOW_ITEMS = FEED_ITEMS / THIS_FAST_ITEMS,
    THIS_LINES = THIS_K_MAJOR ? THIS_TILE : TILE_K,
    THIS_FAST_LOADS = (THIS_K_MAJOR ? TILE_K : THIS_TILE) / (THIS_FAST_ITEMS * THIS_VECTOR),
    THIS_SLOW_LOADS = (THIS_LINES + THIS_SLOW_ITEMS - 1) / THIS_SLOW_ITEMS,
    THIS_ROW_LOADS = THIS_K_MAJOR ? THIS_SLOW_LOADS : THIS_FAST_LOADS,
    THIS_K_LOADS = THIS_K_MAJOR ? THIS_FAST_LOADS : THIS_SLOW_LOADS,
};
STATIC_ASSERT(this_loads_are_the_hosts, THIS_LOADS == THIS_ROW_LOADS * THIS_K_LOADS);

INLINE int this_along(uint item, int i) {
    return (item % THIS_FAST_ITEMS + i * THIS_FAST_ITEMS) * THIS_VECTOR;
}
INLINE int this_line(uint item, int i) { return item / THIS_FAST_ITEMS + i * THIS_SLOW_ITEMS; }
INLINE int this_row_of(int item, int r) {
    return THIS_K_MAJOR ? this_line(item, r) : this_along(item, r);
}
INLINE int this_k_of(int item, int j) {
    return THIS_K_MAJOR ? this_along(item, j) : this_line(item, j);
}

// False for the last load of some work-items, if the work-items do not divide the tile evenly.
INLINE bool this_in_tile(int item, int r, int j) {
    return THIS_LINES % THIS_SLOW_ITEMS == 0 || this_line(item, THIS_K_MAJOR ? r : j) < THIS_LINES;
}

// Feeds skip the rows past the end. The view maps them all to one valid row, and if every compute
// unit read that row, they would queue at the cache.
INLINE int this_rows_left(const Call *call, int row, int item) {
    return call->THIS_ROW_AXIS.length - row - this_row_of(item, 0);
}
INLINE bool this_has_row(int rows_left, int r) { return this_row_of(0, r) < rows_left; }
