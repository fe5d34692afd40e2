// Multiplies in f16, from local tiles in which m and n are adjacent. An "instruction" is a whole
// sum in f16, whose operands would not fit in registers, so mma_read() only notes where they are.
// The contract is in tile.cl.
//
// Takes: ACC_ROWS, ACC_RUN, MMA_K, ROW_RUN
// Gives: READS_AHEAD, Fragments, mma_read(), mma_multiply()

#define READS_AHEAD 0

enum { K_TOGETHER = 4 }; // values of k whose reads are in flight together
STATIC_ASSERT(sums_in_f16_are_short, MMA_K <= FRESH_K && MMA_K % K_TOGETHER == 0);

typedef struct {
    const local uchar *a, *b;
} Fragments;

INLINE void mma_read(Fragments *to, const local uchar *a_tile, const local uchar *b_tile, uint item,
                     int slice, int k) {
    to->a = a_tile + a_local_offset(acc_row(item, 0), slice * SLICE_K + k);
    to->b = b_tile + b_local_offset(acc_col(item, 0), slice * SLICE_K + k);
}

INLINE void add_one_k(acc_t *acc, Fresh *fresh, const Fragments *from, int k) {
    factor_t a[ACC_ROWS], b[ACC_COLS];
    FOR_EVERY (r, ACC_ROWS, ROW_RUN) {
        Bits run = load_local(from->a + a_local_offset(acc_row(0, r), k), ROW_RUN * OPERAND_BYTES);
        FOR_EACH (i, ROW_RUN) a[r + i] = factor_at(&run, i);
    }
    FOR_EVERY (c, ACC_COLS, ACC_RUN) {
        Bits run = load_local(from->b + b_local_offset(acc_col(0, c / ACC_RUN), k),
                              ACC_RUN * OPERAND_BYTES);
        FOR_EACH (i, ACC_RUN) b[c + i] = factor_at(&run, i);
    }
    add_outer_product(acc, fresh, a, b);
}

INLINE void mma_multiply(acc_t *acc, Fragments *from) {
    Fresh fresh = no_products();
    NO_UNROLL
    for (int k = 0; k < MMA_K; k += K_TOGETHER) {
        FOR_EACH (i, K_TOGETHER) add_one_k(acc, &fresh, from, k + i);
    }
    promote(acc, &fresh);
}
