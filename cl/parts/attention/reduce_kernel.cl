// A second kernel merges the parts that finish_split.cl has left.
//
// Takes: KERNEL_ARGUMENTS, KERNEL_PARAMETERS
// Gives: clgemm_reduce()

kernel void clgemm_reduce(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    ulong runs = (ulong)call.batch.length * call.rows * PARTIAL_RUNS;
    for (ulong run = get_global_id(0); run < runs; run += get_global_size(0))
        reduce_run(&call, run / PARTIAL_RUNS, run % PARTIAL_RUNS * PARTIAL_RUN);
}
