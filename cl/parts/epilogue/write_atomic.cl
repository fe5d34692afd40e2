// Adds a run of values to D atomically. An earlier kernel has set D to beta * C + bias. The
// contract is in write.cl.
//
// Takes: ACC_RUN, D_COL_AXIS_DIMS, D_ROW_AXIS_DIMS, D_WINDOWS
// Gives: write_run()

// A scatter's results may fall into the padding around D.
INLINE bool inside_d(const Call *call, int row, int col) {
    bool inside = row < call->m.length && col < call->n.length;
#if D_WINDOWS
    Digits down = axis_digits(&call->m, D_ROW_AXIS_DIMS, row);
    Digits across = axis_digits(&call->n, D_COL_AXIS_DIMS, col);
    FOR_EACH (w, D_WINDOWS) {
        const Window *window = &call->d_tensor.windows[w];
        int coordinate = window->origin + down.of[window->row_dim] * window->row_stride +
                         across.of[window->col_dim] * window->col_stride;
        inside &= (uint)coordinate < (uint)window->limit;
    }
#endif
    return inside;
}

INLINE void write_run(const Call *call, Place place, const real *values) {
    FOR_EACH (i, ACC_RUN) {
        if (!inside_d(call, place.row, place.col + i)) continue;
        add_atomically(
            (global float *)d_address(call, d_offset(call, place.batch, place.row, place.col + i)),
            values[i]);
    }
}
