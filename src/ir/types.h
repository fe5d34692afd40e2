// The element types.
#ifndef CLGEMM_IR_TYPES_H
#define CLGEMM_IR_TYPES_H

#include "base/words.h"

typedef struct {
    int bits;
    int fraction_bits; // of a floating-point type
    int min_exponent;  // of its smallest normal number
    double lowest, highest;
    bool is_integer;
    bool overflows; // to infinity; the other types saturate
} cg_type_info;

extern const cg_name cg_type_names[];

// NULL for a value that is no type.
const cg_type_info *cg_type(clgemm_type type);

static inline int64_t cg_bytes_of(clgemm_type type, int64_t elements) {
    return (elements * clgemm_type_bits(type) + 7) / 8;
}

#endif
