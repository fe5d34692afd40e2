// The table of element types, which the library and the clgemm program share. All that the host
// knows of a type follows from its row. The kernels' side is cl/parts/codec/formats.cl.
#ifndef CLGEMM_IR_TYPES_H
#define CLGEMM_IR_TYPES_H

#include "base/words.h"

// A floating-point type has a sign bit, then an exponent and a fraction, with subnormal numbers as
// in IEEE 754. Its codes above `highest` are infinity and NaN.
typedef struct {
    cg_spellings names;
    int bits;
    int fraction_bits; // of a floating-point type
    int min_exponent;  // of its smallest normal number
    double lowest, highest;
    bool is_integer;
    bool overflows;   // to infinity; the other types saturate
    bool is_in_numpy; // NumPy has a type with the same bits, so .npy files hold it as it is
} cg_type_info;

// The types are numbered from 1 to cg_type_end - 1.
extern const int cg_type_end;

// NULL for a value that is no type.
const cg_type_info *cg_type(clgemm_type type);
// `what` names the value in an error's message.
clgemm_status cg_parse_type(cg_span text, const char *what, clgemm_type *type);
// Whether every finite value of `narrow` is a value of `wide` too.
bool cg_type_holds(clgemm_type wide, clgemm_type narrow);

static inline int64_t cg_bytes_of(clgemm_type type, int64_t elements) {
    return (elements * clgemm_type_bits(type) + 7) / 8;
}

#endif
