// The loading half of a codec for quantised elements: it fetches them with their scales and zero
// points, their quantisers. scaled.cl, biased.cl or paired.cl is the other half.
//
// Takes: HAS_THIS_ZERO, OPERAND_BITS, THIS_HAS_MIN, THIS_K_MAJOR, THIS_SCALES_ELEMENTS,
// THIS_SCALE_TYPE, THIS_VECTOR, THIS_ZERO_TYPE
//   THIS_SCALES_OPERANDS  whether the codec applies the scales; if not, the loop or the epilogue
//                         does
//   THIS_QUANTISERS       how many a vector has; equal runs of its elements share one
//   THIS_RAISE            the power of two by which operands are made too large, to avoid f16's
//                         subnormals
//   THIS_LEAST_SCALE      the exponent of the smallest scale that loses no bits once it is raised
// Gives: THIS_SHARERS, this_Loaded, this_fetch(), this_raised(), this_raised_scale(),
// this_real_value(), this_assemble()

STATIC_ASSERT(this_operands_fit_in_bits, 8 * sizeof(Bits) >= THIS_VECTOR * OPERAND_BITS);

enum { THIS_SHARERS = THIS_VECTOR / THIS_QUANTISERS };

typedef struct {
    Bits elements, scale[THIS_QUANTISERS], zero[THIS_QUANTISERS];
} this_Loaded;

// Outside the tensor, the element, scale and zero point are all zero, so padding gives a zero.
INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    this_Loaded loaded;
    loaded.elements = this_load_if(call, inside, offset, THIS_VECTOR);
    FOR_EACH (i, THIS_QUANTISERS) {
        int r = row + (THIS_K_MAJOR ? 0 : i * THIS_SHARERS);
        int c = col + (THIS_K_MAJOR ? i * THIS_SHARERS : 0);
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
// A scale or a min that is too small even when raised becomes NaN. epilogue/mend.cl undoes the
// raise, and works out again each sum that came out as NaN.
INLINE real this_raised(real scale) {
    if (!THIS_RAISE) return scale;
    bool is_lost = (scale != 0) & (fabs(scale) < power_of_two(THIS_LEAST_SCALE));
    real raised = scale * power_of_two(THIS_RAISE); // apart, or NVIDIA's compiler would branch
    return is_lost ? NAN : raised;
}

INLINE real this_raised_scale(const Bits *bits) {
    return this_raised(CONCAT(decode_, THIS_SCALE_TYPE)(bits, 0));
}
#endif

// scale * (element - zero), or scale * element + min.
INLINE wide_t this_real_value(wide_t element, const Bits *scale, const Bits *zero) {
#if HAS_THIS_ZERO && !THIS_HAS_MIN
    element -= CONCAT(decode_, THIS_ZERO_TYPE)(zero, 0);
#endif
#if THIS_SCALES_OPERANDS
    element *= this_raised_scale(scale);
#endif
#if THIS_HAS_MIN
    element += this_raised(CONCAT(decode_, THIS_ZERO_TYPE)(zero, 0));
#endif
    return element;
}

INLINE this_Loaded this_assemble(Bits elements, Bits scale, Bits zero) {
    this_Loaded loaded;
    loaded.elements = elements;
    FOR_EACH (i, THIS_QUANTISERS) {
        loaded.scale[i] = scale;
        loaded.zero[i] = zero;
    }
    return loaded;
}
