// The solve on a CPU. A work-item takes a strip of D's columns, whose rows are a few vectors each,
// and substitutes through a lower triangle row by row. Real and imaginary parts lie in separate
// vectors.
//
// Takes: IS_COMPLEX, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, SOLVE_ORDER, STRIP_COLS, number_t
//   reals_t  a vector of 16 reals
// Gives: clgemm_main()

enum { ROW_VECTORS_OF_PART = STRIP_COLS / 16, PARTS = IS_COMPLEX + 1 };

typedef union {
    reals_t vectors[PARTS][ROW_VECTORS_OF_PART];
    real lanes[PARTS][STRIP_COLS];
} Row;

INLINE int packed_index(int row, int col) { return row * (row + 1) / 2 + col; }

// The diagonal is kept as its reciprocals.
INLINE void pack_triangle(const Call *call, const global number_t *a, number_t *packed) {
    for (int row = 0; row < call->m; row++) {
        for (int col = 0; col < row + (call->structure != UNIT_TRIANGULAR); col++) {
            number_t value =
                conjugate_if(call->conjugates, a[row * call->a.row + col * call->a.col]);
            packed[packed_index(row, col)] = col == row ? reciprocal(value) : value;
        }
    }
}

#if IS_COMPLEX
INLINE void set_lane(Row *row, int lane, number_t z) {
    row->lanes[0][lane] = z.x;
    row->lanes[1][lane] = z.y;
}

INLINE number_t get_lane(const Row *row, int lane) {
    return (number_t)(row->lanes[0][lane], row->lanes[1][lane]);
}

INLINE void subtract_row(reals_t *x, number_t factor, const Row *row, int v) {
    x[0] = x[0] - factor.x * row->vectors[0][v] + factor.y * row->vectors[1][v];
    x[1] = x[1] - factor.x * row->vectors[1][v] - factor.y * row->vectors[0][v];
}

INLINE void scale(reals_t *x, number_t factor) {
    reals_t first = x[0] * factor.x - x[1] * factor.y;
    x[1] = x[0] * factor.y + x[1] * factor.x;
    x[0] = first;
}
#else
INLINE void set_lane(Row *row, int lane, number_t x) { row->lanes[0][lane] = x; }
INLINE number_t get_lane(const Row *row, int lane) { return row->lanes[0][lane]; }
INLINE void subtract_row(reals_t *x, number_t factor, const Row *row, int v) {
    x[0] = x[0] - factor * row->vectors[0][v];
}
INLINE void scale(reals_t *x, number_t factor) { x[0] *= factor; }
#endif

// The products are added up apart from the right-hand side, which so is rounded only once.
INLINE void substitute(const Call *call, const number_t *packed, Row *rows) {
    for (int row = 0; row < call->m; row++) {
        const number_t *factors = packed + packed_index(row, 0);
        reals_t x[ROW_VECTORS_OF_PART][PARTS];
        FOR_EACH (v, ROW_VECTORS_OF_PART)
            FOR_EACH (part, PARTS) x[v][part] = 0;
        for (int p = 0; p < row; p++) {
            FOR_EACH (v, ROW_VECTORS_OF_PART) subtract_row(x[v], factors[p], &rows[p], v);
        }
        FOR_EACH (v, ROW_VECTORS_OF_PART) {
            FOR_EACH (part, PARTS) x[v][part] += rows[row].vectors[part][v];
            if (call->structure != UNIT_TRIANGULAR) scale(x[v], factors[row]);
            FOR_EACH (part, PARTS) rows[row].vectors[part][v] = x[v][part];
        }
    }
}

INLINE void move_element(global number_t *element, Row *row, int lane, bool is_load) {
    if (is_load)
        set_lane(row, lane, *element);
    else
        *element = get_lane(row, lane);
}

// The inner loop goes along D's lines.
INLINE void move_strip(const Call *call, global number_t *d, int cols, bool is_load, Row *rows) {
    if (call->d.col == 1) {
        for (int row = 0; row < call->m; row++)
            for (int col = 0; col < cols; col++)
                move_element(d + row * call->d.row + col, &rows[row], col, is_load);
        return;
    }
    for (int col = 0; col < cols; col++)
        for (int row = 0; row < call->m; row++)
            move_element(d + row * call->d.row + col * call->d.col, &rows[row], col, is_load);
}

// A work-item takes neighbouring strips, which share a triangle.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS) || !has_alpha(&call)) return;
    number_t packed[SOLVE_ORDER * (SOLVE_ORDER + 1) / 2];
    Row rows[SOLVE_ORDER];
    int share = (call.pieces - 1) / (int)get_num_groups(0) + 1,
        first = (int)get_group_id(0) * share;
    for (int number = first; number < min(first + share, call.pieces); number++) {
        int batch = quotient(number, call.per_matrix);
        int col = (number - batch * (int)call.per_matrix.value) * STRIP_COLS,
            cols = min(call.n - col, STRIP_COLS);
        global number_t *d = matrix_at(&call, &call.d, batch) + col * call.d.col;
        if (number == first || col == 0)
            pack_triangle(&call, matrix_at(&call, &call.a, batch), packed);
        for (int row = 0; cols < STRIP_COLS && row < call.m; row++)
            for (int lane = cols; lane < STRIP_COLS; lane++)
                set_lane(&rows[row], lane, from_real(0));
        move_strip(&call, d, cols, true, rows);
        substitute(&call, packed, rows);
        move_strip(&call, d, cols, false, rows);
    }
}
