// The codec for GGUF's block formats. The contract is in same.cl.
//
// Takes: OPERAND_BITS, THIS_BLOCK_LENGTH, THIS_CODE, THIS_LEAST_SCALE, THIS_MIN_SIGN, THIS_RAISE,
// THIS_VECTOR
// Gives: this_Loaded, this_fetch(), this_operands()

STATIC_ASSERT(this_operands_fit_in_bits, 8 * sizeof(Bits) >= THIS_VECTOR * OPERAND_BITS);

enum { THIS_EXCERPT = THIS_VECTOR < PIECE_BYTES ? THIS_VECTOR : PIECE_BYTES };

typedef struct {
    this_Excerpt of[THIS_VECTOR / THIS_EXCERPT];
} this_Loaded;

// Clearing the low bits lets the compiler see which loads two excerpts share.
INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    this_Loaded loaded;
    uint first = (uint)col & (THIS_BLOCK_LENGTH - THIS_VECTOR);
    FOR_EVERY (i, THIS_VECTOR, THIS_EXCERPT)
        this_load_excerpt(&loaded.of[i / THIS_EXCERPT], this_address(call, offset), first | i,
                          THIS_EXCERPT, inside);
    return loaded;
}

// As in quantised.cl. But a block of zeros has the smallest scale of all, and loses nothing.
INLINE float this_raised_scale(const this_Excerpt *excerpt, float scale) {
    if (!THIS_RAISE) return scale;
    uint differences = 0;
    FOR_EVERY (i, THIS_EXCERPT, 4)
        differences |= this_four_codes(excerpt, i / 4) ^ THIS_CODE.zero * EACH_BYTE;
    return differences && scale < power_of_two(THIS_LEAST_SCALE) ? NAN
                                                                 : scale * power_of_two(THIS_RAISE);
}

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    wide_t values[THIS_VECTOR];
    FOR_EVERY (first, THIS_VECTOR, THIS_EXCERPT) {
        const this_Excerpt *excerpt = &loaded->of[first / THIS_EXCERPT];
        float2 scales = this_scale_and_min(excerpt);
        wide_t scale = this_raised_scale(excerpt, scales.x);
        FOR_EACH (i, THIS_EXCERPT)
            values[first + i] = THIS_MIN_SIGN ? this_code(excerpt, i) * scale + scales.y
                                              : this_code(excerpt, i) * scale;
    }
    return put_operands(values, THIS_VECTOR, plane);
}
