// An input is read in runs: LANES indices along its major axis, starting at a multiple of LANES, or
// along m at a strip. A line is one index of the other axis. This file gets the operands of one run
// in one line.
//
// Takes: HAS_THIS_ZERO, LANES, THIS_BITS, THIS_COL_DIMS, THIS_K_MAJOR, THIS_ROW_AXIS,
// THIS_ROW_DIMS, THIS_SCALES_ELEMENTS, THIS_TYPE
//   THIS_STARTS_ON_BYTES  for 4-bit elements, whether every run starts on a whole byte
//   THIS_SHARING_LANES, THIS_SHARING_LINES  the sides of the aligned blocks that have one scale and
//                         one zero point
// Gives: this_Quantisers, this_run_axis(), this_lane_stride(), this_lane_part(), this_line_part(),
// this_operand(), this_no_quantisers(), this_quantisers(), this_update(), this_has_quantisers(),
// this_elements(), this_dequantised()

INLINE const Axis *this_run_axis(const Call *call) {
    return THIS_K_MAJOR ? &call->k : &call->THIS_ROW_AXIS;
}

// The stride from one lane to the next, within the axis's first dimension.
INLINE offset_t this_lane_stride(const Call *call) {
    if (THIS_K_MAJOR) return THIS_COL_DIMS ? call->this_tensor.col[0] : 0;
    return THIS_ROW_DIMS ? call->this_tensor.row[0] : 0;
}

INLINE this_Part this_lane_part(const Call *call, int batch, int index) {
    return THIS_K_MAJOR ? this_k_part(call, index) : this_row_part(call, batch, index);
}

INLINE this_Part this_line_part(const Call *call, int batch, int index) {
    return THIS_K_MAJOR ? this_row_part(call, batch, index) : this_k_part(call, index);
}

// One lane, through the codec.
INLINE wide_t this_operand(const Call *call, int batch, int lane, int line, offset_t offset) {
    this_Loaded loaded = this_fetch(call, batch, THIS_K_MAJOR ? line : lane,
                                    THIS_K_MAJOR ? lane : line, offset, true);
    Bits bits = this_operands(&loaded, 0);
    return get_operand(&bits, 0);
}

// The rest of this file reads all lanes at once. It may be called only if THIS_READS_VECTORS.

// The scales and zero points that were last read. this_update() keeps them while they still apply.
typedef struct {
    Vector zero, scale;
    int first, line; // the run and the line that they were read for
} this_Quantisers;

INLINE this_Quantisers this_no_quantisers(void) { return (this_Quantisers){0, 0, -1, -1}; }

INLINE this_Quantisers this_quantisers(const Call *call, int batch, int first, int line) {
    int row = THIS_K_MAJOR ? line : first, col = THIS_K_MAJOR ? first : line;
    this_Quantisers quantisers = {0, 0, first, line};
#if HAS_THIS_ZERO
    quantisers.zero = this_zero_spread(call, batch, row, col);
#endif
#if THIS_SCALES_ELEMENTS
    quantisers.scale = this_scale_spread(call, batch, row, col);
#endif
    return quantisers;
}

INLINE void this_update(const Call *call, int batch, int first, int line, this_Quantisers *held) {
    if ((uint)(first ^ held->first) >= THIS_SHARING_LANES ||
        (uint)(line ^ held->line) >= THIS_SHARING_LINES)
        *held = this_quantisers(call, batch, first, line);
}

// Whether a run's quantisers may be read as a vector: not where they would run past the end.
INLINE bool this_has_quantisers(const Call *call, int first) {
    return THIS_SHARING_LANES >= LANES || first + LANES <= this_run_axis(call)->length;
}

// The offset comes in two parts, so that a loop can keep a pointer for each line.
INLINE Vector this_elements(const Call *call, offset_t line, offset_t along) {
    offset_t rest = THIS_STARTS_ON_BYTES ? along & ~1 : along + (THIS_BITS == 4 ? line & 1 : 0);
    return DECODE_VECTOR(THIS_TYPE, this_address(call, line), rest);
}

INLINE Vector this_dequantised(Vector elements, const this_Quantisers *quantisers) {
#if HAS_THIS_ZERO
    elements -= quantisers->zero;
#endif
#if THIS_SCALES_ELEMENTS
    elements *= quantisers->scale;
#endif
    return elements;
}
