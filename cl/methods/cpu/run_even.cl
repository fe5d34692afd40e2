// A run holds what is worked out once about LANES indices, and then serves every line:
//   this_find_run(call, batch, first, &run)
//   Vector this_read(call, batch, &run, line, &quantisers)   zero past the end of the axis
// The caller keeps the quantisers from one call to the next, starting with this_no_quantisers().
// This variant is for an input with no padding and one stride along its major axis.
//
// Takes: LANES
//   THIS_READS_VECTORS  whether a run, and its scales and zero points, can be loaded as vectors
// Gives: this_Run, this_find_run(), this_read()

typedef this_Part this_Run;

INLINE void this_find_run(const Call *call, int batch, int first, this_Run *run) {
    *run = this_lane_part(call, batch, first);
}

INLINE Vector this_read(const Call *call, int batch, const this_Run *run, this_Part line,
                        this_Quantisers *quantisers) {
    offset_t offset = run->offset + line.offset;
    int left = this_run_axis(call)->length - run->index;
    // A short run is still loaded as a whole vector, if that stays inside the tensor.
    if (THIS_READS_VECTORS && (left >= LANES || (this_has_quantisers(call, run->index) &&
                                                 offset <= call->own.this_extent - LANES))) {
        this_update(call, batch, run->index, line.index, quantisers);
        Vector operands =
            this_dequantised(this_elements(call, line.offset, run->offset), quantisers);
        return left >= LANES ? operands : choose(lane_numbers() < left, operands, 0);
    }
    wide_t operands[LANES] = {0};
    ROLLED
    for (int lane = 0; lane < min(left, LANES); lane++) {
        this_Part part = this_lane_part(call, batch, run->index + lane);
        operands[lane] =
            this_operand(call, batch, part.index, line.index, part.offset + line.offset);
    }
    return LANES_AT(private, wide_t, operands);
}
