#include "support/formats.h"

#include <math.h>

const test_format test_formats[TEST_FORMAT_COUNT] = {
    {"e4m3", CLGEMM_E4M3, 8, 4, true}, {"e5m2", CLGEMM_E5M2, 8, 5, true},
    {"e2m1", CLGEMM_E2M1, 4, 2, true}, {"e3m0", CLGEMM_E3M0, 4, 3, true},
    {"s8", CLGEMM_S8, 8, 0, true},     {"u8", CLGEMM_U8, 8, 0, false},
    {"s4", CLGEMM_S4, 4, 0, true},     {"u4", CLGEMM_U4, 4, 0, false}};

double test_code_value(const test_format *format, int code) {
    bool negative = format->is_signed && code >> (format->bits - 1);
    if (format->exponent_bits == 0) return negative ? code - (1 << format->bits) : code;
    int fractions = 1 << (format->bits - 1 - format->exponent_bits);
    int exponents = 1 << format->exponent_bits;
    int exponent = code / fractions % exponents;
    int bias = exponents / 2 - 1;
    double fraction = (double)(code % fractions) / fractions;
    double magnitude = exponent ? ldexp(1 + fraction, exponent - bias) : ldexp(fraction, 1 - bias);
    if (format->type == CLGEMM_E5M2 && exponent == exponents - 1)
        magnitude = fraction == 0 ? (double)INFINITY : (double)NAN;
    if (format->type == CLGEMM_E4M3 && (code & 0x7F) == 0x7F) magnitude = (double)NAN;
    return negative ? -magnitude : magnitude;
}

/* The code of the next finite value above, or -1. */
static int successor(const test_format *format, double value) {
    int next = -1;
    for (int code = 0; code < 1 << format->bits; code++) {
        double other = test_code_value(format, code);
        if (isfinite(other) && other > value && (next < 0 || other < test_code_value(format, next)))
            next = code;
    }
    return next;
}

int test_rounding_probes(const test_format *format, test_probe *probes) {
    int count = 0;
    int code = successor(format, -(double)INFINITY);
    double low = test_code_value(format, code);
    probes[count++] = (test_probe){-1e30, low};
    probes[count++] = (test_probe){-(double)INFINITY, low};
    for (int next = successor(format, low); next >= 0; next = successor(format, low)) {
        double high = test_code_value(format, next);
        float tie = (float)((low + high) / 2);
        probes[count++] = (test_probe){low, low};
        probes[count++] = (test_probe){(double)nextafterf(tie, -INFINITY), low};
        probes[count++] = (test_probe){(double)tie, code % 2 ? high : low};
        probes[count++] = (test_probe){(double)nextafterf(tie, INFINITY), high};
        code = next;
        low = high;
    }
    probes[count++] = (test_probe){low, low};
    probes[count++] = (test_probe){1.5 * low, low};
    probes[count++] = (test_probe){(double)INFINITY, low};
    return count;
}
