// Turns finished sums into the values of D: scales, C, bias, post-ops, and D's own quantisation.
//
// Takes: ACC_RUN, D_TYPE, HAS_BIAS, HAS_C, HAS_D_SCALE, HAS_D_ZERO, REAL_IS_DOUBLE, REAL_IS_INTEGER
//   CHECKS_ZEROS  whether a zero point may be out of range, so that exact.cl is needed
//   DEFERS_ZEROS  whether the sums still hold the zero points, so that zeros.cl is needed
//   STOCHASTIC    whether D is rounded stochastically; the next three exist only then
//   D_IS_INTEGER, D_MIN_EXPONENT, D_FRACTION_BITS  describe the type of D
// Gives: finish_run(), encode_values()

#if STOCHASTIC
#if REAL_IS_DOUBLE
INLINE int exponent_of(real value) { return isfinite(value) ? ilogb(value) : 0; }
INLINE real times_power_of_two(real value, int exponent) { return ldexp(value, exponent); }
#else
// These take a tenth of the instructions of ilogb() and ldexp().
INLINE int exponent_of(real value) {
    return (int)(as_uint(fabs(value)) >> F32_FRACTION_BITS) - F32_BIAS;
}

INLINE real times_power_of_two(real value, int exponent) {
    // Only for these types does the power always lie in the range of f32.
    if (D_FRACTION_BITS > 1 && D_MIN_EXPONENT - D_FRACTION_BITS > -F32_BIAS)
        return value * power_of_two(exponent);
    return value * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}
#endif

// Rounds a value to one of its two neighbours in D's type, the nearer one more often. The random
// number is SplitMix64 of the seed and the element's offset, so every kernel rounds alike.
INLINE real round_stochastically(real value, ulong seed, ulong offset) {
    ulong mixed = seed + (offset + 1) * 0x9E3779B97F4A7C15UL;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9UL;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBUL;
    real chance = (uint)(mixed >> 40) * 0x1p-24f;
    int exponent = D_IS_INTEGER ? 0 : max(exponent_of(value), D_MIN_EXPONENT) - D_FRACTION_BITS;
    real ulps = times_power_of_two(value, -exponent), below = floor(ulps);
    return times_power_of_two(below + (chance < ulps - below), exponent);
}
#endif

INLINE void finish_run(const Call *call, Place place, const sum_t *sums, real *x) {
    real loaded[ACC_RUN];
#if DEFERS_ZEROS
    FOR_EACH (i, ACC_RUN) x[i] = less_zeros(call, place, i, sums[i]);
#else
    FOR_EACH (i, ACC_RUN) x[i] = sums[i];
#endif
#if CHECKS_ZEROS
    replace_unfit_sums(call, place, x);
#endif
    // If alpha or k is 0, the product is exactly 0: a NaN in A or B, or an infinite alpha, must not
    // reach D.
    bool has_product = call->alpha != 0 && (REAL_IS_INTEGER || call->k.length > 0);
    FOR_EACH (i, ACC_RUN) {
        real scaled = scaled_sum(call, place, i, x[i]);
        x[i] = has_product ? scaled : 0;
    }
#if HAS_C
    c_read_run(call, place, call->beta != 0, loaded);
    FOR_EACH (i, ACC_RUN) x[i] += call->beta * loaded[i];
#endif
#if HAS_BIAS
    bias_read_run(call, place, true, loaded);
    FOR_EACH (i, ACC_RUN) x[i] += loaded[i];
#endif
    apply_post_ops(call, place, x);
#if HAS_D_SCALE
    d_scale_read_run(call, place, true, loaded);
    FOR_EACH (i, ACC_RUN) x[i] /= loaded[i];
#endif
#if HAS_D_ZERO
    d_zero_read_run(call, place, true, loaded);
    FOR_EACH (i, ACC_RUN) x[i] += loaded[i];
#endif
#if STOCHASTIC
    FOR_EACH (i, ACC_RUN)
        x[i] = round_stochastically(x[i], call->seed,
                                    call->d_start +
                                        d_offset(call, place.batch, place.row, place.col + i));
#endif
}

INLINE Bits encode_values(const real *values, int count) {
    Bits bits = no_bits();
    FOR_EACH (i, count) CONCAT(encode_, D_TYPE)(&bits, i, values, count);
    return bits;
}
