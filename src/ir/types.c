#include "ir/types.h"

#include <float.h>
#include <math.h>
#include <string.h>

const cg_name cg_type_names[] = {{"f32", CLGEMM_F32},
                                 {"f64", CLGEMM_F64},
                                 {"f16", CLGEMM_F16},
                                 {"bf16", CLGEMM_BF16},
                                 {"e4m3", CLGEMM_E4M3},
                                 {"e5m2", CLGEMM_E5M2},
                                 {"e2m1", CLGEMM_E2M1},
                                 {"e3m0", CLGEMM_E3M0},
                                 {"s8", CLGEMM_S8},
                                 {"u8", CLGEMM_U8},
                                 {"s4", CLGEMM_S4},
                                 {"u4", CLGEMM_U4},
                                 {"s32", CLGEMM_S32},
                                 {"float32", CLGEMM_F32},
                                 {"fp32", CLGEMM_F32},
                                 {"float", CLGEMM_F32},
                                 {"single", CLGEMM_F32},
                                 {"float64", CLGEMM_F64},
                                 {"fp64", CLGEMM_F64},
                                 {"double", CLGEMM_F64},
                                 {"float16", CLGEMM_F16},
                                 {"fp16", CLGEMM_F16},
                                 {"half", CLGEMM_F16},
                                 {"bfloat16", CLGEMM_BF16},
                                 {"f8_e4m3", CLGEMM_E4M3},
                                 {"float8_e4m3fn", CLGEMM_E4M3},
                                 {"f8_e5m2", CLGEMM_E5M2},
                                 {"float8_e5m2", CLGEMM_E5M2},
                                 {"f4_e2m1", CLGEMM_E2M1},
                                 {"f4_e3m0", CLGEMM_E3M0},
                                 {"int8", CLGEMM_S8},
                                 {"i8", CLGEMM_S8},
                                 {"uint8", CLGEMM_U8},
                                 {"int4", CLGEMM_S4},
                                 {"i4", CLGEMM_S4},
                                 {"uint4", CLGEMM_U4},
                                 {"int32", CLGEMM_S32},
                                 {"i32", CLGEMM_S32},
                                 {NULL, 0}};

static const cg_type_info types[] = {
    [CLGEMM_F32] = {32, 23, -126, -0x1.fffffep127, 0x1.fffffep127, false, true},
    [CLGEMM_F64] = {64, 52, -1022, -DBL_MAX, DBL_MAX, false, true},
    [CLGEMM_F16] = {16, 10, -14, -65504, 65504, false, true},
    [CLGEMM_BF16] = {16, 7, -126, -0x1.fep127, 0x1.fep127, false, true},
    [CLGEMM_E4M3] = {8, 3, -6, -448, 448, false, false},
    [CLGEMM_E5M2] = {8, 2, -14, -57344, 57344, false, false},
    [CLGEMM_E2M1] = {4, 1, 0, -6, 6, false, false},
    [CLGEMM_E3M0] = {4, 0, -2, -16, 16, false, false},
    [CLGEMM_S8] = {8, 0, 0, -128, 127, true, false},
    [CLGEMM_U8] = {8, 0, 0, 0, 255, true, false},
    [CLGEMM_S4] = {4, 0, 0, -8, 7, true, false},
    [CLGEMM_U4] = {4, 0, 0, 0, 15, true, false},
    [CLGEMM_S32] = {32, 0, 0, INT32_MIN, INT32_MAX, true, false},
};

const cg_type_info *cg_type(clgemm_type type) {
    return (int)type > 0 && (int)type < CG_COUNT(types) ? &types[type] : NULL;
}

int clgemm_type_bits(clgemm_type type) { return cg_type(type) ? types[type].bits : 0; }

const char *clgemm_type_name(clgemm_type type) { return cg_name_of(cg_type_names, (int)type); }

clgemm_status clgemm_type_parse(const char *name, clgemm_type *type) {
    CG_REQUIRE(name);
    CG_REQUIRE(type);
    int value = 0;
    CG_TRY(cg_parse_name(cg_span_of(name), "type", cg_type_names, &value));
    *type = (clgemm_type)value;
    return CLGEMM_SUCCESS;
}

// Floating-point codes of one sign are in order of magnitude, so this counts the values below.
static uint32_t magnitude_code(const cg_type_info *type, double magnitude) {
    bool subnormal = magnitude < ldexp(1, type->min_exponent);
    int exponent = subnormal ? type->min_exponent : ilogb(magnitude);
    double steps = ldexp(magnitude, type->fraction_bits - exponent);
    double rest = steps - floor(steps);
    uint32_t below =
        ((uint32_t)(exponent - type->min_exponent) << type->fraction_bits) + (uint32_t)steps;
    return below + (rest > 0.5 || (rest == 0.5 && (below & 1)));
}

