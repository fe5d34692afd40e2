// The kernel for a method in which all work-items run the same code. The method defines
//   add_products(call, work, acc, memory, item)
// which multiplies a piece of work, and leaves its accumulators with the first SLICE_ITEMS
// work-items.
//
// Takes: AMD_WAVES, BANK_BYTES, GENERATION, ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS,
// LOCAL_BYTES, LONG_SUM
// Gives: clgemm_main(), HELPER_ACCUMULATORS

#ifndef KERNEL_ATTRIBUTES // Intel's mma parts define both of these themselves
// On Xe-HPC and from Xe2 on, Intel's compiler would take sub-groups of 32 even where they spill.
#if defined(cl_intel_subgroups) && (GENERATION / 10 == 126 || GENERATION >= 2000)
#define KERNEL_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(16)))
#elif defined(__AMDGCN__) && AMD_WAVES
// Left alone, AMD's compiler spends registers as if one work-group had the unit to itself.
#define KERNEL_ATTRIBUTES __attribute__((amdgpu_waves_per_eu(AMD_WAVES)))
#else
#define KERNEL_ATTRIBUTES
#endif
#define OWN_ITEM ((uint)get_local_id(0) % ITEMS)
#endif

#ifndef HELPER_ACCUMULATORS // see methods/staged/loop.cl
#define HELPER_ACCUMULATORS 0
#endif

kernel KERNEL_ATTRIBUTES FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES ? LOCAL_BYTES : 1] __attribute__((aligned(BANK_BYTES)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    add_up_rows(&call, memory);
    Gates gates;
    Cursor cursor = first_cursor(&call);
    for (Work work; next_work(&call, &cursor, &work);) {
        acc_t acc[ACCUMULATORS + HELPER_ACCUMULATORS];
        Running running;
        Work chunk = first_chunk(&call, &work, &running);
        do {
            add_products(&call, &chunk, acc, memory, OWN_ITEM);
            if (LONG_SUM && LOCAL_BYTES > 0) sync_group(); // the next chunk reuses local memory
        } while (next_chunk(&call, &work, &chunk, acc, &running));
        uint item = OWN_ITEM; // read again, so the store's addresses hold no registers earlier
        if (item < SLICE_ITEMS)
            finish_work(&call, &work, finished_sums(acc, &running), gates, memory, item);
        if (LOCAL_BYTES > 0)
            closing_barrier(); // also because the next piece of work reuses local memory
    }
}
