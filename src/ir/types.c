#include "ir/types.h"

#include <float.h>
#include <math.h>

#define FLOAT(width, fraction, least_exponent, largest)                                            \
    .bits = (width), .fraction_bits = (fraction), .min_exponent = (least_exponent),                \
    .lowest = -(largest), .highest = (largest)
#define INTEGER(width, least, most)                                                                \
    .bits = (width), .lowest = (least), .highest = (most), .is_integer = true
#define BLOCKS(width, ...)                                                                         \
    .bits = (width), .lowest = -(double)FLT_MAX, .highest = (double)FLT_MAX, .block = {__VA_ARGS__}

// The quantiles of a normal distribution, from QLoRA (Dettmers and others, 2023).
static const float normal_floats[CG_TABLE_LENGTH] = {-1.0F,
                                                     -0.6961928009986877F,
                                                     -0.5250730514526367F,
                                                     -0.39491748809814453F,
                                                     -0.28444138169288635F,
                                                     -0.18477343022823334F,
                                                     -0.09105003625154495F,
                                                     0.0F,
                                                     0.07958029955625534F,
                                                     0.16093020141124725F,
                                                     0.24611230194568634F,
                                                     0.33791524171829224F,
                                                     0.44070982933044434F,
                                                     0.5626170039176941F,
                                                     0.7229568362236023F,
                                                     1.0F};
static const int8_t iq4_values[CG_TABLE_LENGTH] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                                   1,    13,   25,  38,  53,  69,  89,  113};
static const int8_t twice_e2m1[CG_TABLE_LENGTH] = {0, 1,  2,  3,  4,  6,  8,  12,
                                                   0, -1, -2, -3, -4, -6, -8, -12};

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
    [CLGEMM_E8M0] = {{"e8m0", "f8_e8m0", "float8_e8m0fnu"},
                     .bits = 8,
                     .min_exponent = -127,
                     .lowest = 0x1p-127,
                     .highest = 0x1p127,
                     .is_exponent = true},
    [CLGEMM_NF4] = {{"nf4"}, FLOAT(4, 23, -4, 1), .table = normal_floats},
    // clang-format off
    [CLGEMM_Q4_0] = {{"q4_0"}, BLOCKS(4, 32, 18, 32, .code = {{2, 4, 16}, {0}, 8})},
    [CLGEMM_Q4_1] = {{"q4_1"}, BLOCKS(4, 32, 20, 32, .code = {{4, 4, 16}, {0}, 0}, .min_sign = 1)},
    [CLGEMM_Q5_0] = {{"q5_0"}, BLOCKS(5, 32, 22, 32, .code = {{6, 4, 16}, {2, 1, 1}, 16})},
    [CLGEMM_Q5_1] = {{"q5_1"}, BLOCKS(5, 32, 24, 32, .code = {{8, 4, 16}, {4, 1, 1}, 0},
                                      .min_sign = 1)},
    [CLGEMM_Q8_0] = {{"q8_0"}, BLOCKS(8, 32, 34, 32, .code = {{2, 8, 32}, {0}, 0})},
    [CLGEMM_Q2_K] = {{"q2_k"}, BLOCKS(2, 256, 84, 16, .code = {{16, 2, 32}, {0}, 0}, .scale_at = 80,
                                      .min_sign = -1, .sub_scale = {{0, 4, 16}, {0}, 0})},
    [CLGEMM_Q3_K] = {{"q3_k"}, BLOCKS(3, 256, 110, 16, .code = {{32, 2, 32}, {0, 1, 32}, 4},
                                      .scale_at = 108, .sub_scale = {{96, 4, 8}, {104, 2, 4}, 32})},
    [CLGEMM_Q4_K] = {{"q4_k"}, BLOCKS(4, 256, 144, 32, .code = {{16, 4, 32}, {0}, 0},
                                      .min_sign = -1, .has_six_bit_pairs = true)},
    [CLGEMM_Q5_K] = {{"q5_k"}, BLOCKS(5, 256, 176, 32, .code = {{48, 4, 32}, {16, 1, 32}, 0},
                                      .min_sign = -1, .has_six_bit_pairs = true)},
    [CLGEMM_Q6_K] = {{"q6_k"}, BLOCKS(6, 256, 210, 16, .code = {{0, 4, 64}, {128, 2, 32}, 32},
                                      .scale_at = 208, .sub_scale = {{192, 8, 16}, {0}, 0})},
    [CLGEMM_IQ4_NL] = {{"iq4_nl"}, BLOCKS(4, 32, 18, 32, .code = {{2, 4, 16}, {0}, 0},
                                          .table = iq4_values)},
    [CLGEMM_IQ4_XS] = {{"iq4_xs"}, BLOCKS(4, 256, 136, 32, .code = {{8, 4, 16}, {0}, 0},
                                          .table = iq4_values,
                                          .sub_scale = {{4, 4, 1}, {2, 2, 1}, 32})},
    [CLGEMM_MXFP4] = {{"mxfp4"}, BLOCKS(4, 32, 17, 32, .code = {{1, 4, 16}, {0}, 0},
                                        .table = twice_e2m1, .scale_is_power = true)},
    // clang-format on
    [CLGEMM_C64] = {{"c64", "complex64"},
                    FLOAT(64, 23, -126, 0x1.fffffep127),
                    .overflows = true,
                    .is_in_numpy = true,
                    .part = CLGEMM_F32},
    [CLGEMM_C128] = {{"c128", "complex128"},
                     FLOAT(128, 52, -1022, DBL_MAX),
                     .overflows = true,
                     .is_in_numpy = true,
                     .part = CLGEMM_F64},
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

int64_t cg_bits_of(clgemm_type type, int64_t elements) {
    const cg_type_info *info = cg_type(type);
    if (!info) return 0;
    const cg_block_format *block = &info->block;
    if (!block->elements) return elements * info->bits;
    return (elements + block->elements - 1) / block->elements * block->bytes * 8;
}

int64_t cg_elements_in(clgemm_type type, int64_t bytes) {
    const cg_block_format *block = cg_block_of(type);
    return block ? bytes / block->bytes * block->elements : bytes * 8 / cg_type(type)->bits;
}
