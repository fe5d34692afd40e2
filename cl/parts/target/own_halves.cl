// Conversions between f16 and f32 from their bits, for portable.cl. The built-in functions of an
// embedded profile may flush subnormals, so the plain method, the last resort, does without them.
//
// Takes: nothing
// Gives: half_to_float(), float_to_half()

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7FFF,
    LEAST_NORMAL_HALF = 0x0400,
    DROPPED_BITS = F32_FRACTION_BITS - 10,
    BIAS_DIFFERENCE = (F32_BIAS - 15) << F32_FRACTION_BITS,
};

INLINE float half_to_float(uint code) {
    uint magnitude = code & (HALF_SIGN - 1);
    uint bits = (magnitude << DROPPED_BITS) + BIAS_DIFFERENCE;
    if (magnitude >= HALF_INFINITY) bits += BIAS_DIFFERENCE;
    if (magnitude < LEAST_NORMAL_HALF) bits = as_uint(magnitude * 0x1p-24f);
    return as_float(bits | (code & HALF_SIGN) << 16);
}

INLINE uint float_to_half(float value) {
    float magnitude = fabs(value);
    uint bits = as_uint(magnitude) - BIAS_DIFFERENCE;
    uint code = (bits + (1 << (DROPPED_BITS - 1)) - 1 + (bits >> DROPPED_BITS & 1)) >> DROPPED_BITS;
    if (magnitude < 0x1p-14f) code = (uint)rint(magnitude * 0x1p24f);
    code = isnan(value) ? HALF_NAN : min(code, (uint)HALF_INFINITY);
    return code | (as_uint(value) >> 16 & HALF_SIGN);
}
