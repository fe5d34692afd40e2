// The post-ops, as post_NAME(x, p, q); for a binary one, p is the operand. NaN passes through all.
//
// Takes: REAL_IS_DOUBLE, REAL_IS_INTEGER
// Gives: Place, keep_nan(), post_*()

// Where a run of ACC_RUN results starts. It may lie outside D.
typedef struct {
    int batch, row, col;
} Place;

#define POST_OP(name) INLINE real post_##name(real x, real p, real q)

// Drivers that are built on Vulkan turn a comparison and a choice into min() or max(), which lose
// NaN. So NaN is tested for explicitly, unless the target says that its compiler keeps it.
INLINE real keep_nan(real x, real result) {
#if REAL_IS_INTEGER || defined(COMPARISONS_KEEP_NAN)
    return result;
#else
    return isnan(x) ? x : result;
#endif
}

POST_OP(relu) { return x < 0 ? 0 : x; }
POST_OP(add) { return x + p; }
POST_OP(sub) { return x - p; }
POST_OP(min) { return keep_nan(p, x < p || x != x ? x : p); }
POST_OP(max) { return keep_nan(p, x > p || x != x ? x : p); }

#if !REAL_IS_INTEGER
#if REAL_IS_DOUBLE
INLINE real logistic(real x) { return 1 / (1 + exp(-x)); }
POST_OP(gelu) { return x < -40 ? 0 : x * erfc(-x * M_SQRT1_2) / 2; }
POST_OP(tanh) { return tanh(x); }
#define LITERAL(digits) digits
#else
INLINE real logistic(real x) { return quick_reciprocal(1 + quick_exp2(-M_LOG2E_F * x)); }

// The polynomial is log2 of the normal distribution's tail beyond t, fitted on [0, 6] so that the
// result is within 2e-7. It needs one special-function instruction, where erf needs two. Beyond 6
// the tail counts as nothing.
POST_OP(gelu) {
    enum { DEGREE = 6 };
    const float coefficients[] = {2.903954684e-05f,  -7.322970676e-04f, 7.953698034e-03f,
                                  -5.320497117e-02f, -4.589349290e-01f, -1.151144913e+00f,
                                  -9.999990994e-01f};
    float t = fabs(x) < 6 ? fabs(x) : 0;
    float exponent = coefficients[0];
    FOR_EACH (i, DEGREE) exponent = exponent * t + coefficients[i + 1];
    return (x < 0 ? 0 : x) - t * quick_exp2(exponent);
}

// A driver's tanh() branches, so a work-item's results could not overlap. Near zero the formula
// would cancel, and the Taylor series takes over.
POST_OP(tanh) {
    enum { DEGREE = 6 };
    const float coefficients[] = {
        21844.f / 6081075, -1382.f / 155925, 62.f / 2835, -17.f / 315, 2.f / 15, -1.f / 3, 1};
    float square = x * x, series = coefficients[0];
    FOR_EACH (i, DEGREE) series = series * square + coefficients[i + 1];
    float near = x * series, far = copysign(1 - 2 * logistic(-2 * fabs(x)), x);
    return fabs(x) < 0.45f ? near : far;
}
#define LITERAL(digits) digits##f
#endif

// x times a gate that falls to 0 as x falls. x is clamped, because minus infinity times 0 would be
// NaN. If x itself is NaN, so is the gate.
INLINE real gated(real x, real gate) { return (x > LITERAL(-1e30) ? x : LITERAL(-1e30)) * gate; }

POST_OP(gelu_tanh) {
    real slope = x * x * LITERAL(0.07135481627260025) + LITERAL(1.5957691216057308);
    return gated(x, logistic(x * slope));
}
POST_OP(silu) { return gated(x, logistic(x)); }
POST_OP(sigmoid) { return logistic(x); }
POST_OP(leaky_relu) { return x < 0 ? p * x : x; }
POST_OP(prelu) { return x < 0 ? p * x : x; }
POST_OP(clip) { return x < p ? p : (x > q ? q : x); }
POST_OP(hard_swish) { return gated(x, post_clip(x * (1 / LITERAL(6.0)) + LITERAL(0.5), 0, 1)); }
POST_OP(linear) { return p * x + q; }
POST_OP(mul) { return x * p; }
POST_OP(div) { return x / p; }
#endif
