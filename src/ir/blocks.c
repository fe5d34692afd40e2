#include "ir/blocks.h"

#include <math.h>
#include <string.h>

enum { HALF_BYTES = 2, POWER_BIAS = 128, PAIRS_AT = 4, PAIR_QUAD = 4, LARGEST_IN_PAIR = 63 };

static int byte_of(cg_bit_fields fields, int index) {
    return fields.at + index / (fields.span * 8 / fields.bits) * fields.span + index % fields.span;
}

static int shift_of(cg_bit_fields fields, int index) {
    return index / fields.span % (8 / fields.bits) * fields.bits;
}

static int get_field(const uint8_t *bytes, cg_bit_fields fields, int index) {
    if (!fields.bits) return 0;
    int field = bytes[byte_of(fields, index)] >> shift_of(fields, index) & ((1 << fields.bits) - 1);
    return fields.bits == 8 && field > INT8_MAX ? field - 256 : field;
}

static void put_field(uint8_t *bytes, cg_bit_fields fields, int index, unsigned field) {
    if (fields.bits)
        bytes[byte_of(fields, index)] |=
            (uint8_t)((field & ((1U << fields.bits) - 1)) << shift_of(fields, index));
}

static int get_integer(const uint8_t *bytes, const cg_block_integer *kind, int index) {
    return get_field(bytes, kind->low, index) +
           (get_field(bytes, kind->high, index) << kind->low.bits) - kind->zero;
}

static void put_integer(uint8_t *bytes, const cg_block_integer *kind, int index, int value) {
    unsigned stored = (unsigned)(value + kind->zero);
    put_field(bytes, kind->low, index, stored);
    put_field(bytes, kind->high, index, stored >> kind->low.bits);
}

static cg_integer_range range_of(const cg_block_integer *kind) {
    int count = 1 << (kind->low.bits + kind->high.bits);
    int least = kind->low.bits == 8 ? INT8_MIN : -kind->zero;
    return (cg_integer_range){least, least + count - 1};
}

cg_integer_range cg_range_of_codes(const cg_block_format *format) {
    return range_of(&format->code);
}

// Of the six-bit pairs, the first four sub-scales have a byte each, and then so have the first four
// sub-mins. The others have a nibble of the last four bytes, and the top bits of those first bytes.
static int get_six_bits(const uint8_t *bytes, int group, int is_min) {
    const uint8_t *first = bytes + PAIRS_AT + group % PAIR_QUAD;
    int own = first[is_min ? PAIR_QUAD : 0];
    if (group < PAIR_QUAD) return own & LARGEST_IN_PAIR;
    return (first[PAIR_QUAD + PAIR_QUAD] >> 4 * is_min & 15) | own >> 6 << 4;
}

static void put_six_bits(uint8_t *bytes, int group, int is_min, int value) {
    uint8_t *first = bytes + PAIRS_AT + group % PAIR_QUAD;
    first[is_min ? PAIR_QUAD : 0] |= (uint8_t)(group < PAIR_QUAD ? value : value >> 4 << 6);
    if (group >= PAIR_QUAD) first[PAIR_QUAD + PAIR_QUAD] |= (uint8_t)((value & 15) << 4 * is_min);
}

static int groups_of(const cg_block_format *format) { return format->elements / format->group; }

static int get_sub_scale(const cg_block_format *format, const uint8_t *bytes, int group,
                         int is_min) {
    if (!cg_has_sub_scales(format) || (is_min && !format->min_sign)) return 1;
    if (format->has_six_bit_pairs) return get_six_bits(bytes, group, is_min);
    return get_integer(bytes, &format->sub_scale, group + is_min * groups_of(format));
}

static void put_sub_scale(const cg_block_format *format, uint8_t *bytes, int group, int is_min,
                          int value) {
    if (!cg_has_sub_scales(format) || (is_min && !format->min_sign)) return;
    if (format->has_six_bit_pairs)
        put_six_bits(bytes, group, is_min, value);
    else
        put_integer(bytes, &format->sub_scale, group + is_min * groups_of(format), value);
}

void cg_block_read(const cg_block_format *format, const uint8_t *bytes, cg_block *block) {
    const uint8_t *scale = bytes + format->scale_at;
    block->min = 0;
    if (format->scale_is_power)
        block->scale = ldexp(1, *scale - POWER_BIAS);
    else
        clgemm_decode(CLGEMM_F16, scale, 0, 1, &block->scale);
    if (format->min_sign) clgemm_decode(CLGEMM_F16, scale, 1, 1, &block->min);
    for (int group = 0; group < groups_of(format); group++) {
        block->sub_scales[group] = get_sub_scale(format, bytes, group, false);
        block->sub_mins[group] = get_sub_scale(format, bytes, group, true);
    }
    for (int i = 0; i < format->elements; i++)
        block->codes[i] = get_integer(bytes, &format->code, i);
}

