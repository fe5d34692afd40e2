// The kernels' side of the element types, whose table is src/ir/types.c. Each type has:
//   decode_TYPE(bits, i)                  element i, as an int, a float or a double
//   VECTOR_TYPE(data, offset)             the same for a CPU's vector of adjacent elements
//   encode_TYPE(bits, i, values, count)   rounds values[i] into field i, which is zero
// Types that no output can have lack the last, and block formats are in block_format.cl.
//
// Takes: REAL_IS_DOUBLE, REAL_IS_INTEGER, USES_F64
//   NF4_VALUES  nf4's table; defined only if a tensor has that type
// Gives: saturated(), set_double(), decode_*(), encode_*(), VECTOR_*

INLINE int decode_u8(const Bits *bits, int i) { return get_field(bits, i, 8); }
INLINE int decode_s8(const Bits *bits, int i) { return (char)get_field(bits, i, 8); }
INLINE int decode_u4(const Bits *bits, int i) { return get_field(bits, i, 4); }
INLINE int decode_s4(const Bits *bits, int i) { return (int)(get_field(bits, i, 4) ^ 8) - 8; }
INLINE int decode_s32(const Bits *bits, int i) { return as_int(bits->word[i]); }
INLINE float decode_f32(const Bits *bits, int i) { return as_float(bits->word[i]); }
INLINE float decode_f16(const Bits *bits, int i) { return half_to_float(get_field(bits, i, 16)); }
INLINE float decode_bf16(const Bits *bits, int i) { return as_float(get_field(bits, i, 16) << 16); }

// A smaller float's bits are moved into an f16, so that its subnormals line up with f16's. A power
// of two then corrects for the other exponent bias.
#define E4M3_IN_F16(code) (((code)&0x80) << 8 | ((code)&0x7F) << 7)
#define E2M1_IN_F16(code) (((code)&8) << 12 | ((code)&7) << 9)
#define E3M0_IN_F16(code) (((code)&8) << 12 | ((code)&7) << 10)

INLINE float decode_e5m2(const Bits *bits, int i) {
    return half_to_float(get_field(bits, i, 8) << 8);
}

INLINE float decode_e4m3(const Bits *bits, int i) {
#ifdef WIDENS_E4M3 // neighbours share one conversion
    return half_to_float(widen_e4m3(get_field(bits, i / 2, 16)) >> i % 2 * 16);
#else // alternate bytes of a word are moved together, and NaN's code carries into the exponent
    uint codes = bits->word[i / 4] >> i % 2 * 8;
    uint magnitudes = codes & 0x007F007F, nans = (magnitudes + 0x00010001) & 0x00800080;
    uint pair = (codes & 0x00800080) << 8 | (magnitudes | nans) << 7;
    return 0x1p8f * half_to_float(pair >> i / 2 % 2 * 16);
#endif
}

INLINE float decode_e2m1(const Bits *bits, int i) {
    uint code = get_field(bits, i, 4);
    return 0x1p14f * half_to_float(E2M1_IN_F16(code));
}

INLINE float decode_e3m0(const Bits *bits, int i) {
    uint code = get_field(bits, i, 4);
    return 0x1p12f * half_to_float(E3M0_IN_F16(code));
}

// A power of two. The smallest is subnormal in f32, and the last code is NaN.
#define E8M0_IN_F32(code) (max((code) << F32_FRACTION_BITS, 0x400000u) | (((code) + 1) >> 8) << 22)
INLINE float decode_e8m0(const Bits *bits, int i) {
    return as_float(E8M0_IN_F32(get_field(bits, i, 8)));
}

#ifdef NF4_VALUES
constant float nf4_values[16] = {NF4_VALUES};
INLINE float decode_nf4(const Bits *bits, int i) {
#ifdef PTX
    uint low = pair_of_planes(plane_of(nf4_values, 0), plane_of(nf4_values, 1), bits, i / 2);
    uint high = pair_of_planes(plane_of(nf4_values, 2), plane_of(nf4_values, 3), bits, i / 2);
    return as_float(pick_bytes(low, high, i % 2 ? 0x7632 : 0x5410));
#else
    return nf4_values[get_field(bits, i, 4)];
#endif
}
#endif

// These are macros because the helpers that they call exist only in cpu/formats.cl.
#define VECTOR_u8(data, offset) ELEMENTS_AT(uchar, data, offset)
#define VECTOR_s8(data, offset) ELEMENTS_AT(char, data, offset)
#define VECTOR_u4(data, offset) REINTERPRET(int, nibbles_at(data, offset))
#define VECTOR_s4(data, offset) signed_nibbles_at(data, offset)
#define VECTOR_s32(data, offset) ELEMENTS_AT(int, data, offset)
#define VECTOR_f32(data, offset) ELEMENTS_AT(float, data, offset)
#define VECTOR_f64(data, offset) ELEMENTS_AT(double, data, offset)
#define VECTOR_f16(data, offset) halves_to_floats(shorts_at(data, offset))
#define VECTOR_bf16(data, offset) REINTERPRET(float, shorts_at(data, offset) << 16)
#define VECTOR_e5m2(data, offset) halves_to_floats(bytes_at(data, offset) << 8)
#define VECTOR_e4m3(data, offset)                                                                  \
    (0x1p8f * halves_to_floats(E4M3_IN_F16(bytes_at(data, offset)) |                               \
                               f16_nan_where((bytes_at(data, offset) & 0x7F) == 0x7F)))
