// exp2() for the post-ops, which call it for each lane. A driver's version uses branches and
// tables. This is plain arithmetic, which the compiler can vectorise.
//
// Takes: nothing
// Gives: quick_exp2

// The polynomial is a least-squares fit of 2^x on [-0.5, 0.5], whose error is below the rounding.
INLINE float exp2_in_lanes(float x) {
    enum { DEGREE = 6 };
    const float shifter = 0x1.8p23f; // leaves the nearest whole number in the low bits
    const float coefficients[] = {1.537071550e-04f,
                                  1.339985784e-03f,
                                  9.618373277e-03f,
                                  5.550329012e-02f,
                                  2.402264846e-01f,
                                  6.931472056e-01f,
                                  1};
    x = x < -160 ? -160 : x;
    x = x > 130 ? 130 : x;
    float shifted = x + shifter, fraction = x - (shifted - shifter), power = coefficients[0];
    FOR_EACH (i, DEGREE) power = power * fraction + coefficients[i + 1];
    // The exponent is applied in two halves, so that the result can overflow or be subnormal.
    uint exponents = as_uint(shifted) - as_uint(shifter) + 2 * F32_BIAS, first = exponents / 2;
    return power * as_float(first << F32_FRACTION_BITS) *
           as_float((exponents - first) << F32_FRACTION_BITS);
}
#define quick_exp2 exp2_in_lanes
