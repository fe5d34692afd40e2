// Takes the tiles along a Hilbert-like curve. It halves the longer side again and again, and
// mirrors the second half so that it starts near where the first ended. Any run of tiles is then
// nearly square, which suits a cache of any size. The contract is in order_linear.cl.
//
// Takes: nothing
// Gives: tile_position()

INLINE int2 tile_position(const Schedule *schedule, int index) {
    int2 corner = 0, heading = 1, size = (int2)(schedule->tiles_m, schedule->tiles_n.value);
    while (size.x * size.y > 1) {
        int2 cut = size.x >= size.y ? (int2)(1, 0) : (int2)(0, 1);
        int2 across = cut.yx;
        int2 first = size - size / 2 * cut;
        if (index < first.x * first.y) {
            size = first;
            continue;
        }
        index -= first.x * first.y;
        corner += heading * (first * cut + (size - 1) * across);
        heading *= cut - across;
        size -= first * cut;
    }
    return corner;
}
