// NVIDIA's codec from small integers and 4-bit floats to f16 or bf16, two at a time. A decoder
// gives the elements exactly, and this file scales them. Both of a pair have the same scale and
// zero point. quantised.cl does the loads, and paired.cl makes whole vectors. A loop may also call:
//   this_Expansion this_expansion(scale, zero)   once for each scale and zero point
//   uint this_expand_pair(&expansion, &elements, pair)
//
// Takes: HAS_THIS_ZERO, THIS_HAS_MIN, THIS_SCALES_OPERANDS, THIS_ZERO_TYPE
//   THIS_EXACT_SCALE  whether the scale is exact in the operands' type
//   THIS_ONE_TERM     whether the zero point is too
// Gives: this_Expansion, this_expansion(), this_expand_pair(), THIS_EXPANDS_PAIRS

#define THIS_EXPANDS_PAIRS

typedef struct {
    this_Decoder decoder;
    uint high, low, rest; // an operand is exact * high + (exact * low + rest)
} this_Expansion;

INLINE this_Expansion this_expansion(Bits stored_scale, Bits stored_zero) {
    float scale = 1, zero = 0;
#if THIS_SCALES_OPERANDS
    scale = this_raised_scale(&stored_scale);
#endif
#if HAS_THIS_ZERO
    zero = CONCAT(decode_, THIS_ZERO_TYPE)(&stored_zero, 0);
#endif
#if THIS_HAS_MIN // the zero point that comes nearest keeps the two terms from cancelling
    float lowest = this_raised(zero);
    zero = scale == 0 || lowest == 0 ? 0 : -lowest * quick_reciprocal(scale);
#endif
    // If the scale or the zero point is not exact in the operands' type, a second term adds what
    // rounding them loses. A small scale is multiplied by 2^12, and the elements are divided by it,
    // so that the scale does not become subnormal in f16.
    const float farthest = PAIR_BASE / 2;
    float whole = THIS_ONE_TERM ? zero : rint(clamp(zero, -farthest, farthest));
    bool raises = !THIS_EXACT_SCALE && !IS_BF16 && fabs(scale) < 1;
    float raised = raises ? 0x1p12f * scale : scale;
    this_Expansion made;
    made.decoder = this_decoder(raises ? 0x1p-12f : 1, whole);
    made.high = to_pair(raised, raised);
#if THIS_ONE_TERM && THIS_SCALES_OPERANDS
    made.high = stored_scale.word[0] * INTO_BOTH_HALVES;
#endif
    float lost = raised - first_of_pair(made.high);
    made.low = to_pair(lost, lost);
#if THIS_HAS_MIN
    float rest = whole * scale + lowest;
#else
    float rest = (whole - zero) * scale;
#endif
    made.rest = to_pair(rest, rest);
    return made;
}

INLINE uint this_expand_pair(const this_Expansion *expansion, const Bits *elements, int pair) {
    uint exact = this_decode_pair(&expansion->decoder, elements, pair);
    if (THIS_ONE_TERM && !THIS_SCALES_OPERANDS) return exact;
    uint second = THIS_ONE_TERM ? PAIR_OF_MINUS_ZEROS : expansion->rest;
    if (!THIS_EXACT_SCALE) second = fma_pairs(exact, expansion->low, second);
    return fma_pairs(exact, expansion->high, second);
}
