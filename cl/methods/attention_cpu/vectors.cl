// The softmax's arithmetic on whole vectors. A driver's own functions use branches and tables.
//
// Takes: CAPS_SCORES, HAS_MASK, LANES, LINE_PIECE, MASK_TYPE, SCALES_SCORES
// Gives: LINE_UNIT, larger(), largest_lane(), sum_of_lanes(), weights_of(), capped_scores(),
// mask_vector()

enum { LINE_UNIT = LANES > LINE_PIECE ? LANES : LINE_PIECE };

// A NaN in `x` is passed over, as by fmax().
INLINE Vector larger(Vector peak, Vector x) { return x > peak ? x : peak; }

INLINE float largest_lane(Vector x) {
    const float *lanes = (const float *)&x;
    float largest = -INFINITY;
    FOR_EACH (i, LANES) largest = lanes[i] > largest ? lanes[i] : largest;
    return largest;
}

INLINE float sum_of_lanes(Vector x) {
    FOR_EACH (round, 4) {
        if (1 << round < LANES) x = add_pairs(x, x);
    }
    return x.s0;
}

// 2^x for x up to 0. What would be below 2^-100 is 0, since subnormal products are slow. The
// polynomial is a least-squares fit on [-0.5, 0.5], whose error is below the rounding.
INLINE Vector falling_exp2(Vector x) {
    const float shifter = 0x1.8p23f + F32_BIAS; // leaves the result's exponent in the low bits
    const float coefficients[] = {1.339985784e-03f, 9.618373277e-03f, 5.550329012e-02f,
                                  2.402264846e-01f, 6.931472056e-01f, 1};
    Vector shifted = x + shifter, fraction = x - (shifted - shifter), power = 1.537071550e-04f;
    FOR_EACH (i, 6) power = power * fraction + coefficients[i];
    power *= REINTERPRET(float, REINTERPRET(uint, shifted) << F32_FRACTION_BITS);
    return x < -100 ? (Vector)0 : power;
}

INLINE Vector weights_of(float rate, Vector scores, Vector peaks) {
    return falling_exp2((scores - peaks) * rate);
}

// Near zero the formula would cancel, and the Taylor series takes over.
INLINE Vector vector_tanh(Vector x) {
    Vector size = larger(-x, x), square = x * x, falling = falling_exp2(-2 * M_LOG2E_F * size);
    Vector formula = (1 - falling) / (1 + falling);
    Vector series =
        1 +
        square * (-1.f / 3 + square * (2.f / 15 + square * (-17.f / 315 + square * (62.f / 2835))));
    return size < 0.25f ? x * series : (x < 0 ? -formula : formula);
}

// As score_of(), but for the mask.
INLINE Vector capped_scores(const Call *call, float factor, Vector products) {
    if (!SCALES_SCORES) return products;
    return CAPS_SCORES ? call->cap * vector_tanh(products * factor * call->over_cap)
                       : products * factor;
}

// A row's mask for LANES keys, which is minus infinity from `end` on.
INLINE Vector mask_vector(const Call *call, const Place *row, int key, int end) {
#if HAS_MASK
    if (call->mask_tensor.key == 1 && key + LANES <= end)
        return DECODE_VECTOR(MASK_TYPE, mask_address(call, mask_offset(call, row)), key);
#endif
    Vector masks;
    ROLLED
    for (int i = 0; i < LANES; i++)
        ((float *)&masks)[i] = key + i < end ? mask_at(call, row, key + i) : -INFINITY;
    return masks;
}
