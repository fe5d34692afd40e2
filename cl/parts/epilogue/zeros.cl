// Takes the zero points off a sum of stored integers, as src/ir/zero_sums.h says.
//
// Takes: A_SOURCE_ZERO_TYPE, B_SOURCE_ZERO_TYPE, HAS_A_SOURCE_ZERO, HAS_B_SOURCE_ZERO,
// REAL_IS_INTEGER
//   DEFERS_FAR_ZEROS  whether the result may pass 32 bits, as with s32 zero points or a long k
// Gives: less_zeros()

typedef struct {
    int a_zero, b_zero, a_total, b_total;
} ZeroTerms;

INLINE ZeroTerms zero_terms(const Call *call, int batch, int row, int col) {
    ZeroTerms terms = {0, 0, 0, 0};
#if HAS_A_SOURCE_ZERO
    Bits a_zero = a_source_zero_load_if(call, true, a_source_zero_offset(call, batch, row, 0), 1);
    terms.a_zero = CONCAT(decode_, A_SOURCE_ZERO_TYPE)(&a_zero, 0);
    terms.b_total = b_total_load_if(call, true, b_total_offset(call, batch, col, 0), 1).word[0];
#endif
#if HAS_B_SOURCE_ZERO
    Bits b_zero = b_source_zero_load_if(call, true, b_source_zero_offset(call, batch, col, 0), 1);
    terms.b_zero = CONCAT(decode_, B_SOURCE_ZERO_TYPE)(&b_zero, 0);
    terms.a_total = a_total_load_if(call, true, a_total_offset(call, batch, row, 0), 1).word[0];
#endif
    return terms;
}

INLINE real less_zeros(const Call *call, Place place, int i, sum_t sum) {
    ZeroTerms t = zero_terms(call, place.batch, min(place.row, call->m.length - 1),
                             min(place.col + i, call->n.length - 1));
#if DEFERS_FAR_ZEROS
    long near = sum - (long)t.a_zero * t.b_total;
    long shifted_total = t.a_total - (long)t.a_zero * call->k.length;
#if HAS_A_SOURCE_ZERO && HAS_B_SOURCE_ZERO
    // Two far zero points may pass 64 bits. Nothing else is then large enough to cancel their term.
    const long largest = 1L << 62;
    float estimate = (float)t.b_zero * (float)shifted_total;
    if (fabs(estimate) > largest && REAL_IS_INTEGER) return estimate > 0 ? -largest : largest;
    if (fabs(estimate) > largest) return (real)near - (real)t.b_zero * (real)shifted_total;
#endif
    return near - t.b_zero * shifted_total;
#else
    // The terms may wrap, but the host has made sure that the result fits.
    uint shifted_total = (uint)t.a_total - (uint)t.a_zero * call->k.length;
    return as_int((uint)sum - (uint)t.a_zero * t.b_total - (uint)t.b_zero * shifted_total);
#endif
}
