// The run for images, and for axes of several dimensions. It falls into segments, with a new one
// wherever the first dimension starts again. If there are few segments, and their lanes are one or
// two elements apart, each is loaded as a whole vector and the padding is masked. Otherwise the
// lanes are gathered. The contract is in run_even.cl.
//
// Takes: LANES, THIS_COL_AXIS_DIMS, THIS_K_MAJOR, THIS_READS_VECTORS, THIS_ROW_AXIS_DIMS,
// THIS_WINDOWS
//   THIS_MOST_SEGMENTS  the most that are loaded as vectors
// Gives: this_Run, this_find_run(), this_lanes_inside(), this_is_loadable(), this_load_segment(),
// this_read()

typedef struct {
    Mask exists;
    Indices coordinates[THIS_WINDOWS + 1];
    VECTOR_OF(offset_t) offsets;
    int first;
    int segments, first_lanes[THIS_MOST_SEGMENTS];
    offset_t starts[THIS_MOST_SEGMENTS]; // where a segment's lane 0 would be
    offset_t lowest, highest;            // the offsets of lines that can be loaded as vectors
} this_Run;

INLINE void this_add_segment(const Call *call, this_Part part, int lane, this_Run *run) {
    Indices along = lane_numbers() - lane;
    offset_t stride = this_lane_stride(call), start = part.offset - lane * stride;
    run->offsets = CONVERT(offset_t, along >= 0) ? part.offset + CONVERT(offset_t, along) * stride
                                                 : run->offsets;
#if THIS_WINDOWS
    FOR_EACH (w, THIS_WINDOWS) {
        const Window *window = &call->this_tensor.windows[w];
        int dim = THIS_K_MAJOR ? window->col_dim : window->row_dim;
        int stride = dim != 0 ? 0 : (THIS_K_MAJOR ? window->col_stride : window->row_stride);
        run->coordinates[w] =
            along >= 0 ? part.coordinate[w] + along * stride : run->coordinates[w];
    }
#endif
    if (run->segments > THIS_MOST_SEGMENTS) return;
    if (run->segments > 0 && start == run->starts[run->segments - 1]) return;
    if (run->segments++ == THIS_MOST_SEGMENTS) return;
    run->starts[run->segments - 1] = start;
    run->first_lanes[run->segments - 1] = lane;
    run->lowest = max(run->lowest, -start);
    run->highest = min(run->highest, call->own.this_extent - stride * LANES - start);
}

INLINE void this_find_run(const Call *call, int batch, int first, this_Run *run) {
    enum { DIMS = THIS_K_MAJOR ? THIS_COL_AXIS_DIMS : THIS_ROW_AXIS_DIMS };
    const Axis *axis = this_run_axis(call);
    int lanes = min(axis->length - first, LANES);
    offset_t extent = call->own.this_extent, stride = this_lane_stride(call);
    run->exists = lane_numbers() < lanes;
    FOR_EACH (w, THIS_WINDOWS) run->coordinates[w] = 0;
    run->offsets = 0;
    run->first = first;
    run->segments = 0;
    run->lowest = -extent;
    run->highest = extent;
    ROLLED
    for (int lane = 0; lane < lanes;) {
        this_add_segment(call, this_lane_part(call, batch, first + lane), lane, run);
        if (DIMS == 1) break;
        lane += axis->size[0].value - axis_digits(axis, DIMS, first + lane).of[0];
    }
    if (run->segments > THIS_MOST_SEGMENTS || (stride != 1 && stride != 2) ||
        !this_has_quantisers(call, first))
        run->highest = run->lowest - 1;
}

INLINE Mask this_lanes_inside(const Call *call, const this_Run *run, this_Part line) {
    Mask inside = run->exists;
#if THIS_WINDOWS
    FOR_EACH (w, THIS_WINDOWS)
        inside &= REINTERPRET(uint, run->coordinates[w]) + (uint)line.coordinate[w] <
                  (uint)call->this_tensor.windows[w].limit;
#endif
    return inside;
}

// A vector load also reads lanes in the padding and in other segments. They too must lie inside the
// tensor's memory.
INLINE bool this_is_loadable(const this_Run *run, this_Part line) {
    return THIS_READS_VECTORS && line.offset >= run->lowest && line.offset <= run->highest;
}

INLINE Vector this_load_segment(const Call *call, offset_t offset) {
    Vector elements = this_elements(call, 0, offset);
    if (this_lane_stride(call) == 1) return elements;
    return (Vector)(elements.even, this_elements(call, 0, offset + LANES).even);
}

// A lane that is not inside reads the tensor's first element, which spares a branch.
INLINE Vector this_gather(const Call *call, int batch, const this_Run *run, this_Part line,
                          Mask inside) {
    if (call->own.this_extent == 0) return 0;
    offset_t offsets[LANES];
    wide_t operands[LANES];
    LANES_AT(private, offset_t, offsets) = (run->offsets + line.offset) & CONVERT(offset_t, inside);
    int last = this_run_axis(call)->length - 1;
    LOOP_HINT("unroll 4")
    for (int lane = 0; lane < LANES; lane++) {
        operands[lane] =
            this_operand(call, batch, min(run->first + lane, last), line.index, offsets[lane]);
    }
    return LANES_AT(private, wide_t, operands);
}

INLINE Vector this_read(const Call *call, int batch, const this_Run *run, this_Part line,
                        this_Quantisers *quantisers) {
    Mask inside = this_lanes_inside(call, run, line);
    if (!this_is_loadable(run, line))
        return choose(inside, this_gather(call, batch, run, line, inside), 0);
    Vector elements = this_load_segment(call, run->starts[0] + line.offset);
    ROLLED
    for (int s = 1; s < run->segments; s++) {
        elements = choose(lane_numbers() >= run->first_lanes[s],
                          this_load_segment(call, run->starts[s] + line.offset), elements);
    }
    this_update(call, batch, run->first, line.index, quantisers);
    return choose(inside, this_dequantised(elements, quantisers), 0);
}
