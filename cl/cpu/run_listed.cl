// A run that lists each lane's place, for images and for axes of several dimensions. Where the
// lanes turn out to be one or two elements apart, whole vectors are loaded and the padding is
// masked. The contract is in run_even.cl.

typedef struct {
    int first;
    int spacing; // 1 or 2, or 0 if the lanes must be read one by one
    offset_t offsets[LANES];
    int coordinates[THIS_WINDOWS + 1][LANES];
} this_Run;

INLINE this_Run this_run(const Call *call, int batch, int first) {
    this_Run run;
    run.first = first;
    FOR_EACH (lane, LANES) {
        this_Part part = this_lane_part(call, batch, first + lane);
        run.offsets[lane] = part.offset;
#if THIS_WINDOWS
        FOR_EACH (w, THIS_WINDOWS) run.coordinates[w][lane] = part.coordinate[w];
#endif
    }
    offset_t spacing = run.offsets[1] - run.offsets[0];
    bool even = THIS_READS_VECTORS && first + LANES <= this_run_axis_length(call) &&
                (spacing == 1 || (spacing == 2 && !THIS_IS_DEQUANTISED));
    FOR_EACH (lane, LANES) even &= run.offsets[lane] - run.offsets[0] == lane * spacing;
    run.spacing = even ? spacing : 0;
    return run;
}

INLINE Vector this_gather(const Call *call, int batch, const this_Run *run, this_Part line) {
    wide_t factors[LANES];
    FOR_EACH (lane, LANES) {
        this_Part part;
        part.offset = run->offsets[lane];
        part.index = run->first + lane;
        if (!THIS_K_MAJOR && part.index >= this_run_axis_length(call)) part.index = 0;
#if THIS_WINDOWS
        FOR_EACH (w, THIS_WINDOWS) part.coordinate[w] = run->coordinates[w][lane];
#endif
        factors[lane] = this_factor(call, batch, part, line);
    }
    return LOAD_VECTOR(factors);
}

// Whether whole vectors serve. Their lanes in the padding must still lie in the tensor's memory.
INLINE bool this_is_loadable(const Call *call, const this_Run *run, this_Part line) {
    offset_t offset = run->offsets[0] + line.offset;
    return run->spacing != 0 &&
           (!THIS_WINDOWS ||
            (offset >= 0 && offset <= call->this_tensor.extent - run->spacing * LANES));
}

INLINE Vector this_load(const Call *call, int batch, const this_Run *run, this_Part line) {
    offset_t offset = run->offsets[0] + line.offset;
    Vector factors = this_factor_vector(call, batch, run->first, line.index, offset);
    if (!THIS_IS_DEQUANTISED && run->spacing == 2) {
        Vector rest = this_factor_vector(call, batch, run->first, line.index, offset + LANES - 1);
        factors = (Vector)(factors.even, rest.odd);
    }
    VECTOR_OF(int) inside = -1;
#if THIS_WINDOWS
    FOR_EACH (w, THIS_WINDOWS)
        inside &= REINTERPRET(uint, LOAD_VECTOR(run->coordinates[w])) + (uint)line.coordinate[w] <
                  (uint)call->this_tensor.windows[w].limit;
#endif
    return select((Vector)0, factors, CONVERT(mask_t, inside));
}

INLINE void this_read_lines(const Call *call, int batch, const this_Run *run,
                            const this_Part *lines, int count, Vector *vectors) {
    ROLLED for (int i = 0; i < count; i++) {
        vectors[i] = this_is_loadable(call, run, lines[i])
                         ? this_load(call, batch, run, lines[i])
                         : this_gather(call, batch, run, lines[i]);
    }
}