static uint32_t encode_float(const cg_type_info *type, double value) {
    uint32_t sign_bit = 1U << (type->bits - 1);
    if (isnan(value)) return sign_bit - 1;
    uint32_t limit = magnitude_code(type, type->highest) + type->overflows;
    uint32_t code = fabs(value) > 2 * type->highest ? limit : magnitude_code(type, fabs(value));
    return (signbit(value) ? sign_bit : 0) | (code < limit ? code : limit);
}

static double decode_float(clgemm_type name, uint32_t code) {
    const cg_type_info *type = &types[name];
    uint32_t sign_bit = 1U << (type->bits - 1);
    uint32_t one = 1U << type->fraction_bits;
    uint32_t fraction = code & (one - 1);
    int biased = (int)((code & (sign_bit - 1)) >> type->fraction_bits);
    double magnitude = ldexp(fraction + (biased ? one : 0),
                             (biased ? biased - 1 : 0) + type->min_exponent - type->fraction_bits);
    if (magnitude > type->highest) magnitude = fraction ? (double)NAN : (double)INFINITY;
    return code & sign_bit ? -magnitude : magnitude;
}

static uint32_t encode_integer(const cg_type_info *type, double value) {
    if (isnan(value)) return 0;
    return (uint32_t)(int32_t)nearbyint(fmin(fmax(value, type->lowest), type->highest));
}

static double decode_integer(const cg_type_info *type, uint32_t code) {
    return code > type->highest ? code - ldexp(1, type->bits) : code;
}

static void put_code(int bits, uint8_t *data, size_t at, uint32_t code) {
    uint16_t half = (uint16_t)code;
    int shift = (int)(at % 2) * 4;
    switch (bits) {
    case 4:
        data[at / 2] = (uint8_t)((data[at / 2] & (0xF0U >> shift)) | (code & 15) << shift);
        break;
    case 8: data[at] = (uint8_t)code; break;
    case 16: memcpy(data + 2 * at, &half, 2); break;
    default: memcpy(data + 4 * at, &code, 4);
    }
}

static uint32_t get_code(int bits, const uint8_t *data, size_t at) {
    uint16_t half = 0;
    uint32_t word = 0;
    switch (bits) {
    case 4: return (uint32_t)data[at / 2] >> (at % 2 * 4) & 15;
    case 8: return data[at];
    case 16: memcpy(&half, data + 2 * at, 2); return half;
    default: memcpy(&word, data + 4 * at, 4); return word;
    }
}

static clgemm_status check_conversion(clgemm_type type, const void *data, const double *values,
                                      size_t count) {
    if (!cg_type(type)) return CG_INVALID("%d is no clgemm_type", (int)type);
    if (count && (!data || !values)) return CG_INVALID("cannot convert to or from NULL");
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_encode(clgemm_type type, const double *values, size_t count, void *data,
                            size_t first) {
    CG_TRY(check_conversion(type, data, values, count));
    const cg_type_info *info = &types[type];
    for (size_t i = 0; i < count; i++) {
        float single = (float)values[i];
        if (type == CLGEMM_F64)
            memcpy((char *)data + (first + i) * sizeof *values, &values[i], sizeof *values);
        else if (type == CLGEMM_F32)
            memcpy((char *)data + (first + i) * sizeof single, &single, sizeof single);
        else
            put_code(info->bits, data, first + i,
                     (info->is_integer ? encode_integer : encode_float)(info, values[i]));
    }
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_decode(clgemm_type type, const void *data, size_t first, size_t count,
                            double *values) {
    CG_TRY(check_conversion(type, data, values, count));
    const cg_type_info *info = &types[type];
    for (size_t i = 0; i < count; i++) {
        if (type == CLGEMM_F64) {
            memcpy(&values[i], (const char *)data + (first + i) * sizeof *values, sizeof *values);
        } else if (type == CLGEMM_F32) {
            float single = 0;
            memcpy(&single, (const char *)data + (first + i) * sizeof single, sizeof single);
            values[i] = (double)single;
        } else {
            uint32_t code = get_code(info->bits, data, first + i);
            values[i] = info->is_integer ? decode_integer(info, code) : decode_float(type, code);
        }
    }
    return CLGEMM_SUCCESS;
}
