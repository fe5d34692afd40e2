// Where the accumulators lie. Neighbouring work-items have neighbouring runs of the same rows. A
// vector of A lies along k, or along the rows in a weights pass.
//
// Takes: ACC_RUN, A_K_MAJOR, A_VECTOR, WARPS_N
// Gives: VECTOR_K, VECTOR_ROWS, acc_row(), acc_col(), acc_index()

enum {
    VECTOR_K = A_K_MAJOR ? A_VECTOR : 1,
    VECTOR_ROWS = A_K_MAJOR ? 1 : A_VECTOR,
};

INLINE int acc_row(uint item, int r) {
    return (r / VECTOR_ROWS * (SLICE_ITEMS / WARPS_N) + item / WARPS_N) * VECTOR_ROWS +
           r % VECTOR_ROWS;
}

INLINE int acc_col(uint item, int run) { return item % WARPS_N * ACC_RUN; }
INLINE int acc_index(int r, int run) { return r * ACC_RUN; }
