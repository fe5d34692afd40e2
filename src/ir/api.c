// The public functions on types and roles. They stand apart from the tables, which the clgemm
// program links too.
#include "ir/blocks.h"
#include "ir/roles.h"

#include <math.h>
#include <string.h>

int clgemm_type_bits(clgemm_type type) {
    const cg_type_info *info = cg_type(type);
    return info ? info->bits : 0;
}

int clgemm_type_block_elements(clgemm_type type) {
    if (!cg_type(type)) return 0;
    return cg_block_of(type) || cg_type(type)->bits >= 8 ? cg_block_length(type)
                                                         : 8 / cg_type(type)->bits;
}

int clgemm_type_block_bytes(clgemm_type type) { return (int)cg_bytes_of(type, 1); }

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

static double decode_float(const cg_type_info *type, uint32_t code) {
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

// The nearest power of two. The last code is NaN.
static uint32_t encode_exponent(const cg_type_info *type, double value) {
    if (isnan(value)) return (1U << type->bits) - 1;
    double power = fmin(fmax(value, type->lowest), type->highest);
    return (uint32_t)(ilogb(power) + (ldexp(power, -ilogb(power)) >= 1.5) - type->min_exponent);
}

static uint32_t encode_by_table(const float *table, double value) {
    uint32_t code = 0;
    if (isnan(value)) value = 0;
    while (code + 1 < CG_TABLE_LENGTH && 2 * value > (double)table[code] + (double)table[code + 1])
        code++;
    return code;
}

static uint32_t encode(const cg_type_info *type, double value) {
    if (type->table) return encode_by_table(type->table, value);
    if (type->is_exponent) return encode_exponent(type, value);
    return type->is_integer ? encode_integer(type, value) : encode_float(type, value);
}

static double decode(const cg_type_info *type, uint32_t code) {
    if (type->table) return (double)type->table[code];
    if (type->is_exponent)
        return code == (1U << type->bits) - 1 ? (double)NAN : ldexp(type->lowest, (int)code);
    return type->is_integer ? decode_integer(type, code) : decode_float(type, code);
}

static clgemm_status encode_blocks(clgemm_type type, const double *values, size_t count,
                                   uint8_t *data, size_t first) {
    const cg_block_format *format = cg_block_of(type);
    size_t length = (size_t)format->elements;
    if (first % length || count % length)
        return CG_INVALID("%s is encoded in whole blocks of %zu, not %zu elements from %zu on",
                          clgemm_type_name(type), length, count, first);
    for (size_t i = 0; i < count; i += length) {
        cg_block block;
        cg_block_quantise(format, values + i, &block);
        cg_block_write(format, &block, data + (first + i) / length * (size_t)format->bytes);
    }
    return CLGEMM_SUCCESS;
}

static void decode_blocks(const cg_block_format *format, const uint8_t *data, size_t first,
                          size_t count, double *values) {
    size_t length = (size_t)format->elements;
    cg_block block;
    for (size_t at = first; at < first + count; at++) {
        if (at == first || at % length == 0)
            cg_block_read(format, data + at / length * (size_t)format->bytes, &block);
        values[at - first] = cg_block_value(format, &block, (int)(at % length));
    }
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
    if (cg_is_complex(type))
        return clgemm_encode(cg_real_type(type), values, 2 * count, data, 2 * first);
    if (cg_block_of(type)) return encode_blocks(type, values, count, data, first);
    const cg_type_info *info = cg_type(type);
    for (size_t i = 0; i < count; i++) {
        float single = (float)values[i];
        if (type == CLGEMM_F64)
            memcpy((char *)data + (first + i) * sizeof *values, &values[i], sizeof *values);
        else if (type == CLGEMM_F32)
            memcpy((char *)data + (first + i) * sizeof single, &single, sizeof single);
        else
            put_code(info->bits, data, first + i, encode(info, values[i]));
    }
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_decode(clgemm_type type, const void *data, size_t first, size_t count,
                            double *values) {
    CG_TRY(check_conversion(type, data, values, count));
    if (cg_is_complex(type))
        return clgemm_decode(cg_real_type(type), data, 2 * first, 2 * count, values);
    const cg_type_info *info = cg_type(type);
    if (cg_block_of(type)) {
        decode_blocks(&info->block, data, first, count, values);
        return CLGEMM_SUCCESS;
    }
    for (size_t i = 0; i < count; i++) {
        if (type == CLGEMM_F64) {
            memcpy(&values[i], (const char *)data + (first + i) * sizeof *values, sizeof *values);
        } else if (type == CLGEMM_F32) {
            float single = 0;
            memcpy(&single, (const char *)data + (first + i) * sizeof single, sizeof single);
            values[i] = (double)single;
        } else {
            values[i] = decode(info, get_code(info->bits, data, first + i));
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
                                     {"alpha_imag", CLGEMM_ALPHA_IMAG},
                                     {"beta_imag", CLGEMM_BETA_IMAG},
                                     {NULL, 0}};
    int slot = cg_slot_of((int)role);
    return slot >= 0 ? cg_slot_name(slot) : cg_name_of(others, (int)role);
}
