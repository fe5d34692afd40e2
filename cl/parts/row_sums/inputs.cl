// Every work-item of a product's kernel calls add_up_inputs() first, while local memory is free,
// and each of a joining kernel calls join_totals(). lines.cl comes before this for each input with
// sums.

#if HAS_A_SUMS || HAS_B_SUMS
#define HAS_TOTALS 1
#else
#define HAS_TOTALS 0
#endif

INLINE void add_up_inputs(const Call *call, local uchar *memory) {
#if HAS_A_SUMS
    a_add_up(call, memory);
#endif
#if HAS_B_SUMS
    b_add_up(call, memory);
#endif
}

INLINE void join_totals(const Call *call) {
#if HAS_A_SUMS
    a_join_totals(call);
#endif
#if HAS_B_SUMS
    b_join_totals(call);
#endif
}

// For the loops that have no local memory of their own.
#if HAS_TOTALS
#define ADD_UP_INPUTS(call)                                                                        \
    local ulong totals_memory[LOCAL_BYTES / 8];                                                    \
    add_up_inputs(call, (local uchar *)totals_memory)
#else
#define ADD_UP_INPUTS(call)
#endif
