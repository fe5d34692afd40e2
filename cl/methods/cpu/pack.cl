// Packs an area of an input into a block of operands. The block must have room for whole squares of
// LANES by LANES.
//   A: each row lies along k, and zeros fill its last vector.
//   B: each panel has a line of panel_pitch() vectors for each k, rounded up to LANES lines.
//
// Takes: LANES, THIS_BITS, THIS_IS_A, THIS_K_MAJOR, THIS_WINDOWS
//   THIS_RUNS_ARE_EVEN  whether runs have one stride and no padding, as run_even.cl needs
//   A_PACKED_ROWS, A_PACKED_PITCH  the rows in a block of A, and the vectors from one to the next
// Gives: this_pack(), this_look_at()

// The place of a vector that starts at `row` and `k` of the area.
INLINE int this_packed_index(Area area, uint row, uint k) {
    if (THIS_IS_A) return row * A_PACKED_PITCH + k / LANES;
    return (row / PANEL_COLS * round_up(area.depth, LANES) + k) * panel_pitch(area.rows) +
           row % PANEL_COLS / LANES;
}

// The vectors from one line of the block to the next.
INLINE int this_packed_pitch(Area area) {
    return THIS_IS_A ? A_PACKED_PITCH : panel_pitch(area.rows);
}

// Transposes `count` lines of the input, and zeros for the rest of the square, into the block.
INLINE void this_store_square(Area area, Vector *lines, int count, Vector *to) {
    ROLLED
    for (int i = count; i < LANES; i++) lines[i] = 0;
    Vector square[LANES];
    FOR_EACH (i, LANES) square[i] = lines[i];
    transpose(square);
    FOR_EACH (i, THIS_IS_A && A_PACKED_ROWS < LANES ? A_PACKED_ROWS : LANES)
        to[i * this_packed_pitch(area)] = square[i];
}

// Packs `count` runs from lane `start` of the area. Runs that must be transposed are first
// collected into squares.
INLINE void this_pack_runs(const Call *call, Area area, int start, int count, Vector *block) {
    enum { TRANSPOSES = THIS_K_MAJOR != THIS_IS_A, LINES_AHEAD = 3 };
    Vector squares[TRANSPOSES ? RUNS_AT_ONCE : 1][LANES], *places[RUNS_AT_ONCE];
    this_Run runs[RUNS_AT_ONCE];
    ROLLED
    for (int r = 0; r < count; r++) {
        int lane = start + r * LANES;
        this_find_run(call, area.batch, (THIS_K_MAJOR ? area.k : area.row) + lane, &runs[r]);
        places[r] =
            block + this_packed_index(area, THIS_K_MAJOR ? 0 : lane, THIS_K_MAJOR ? lane : 0);
    }
    int lines = THIS_K_MAJOR ? area.rows : area.depth;
    ROLLED
    for (uint line = 0; line < lines; line++) {
        this_Part part =
            this_line_part(call, area.batch, (THIS_K_MAJOR ? area.row : area.k) + line);
        this_Quantisers quantisers = this_no_quantisers();
        int within = line % LANES, first = TRANSPOSES ? line - within : line;
        int index = this_packed_index(area, THIS_K_MAJOR ? first : 0, THIS_K_MAJOR ? 0 : first);
#if THIS_RUNS_ARE_EVEN
        offset_t onward = this_line_part(call, area.batch, part.index + LINES_AHEAD).offset;
#endif
        ROLLED
        for (int r = 0; r < count; r++) {
#if THIS_RUNS_ARE_EVEN
            fetch_now((size_t)this_address(call, onward + runs[r].offset));
#endif
            Vector *to = TRANSPOSES ? &squares[r][within] : places[r] + index;
            *to = this_read(call, area.batch, &runs[r], part, &quantisers);
        }
        if (!TRANSPOSES || (within + 1 < LANES && line + 1 < lines)) continue;
        ROLLED
        for (int r = 0; r < count; r++) {
            this_store_square(area, squares[r], within + 1, places[r] + index);
        }
    }
}

INLINE_RAW void this_pack(const Call *call, Area area, Vector *block) {
    int runs = vectors_in(THIS_K_MAJOR ? area.depth : area.rows);
    ROLLED
    for (int r = 0; r < runs; r += RUNS_AT_ONCE) {
        this_pack_runs(call, area, r * LANES, min(runs - r, (int)RUNS_AT_ONCE), block);
    }
}

// Lists one of `shares` of an area's lines for prefetching. It skips strided and padded inputs,
// whose lines are not simple ranges of memory.
INLINE void this_look_at(const Call *call, Area area, int share, int shares, Lookahead *ahead) {
    if (THIS_WINDOWS || this_lane_stride(call) != 1) return;
    int lines = THIS_K_MAJOR ? area.rows : area.depth, each = (lines + shares - 1) / shares;
    int bytes = (THIS_K_MAJOR ? area.depth : area.rows) * THIS_BITS / 8;
    offset_t start = this_lane_part(call, area.batch, THIS_K_MAJOR ? area.k : area.row).offset;
    ROLLED
    for (int line = share * each; line < min((share + 1) * each, lines); line++) {
        this_Part part =
            this_line_part(call, area.batch, (THIS_K_MAJOR ? area.row : area.k) + line);
        look_at(ahead, this_address(call, start + part.offset), bytes);
    }
}
