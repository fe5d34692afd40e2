// The view of a padded image, which makes a convolution an implicit GEMM. Like the offset, each
// padded coordinate is the sum of a part for the row and a part for k. The contract is in
// strided.cl.
//
// Takes: K_DIMS, THIS_ROW_AXIS, THIS_ROW_AXIS_DIMS, THIS_WINDOWS
// Gives: this_Part, this_row_part(), this_k_part(), this_moved(), this_inside()

typedef struct {
    offset_t offset;
    int index, coordinate[THIS_WINDOWS];
} this_Part;

INLINE this_Part this_row_part(const Call *call, int batch, int row) {
    if (row >= call->THIS_ROW_AXIS.length) row = 0;
    this_Part part = {this_batch_offset(call, batch) + this_row_offset(call, row), row};
    Digits digits = axis_digits(&call->THIS_ROW_AXIS, THIS_ROW_AXIS_DIMS, row);
    FOR_EACH (w, THIS_WINDOWS) {
        const Window *window = &call->this_tensor.windows[w];
        part.coordinate[w] = window->origin + digits.of[window->row_dim] * window->row_stride;
    }
    return part;
}

INLINE this_Part this_k_part(const Call *call, int k) {
    this_Part part = {this_col_offset(call, k), k};
    Digits digits = axis_digits(&call->k, K_DIMS, k);
    FOR_EACH (w, THIS_WINDOWS) {
        const Window *window = &call->this_tensor.windows[w];
        part.coordinate[w] = digits.of[window->col_dim] * window->col_stride;
    }
    return part;
}

INLINE this_Part this_moved(const Call *call, this_Part part, bool is_k, int dim, int turns) {
    part.offset += turns * (is_k ? call->this_tensor.col : call->this_tensor.row)[dim];
    FOR_EACH (w, THIS_WINDOWS) {
        const Window *window = &call->this_tensor.windows[w];
        if ((is_k ? window->col_dim : window->row_dim) == dim)
            part.coordinate[w] += turns * (is_k ? window->col_stride : window->row_stride);
    }
    return part;
}

INLINE bool this_inside(const Call *call, this_Part row, this_Part k) {
    bool inside = k.index < call->k.length;
    FOR_EACH (w, THIS_WINDOWS) {
        inside &= (uint)row.coordinate[w] + (uint)k.coordinate[w] <
                  (uint)call->this_tensor.windows[w].limit;
    }
    return inside;
}
