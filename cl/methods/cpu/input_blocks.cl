// In the place of input_vectors.cl, for a block format. A run lies in one group.
//
// Takes: THIS_BLOCK_GROUP, THIS_BLOCK_LENGTH, THIS_MIN_SIGN
// Gives: this_Quantisers, this_no_quantisers(), this_update(), this_has_quantisers(),
// this_elements(), this_dequantised()

typedef struct {
    wide_t scale, addend;
    int group, line; // that they were read for
} this_Quantisers;

INLINE this_Quantisers this_no_quantisers(void) { return (this_Quantisers){0, 0, -1, -1}; }

INLINE void this_update(const Call *call, int batch, int first, int line, this_Quantisers *held) {
    int group = (uint)first / THIS_BLOCK_GROUP;
    if (group == held->group && line == held->line) return;
    this_Excerpt excerpt;
    this_load_excerpt(&excerpt, this_address(call, this_offset(call, batch, line, first)),
                      (uint)first % THIS_BLOCK_LENGTH, 1, true);
    float2 scales = this_scale_and_min(&excerpt);
    *held = (this_Quantisers){scales.x, scales.y - THIS_RUN_ZERO * scales.x, group, line};
}

INLINE bool this_has_quantisers(const Call *call, int first) { return true; }

INLINE Vector this_elements(const Call *call, offset_t line, offset_t along) {
    return this_codes(this_address(call, line + along), (uint)along % THIS_BLOCK_LENGTH);
}

INLINE Vector this_dequantised(Vector elements, const this_Quantisers *quantisers) {
    if (THIS_RUN_ZERO == 0 && !THIS_MIN_SIGN) return elements * quantisers->scale;
    return elements * quantisers->scale + quantisers->addend;
}
