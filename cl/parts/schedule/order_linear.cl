// An order gives the row and column, in tiles, of a matrix's tile number `index`. Work-groups that
// run at the same time should share rows and columns, so that they share what is in the cache. This
// order goes row by row.
//
// Takes: nothing
// Gives: tile_position()

INLINE int2 tile_position(const Schedule *schedule, int index) {
    int row = quotient(index, schedule->tiles_n);
    return (int2)(row, index - row * (int)schedule->tiles_n.value);
}
