// An input is read in runs: LANES indices along its major axis, from a multiple of LANES. A line is
// an index of the other axis. These are the two ways to the factors of one line's run.

INLINE int this_run_axis_length(const Call *call) {
    return THIS_K_MAJOR ? call->k.length : call->THIS_ROW_AXIS.length;
}

INLINE this_Part this_lane_part(const Call *call, int batch, int index) {
    return THIS_K_MAJOR ? this_k_part(call, index) : this_row_part(call, batch, index);
}

INLINE this_Part this_line_part(const Call *call, int batch, int index) {
    return THIS_K_MAJOR ? this_row_part(call, batch, index) : this_k_part(call, index);
}

// One lane, through the view and the codec. It is zero past the end of k.
INLINE wide_t this_factor(const Call *call, int batch, this_Part lane, this_Part line) {
    Bits bits = THIS_K_MAJOR ? this_factors_at(call, batch, line, lane)
                             : this_factors_at(call, batch, lane, line);
    return get_factor(&bits, 0);
}

// All lanes at once, from adjacent elements. Only if THIS_READS_VECTORS.
INLINE Vector this_factor_vector(const Call *call, int batch, int first, int line,
                                 offset_t offset) {
    int row = THIS_K_MAJOR ? line : first, col = THIS_K_MAJOR ? first : line;
    Vector factors = JOIN(vector_, THIS_TYPE)(call->this_tensor.data, offset);
#if HAS_THIS_ZERO
    factors -= this_zero_spread(call, batch, row, col);
#endif
#if THIS_SCALES_ELEMENTS
    factors *= this_scale_spread(call, batch, row, col);
#endif
    return factors;
}
