// Reads and dequantises one element of an input, for the slow paths that work a sum out again. A
// scale that the epilogue applies to the finished sum is left out.
//
// Takes: HAS_THIS_ZERO, THIS_HAS_MIN, THIS_SCALES_ELEMENTS, THIS_SCALE_TYPE, THIS_TYPE,
// THIS_ZERO_TYPE
//   element_t  the result's type: long for a sum of integers, and otherwise float
// Gives: this_element()

INLINE element_t this_element(const Call *call, int batch, this_Part row, int k) {
    this_Part along = this_k_part(call, k);
    bool inside = this_inside(call, row, along);
    Bits stored = this_load_if(call, inside, row.offset + along.offset, 1);
    element_t value = CONCAT(decode_, THIS_TYPE)(&stored, 0);
#if HAS_THIS_ZERO
    Bits zero = this_zero_load_if(call, inside, this_zero_offset(call, batch, row.index, k), 1);
    if (!THIS_HAS_MIN) value -= CONCAT(decode_, THIS_ZERO_TYPE)(&zero, 0);
#endif
#if THIS_SCALES_ELEMENTS
    Bits scale = this_scale_load_if(call, inside, this_scale_offset(call, batch, row.index, k), 1);
    value *= CONCAT(decode_, THIS_SCALE_TYPE)(&scale, 0);
#endif
#if THIS_HAS_MIN
    value += CONCAT(decode_, THIS_ZERO_TYPE)(&zero, 0);
#endif
    return value;
}
