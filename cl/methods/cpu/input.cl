// An input is read in runs: LANES indices along its major axis, starting at a multiple of LANES, or
// along m at a strip. A line is one index of the other axis. This file gets the operands of one run
// in one line, lane by lane; input_vectors.cl or input_blocks.cl reads all lanes at once.
//
// Takes: THIS_COL_DIMS, THIS_K_MAJOR, THIS_ROW_AXIS, THIS_ROW_DIMS
// Gives: this_run_axis(), this_lane_stride(), this_lane_part(), this_line_part(), this_operand()

INLINE const Axis *this_run_axis(const Call *call) {
    return THIS_K_MAJOR ? &call->k : &call->THIS_ROW_AXIS;
}

// The stride from one lane to the next, within the axis's first dimension.
INLINE offset_t this_lane_stride(const Call *call) {
    if (THIS_K_MAJOR) return THIS_COL_DIMS ? call->this_tensor.col[0] : 0;
    return THIS_ROW_DIMS ? call->this_tensor.row[0] : 0;
}

INLINE this_Part this_lane_part(const Call *call, int batch, int index) {
    return THIS_K_MAJOR ? this_k_part(call, index) : this_row_part(call, batch, index);
}

INLINE this_Part this_line_part(const Call *call, int batch, int index) {
    return THIS_K_MAJOR ? this_row_part(call, batch, index) : this_k_part(call, index);
}

// One lane, through the codec.
INLINE wide_t this_operand(const Call *call, int batch, int lane, int line, offset_t offset) {
    this_Loaded loaded = this_fetch(call, batch, THIS_K_MAJOR ? line : lane,
                                    THIS_K_MAJOR ? lane : line, offset, true);
    Bits bits = this_operands(&loaded, 0);
    return get_operand(&bits, 0);
}
