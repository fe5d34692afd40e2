// An index tensor has `count` values, which are valid from 0 up to `limit`. They come from the
// caller's memory, so none may lead outside a tensor.
//
// Takes:
//   THIS_AXIS   the axis that it indexes, as a member of the Call
//   THIS_DIMS   the strides that it needs
// Gives: this_at(), this_is_valid(), this_look_up()

// Loops ask for positions past the end of an axis, which get the last value.
INLINE int this_at(const Call *call, int position) {
    const IndexTensor *indices = &call->this_tensor;
    offset_t offset = axis_offset(&call->THIS_AXIS, indices->strides, THIS_DIMS,
                                  min((uint)position, (uint)indices->count - 1));
    return ((const global int *)indices->data)[offset];
}

INLINE bool this_is_valid(const Call *call, int position) {
    return (uint)this_at(call, position) < (uint)call->this_tensor.limit;
}

INLINE int this_look_up(const Call *call, int position) {
    return clamp(this_at(call, position), 0, call->this_tensor.limit - 1);
}
