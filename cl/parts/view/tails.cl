// For a tensor whose lines may end within a vector.
//
// Takes: THIS_BITS, THIS_VECTOR
// Gives: this_load_within()

// THIS_VECTOR adjacent elements, of which only `left` lie within their line. The rest are zeros,
// and so are all unless `wanted`.
INLINE Bits this_load_within(const Call *call, bool wanted, offset_t offset, int left) {
    Bits bits = this_load_if(call, wanted & (left >= THIS_VECTOR), offset, THIS_VECTOR);
    if (!wanted || left >= THIS_VECTOR) return bits;
    FOR_EACH (i, THIS_VECTOR - 1) {
        Bits one = this_load_if(call, i < left, offset + i, 1);
        if (THIS_BITS < 32) set_field(&bits, i, THIS_BITS, one.word[0]);
        FOR_EACH (w, THIS_BITS / 32) bits.word[i * (THIS_BITS / 32) + w] = one.word[w];
    }
    return bits;
}
