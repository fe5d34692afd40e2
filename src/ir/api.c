// The public functions on types and roles. They stand apart from the tables, which the clgemm
// program links too.
#include "ir/roles.h"
#include "ir/types.h"

#include <math.h>
#include <string.h>

int clgemm_type_bits(clgemm_type type) {
    const cg_type_info *info = cg_type(type);
    return info ? info->bits : 0;
}

const char *clgemm_type_name(clgemm_type type) {
    return cg_type(type) ? cg_type(type)->names[0] : NULL;
}

clgemm_status clgemm_type_parse(const char *name, clgemm_type *type) {
    CG_REQUIRE(name);
    CG_REQUIRE(type);
    return cg_parse_type(cg_span_of(name), "type", type);
}

// The codes of positive floats are in the order of their values. So a code is the count of smaller
// values, plus one if the value rounds up (to nearest, ties to even).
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
    const cg_type_info *type = cg_type(name);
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
    const cg_type_info *info = cg_type(type);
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
    const cg_type_info *info = cg_type(type);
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

const char *clgemm_role_name(clgemm_role role) {
    static const cg_name others[] = {{"workspace", CLGEMM_WORKSPACE},
                                     {"alpha", CLGEMM_ALPHA},
                                     {"beta", CLGEMM_BETA},
                                     {"seed", CLGEMM_SEED},
                                     {"batch", CLGEMM_SIZE_BATCH},
                                     {"m", CLGEMM_SIZE_M},
                                     {"n", CLGEMM_SIZE_N},
                                     {"k", CLGEMM_SIZE_K},
                                     {NULL, 0}};
    int slot = cg_slot_of((int)role);
    return slot >= 0 ? cg_slot_name(slot) : cg_name_of(others, (int)role);
}
