// exp2() and tanh() for the post-ops, which call them for each lane. A driver's versions use
// branches and tables. These are plain arithmetic, which the compiler can vectorise.
//
// Takes: REAL_IS_DOUBLE
// Gives: tanh, quick_exp2

enum { DEGREE = 6 }; // of both polynomials

// The polynomial is a least-squares fit of 2^x on [-0.5, 0.5], whose error is below the rounding.
INLINE float exp2_in_lanes(float x) {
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

#if !REAL_IS_DOUBLE
// Near zero the formula would cancel, and the Taylor series takes over.
INLINE float tanh_in_lanes(float x) {
    const float coefficients[] = {
        21844.f / 6081075, -1382.f / 155925, 62.f / 2835, -17.f / 315, 2.f / 15, -1.f / 3, 1};
    float square = x * x, series = coefficients[0];
    FOR_EACH (i, DEGREE) series = series * square + coefficients[i + 1];
    float formula = 1 - 2 / (exp2_in_lanes(2 * M_LOG2E_F * fabs(x)) + 1);
    return fabs(x) < 0.45f ? x * series : copysign(formula, x);
}
#undef tanh
#define tanh tanh_in_lanes
#endif
