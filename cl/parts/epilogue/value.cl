// Turns finished sums into the values of D: scales, C, bias, gate, post-ops, and D's own
// quantisation.
//
// Takes: ACC_RUN, A_ROWS_PLACE, D_TYPE, HAS_A_ROWS, HAS_BIAS, HAS_B_INDEX, HAS_C, HAS_D_SCALE,
// HAS_D_ZERO, PASSES, REAL_IS_DOUBLE, REAL_IS_INTEGER
//   CHECKS_ZEROS  whether a zero point may be out of range, so that exact.cl is needed
//   DEFERS_ZEROS  whether the sums still hold the zero points, so that zeros.cl is needed
//   GATE          the function of the gate's activation, if there are two PASSES
//   STOCHASTIC    whether D is rounded stochastically; the next three exist only then
//   D_IS_INTEGER, D_MIN_EXPONENT, D_FRACTION_BITS  describe the type of D
// Gives: gate_run(), finish_run(), encode_values()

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

// An index that is out of range stands for a matrix or a row of zeros.
INLINE bool has_matrix(const Call *call, Place place) {
#if HAS_B_INDEX
    return b_index_is_valid(call, place.batch);
#else
    return true;
#endif
}

INLINE bool has_row(const Call *call, Place place, int i) {
#if HAS_A_ROWS
    place.col += i;
    return a_rows_is_valid(call, place.A_ROWS_PLACE);
#else
    return true;
#endif
}

// The values before the gate and the post-ops.
INLINE void begin_run(const Call *call, Place place, const sum_t *sums, real *x) {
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
    bool has_product =
        call->alpha != 0 && (REAL_IS_INTEGER || call->k.length > 0) && has_matrix(call, place);
    FOR_EACH (i, ACC_RUN) {
        real scaled = scaled_sum(call, place, i, x[i]);
        x[i] = has_product && has_row(call, place, i) ? scaled : 0;
    }
#if HAS_C
    c_read_run(call, place, call->beta != 0, loaded);
    FOR_EACH (i, ACC_RUN) x[i] += call->beta * loaded[i];
#endif
#if HAS_BIAS
    bias_read_run(call, place, has_matrix(call, place), loaded);
    FOR_EACH (i, ACC_RUN) x[i] += loaded[i];
#endif
}

#if PASSES > 1
// A gated value takes the place of its sum, so that every store serves. An integer sum holds its
// bits.
INLINE bool are_sums_integers(void) { return (sum_t)0.5f == 0; }

INLINE void put_gated(sum_t *sum, real value) {
    if (are_sums_integers())
        *sum = as_int((float)value);
    else
        *sum = value;
}

INLINE real gated_value(sum_t sum) { return are_sums_integers() ? as_float((int)sum) : (real)sum; }

// The gate's pass leaves its activations in `gates`. The up projection's multiplies by them, and
// leaves the products in `sums`.
INLINE void gate_run(const Call *call, Place place, sum_t *sums, real *gates) {
    real x[ACC_RUN];
    begin_run(call, place, sums, x);
    if (place.batch % PASSES == 0) {
        FOR_EACH (i, ACC_RUN) gates[i] = keep_nan(x[i], GATE(x[i], 0, 0));
    } else {
        FOR_EACH (i, ACC_RUN) put_gated(&sums[i], gates[i] * x[i]);
    }
}
#endif

INLINE void finish_run(const Call *call, Place place, const sum_t *sums, real *x) {
    real loaded[ACC_RUN];
#if PASSES > 1
    FOR_EACH (i, ACC_RUN) x[i] = gated_value(sums[i]);
#else
    begin_run(call, place, sums, x);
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
