// The online softmax. A row keeps the peak of its scores so far, and the total of their weights,
// each of which is exp(score - peak). When the peak rises, all that was added up shrinks to match.
//
// Takes: A_SCALES_ELEMENTS, B_SCALES_ELEMENTS, HAS_A_SCALE, HAS_B_SCALE, HAS_MASK
//   SCALES_SCORES  whether products are multiplied by the scale. If not, they serve as scores, and
//                  the exponential's `rate` includes the scale
//   CAPS_SCORES    whether there is a soft cap
//   CAPS_QUICKLY   whether a capped score may be off by a few ulps of the cap, however small it is
// Gives: Softmax, no_keys(), score_factor(), power_of_two(), unmasked_score(), score_of(),
// weight_of(), raise_peak(), merge(), true_peak(), mask_at()

typedef struct {
    float peak, total;
} Softmax;

// The peak starts finite, so that a hidden score of minus infinity always weighs 0.
INLINE Softmax no_keys(void) { return (Softmax){-FLT_MAX, 0}; }

// What a key head's products are multiplied by.
INLINE float score_factor(const Call *call, const Work *work) {
    Place head = {work->sequence, work->head, 0, 0, 0, true};
    float factor = call->scale;
#if HAS_A_SCALE && !A_SCALES_ELEMENTS
    factor *= a_scale_value_at(call, &head, 0);
#endif
#if HAS_B_SCALE && !B_SCALES_ELEMENTS
    factor *= b_scale_value_at(call, &head, 0);
#endif
    return factor;
}

// The key must be one of the sequence's.
INLINE float mask_at(const Call *call, const Place *row, int key) {
#if HAS_MASK
    Place at = {row->sequence, row->head, row->member, row->query, key, true};
    return mask_value_at(call, &at, 0);
#else
    return 0;
#endif
}

INLINE float power_of_two(float exponent) {
#ifdef __AMDGCN__ // one instruction, good to the last place, where exp2() may take twenty
    return native_exp2(exponent);
#else
    return quick_exp2(exponent);
#endif
}

INLINE float unmasked_score(const Call *call, float factor, float product) {
    if (CAPS_QUICKLY) { // tanh(x) = 1 - 2 / (exp(2 x) + 1), in five instructions
        float rising = power_of_two(product * (factor * (call->over_cap * 2 * M_LOG2E_F)));
        return call->cap - 2 * call->cap * quick_reciprocal(rising + 1);
    }
    float score = product * factor;
    return CAPS_SCORES ? call->cap * tanh(score * call->over_cap) : score;
}

INLINE float score_of(const Call *call, const Place *row, int key, float factor, float product) {
    if (!SCALES_SCORES) return product;
    float score = unmasked_score(call, factor, product);
    return HAS_MASK ? score + mask_at(call, row, key) : score;
}

// The difference is taken first, where it is exact, so that no score is too large.
INLINE float weight_of(const Call *call, float score, float peak) {
    return power_of_two((score - peak) * call->rate);
}

// Gives the factor by which the row's sums of values must shrink.
INLINE float raise_peak(const Call *call, Softmax *row, float score) {
    float peak = fmax(row->peak, score), shrink = weight_of(call, row->peak, peak);
    row->peak = peak;
    row->total *= shrink;
    return shrink;
}

// Takes in the softmax of other keys. Gives the factors for the row's own sums, and the other's.
INLINE float2 merge(const Call *call, Softmax *row, Softmax other) {
    float own = raise_peak(call, row, other.peak), theirs = weight_of(call, other.peak, row->peak);
    row->total += other.total * theirs;
    return (float2)(own, theirs);
}

INLINE float true_peak(const Call *call, Softmax row) {
    return SCALES_SCORES ? row.peak : fmax(row.peak * call->scale, -FLT_MAX);
}
