// Four 8-bit products at a time, from tiles in which k is adjacent.

INLINE void mma_step(acc_t *sums, const local uchar *a_tile, const local uchar *b_tile, int item,
                     int slice) {
    enum { READ_BYTES = 8 };
    FOR_EVERY (step, SLICE_K, READ_BYTES) {
        int k = slice * SLICE_K + step;
        Bits b[ACC_RUNS * ACC_RUN];
        FOR_EACH (c, ACC_RUNS * ACC_RUN)
            b[c] = load_local(b_tile + b_local_offset(acc_col(item, c / ACC_RUN) + c % ACC_RUN, k),
                              READ_BYTES);
        FOR_EACH (r, ACC_ROWS) {
            Bits a = load_local(a_tile + a_local_offset(acc_row(item, r), k), READ_BYTES);
            FOR_EACH (c, ACC_RUNS * ACC_RUN) {
                acc_t *sum = &sums[acc_index(r, 0) + c];
                *sum = dot4(a.word[1], b[c].word[1], dot4(a.word[0], b[c].word[0], *sum));
            }
        }
    }
}
