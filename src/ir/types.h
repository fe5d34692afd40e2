// The table of element types, which the library and the clgemm program share. All that the host
// knows of a type follows from its row. The kernels' side is cl/parts/codec/formats.cl.
#ifndef CLGEMM_IR_TYPES_H
#define CLGEMM_IR_TYPES_H

#include "base/words.h"

// Small integers that are packed into the bytes from `at` on. Each run of `span` bytes holds that
// many of them in its lowest bits, then as many in the next bits, and so on. Those of 8 bits are
// signed. With 0 bits, there are none.
typedef struct {
    int at, bits, span;
} cg_bit_fields;

// An integer in a block: its low and high bits, less `zero`.
typedef struct {
    cg_bit_fields low, high;
    int zero;
} cg_block_integer;

enum { CG_LONGEST_BLOCK = 256, CG_MOST_BLOCK_GROUPS = 16, CG_TABLE_LENGTH = 16 };

// One of GGUF's block formats. An element of group g is
//     scale * sub_scale[g] * code + min_sign * min * sub_min[g]
// where the scale and the min are f16. Without sub-scales, a block is one group.
typedef struct {
    int elements, bytes, group;
    cg_block_integer code;
    const int8_t *table; // the values that the codes stand for; NULL if they stand for themselves
    int scale_at;        // the min follows the scale
    bool scale_is_power; // it is then one byte, for 2 to the power of that byte less 128
    int min_sign;        // 0 if there is no min
    cg_block_integer sub_scale; // the sub-mins follow as further integers of the same kind
    bool has_six_bit_pairs;     // instead, 12 bytes after the min hold 8 sub-scales and 8 sub-mins
} cg_block_format;

// A floating-point type has a sign bit, then an exponent and a fraction, with subnormal numbers as
// in IEEE 754. Its codes above `highest` are infinity and NaN.
typedef struct {
    cg_spellings names;
    int bits;
    int fraction_bits; // of a floating-point type
    int min_exponent;  // of its smallest normal number
    double lowest, highest;
    bool is_integer;
    bool overflows;     // to infinity; the other types saturate
    bool is_in_numpy;   // NumPy has a type with the same bits, so .npy files hold it as it is
    bool is_exponent;   // it has neither a sign nor a fraction, and no zero: it is for scales alone
    const float *table; // the values of a type whose codes only number them; or NULL
    cg_block_format block; // zeros for any other type
    clgemm_type part; // of a complex type: that of its two parts, which the figures above describe
} cg_type_info;

// The types are numbered from 1 to cg_type_end - 1.
extern const int cg_type_end;

// NULL for a value that is no type.
const cg_type_info *cg_type(clgemm_type type);
// `what` names the value in an error's message.
clgemm_status cg_parse_type(cg_span text, const char *what, clgemm_type *type);
// Whether every finite value of `narrow` is a value of `wide` too.
bool cg_type_holds(clgemm_type wide, clgemm_type narrow);

static inline bool cg_is_complex(clgemm_type type) { return cg_type(type) && cg_type(type)->part; }
// The type itself, unless it is complex.
static inline clgemm_type cg_real_type(clgemm_type type) {
    return cg_is_complex(type) ? cg_type(type)->part : type;
}
// The real numbers in an element.
static inline int cg_parts_of(clgemm_type type) { return cg_is_complex(type) ? 2 : 1; }

// NULL unless the type is a block format.
static inline const cg_block_format *cg_block_of(clgemm_type type) {
    const cg_type_info *info = cg_type(type);
    return info && info->block.elements ? &info->block : NULL;
}
// The elements of which a tensor's sizes and strides must be multiples.
static inline int cg_block_length(clgemm_type type) {
    return cg_block_of(type) ? cg_block_of(type)->elements : 1;
}

// In a block format, these count whole blocks.
int64_t cg_bits_of(clgemm_type type, int64_t elements);
static inline int64_t cg_bytes_of(clgemm_type type, int64_t elements) {
    return (cg_bits_of(type, elements) + 7) / 8;
}
int64_t cg_elements_in(clgemm_type type, int64_t bytes);

#endif
