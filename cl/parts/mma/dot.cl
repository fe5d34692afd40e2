// Multiplies by 8-bit dot products (dp4a), from local tiles in which k is adjacent. The contract is
// in tile.cl.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, MMA_K
// Gives: Fragments, mma_read(), mma_multiply()

typedef struct {
    Bits a[ACC_ROWS], b[ACC_RUNS * ACC_RUN];
} Fragments;

INLINE void mma_read(Fragments *to, const local uchar *a_tile, const local uchar *b_tile, uint item,
                     int slice, int k) {
    a_tile += a_local_offset(acc_row(item, 0), slice * SLICE_K + k);
    b_tile += b_local_offset(acc_col(item, 0), slice * SLICE_K + k);
    FOR_EACH (r, ACC_ROWS) to->a[r] = load_local(a_tile + a_local_offset(acc_row(0, r), 0), MMA_K);
    FOR_EACH (c, ACC_RUNS * ACC_RUN)
        to->b[c] =
            load_local(b_tile + b_local_offset(acc_col(0, c / ACC_RUN) + c % ACC_RUN, 0), MMA_K);
}

INLINE void mma_multiply(acc_t *acc, Fragments *from) {
    FOR_EACH (word, MMA_K / 4) {
        FOR_EACH (r, ACC_ROWS) {
            FOR_EACH (c, ACC_RUNS * ACC_RUN) {
                acc_t *sum = &acc[acc_index(r, 0) + c];
                *sum = dot4(from->a[r].word[word], from->b[c].word[word], *sum);
            }
        }
    }
}
