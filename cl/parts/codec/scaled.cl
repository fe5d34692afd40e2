// The codec that gives scale * (element - zero), or scale * element + min, for any types. The
// contract is in same.cl, and quantised.cl does the loads.
//
// Takes: HAS_THIS_ZERO, THIS_HAS_MIN, THIS_SCALES_OPERANDS, THIS_TYPE, THIS_VECTOR,
// THIS_ZERO_TYPE
// Gives: this_operands()

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    wide_t values[THIS_VECTOR];
    FOR_EACH (i, THIS_VECTOR) {
        values[i] = CONCAT(decode_, THIS_TYPE)(&loaded->elements, i);
#if HAS_THIS_ZERO && !THIS_HAS_MIN
        values[i] -= CONCAT(decode_, THIS_ZERO_TYPE)(&loaded->zero[i / THIS_SHARERS], 0);
#endif
#if THIS_SCALES_OPERANDS
        values[i] *= this_raised_scale(&loaded->scale[i / THIS_SHARERS]);
#endif
#if THIS_HAS_MIN
        values[i] +=
            this_raised(CONCAT(decode_, THIS_ZERO_TYPE)(&loaded->zero[i / THIS_SHARERS], 0));
#endif
    }
    return put_operands(values, THIS_VECTOR, plane);
}
