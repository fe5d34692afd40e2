// Each sub-group reads its own fragments straight into registers. There is no local memory and no
// barrier: the cache shares what several sub-groups need, STAGES - 1 steps after a prefetch.

typedef struct {
    uint warp, lane;
    int row, col; // where the sub-group's part of the tile starts
} Seat;

INLINE void prefetch_step(const Call *call, const Work *work, Seat seat, int step) {
    a_prefetch(call, work->batch, work->row, step * TILE_K, seat.warp);
    b_prefetch(call, work->batch, work->col, step * TILE_K, seat.warp);
}

INLINE void add_read_step(const Call *call, const Work *work, Seat seat, int step, acc_t *sums) {
    a_Fragment a[STEP_BLOCKS][A_BLOCKS];
    b_Fragment b[STEP_BLOCKS][B_BLOCKS];
    a_read_step(a, call, work->batch, seat.row, step * TILE_K, seat.lane);
    b_read_step(b, call, work->batch, seat.col, step * TILE_K, seat.lane);
    if (STAGES > 1) prefetch_step(call, work, seat, step + STAGES - 1);
    FOR_EACH (j, STEP_BLOCKS) multiply_blocks(sums, a[j], b[j]);
}

// Gives the first step that is left to do.
INLINE int add_read_steps(const Call *call, const Work *work, Seat seat, acc_t *sums) {
    if (!HAS_BLOCK_READS || !a_can_read(call, work->batch, work->row) ||
        !b_can_read(call, work->batch, work->col))
        return work->step;
    int end =
        A_READS_PAST_K && B_READS_PAST_K ? work->end : min(work->end, call->k.length / TILE_K);
    FOR_EACH (ahead, STAGES - 1) prefetch_step(call, work, seat, work->step + ahead);
    int step = work->step;
    for (; step < end; step++) add_read_step(call, work, seat, step, sums);
    return step;
}

// For the edges and addresses that the readers do not serve. One block of k at a time leaves
// registers for the addresses.
INLINE void add_gathered_steps(const Call *call, const Work *work, Seat seat, int step,
                               acc_t *sums) {
    NO_UNROLL for (int j = step * STEP_BLOCKS; j < work->end * STEP_BLOCKS; j++) {
        a_Fragment a[A_BLOCKS];
        b_Fragment b[B_BLOCKS];
        a_gather_blocks(a, call, work->batch, seat.row, j * MMA_K, seat.lane);
        b_gather_blocks(b, call, work->batch, seat.col, j * MMA_K, seat.lane);
        multiply_blocks(sums, a, b);
    }
}

kernel KERNEL_ATTRIBUTES FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    ADD_UP_INPUTS(&call);
    Cursor cursor = first_cursor();
    for (Work work; next_work(&call, &cursor, &work);) {
        uint warp = OWN_WARP, lane = OWN_LANE;
        Seat seat = {warp, lane, work.row + warp_row(warp * LANES),
                     work.col + warp_col(warp * LANES)};
        acc_t sums[ACCUMULATORS];
        Running running;
        Work chunk = first_chunk(&call, &work, &running);
        do {
            clear_sums(sums);
            int step = add_read_steps(&call, &chunk, seat, sums);
            add_gathered_steps(&call, &chunk, seat, step, sums);
        } while (next_chunk(&call, &work, &chunk, sums, &running));
        uint item = OWN_ITEM; // anew, to keep the store's addresses out of the loops
        finish_work(&call, &work, finished_sums(sums, &running), 0, item);
    }
    if (HAS_TOTALS) closing_barrier();
}
