// Reads single elements of a scale, the mask, the sinks or a table.
//
// Takes: THIS_BITS, THIS_TYPE
// Gives: this_bits_at(), this_value_at()

INLINE Bits this_bits_at(const Call *call, const Place *at, int col) {
    offset_t offset = this_offset(call, at) + col * call->this_tensor.col;
    return load_global(this_address(call, offset), THIS_BITS / 8);
}

INLINE float this_value_at(const Call *call, const Place *at, int col) {
    Bits bits = this_bits_at(call, at, col);
    return CONCAT(decode_, THIS_TYPE)(&bits, 0);
}
