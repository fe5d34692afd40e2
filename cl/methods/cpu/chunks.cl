// Adds up a piece of work in chunks of k, as parts/schedule/chunks.cl does on a GPU. Without
// LONG_SUM there is one chunk.
//
// Takes: LANES, LONG_SUM, PASSES, WIDE_SUMS
// Gives: Running, Chunk, store_column()

typedef struct {
    SumVector total;
#if !WIDE_SUMS
    Vector excess;
#endif
} Running;

typedef struct {
    Work work; // with the chunk's own k-steps
    bool is_first, is_last;
    Running *running; // for each vector of the tile, row by row
    real *gates;      // likewise for each element, from a gate's pass
} Chunk;

INLINE SumVector add_to_running(Running *running, Vector acc, bool is_first) {
#if WIDE_SUMS
    running->total = (is_first ? 0 : running->total) + CONVERT(long, acc);
#else
    if (is_first) running->total = running->excess = 0;
    ADD_COMPENSATED(Vector, running->total, running->excess, acc);
#endif
    return running->total;
}

INLINE_RAW void gate_and_store(const Call *call, const Chunk *chunk, const Tile *tile, int row,
                               int col, const SumVector *sums, int pitch) {
#if PASSES > 1
    SumVector gated[STRIP_ROWS];
    ROLLED
    for (int r = 0; r < min(tile->rows - row, (int)STRIP_ROWS); r++) {
        sum_t lanes[LANES];
        LANES_AT(private, sum_t, lanes) = sums[r * pitch];
        gate_run(call, (Place){tile->batch, tile->row + row + r, tile->col + col}, lanes,
                 chunk->gates + (row + r) * tile->width + col);
        gated[r] = LANES_AT(private, sum_t, lanes);
    }
    if (tile->batch % PASSES != 0) store_sums(call, &chunk->work, tile, row, col, gated, 1);
#else
    store_sums(call, &chunk->work, tile, row, col, sums, pitch);
#endif
}

// Takes a column of a chunk's accumulators, as store.cl describes, and stores it after the last
// chunk.
INLINE_RAW void store_column(const Call *call, const Chunk *chunk, const Tile *tile, int row,
                             int col, const Vector *acc, int pitch) {
#if LONG_SUM
    SumVector totals[STRIP_ROWS];
    ROLLED
    for (int r = 0; r < min(tile->rows - row, (int)STRIP_ROWS); r++) {
        Running *running = chunk->running + ((row + r) * tile->width + col) / LANES;
        totals[r] = add_to_running(running, acc[r * pitch], chunk->is_first);
    }
    if (chunk->is_last) gate_and_store(call, chunk, tile, row, col, totals, 1);
#else
    gate_and_store(call, chunk, tile, row, col, acc, pitch);
#endif
}
