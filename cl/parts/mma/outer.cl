// Adds outer products to a work-item's accumulators:
//   Fresh fresh = no_products();
//   add_outer_product(acc, &fresh, a, b)   of ACC_ROWS factors of A, and ACC_COLS of B
//   promote(acc, &fresh)                   after at most FRESH_K of them
// A `factor_t` is one operand, as factor_at(&bits, i) gives it. This file adds straight to `acc`.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS
// Gives: ACC_COLS, FRESH_K, factor_t, Fresh, factor_at(), no_products(), add_outer_product(),
// promote()

enum { ACC_COLS = ACC_RUNS * ACC_RUN, FRESH_K = 0 }; // 0 is no limit

typedef wide_t factor_t;
typedef char Fresh;

INLINE factor_t factor_at(const Bits *bits, int i) { return get_operand(bits, i); }
INLINE Fresh no_products(void) { return 0; }

INLINE void add_outer_product(acc_t *acc, Fresh *fresh, const factor_t *a, const factor_t *b) {
    FOR_EACH (r, ACC_ROWS) {
        FOR_EACH (c, ACC_COLS) {
            acc_t *sum = &acc[acc_index(r, 0) + c];
            *sum = multiply_add(a[r], b[c], *sum);
        }
    }
}

INLINE void promote(acc_t *acc, const Fresh *fresh) {}
