// The codec that dequantises each element by itself, for any types. The contract is in same.cl, and
// quantised.cl does the loads.
//
// Takes: THIS_TYPE, THIS_VECTOR
// Gives: this_operands()

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    wide_t values[THIS_VECTOR];
    FOR_EACH (i, THIS_VECTOR)
        values[i] =
            this_real_value(CONCAT(decode_, THIS_TYPE)(&loaded->elements, i),
                            &loaded->scale[i / THIS_SHARERS], &loaded->zero[i / THIS_SHARERS]);
    return put_operands(values, THIS_VECTOR, plane);
}
