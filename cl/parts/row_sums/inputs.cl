// The row sums of A and the column sums of B, if the problem asks for them. Every work-item of a
// product's kernel calls add_up_rows() first, while local memory is free. Every work-item of a
// reduction kernel calls reduce_row_sums(). lines.cl does the work for each input.
//
// Takes: HAS_A_SUMS, HAS_B_SUMS, LOCAL_BYTES
// Gives: HAS_ROW_SUMS, ADD_UP_ROWS, add_up_rows(), reduce_row_sums()

#if HAS_A_SUMS || HAS_B_SUMS
#define HAS_ROW_SUMS 1
#else
#define HAS_ROW_SUMS 0
#endif

INLINE void add_up_rows(const Call *call, local uchar *memory) {
#if HAS_A_SUMS
    a_add_up(call, memory);
#endif
#if HAS_B_SUMS
    b_add_up(call, memory);
#endif
}

INLINE void reduce_row_sums(const Call *call) {
#if HAS_A_SUMS
    a_reduce_row_sums(call);
#endif
#if HAS_B_SUMS
    b_reduce_row_sums(call);
#endif
}

// For the loops that have no local memory of their own.
#if HAS_ROW_SUMS
#define ADD_UP_ROWS(call)                                                                          \
    local ulong row_sums_memory[LOCAL_BYTES / sizeof(ulong)];                                      \
    add_up_rows(call, (local uchar *)row_sums_memory)
#else
#define ADD_UP_ROWS(call)
#endif
