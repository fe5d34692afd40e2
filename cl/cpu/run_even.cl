// A run holds what all lines share about LANES indices, as input.cl describes:
//   this_Run this_run(call, batch, first)
//   this_read_lines(call, batch, &run, lines, count, vectors)   one vector for each line
// Lanes past the end of k are zero, and those past the last row hold any value.
// This one is for an input with no padding and one stride along its major axis.

typedef this_Part this_Run;

INLINE this_Run this_run(const Call *call, int batch, int first) {
    return this_lane_part(call, batch, first);
}

INLINE void this_read_lines(const Call *call, int batch, const this_Run *run,
                            const this_Part *lines, int count, Vector *vectors) {
    if (THIS_READS_VECTORS && run->index + LANES <= this_run_axis_length(call)) {
        FOR_EACH (i, count)
            vectors[i] = this_factor_vector(call, batch, run->index, lines[i].index,
                                            run->offset + lines[i].offset);
        return;
    }
    wide_t factors[MOST_LINES][LANES];
    ROLLED for (int i = 0; i < count; i++) {
        ROLLED for (int lane = 0; lane < LANES; lane++) {
            this_Part part = this_lane_part(call, batch, run->index + lane);
            factors[i][lane] = this_factor(call, batch, part, lines[i]);
        }
    }
    FOR_EACH (i, count) vectors[i] = LOAD_VECTOR(factors[i]);
}
