// Adds outer products in f16, two columns to an instruction, and promotes their short sums to f32.
// One that overflows makes its result infinite, and epilogue/mend.cl works that out again. The
// contract is in outer.cl.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS
//   F16_SUM_DEPTH  the most products in such a sum
// Gives: ACC_COLS, FRESH_K, factor_t, Fresh, factor_at(), no_products(), add_outer_product(),
// promote()

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

enum { ACC_COLS = ACC_RUNS * ACC_RUN, FRESH_K = F16_SUM_DEPTH };
STATIC_ASSERT(columns_come_in_pairs, ACC_COLS % 2 == 0);

typedef half factor_t;
typedef struct {
    half2 of[ACC_ROWS][ACC_COLS / 2];
} Fresh;

INLINE factor_t factor_at(const Bits *bits, int i) {
    half2 pair = as_half2(bits->word[i / 2]);
    return i % 2 ? pair.y : pair.x;
}

INLINE Fresh no_products(void) {
    Fresh fresh;
    FOR_EACH (r, ACC_ROWS)
        FOR_EACH (pair, ACC_COLS / 2) fresh.of[r][pair] = 0;
    return fresh;
}

INLINE void add_outer_product(acc_t *acc, Fresh *fresh, const factor_t *a, const factor_t *b) {
    FOR_EACH (r, ACC_ROWS) {
        FOR_EVERY (c, ACC_COLS, 2) {
            half2 *sums = &fresh->of[r][c / 2];
            *sums = a[r] * (half2)(b[c], b[c + 1]) + *sums;
        }
    }
}

INLINE void promote(acc_t *acc, const Fresh *fresh) {
    FOR_EACH (r, ACC_ROWS) {
        FOR_EVERY (c, ACC_COLS, 2) {
            acc[acc_index(r, 0) + c] += (float)fresh->of[r][c / 2].x;
            acc[acc_index(r, 0) + c + 1] += (float)fresh->of[r][c / 2].y;
        }
    }
}
