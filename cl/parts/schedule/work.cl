// A schedule hands a work-group its pieces of work:
//   Cursor cursor = first_cursor(call);
//   for (Work work; next_work(call, &cursor, &work);)
// No work-group ever waits for another, since OpenCL may run them one by one.
//
// Takes: HAS_BATCH, PHASES, TILE_K, TILE_M, TILE_N
// Gives: Work, WHOLE, whole_tile(), take_tile()

typedef struct {
    int batch, row, col; // where the tile starts
    int k_step, end;     // the k-steps of TILE_K to add up
    int split;           // the tile's number among the split ones, or WHOLE
    int slot;            // where its partial sums go, if it is split
} Work;

enum { WHOLE = -1 };

INLINE Work whole_tile(const Call *call, int tile) {
    const Schedule *schedule = &call->schedule;
    int batch = HAS_BATCH ? quotient(tile, schedule->per_batch) : 0;
    int2 position = tile_position(schedule, tile - batch * (int)schedule->per_batch.value);
    return (Work){batch, position.x * TILE_M, position.y * TILE_N, 0, schedule->k_steps, WHOLE, 0};
}

// The same for a launch that holds several phases, whose tiles follow each other. Such tiles are
// never split.
INLINE Work take_tile(Call *call, int tile) {
    if (PHASES == 1) return whole_tile(call, tile);
    int phase = quotient(tile, call->schedule.per_phase);
    enter_phase(call, phase);
    call->schedule.k_steps = (call->k.length - 1) / TILE_K + 1;
    return whole_tile(call, tile - phase * (int)call->schedule.per_phase.value);
}
