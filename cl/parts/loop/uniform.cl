// The kernel of the loops in which all work-items do the same. Each of those defines
// add_products(call, work, sums, memory, item), which leaves a piece of work's sums with the first
// SLICE_ITEMS work-items.

#ifndef KERNEL_ATTRIBUTES // an mma part may need a sub-group size, and count by sub-groups
// On Xe-HPC and from Xe2 on, Intel's compiler would take sub-groups of 32 even where they spill.
#if defined(cl_intel_subgroups) && (GENERATION / 10 == 126 || GENERATION >= 2000)
#define KERNEL_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(16)))
#else
#define KERNEL_ATTRIBUTES
#endif
#define OWN_ITEM ((uint)get_local_id(0) % ITEMS)
#endif

kernel KERNEL_ATTRIBUTES FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(BANK_BYTES)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    add_up_rows(&call, memory);
    Cursor cursor = first_cursor();
    for (Work work; next_work(&call, &cursor, &work);) {
        acc_t acc[ACCUMULATORS];
        Running running;
        Work chunk = first_chunk(&call, &work, &running);
        do {
            add_products(&call, &chunk, acc, memory, OWN_ITEM);
            if (LONG_SUM) sync_group(); // the next chunk reuses local memory
        } while (next_chunk(&call, &work, &chunk, acc, &running));
        uint item = OWN_ITEM; // anew, to keep the store's addresses out of the loops
        if (item < SLICE_ITEMS)
            finish_work(&call, &work, finished_sums(acc, &running), memory, item);
        closing_barrier(); // and the next piece of work reuses local memory
    }
}
