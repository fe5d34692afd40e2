// Each sub-group reads its own fragments straight into registers. There is no local memory and no
// barrier: sub-groups share data through the cache, which a prefetch fills in time.
//
// Takes: KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LANES, MMA_K, TILE_K
//   PREFETCH_DISTANCE  how many k-steps ahead it goes, or 0 for no prefetch
//   HAS_BLOCK_READS    whether either input has a faster reader than gather.cl
// Gives: clgemm_main()

typedef struct {
    uint warp, lane;
    int row, col; // where the sub-group's part of the tile starts
} Seat;

INLINE void prefetch_k_step(const Call *call, const Work *work, Seat seat, int k_step) {
    a_prefetch(call, work->batch, work->row, k_step * TILE_K, seat.warp);
    b_prefetch(call, work->batch, work->col, k_step * TILE_K, seat.warp);
}

INLINE void add_read_k_step(const Call *call, const Work *work, Seat seat, int k_step, acc_t *acc) {
    a_Fragment a[K_BLOCKS][A_BLOCKS];
    b_Fragment b[K_BLOCKS][B_BLOCKS];
    a_read_k_step(a, call, work->batch, seat.row, k_step * TILE_K, seat.lane);
    b_read_k_step(b, call, work->batch, seat.col, k_step * TILE_K, seat.lane);
    if (PREFETCH_DISTANCE > 0) prefetch_k_step(call, work, seat, k_step + PREFETCH_DISTANCE);
    FOR_EACH (j, K_BLOCKS) multiply_blocks(acc, a[j], b[j]);
}

// Takes the k-steps that the readers can serve, and gives the first one that is left.
INLINE int add_read_k_steps(const Call *call, const Work *work, Seat seat, acc_t *acc) {
    if (!HAS_BLOCK_READS || !a_can_read(call, work->batch, work->row) ||
        !b_can_read(call, work->batch, work->col))
        return work->k_step;
    int end =
        A_READS_PAST_K && B_READS_PAST_K ? work->end : min(work->end, call->k.length / TILE_K);
    FOR_EACH (ahead, PREFETCH_DISTANCE) prefetch_k_step(call, work, seat, work->k_step + ahead);
    int k_step = work->k_step;
    for (; k_step < end; k_step++) add_read_k_step(call, work, seat, k_step, acc);
    return k_step;
}

// For the edges and addresses that the readers do not serve. One block of k at a time leaves
// registers for the addresses.
INLINE void add_gathered_k_steps(const Call *call, const Work *work, Seat seat, int k_step,
                                 acc_t *acc) {
    NO_UNROLL
    for (int j = k_step * K_BLOCKS; j < work->end * K_BLOCKS; j++) {
        a_Fragment a[A_BLOCKS];
        b_Fragment b[B_BLOCKS];
        a_gather_blocks(a, call, work->batch, seat.row, j * MMA_K, seat.lane, false);
        b_gather_blocks(b, call, work->batch, seat.col, j * MMA_K, seat.lane, false);
        multiply_blocks(acc, a, b);
    }
}

kernel KERNEL_ATTRIBUTES FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    ADD_UP_ROWS(&call);
    Gates gates;
    Cursor cursor = first_cursor(&call);
    for (Work work; next_work(&call, &cursor, &work);) {
        uint warp = OWN_WARP, lane = OWN_LANE;
        Seat seat = {warp, lane, work.row + warp_row(warp * LANES),
                     work.col + warp_col(warp * LANES)};
        acc_t acc[ACCUMULATORS];
        Running running;
        Work chunk = first_chunk(&call, &work, &running);
        do {
            clear_accumulators(acc);
            int k_step = add_read_k_steps(&call, &chunk, seat, acc);
            add_gathered_k_steps(&call, &chunk, seat, k_step, acc);
        } while (next_chunk(&call, &work, &chunk, acc, &running));
        uint item = OWN_ITEM; // read again, so the store's addresses hold no registers earlier
        finish_work(&call, &work, finished_sums(acc, &running), gates, 0, item);
    }
    if (HAS_ROW_SUMS) closing_barrier();
}
