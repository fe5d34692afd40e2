// Gives a vector of the scales, or the zero points, of the run that starts at `row` and `col`.
//
// Takes: THIS_TYPE
//   THIS_VARIES  whether each lane has its own, adjacent in memory; otherwise the run shares one
// Gives: this_spread()

INLINE Vector this_spread(const Call *call, int batch, int row, int col) {
    offset_t offset = this_offset(call, batch, row, col);
    if (THIS_VARIES) return DECODE_VECTOR(THIS_TYPE, call->this_tensor.data, offset);
    Bits bits = this_load_if(call, true, offset, 1);
    return (Vector)(wide_t)CONCAT(decode_, THIS_TYPE)(&bits, 0);
}
