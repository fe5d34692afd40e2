// The codec that turns integers of 4 and 8 bits into f32 without a conversion, which most GPUs do
// at a quarter of their rate or less. An integer that is put into the fraction of the right power
// of two gives their sum, and one subtraction takes off both that and a zero point. The contract is
// in same.cl, and quantised.cl does the loads.
//
// Takes: HAS_THIS_ZERO, THIS_BITS, THIS_HAS_MIN, THIS_SCALES_OPERANDS, THIS_STORED_SIGNED,
// THIS_VECTOR, THIS_ZERO_TYPE
//   THIS_ZERO_IS_SMALL  whether a zero point is an integer of at most 8 bits
// Gives: this_operands()

INLINE float this_less_zero(const this_Loaded *loaded, int i) {
    // Only the low half of a word lies within the fraction, so the high half is first moved down.
    enum { HALF = 16, MASK = (1 << THIS_BITS) - 1, SIGN = THIS_STORED_SIGNED << (THIS_BITS - 1) };
    int at = i * THIS_BITS, place = at % HALF;
    uint unsigned_fields = loaded->elements.word[at / 32] ^ SIGN * (0xFFFFFFFFu / MASK);
    uint field = unsigned_fields >> (at % 32 - place) & MASK << place;
    float base = power_of_two(F32_FRACTION_BITS - place);
    float sum =
        as_float(as_uint(base) * get_work_dim() | field); // see byte_less() in bit_fields.cl
#if HAS_THIS_ZERO && !THIS_HAS_MIN
    float zero = CONCAT(decode_, THIS_ZERO_TYPE)(&loaded->zero[i / THIS_SHARERS], 0);
    return THIS_ZERO_IS_SMALL ? sum - (base + SIGN + zero) : (sum - (base + SIGN)) - zero;
#else
    return sum - (base + SIGN);
#endif
}

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    wide_t values[THIS_VECTOR];
    FOR_EACH (i, THIS_VECTOR) {
        values[i] = this_less_zero(loaded, i);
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
