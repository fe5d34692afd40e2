// AMD's matrix cores, fed from local tiles in which k is adjacent. A block is 16 x 16. It comes out
// transposed, so that lane l holds a run of row l % 16, which it can store as one vector. mfma.cl
// or wmma.cl gives the instruction.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, LANES, MMA_K
//   AMD_BLOCK  the rows, and the columns, of a block
// Gives: Fragments, acc_row(), acc_col(), acc_index(), mma_read(), mma_multiply(),
// HELPER_ACCUMULATORS

enum {
    LANE_GROUPS = LANES / AMD_BLOCK,
    // The order of k is free so long as A and B agree, so one read serves several instructions.
    LANE_WORDS = MMA_K / INSTRUCTION_K * FRAGMENT_WORDS,
    LANE_K = LANE_WORDS * 4 / OPERAND_BYTES,
};
STATIC_ASSERT(lanes_read_whole_pieces, LANE_WORDS * 4 % PIECE_BYTES == 0);

typedef struct {
    uint a[ACC_ROWS][LANE_WORDS], b[ACC_RUNS][LANE_WORDS];
} Fragments;

INLINE int lane_group(uint item) { return item / AMD_BLOCK % LANE_GROUPS; }

INLINE int acc_row(uint item, int r) { return warp_row(item) + r * AMD_BLOCK + item % AMD_BLOCK; }
INLINE int acc_col(uint item, int run) {
    return warp_col(item) + run * AMD_BLOCK + lane_group(item) * ACC_RUN;
}
INLINE int acc_index(int r, int run) { return (r * ACC_RUNS + run) * ACC_RUN; }

// The column of B's block that a lane reads. Some instructions interleave their results among the
// lanes. For those, the columns go in permuted, so that the results still come out in runs.
INLINE int column_read(uint item) {
    uint lane = item % AMD_BLOCK;
    return ACC_INTERLEAVES ? lane % LANE_GROUPS * ACC_RUN + lane / LANE_GROUPS : lane;
}

INLINE void read_words(uint *words, const local uchar *from) {
    FOR_EVERY (first, LANE_WORDS, 4) {
        Bits piece = load_local(from + 4 * first, PIECE_BYTES);
        FOR_EACH (i, 4) words[first + i] = piece.word[i];
    }
}

INLINE void mma_read(Fragments *to, const local uchar *a_tile, const local uchar *b_tile, uint item,
                     int slice, int k) {
    int lane_k = slice * SLICE_K + lane_group(item) * LANE_K % MMA_K;
    a_tile += a_local_offset(acc_row(item, 0), lane_k);
    b_tile += b_local_offset(warp_col(item) + column_read(item), lane_k);
    FOR_EACH (run, ACC_RUNS) read_words(to->b[run], b_tile + b_local_offset(AMD_BLOCK * run, k));
    FOR_EACH (r, ACC_ROWS) read_words(to->a[r], a_tile + a_local_offset(AMD_BLOCK * r, k));
}

INLINE void add_block(acc_t *acc, const uint *a, const uint *b) {
    acc_vector_t block;
    FOR_EACH (i, ACC_RUN) block[i] = acc[i];
    block = multiply_block(a, b, block);
    FOR_EACH (i, ACC_RUN) acc[i] = block[i];
}

#if BIASES_A || BIASES_B
// With x = a - 128, the product a * b lacks 128 * b. So products with ones add up the columns of B,
// in blocks that follow the accumulators; and likewise the rows of A. If both inputs are biased, a
// last block counts k.
enum {
    COL_TOTALS = ACCUMULATORS,
    ROW_TOTALS = COL_TOTALS + BIASES_A * ACC_RUNS * ACC_RUN,
    K_TOTALS = ROW_TOTALS + BIASES_B * ACC_ROWS * ACC_RUN,
    BIAS = 128,
};
#define HELPER_ACCUMULATORS (K_TOTALS + (BIASES_A && BIASES_B) * ACC_RUN - ACCUMULATORS)

INLINE void add_totals(acc_t *acc, const Fragments *from, int word) {
    const uint a_one = (1 + BIASES_A * BIAS) * 0x01010101u,
               b_one = (1 + BIASES_B * BIAS) * 0x01010101u;
    const uint a_ones[] = {a_one, a_one}, b_ones[] = {b_one, b_one};
    FOR_EACH (run, BIASES_A * ACC_RUNS)
        add_block(&acc[COL_TOTALS + run * ACC_RUN], a_ones, &from->b[run][word]);
    FOR_EACH (r, BIASES_B * ACC_ROWS)
        add_block(&acc[ROW_TOTALS + r * ACC_RUN], &from->a[r][word], b_ones);
    if (BIASES_A && BIASES_B) add_block(&acc[K_TOTALS], a_ones, b_ones);
}

INLINE void mma_finish(acc_t *acc) {
    FOR_EACH (r, ACC_ROWS) {
        FOR_EACH (run, ACC_RUNS) {
            FOR_EACH (i, ACC_RUN) {
                uint lacking = 0;
                if (BIASES_A) lacking += acc[COL_TOTALS + run * ACC_RUN + i];
                if (BIASES_B) lacking += acc[ROW_TOTALS + r * ACC_RUN];
                if (BIASES_A && BIASES_B) lacking += BIAS * (uint)acc[K_TOTALS];
                acc[acc_index(r, run) + i] = as_int(acc[acc_index(r, run) + i] + BIAS * lacking);
            }
        }
    }
}
#else
INLINE void add_totals(acc_t *acc, const Fragments *from, int word) {}
#endif

// Successive instructions add to different accumulators, so that none waits for the one before.
INLINE void mma_multiply(acc_t *acc, Fragments *from) {
    FOR_EVERY (word, LANE_WORDS, FRAGMENT_WORDS) {
        FOR_EACH (r, ACC_ROWS)
            FOR_EACH (run, ACC_RUNS)
                add_block(&acc[acc_index(r, run)], &from->a[r][word], &from->b[run][word]);
        add_totals(acc, from, word);
    }
}
