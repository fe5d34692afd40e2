// Multiplies by outer products of fma, from local tiles in which m and n are adjacent. The contract
// is in tile.cl.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, ROW_RUN
// Gives: Fragments, mma_read(), mma_multiply()

typedef struct {
    Bits a[ACC_ROWS / ROW_RUN], b[ACC_RUNS];
} Fragments;

INLINE void mma_read(Fragments *to, const local uchar *a_tile, const local uchar *b_tile, uint item,
                     int slice, int k) {
    a_tile += a_local_offset(acc_row(item, 0), slice * SLICE_K);
    b_tile += b_local_offset(acc_col(item, 0), slice * SLICE_K);
    FOR_EVERY (r, ACC_ROWS, ROW_RUN)
        to->a[r / ROW_RUN] =
            load_local(a_tile + a_local_offset(acc_row(0, r), k), ROW_RUN * OPERAND_BYTES);
    FOR_EACH (run, ACC_RUNS)
        to->b[run] =
            load_local(b_tile + b_local_offset(acc_col(0, run), k), ACC_RUN * OPERAND_BYTES);
}

// Odd rows go backwards, so that each product shares an operand with the one before.
INLINE void mma_multiply(acc_t *acc, Fragments *from) {
    FOR_EACH (r, ACC_ROWS) {
        FOR_EACH (i, ACC_RUNS * ACC_RUN) {
            int c = r % 2 ? ACC_RUNS * ACC_RUN - 1 - i : i;
            acc_t *sum = &acc[acc_index(r, 0) + c];
            *sum = multiply_add(get_operand(&from->a[r / ROW_RUN], r % ROW_RUN),
                                get_operand(&from->b[c / ACC_RUN], c % ACC_RUN), *sum);
        }
    }
}
