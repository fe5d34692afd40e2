// Arithmetic on sizes, which are never negative.
#ifndef CLGEMM_BASE_INTEGERS_H
#define CLGEMM_BASE_INTEGERS_H

#include <stdbool.h>
#include <stdint.h>

// Sums and products saturate at this value, so one comparison finds an overflow anywhere in a chain
// of them. It is low enough that a count of elements times their bits still fits.
#define CG_HUGE ((int64_t)1 << 56)

static inline int64_t cg_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t cg_max(int64_t a, int64_t b) { return a > b ? a : b; }

static inline int64_t cg_sum(int64_t a, int64_t b) {
    return cg_min(cg_min(a, CG_HUGE) + cg_min(b, CG_HUGE), CG_HUGE);
}

static inline int64_t cg_product(int64_t a, int64_t b) {
    return (double)a * (double)b >= (double)CG_HUGE ? CG_HUGE : a * b;
}

// Intel's processors before Ice Lake take several times longer to divide 64 bits than 32, and
// selection is mostly division.
static inline int64_t cg_floor_div(int64_t a, int64_t b) {
    bool are_short = (uint64_t)a <= UINT32_MAX && (uint64_t)b <= UINT32_MAX;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the test makes it imagine negative sizes
    return are_short ? (uint32_t)a / (uint32_t)b : a / b;
}

static inline int64_t cg_remainder(int64_t a, int64_t b) { return a - cg_floor_div(a, b) * b; }
static inline int64_t cg_ceil_div(int64_t a, int64_t b) { return cg_floor_div(a + b - 1, b); }
static inline int64_t cg_round_up(int64_t a, int64_t b) { return cg_ceil_div(a, b) * b; }
static inline bool cg_is_power_of_two(int64_t a) { return a > 0 && (a & (a - 1)) == 0; }

static inline int64_t cg_gcd(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = cg_remainder(a, b);
        a = b;
        b = rest;
    }
    return a;
}

// The largest power of two that divides `value`, up to `limit`, which is a power of two.
static inline int cg_power_of_two_in(int64_t value, int limit) {
    uint64_t bits = (uint64_t)value | (uint64_t)limit;
    return (int)(bits & (~bits + 1));
}

#endif
