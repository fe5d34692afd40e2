// Packs `rows` rows of an input from `row`, and `depth` of k from `k`, as factors. It works in
// squares of LANES, so the block must have room for both sizes rounded up to that.
//   A: each row is A_BLOCK_PITCH vectors along k.
//   B: each panel of PANEL_COLS columns is `depth` lines, rounded up, of PANEL_VECTORS vectors.

INLINE void this_store_square(Vector *block, Vector *square, int row, int k, int depth) {
    if (THIS_K_MAJOR != THIS_IS_A) transpose(square);
    int in_a = row * A_BLOCK_PITCH + k / LANES;
    int in_b =
        (row / PANEL_COLS * round_up(depth, LANES) + k) * PANEL_VECTORS + row % PANEL_COLS / LANES;
    FOR_EACH (i, LANES)
        block[THIS_IS_A ? in_a + i * A_BLOCK_PITCH : in_b + i * PANEL_VECTORS] = square[i];
}

INLINE void this_pack(const Call *call, int batch, int row, int rows, int k, int depth,
                      Vector *block) {
    enum { MOST_RUNS = 64 };
    int first_lane = THIS_K_MAJOR ? k : row, lanes = THIS_K_MAJOR ? depth : rows;
    int first_line = THIS_K_MAJOR ? row : k, line_count = THIS_K_MAJOR ? rows : depth;
    for (int start = 0; start < lanes; start += MOST_RUNS * LANES) {
        this_Run runs[MOST_RUNS];
        int run_count = min((lanes - start + LANES - 1) / LANES, (int)MOST_RUNS);
        ROLLED for (int r = 0; r < run_count; r++) {
            runs[r] = this_run(call, batch, first_lane + start + r * LANES);
        }

        for (int line = 0; line < line_count; line += LANES) {
            this_Part lines[LANES];
            FOR_EACH (i, LANES)
                lines[i] = this_line_part(call, batch, first_line + min(line + i, line_count - 1));
            ROLLED for (int r = 0; r < run_count; r++) {
                Vector square[LANES];
                uint lane = start + r * LANES;
                this_read_lines(call, batch, &runs[r], lines, LANES, square);
                this_store_square(block, square, THIS_K_MAJOR ? line : lane,
                                  THIS_K_MAJOR ? lane : line, depth);
            }
        }
    }
}
