// Outer products by fused multiply-add, from tiles in which m and n are adjacent.

INLINE void mma_step(acc_t *sums, const local uchar *a_tile, const local uchar *b_tile, int item,
                     int slice) {
    a_tile += a_local_offset(acc_row(item, 0), slice * SLICE_K);
    b_tile += b_local_offset(acc_col(item, 0), slice * SLICE_K);
    FOR_EACH (k, SLICE_K) {
        Bits a[ACC_ROWS / ROW_RUN], b[ACC_RUNS];
        FOR_EVERY (r, ACC_ROWS, ROW_RUN)
            a[r / ROW_RUN] =
                load_local(a_tile + a_local_offset(acc_row(0, r), k), ROW_RUN * FACTOR_BYTES);
        FOR_EACH (run, ACC_RUNS)
            b[run] =
                load_local(b_tile + b_local_offset(acc_col(0, run), k), ACC_RUN * FACTOR_BYTES);
        FOR_EACH (r, ACC_ROWS) {
            FOR_EACH (c, ACC_RUNS * ACC_RUN) {
                acc_t *sum = &sums[acc_index(r, 0) + c];
                *sum = multiply_add(get_factor(&a[r / ROW_RUN], r % ROW_RUN),
                                    get_factor(&b[c / ACC_RUN], c % ACC_RUN), *sum);
            }
        }
    }
}
