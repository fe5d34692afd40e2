// Reads all the lanes of a run at once. It may be called only if THIS_READS_VECTORS.
//
// Takes: HAS_THIS_ZERO, LANES, THIS_BITS, THIS_HAS_MIN, THIS_K_MAJOR, THIS_SCALES_ELEMENTS,
// THIS_TYPE
//   THIS_STARTS_ON_BYTES  for 4-bit elements, whether every run starts on a whole byte
//   THIS_SHARING_LANES, THIS_SHARING_LINES  the sides of the aligned blocks that have one scale and
//                         one zero point
// Gives: this_Quantisers, this_no_quantisers(), this_quantisers(), this_update(),
// this_has_quantisers(), this_elements(), this_dequantised()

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
#if HAS_THIS_ZERO && !THIS_HAS_MIN
    elements -= quantisers->zero;
#endif
#if THIS_SCALES_ELEMENTS
    elements *= quantisers->scale;
#endif
#if THIS_HAS_MIN
    elements += quantisers->zero;
#endif
    return elements;
}