void cg_block_write(const cg_block_format *format, const cg_block *block, uint8_t *bytes) {
    uint8_t *scale = bytes + format->scale_at;
    memset(bytes, 0, (size_t)format->bytes);
    if (format->scale_is_power)
        *scale = (uint8_t)(ilogb(block->scale) + POWER_BIAS);
    else
        clgemm_encode(CLGEMM_F16, &block->scale, 1, scale, 0);
    if (format->min_sign) clgemm_encode(CLGEMM_F16, &block->min, 1, scale, 1);
    for (int group = 0; group < groups_of(format); group++) {
        put_sub_scale(format, bytes, group, false, block->sub_scales[group]);
        put_sub_scale(format, bytes, group, true, block->sub_mins[group]);
    }
    for (int i = 0; i < format->elements; i++)
        put_integer(bytes, &format->code, i, block->codes[i]);
}

static double min_of(const cg_block_format *format, const cg_block *block, int group) {
    return format->min_sign * block->min * block->sub_mins[group];
}

double cg_block_value(const cg_block_format *format, const cg_block *block, int index) {
    int group = index / format->group;
    int code = block->codes[index];
    return block->scale * block->sub_scales[group] * (format->table ? format->table[code] : code) +
           min_of(format, block, group);
}

// What one group would have for a scale and a min, if they were not rounded.
typedef struct {
    double scale, min;
} ideal;

static ideal ideal_for(const cg_block_format *format, const double *values) {
    double low = format->min_sign > 0 ? HUGE_VAL : 0;
    double high = format->min_sign ? -HUGE_VAL : 0;
    for (int i = 0; i < format->group; i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    cg_integer_range codes = cg_range_of_codes(format);
    if (format->min_sign) return (ideal){(high - low) / codes.most, low * format->min_sign};
    // The value that is furthest from zero gets the code that is.
    double extreme = high > -low ? high : low;
    if (format->scale_is_power) return (ideal){fabs(extreme) / 8, 0};
    return (ideal){extreme / (format->table ? format->table[0] : codes.least), 0};
}

static double nearest_scale(const cg_block_format *format, double scale) {
    const double most = cg_type(CLGEMM_F16)->highest;
    if (format->scale_is_power) return exp2(fmin(fmax(logb(scale), -POWER_BIAS), POWER_BIAS - 4));
    uint8_t stored[HALF_BYTES];
    scale = fmin(fmax(scale, -most), most);
    clgemm_encode(CLGEMM_F16, &scale, 1, stored, 0);
    clgemm_decode(CLGEMM_F16, stored, 0, 1, &scale);
    return scale;
}

static int nearest_in(cg_integer_range range, double value, double unit) {
    double units = unit == 0 ? 0 : nearbyint(value / unit);
    return (int)fmin(fmax(isnan(units) ? 0 : units, range.least), range.most);
}

static void choose_scales(const cg_block_format *format, const double *values, cg_block *block) {
    cg_integer_range subs = {1, 1};
    if (cg_has_sub_scales(format))
        subs = format->has_six_bit_pairs ? (cg_integer_range){0, LARGEST_IN_PAIR}
                                         : range_of(&format->sub_scale);
    ideal ideals[CG_MOST_BLOCK_GROUPS];
    ideal largest = {0, 0};
    for (int group = 0; group < groups_of(format); group++, values += format->group) {
        ideals[group] = ideal_for(format, values);
        if (fabs(ideals[group].scale) > fabs(largest.scale)) largest.scale = ideals[group].scale;
        if (fabs(ideals[group].min) > fabs(largest.min)) largest.min = ideals[group].min;
    }
    block->scale = nearest_scale(format, largest.scale / subs.most);
    block->min = format->min_sign ? nearest_scale(format, largest.min / subs.most) : 0;
    for (int group = 0; group < groups_of(format); group++) {
        block->sub_scales[group] = nearest_in(subs, ideals[group].scale, block->scale);
        block->sub_mins[group] = nearest_in(subs, ideals[group].min, block->min);
    }
}

static int nearest_in_table(const int8_t *table, double value, double unit) {
    int best = 0;
    for (int code = 1; code < CG_TABLE_LENGTH; code++)
        if (fabs(table[code] * unit - value) < fabs(table[best] * unit - value)) best = code;
    return best;
}

void cg_block_quantise(const cg_block_format *format, const double *values, cg_block *block) {
    double finite[CG_LONGEST_BLOCK] = {0};
    const double most = cg_type(CLGEMM_F32)->highest;
    for (int i = 0; i < format->elements; i++)
        finite[i] = isnan(values[i]) ? 0 : fmin(fmax(values[i], -most), most);
    choose_scales(format, finite, block);
    for (int i = 0; i < format->elements; i++) {
        int group = i / format->group;
        double unit = block->scale * block->sub_scales[group];
        double value = finite[i] - min_of(format, block, group);
        block->codes[i] = format->table ? nearest_in_table(format->table, value, unit)
                                        : nearest_in(cg_range_of_codes(format), value, unit);
    }
}
