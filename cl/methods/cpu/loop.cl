// The kernel for CPU devices. A work-group is one work-item, and so one core. panels.cl or rows.cl
// defines multiply_tile().
//
// Takes: KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LANES, LONG_SUM, PASSES, RAGGED_M, RAGGED_N
//   ACC_VECTORS  the most vectors of accumulators that a tile has
// Gives: clgemm_main()

// PoCL compiles three copies of a kernel's body. It compiles a called function only once, unless
// that function asks for a work-item's id. So the work is done here. The Call is bound again, so
// that the compiler sees its constants.
APART void do_work(KERNEL_PARAMETERS, Work work, int group, int ragged_end, real *gates) {
    Call call;
    bind_call(&call, KERNEL_ARGUMENTS);
    if (RAGGED_M) call.m.length = ragged_end;
    if (RAGGED_N) call.n.length = ragged_end;
    Running running[LONG_SUM ? ACC_VECTORS : 1];
    Chunk chunk = {work, true, true, running, gates};
    do {
        if (LONG_SUM) {
            chunk.is_last = work.end - chunk.work.k_step <= call.schedule.chunk;
            chunk.work.end = chunk.is_last ? work.end : chunk.work.k_step + call.schedule.chunk;
        }
        multiply_tile(&call, &chunk, group);
        chunk.is_first = false;
        chunk.work.k_step = chunk.work.end;
    } while (LONG_SUM && !chunk.is_last);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    ADD_UP_ROWS(&call);
    real gates[PASSES > 1 ? ACC_VECTORS * LANES : 1];
    Cursor cursor = first_cursor(&call);
    for (Work work; next_work(&call, &cursor, &work);)
        do_work(KERNEL_ARGUMENTS, work, get_group_id(0), RAGGED_M ? call.m.length : call.n.length,
                gates);
}