#define VECTOR_e2m1(data, offset)                                                                  \
    (0x1p14f * halves_to_floats(E2M1_IN_F16(nibbles_at(data, offset))))
#define VECTOR_e3m0(data, offset)                                                                  \
    (0x1p12f * halves_to_floats(E3M0_IN_F16(nibbles_at(data, offset))))
#define VECTOR_e8m0(data, offset) REINTERPRET(float, E8M0_IN_F32(bytes_at(data, offset)))
#define VECTOR_nf4(data, offset) looked_up(nf4_values, nibbles_at(data, offset))

#if REAL_IS_DOUBLE
// Rounds to odd, so that rounding again to a narrower type gives what rounding once would.
INLINE float narrowed(real value) {
    float cut = convert_float_rtz(value);
    return as_float(as_uint(cut) | (cut != value && !isnan(value)));
}
#else
INLINE float narrowed(real value) { return value; }
#endif

// Rusticl cannot link a conversion between integers that names a rounding.
INLINE int saturated(long value) { return convert_int_sat(value); }
#if REAL_IS_INTEGER
INLINE int nearest_int(real value) { return saturated(value); }
#else
INLINE int nearest_int(real value) { return convert_int_sat_rte(value); }
#endif

INLINE uint integer_code(real value, int lowest, int highest, int width) {
    return clamp(nearest_int(value), lowest, highest) & ((1 << width) - 1);
}

// Rounds to nearest even, and saturates. The codes of one sign are in order of magnitude, so a
// value's code is the number of representable values below it.
INLINE uint small_float_code(real value, int width, int fraction_bits, int min_exponent,
                             float highest) {
    float x = narrowed(value);
    uint sign = 1u << (width - 1);
    float magnitude = fmin(fabs(x), highest);
    int exponent = max((int)(as_uint(magnitude) >> F32_FRACTION_BITS) - F32_BIAS, min_exponent);
    float ulps = magnitude * as_float((F32_BIAS + fraction_bits - exponent) << F32_FRACTION_BITS);
    uint below = ((exponent - min_exponent) << fraction_bits) + (uint)ulps;
    float rest = ulps - (uint)ulps;
    uint code = below + (rest > 0.5f || (rest == 0.5f && (below & 1)));
    return isnan(x) ? sign - 1 : code | (as_uint(x) >> 31) * sign;
}

#define ENCODER(type) INLINE void encode_##type(Bits *bits, int i, const real *values, int count)

ENCODER(u8) { set_field(bits, i, 8, integer_code(values[i], 0, 255, 8)); }
ENCODER(s8) { set_field(bits, i, 8, integer_code(values[i], -128, 127, 8)); }
ENCODER(u4) { set_field(bits, i, 4, integer_code(values[i], 0, 15, 4)); }
ENCODER(s4) { set_field(bits, i, 4, integer_code(values[i], -8, 7, 4)); }
ENCODER(s32) { bits->word[i] = nearest_int(values[i]); }
ENCODER(f32) { bits->word[i] = as_uint((float)values[i]); }
ENCODER(e4m3) { set_field(bits, i, 8, small_float_code(values[i], 8, 3, -6, 448)); }
ENCODER(e5m2) { set_field(bits, i, 8, small_float_code(values[i], 8, 2, -14, 57344)); }
ENCODER(e2m1) { set_field(bits, i, 4, small_float_code(values[i], 4, 1, 0, 6)); }
ENCODER(e3m0) { set_field(bits, i, 4, small_float_code(values[i], 4, 0, -2, 16)); }

// The 16-bit types convert two at a time.
ENCODER(f16) {
    if (i % 2 == 0)
        bits->word[i / 2] =
            to_f16_pair(narrowed(values[i]), i + 1 < count ? narrowed(values[i + 1]) : 0);
}

ENCODER(bf16) {
    if (i % 2 == 0)
        bits->word[i / 2] =
            to_bf16_pair(narrowed(values[i]), i + 1 < count ? narrowed(values[i + 1]) : 0);
}

#if USES_F64
INLINE double decode_f64(const Bits *bits, int i) {
    return as_double((uint2)(bits->word[2 * i], bits->word[2 * i + 1]));
}

INLINE void set_double(Bits *bits, int i, double value) {
    bits->word[2 * i] = as_uint2(value).x;
    bits->word[2 * i + 1] = as_uint2(value).y;
}

ENCODER(f64) { set_double(bits, i, values[i]); }
#endif
