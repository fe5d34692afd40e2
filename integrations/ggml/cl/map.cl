// out = f(x, y), element by element, with x and y broadcast over out.
//
// Takes: VARIANT, an expression in x, y and the scalars p and q

INLINE float sigmoid(float x) { return 1 / (1 + exp(-x)); }
INLINE float silu(float x) { return x * sigmoid(x); }
INLINE float hard_sigmoid(float x) { return clamp((x + 3) / 6, 0.0f, 1.0f); }
INLINE float gelu_erf(float x) { return x * (1 + erf(x * M_SQRT1_2_F)) / 2; }
INLINE float gelu_quick(float x) { return x * sigmoid(1.702f * x); }
INLINE float gelu(float x) {
    return x * sigmoid(M_2_SQRTPI_F * M_SQRT2_F * x * (1 + 0.044715f * x * x));
}

INLINE float function(float x, float y, float p, float q) { return VARIANT; }

kernel void map(TENSOR(out), TENSOR(x), TENSOR(y), Scalars scalars) {
    // Rows of one element have a step of 0, so only other short rows need a remainder.
    bool repeats = (x.step && x.size0 < out.size0) || (y.step && y.size0 < out.size0);
    EACH_ROW(row, rows_of(out)) {
        Place at = place_of(row, out);
        Row to = ROW(out, at), xs = REPEATED_ROW(x, at), ys = REPEATED_ROW(y, at);
        if (repeats) {
            EACH_COLUMN(i, out.size0) {
                float first = get(xs, i % x.size0), second = get(ys, i % y.size0);
                put(to, i, function(first, second, scalars.p, scalars.q));
            }
        } else {
            EACH_COLUMN(i, out.size0)
            put(to, i, function(get(xs, i), get(ys, i), scalars.p, scalars.q));
        }
    }
}
