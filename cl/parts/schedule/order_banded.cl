// Takes the tiles in bands of rows, and each band column by column. The contract is in
// order_linear.cl.
//
// Takes:
//   SNAKE  whether every other band goes backwards, and so starts on columns that are still cached
// Gives: tile_position()

INLINE int2 tile_position(const Schedule *schedule, int index) {
    int band = quotient(index, schedule->per_band);
    int first_row = band * schedule->band.value;
    int within = index - band * schedule->per_band.value;
    bool is_last = first_row + (int)schedule->band.value > schedule->tiles_m;
    int col = is_last ? quotient(within, schedule->last_band) : quotient(within, schedule->band);
    int row =
        first_row + within - col * (is_last ? schedule->last_band.value : schedule->band.value);
    return (int2)(row, SNAKE && band % 2 ? (int)schedule->tiles_n.value - 1 - col : col);
}
