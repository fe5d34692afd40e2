// The scaled copy. A work-item takes a patch of D. On a GPU that is part of one column, so that
// neighbours write neighbouring elements, and each reads whole sectors even of a transposed A.
//
// Takes: IS_COMPLEX, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, number_t
//   PATCH_ROWS, PATCH_COLS  the size of a patch
// Gives: clgemm_main()

typedef struct {
    const global number_t *a, *c;
    global number_t *d;
    int row, col, rows, cols;
} Patch;

// Above 0 in A's stored half, and below 0 in the other.
INLINE int side_in_a(const Call *call, int row, int col) {
    return call->structure == GENERAL ? 1 : (row + call->shift - col) * call->stored;
}

INLINE offset_t offset_in_a(const Call *call, int row, int col, bool is_mirrored) {
    if (is_mirrored) return (col - call->shift) * call->a.row + (row + call->shift) * call->a.col;
    return row * call->a.row + col * call->a.col;
}

INLINE bool conjugates_at(const Call *call, bool is_mirrored) {
    return call->conjugates != (is_mirrored && call->structure == HERMITIAN);
}

// A real alpha scales each part by itself, so that an infinite part does not make the other NaN.
INLINE number_t times_alpha(const Call *call, number_t value) {
#if IS_COMPLEX
    if (call->alpha_imag != 0) return times((number_t)(call->alpha, call->alpha_imag), value);
#endif
    return call->alpha * value;
}

INLINE number_t scaled_a(const Call *call, const Patch *patch, int row, int col) {
    int side = side_in_a(call, row, col);
    if (!has_alpha(call) || (side < 0 && call->structure >= TRIANGULAR)) return from_real(0);
    if (side == 0 && call->structure == UNIT_TRIANGULAR) return times_alpha(call, from_real(1));
    number_t value = conjugate_if(conjugates_at(call, side < 0),
                                  patch->a[offset_in_a(call, row, col, side < 0)]);
    return times_alpha(call, side == 0 && call->structure == HERMITIAN ? real_part(value) : value);
}

INLINE number_t result_at(const Call *call, const Patch *patch, int row, int col) {
    number_t value = scaled_a(call, patch, row, col);
    if (call->beta != 0) value += call->beta * patch->c[row * call->c.row + col * call->c.col];
    return call->has_real_diagonal && row == col ? real_part(value) : value;
}

INLINE void put(const Call *call, global number_t *to, number_t value) {
    *to = value;
#if IS_COMPLEX
    if (call->turned_at) to[call->turned_at] = (number_t)(-value.y, value.x);
#endif
}

// All loads come before the stores, so that they are in flight together.
INLINE void copy_column(const Call *call, const Patch *patch, int col) {
    number_t values[PATCH_ROWS];
    bool is_written[PATCH_ROWS];
    FOR_EACH (i, PATCH_ROWS) {
        is_written[i] = i < patch->rows && (patch->row + i - col) * call->written >= 0;
        values[i] = is_written[i] ? result_at(call, patch, patch->row + i, col) : from_real(0);
    }
    FOR_EACH (i, PATCH_ROWS) {
        if (is_written[i])
            put(call, patch->d + (patch->row + i) * call->d.row + col * call->d.col, values[i]);
    }
}

// A CPU needs loops without tests. They serve a patch that no diagonal crosses, if D lies along its
// rows. False for any other.
INLINE bool copy_plainly(const Call *call, const Patch *patch) {
    int last_row = patch->row + patch->rows - 1, last_col = patch->col + patch->cols - 1;
    int low = min(side_in_a(call, patch->row, last_col), side_in_a(call, last_row, patch->col));
    int high = max(side_in_a(call, patch->row, last_col), side_in_a(call, last_row, patch->col));
    bool is_mirrored = high < 0 && call->structure < TRIANGULAR;
    bool is_inside = min((patch->row - last_col) * call->written,
                         (last_row - patch->col) * call->written) >= (call->written != 0);
    if (!has_alpha(call) || call->beta != 0 || call->d.col != 1 || !is_inside ||
        (low <= 0 && !is_mirrored))
        return false;
    offset_t step = is_mirrored ? call->a.row : call->a.col;
    bool conjugates = conjugates_at(call, is_mirrored);
    for (int row = patch->row; row <= last_row; row++) {
        const global number_t *from = patch->a + offset_in_a(call, row, patch->col, is_mirrored);
        global number_t *to = patch->d + row * call->d.row + patch->col;
        for (int i = 0; i < patch->cols; i++)
            put(call, to + i, times_alpha(call, conjugate_if(conjugates, from[i * step])));
    }
    return true;
}

INLINE void copy_patch(const Call *call, int number) {
    int batch = quotient(number, call->per_matrix);
    int within = number - batch * (int)call->per_matrix.value;
    int down = quotient(within, call->per_row);
    int row = down * PATCH_ROWS, col = (within - down * (int)call->per_row.value) * PATCH_COLS;
    Patch patch = {matrix_at(call, &call->a, batch),
                   matrix_at(call, &call->c, batch),
                   matrix_at(call, &call->d, batch),
                   row,
                   col,
                   min(call->m - row, PATCH_ROWS),
                   min(call->n - col, PATCH_COLS)};
    if (PATCH_COLS > 1 && copy_plainly(call, &patch)) return;
    NO_UNROLL
    for (int i = 0; i < patch.cols; i++) copy_column(call, &patch, col + i);
}

kernel void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    if (call.may_be_idle && call.a.data == call.d.data && call.alpha == 1 && call.alpha_imag == 0)
        return;
    for (uint number = get_global_id(0); number < call.pieces; number += get_global_size(0))
        copy_patch(&call, number);
}
