// Turns a row's softmax and its weighted sums of values into its outputs.
//
// Takes: D_BITS, D_LENGTH, D_TYPE, D_VECTOR, HAS_LOG_SUM_EXP, HAS_SINKS, HAS_V_SCALE,
// LOG_SUM_EXP_BITS, LOG_SUM_EXP_TYPE, V_SCALES_ELEMENTS
// Gives: close_softmax(), write_outputs()

// Adds the sink, and gives the factor for the sums: 0 if the row saw no key. Of the work-items that
// share a row, the one that `leads` writes its log-sum-exp.
INLINE float close_softmax(const Call *call, const Place *row, Softmax softmax, bool leads) {
    float peak = true_peak(call, softmax), total = softmax.total, factor = 1;
#if HAS_SINKS
    float sink = sinks_value_at(call, row, 0), top = fmax(peak, sink);
    factor = exp(peak - top);
    total = total * factor + exp(sink - top);
    peak = top;
#endif
#if HAS_LOG_SUM_EXP
    float logarithm = total == 0 ? -INFINITY : peak + log(total);
    Bits bits = no_bits();
    CONCAT(encode_, LOG_SUM_EXP_TYPE)(&bits, 0, &logarithm, 1);
    if (leads)
        store_global(log_sum_exp_address(call, log_sum_exp_offset(call, row)), LOG_SUM_EXP_BITS / 8,
                     words_from(&bits, 0));
#endif
#if HAS_V_SCALE && !V_SCALES_ELEMENTS
    factor *= v_scale_value_at(call, row, 0);
#endif
    return softmax.total == 0 ? 0 : factor / total;
}

// `count` is a constant power of two up to 8, and `col` is a multiple of it.
INLINE void write_outputs(const Call *call, const Place *row, int col, const float *sums, int count,
                          float factor) {
    const int vector = count < D_VECTOR ? count : D_VECTOR;
    offset_t line = d_offset(call, row), step = D_VECTOR > 1 ? 1 : call->d_tensor.col;
    FOR_EACH (first, 8) {
        if (first % vector || first >= count || col + first >= D_LENGTH) continue;
        float values[D_VECTOR];
        Bits bits = no_bits();
        // The sums of a row without keys may hold a hidden NaN times a weight of zero.
        FOR_EACH (i, D_VECTOR)
            values[i] = i >= vector || factor == 0 ? 0 : sums[first + i] * factor;
        FOR_EACH (i, D_VECTOR) CONCAT(encode_, D_TYPE)(&bits, i, values, D_VECTOR);
        store_global(d_address(call, line + (col + first) * step), vector * D_BITS / 8,
                     words_from(&bits, 0));
    }
}
