// The solve on a GPU. A work-group takes a strip of D's columns, and keeps it in registers. It goes
// down a lower triangle a step of rows at a time: one work-item for each column substitutes through
// those rows, and then all work-items take their share from the rows below. The host turns an upper
// triangle into a lower one, by running both matrices backwards.
//
// Takes: KERNEL_ARGUMENTS, KERNEL_PARAMETERS, number_t
//   SOLVE_ORDER  the largest order of the triangle
//   STRIP_COLS   the columns of a strip
//   STEP_ROWS    the rows of a step
//   ITEM_COLS    the columns that one work-item holds
// Gives: clgemm_main()

enum {
    STEPS = SOLVE_ORDER / STEP_ROWS,
    ITEMS_ACROSS = STRIP_COLS / ITEM_COLS,
    ALL_ITEMS = STEP_ROWS * ITEMS_ACROSS,
    LOADS_OF_SQUARE = STEP_ROWS / ITEMS_ACROSS,
};

// The padding keeps the elements of a column in different banks.
typedef struct {
    number_t panel[SOLVE_ORDER][STEP_ROWS + 1]; // the step's columns of A, from the diagonal down
    number_t solved[STEP_ROWS][STRIP_COLS + 1]; // the step's rows of the strip
} Shared;

typedef struct {
    number_t of[STEPS][LOADS_OF_SQUARE];
} PanelShare;

typedef struct {
    number_t of[STEPS][ITEM_COLS];
} StripShare;

// The row and column of a work-item in a block. Neighbours go along the matrix's shorter stride.
INLINE int2 place_in(const Matrix *matrix, int rows, int cols, int item) {
    bool is_by_row = max(matrix->col, -matrix->col) <= max(matrix->row, -matrix->row);
    return is_by_row ? (int2)(item / cols, item % cols) : (int2)(item % rows, item / rows);
}

INLINE int2 place_in_square(const Call *call, int load, int item) {
    return place_in(&call->a, STEP_ROWS, STEP_ROWS, load * ALL_ITEMS + item);
}

INLINE void load_panel(const Call *call, const global number_t *a, int first, int item,
                       PanelShare *share) {
    FOR_EACH (s, STEPS)
        FOR_EACH (i, LOADS_OF_SQUARE) {
            int2 at = place_in_square(call, i, item) + (int2)(first + s * STEP_ROWS, first);
            bool is_stored = at.x < call->m && at.x - at.y >= (call->structure == UNIT_TRIANGULAR);
            share->of[s][i] = is_stored ? a[at.x * call->a.row + at.y * call->a.col] : from_real(0);
        }
}

// The diagonal is kept as its reciprocals.
INLINE void keep_panel(const Call *call, const PanelShare *share, int item, local Shared *shared) {
    FOR_EACH (s, STEPS)
        FOR_EACH (i, LOADS_OF_SQUARE) {
            int2 at = place_in_square(call, i, item);
            number_t value = conjugate_if(call->conjugates, share->of[s][i]);
            shared->panel[s * STEP_ROWS + at.x][at.y] =
                s == 0 && at.x == at.y ? reciprocal(value) : value;
        }
}

INLINE void substitute(const Call *call, int col, local Shared *shared) {
    number_t x[STEP_ROWS];
    FOR_EACH (r, STEP_ROWS) x[r] = shared->solved[r][col];
    FOR_EACH (p, STEP_ROWS) {
        if (call->structure != UNIT_TRIANGULAR) x[p] = times(x[p], shared->panel[p][p]);
        FOR_EACH (r, STEP_ROWS) {
            if (r > p) x[r] = less_product(x[r], shared->panel[r][p], x[p]);
        }
    }
    FOR_EACH (r, STEP_ROWS) shared->solved[r][col] = x[r];
}

// The products are added up apart from the rows, which so are rounded once in each step. The rows
// also move up by a step, so that the next ones to solve for are always the first.
INLINE void update_below(const local Shared *shared, int2 own, StripShare *x) {
    StripShare sums;
    FOR_EACH (s, STEPS - 1)
        FOR_EACH (c, ITEM_COLS) sums.of[s][c] = from_real(0);
    FOR_EACH (p, STEP_ROWS)
        FOR_EACH (s, STEPS - 1)
            FOR_EACH (c, ITEM_COLS) {
                sums.of[s][c] =
                    less_product(sums.of[s][c], shared->panel[(s + 1) * STEP_ROWS + own.x][p],
                                 shared->solved[p][own.y + c * ITEMS_ACROSS]);
            }
    FOR_EACH (s, STEPS - 1)
        FOR_EACH (c, ITEM_COLS) x->of[s][c] = x->of[s + 1][c] + sums.of[s][c];
}

INLINE void solve_strip(const Call *call, int number, int item, local Shared *shared) {
    int batch = quotient(number, call->per_matrix);
    int2 own = place_in(&call->d, STEP_ROWS, ITEMS_ACROSS, item);
    int col = (number - batch * (int)call->per_matrix.value) * STRIP_COLS + own.y;
    const global number_t *a = matrix_at(call, &call->a, batch);
    global number_t *d = matrix_at(call, &call->d, batch);
    StripShare x;
    PanelShare share;
    load_panel(call, a, 0, item, &share);
    FOR_EACH (s, STEPS)
        FOR_EACH (c, ITEM_COLS) {
            int2 at = (int2)(s * STEP_ROWS + own.x, col + c * ITEMS_ACROSS);
            x.of[s][c] = at.x < call->m && at.y < call->n
                             ? d[at.x * call->d.row + at.y * call->d.col]
                             : from_real(0);
        }
    NO_UNROLL
    for (int first = 0; first < call->m; first += STEP_ROWS) {
        keep_panel(call, &share, item, shared);
        FOR_EACH (c, ITEM_COLS) shared->solved[own.x][own.y + c * ITEMS_ACROSS] = x.of[0][c];
        sync_group();
        load_panel(call, a, first + STEP_ROWS, item, &share);
        if (item < STRIP_COLS) substitute(call, item, shared);
        sync_group();
        FOR_EACH (c, ITEM_COLS) {
            int2 at = (int2)(first + own.x, col + c * ITEMS_ACROSS);
            if (at.x < call->m && at.y < call->n)
                d[at.x * call->d.row + at.y * call->d.col] =
                    shared->solved[own.x][own.y + c * ITEMS_ACROSS];
        }
        if (first + STEP_ROWS < call->m) update_below(shared, own, &x);
        closing_barrier();
    }
}

kernel __attribute__((reqd_work_group_size(ALL_ITEMS, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    local Shared shared;
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS) || !has_alpha(&call)) return;
    for (uint number = get_group_id(0); number < call.pieces; number += get_num_groups(0))
        solve_strip(&call, number, get_local_id(0), &shared);
}
