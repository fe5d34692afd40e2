// An order gives the row and column of a matrix's tile number `index`, in tiles. Work-groups that
// run at the same time should share rows and columns, and so the cache. This one goes row by row.

INLINE int2 tile_position(const Schedule *schedule, int index) {
    int row = quotient(index, schedule->tiles_n);
    return (int2)(row, index - row * (int)schedule->tiles_n.value);
}
