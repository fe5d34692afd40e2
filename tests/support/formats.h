/* The 4- and 8-bit formats, worked out from their definitions and not from the library. */
#ifndef TEST_SUPPORT_FORMATS_H
#define TEST_SUPPORT_FORMATS_H

#include "clgemm.h"

enum { TEST_FORMAT_COUNT = 8, TEST_MAX_PROBES = 1100 };

typedef struct test_format {
    const char *name;
    clgemm_type type;
    int bits, exponent_bits; /* no exponent marks an integer */
    bool is_signed;
} test_format;

extern const test_format test_formats[TEST_FORMAT_COUNT];

double test_code_value(const test_format *format, int code);

/* A value, and what rounding to nearest even with saturation makes of it. */
typedef struct test_probe {
    double value, rounded;
} test_probe;

/* Every finite value, every tie and the f32 numbers on each side of it, and values out of range.
 * `probes` takes TEST_MAX_PROBES; the count is returned. */
int test_rounding_probes(const test_format *format, test_probe *probes);

#endif
