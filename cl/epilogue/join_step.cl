// Leaves each part in the workspace, for a second kernel to add up in a fixed order. The contract
// is in join_none.cl.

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

// Every JOIN_WAYS-th part of one run, from part `way`.
INLINE Run add_parts(const Call *call, Slots slots, int way, int row, int col) {
    enum { TOGETHER = 8 }; // loads in flight
    Run total = {{0}};
    for (int first = way; first < slots.count; first += TOGETHER * JOIN_WAYS) {
        Run parts[TOGETHER];
        FOR_EACH (p, TOGETHER)
            parts[p] = *partial_run(call, slots.first + min(first + p * JOIN_WAYS, slots.count - 1),
                                    row, col);
        FOR_EACH (p, TOGETHER)
            FOR_EACH (i, ACC_RUN)
                total.of[i] += first + p * JOIN_WAYS < slots.count ? parts[p].of[i] : 0;
    }
    return total;
}

// JOIN_WAYS work-items for each run of each split tile.
kernel void clgemm_join(KERNEL_PARAMETERS) {
    enum { ROW_RUNS = TILE_N / ACC_RUN, GROUP_RUNS = JOIN_ITEMS / JOIN_WAYS };
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    join_totals(&call);
    uint item = get_local_id(0), way = item / GROUP_RUNS;
    uint id = get_group_id(0) * GROUP_RUNS + item % GROUP_RUNS;
    int split = id / (TILE_M * ROW_RUNS), row = id / ROW_RUNS % TILE_M,
        col = id % ROW_RUNS * ACC_RUN;
    Work work = whole_tile(&call, min(call.schedule.whole + split, call.schedule.tiles - 1));
    Slots slots = slots_of(&call.schedule, split);
    Place place = {work.batch, work.row + row, work.col + col};
    if (call.schedule.whole + split >= call.schedule.tiles || slots.count == 1 ||
        place.row >= call.m.length || place.col >= call.n.length)
        slots.count = 0;

    Run total = add_parts(&call, slots, way, row, col);
#if JOIN_WAYS > 1
    local Run totals[JOIN_ITEMS];
    totals[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 1; way == 0 && other < JOIN_WAYS; other++)
        FOR_EACH (i, ACC_RUN) total.of[i] += totals[item + other * GROUP_RUNS].of[i];
#endif
    if (way > 0 || slots.count == 0) return;
    real values[ACC_RUN];
    finish_run(&call, place, total.of, values);
    write_run(&call, place, values);
}
