// The first half of a codec for quantised elements: it loads them with their scale and zero point.

STATIC_ASSERT(this_operands_fit_in_bits, THIS_VECTOR *OPERAND_BITS <= 8 * sizeof(Bits));

// THIS_SCALES_OPERANDS is false where the loop multiplies partial sums by the scale instead.
// THIS_QUANTISERS is 1 where a vector's elements share them, and otherwise THIS_VECTOR.
typedef struct {
    Bits elements, scale[THIS_QUANTISERS], zero[THIS_QUANTISERS];
} this_Loaded;

// Outside the tensor all three are zero, and so is the factor: that is what padding means.
INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    this_Loaded loaded;
    loaded.elements = this_load_if(call, inside, offset, THIS_VECTOR);
    FOR_EACH (i, THIS_QUANTISERS) {
        int r = row + (THIS_K_MAJOR ? 0 : i);
        int c = col + (THIS_K_MAJOR ? i : 0);
#if THIS_SCALES_ELEMENTS
        loaded.scale[i] = this_scale_load_if(call, inside, this_scale_offset(call, batch, r, c), 1);
#endif
#if HAS_THIS_ZERO
        loaded.zero[i] = this_zero_load_if(call, inside, this_zero_offset(call, batch, r, c), 1);
#endif
    }
    return loaded;
}

#if THIS_SCALES_OPERANDS
// With THIS_RAISE, factors are that many powers of two too large, and a scale that would still lose
// bits among f16's subnormals becomes NaN. epilogue/mend.cl sees to both.
INLINE real this_raised_scale(const Bits *bits) {
    real scale = CONCAT(decode_, THIS_SCALE_TYPE)(bits, 0);
    if (!THIS_RAISE) return scale;
    bool is_lost = scale != 0 && fabs(scale) < power_of_two(THIS_LEAST_SCALE);
    return is_lost ? NAN : scale * power_of_two(THIS_RAISE);
}
#endif

INLINE this_Loaded this_assemble(Bits elements, Bits scale, Bits zero) {
    this_Loaded loaded;
    loaded.elements = elements;
    FOR_EACH (i, THIS_QUANTISERS) {
        loaded.scale[i] = scale;
        loaded.zero[i] = zero;
    }
    return loaded;
}
