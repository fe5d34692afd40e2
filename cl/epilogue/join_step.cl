// Leaves each part in the workspace, for a second kernel to add up in order of k. The contract is
// in join_none.cl.

typedef struct __attribute__((aligned(ACC_RUN * sizeof(acc_t)))) {
    acc_t of[ACC_RUN];
} Run;

INLINE global Run *partial_run(const Call *call, int slot, uint row, uint col) {
    return (global Run *)call->partials + ((long)slot * TILE_M + row) * (TILE_N / ACC_RUN) +
           col / ACC_RUN;
}

INLINE bool join_parts(const Call *call, const Work *work, acc_t *sums, int item) {
    if (work->split == WHOLE) return true;
    FOR_EACH (r, ACC_ROWS) {
        FOR_EACH (run, ACC_RUNS) {
            int row = acc_row(item, r), col = acc_col(item, run);
            Run part;
            FOR_EACH (i, ACC_RUN) part.of[i] = sums[acc_index(r, run) + i];
            if (work->row + row < call->m.length && work->col + col < call->n.length)
                *partial_run(call, work->slot, row, col) = part;
        }
    }
    return false;
}

// One work-item for each run of each split tile.
kernel void clgemm_join(KERNEL_PARAMETERS) {
    enum { ROW_RUNS = TILE_N / ACC_RUN, TOGETHER = 8 };
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint id = get_global_id(0);
    int split = id / (TILE_M * ROW_RUNS), row = id / ROW_RUNS % TILE_M,
        col = id % ROW_RUNS * ACC_RUN;
    if (call.schedule.whole + split >= call.schedule.tiles) return;
    Work work = whole_tile(&call, call.schedule.whole + split);
    Slots slots = slots_of(&call.schedule, split);
    Place place = {work.batch, work.row + row, work.col + col};
    if (slots.count == 1 || place.row >= call.m.length || place.col >= call.n.length) return;

    Run total = {{0}};
    for (int first = 0; first < slots.count; first += TOGETHER) {
        Run parts[TOGETHER];
        FOR_EACH (p, TOGETHER)
            parts[p] = *partial_run(&call, slots.first + min(first + p, slots.count - 1), row, col);
        FOR_EACH (p, TOGETHER) {
            FOR_EACH (i, ACC_RUN) total.of[i] += first + p < slots.count ? parts[p].of[i] : 0;
        }
    }
    real values[ACC_RUN];
    finish_run(&call, place, total.of, values);
    write_run(&call, place, values);
}
