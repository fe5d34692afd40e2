#include "ir/types.h"

#include <float.h>
#include <math.h>

#define FLOAT(width, fraction, least_exponent, largest)                                            \
    .bits = (width), .fraction_bits = (fraction), .min_exponent = (least_exponent),                \
    .lowest = -(largest), .highest = (largest)
#define INTEGER(width, least, most)                                                                \
    .bits = (width), .lowest = (least), .highest = (most), .is_integer = true

static const cg_type_info types[] = {
    [CLGEMM_F32] = {{"f32", "float32", "fp32", "float", "single"},
                    FLOAT(32, 23, -126, 0x1.fffffep127),
                    .overflows = true,
                    .is_in_numpy = true},
    [CLGEMM_F64] = {{"f64", "float64", "fp64", "double"},
                    FLOAT(64, 52, -1022, DBL_MAX),
                    .overflows = true,
                    .is_in_numpy = true},
    [CLGEMM_F16] = {{"f16", "float16", "fp16", "half"},
                    FLOAT(16, 10, -14, 65504),
                    .overflows = true,
                    .is_in_numpy = true},
    [CLGEMM_BF16] = {{"bf16", "bfloat16"}, FLOAT(16, 7, -126, 0x1.fep127), .overflows = true},
    [CLGEMM_E4M3] = {{"e4m3", "f8_e4m3", "float8_e4m3fn"}, FLOAT(8, 3, -6, 448)},
    [CLGEMM_E5M2] = {{"e5m2", "f8_e5m2", "float8_e5m2"}, FLOAT(8, 2, -14, 57344)},
    [CLGEMM_E2M1] = {{"e2m1", "f4_e2m1"}, FLOAT(4, 1, 0, 6)},
    [CLGEMM_E3M0] = {{"e3m0", "f4_e3m0"}, FLOAT(4, 0, -2, 16)},
    [CLGEMM_S8] = {{"s8", "int8", "i8"}, INTEGER(8, -128, 127), .is_in_numpy = true},
    [CLGEMM_U8] = {{"u8", "uint8"}, INTEGER(8, 0, 255), .is_in_numpy = true},
    [CLGEMM_S4] = {{"s4", "int4", "i4"}, INTEGER(4, -8, 7)},
    [CLGEMM_U4] = {{"u4", "uint4"}, INTEGER(4, 0, 15)},
    [CLGEMM_S32] = {{"s32", "int32", "i32"},
                    INTEGER(32, INT32_MIN, INT32_MAX),
                    .is_in_numpy = true},
};
const int cg_type_end = CG_COUNT(types);

const cg_type_info *cg_type(clgemm_type type) {
    return (int)type > 0 && (int)type < cg_type_end ? &types[type] : NULL;
}

static const char *const *names_of(int row) { return types[row].names; }

clgemm_status cg_parse_type(cg_span text, const char *what, clgemm_type *type) {
    int row = 0;
    CG_TRY(cg_parse_spelling(text, what, names_of, cg_type_end, &row));
    *type = (clgemm_type)row;
    return CLGEMM_SUCCESS;
}

bool cg_type_holds(clgemm_type wide, clgemm_type narrow) {
    const cg_type_info *outer = cg_type(wide);
    const cg_type_info *inner = cg_type(narrow);
    if (inner->lowest < outer->lowest || inner->highest > outer->highest) return false;
    if (outer->is_integer) return inner->is_integer;
    if (inner->is_integer) // a float holds the whole numbers up to 2 to the power of its precision
        return fmax(inner->highest, -inner->lowest) <= (double)(2ULL << outer->fraction_bits);
    // The second test compares the smallest subnormal numbers.
    return inner->fraction_bits <= outer->fraction_bits &&
           inner->min_exponent - inner->fraction_bits >= outer->min_exponent - outer->fraction_bits;
}
