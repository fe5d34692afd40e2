// Where one of attention's tensors keeps a place.
//
// Takes: THIS_BITS
// Gives: this_offset(), this_address()

INLINE offset_t this_offset(const Call *call, const Place *at) {
    const Tensor *tensor = &call->this_tensor;
    return at->sequence * tensor->sequence + at->head * tensor->head + at->member * tensor->member +
           at->query * tensor->query + at->key * tensor->key;
}

// Not for block formats.
INLINE global uchar *this_address(const Call *call, offset_t offset) {
    return call->this_tensor.data + (long)offset * (THIS_BITS / 8);
}
