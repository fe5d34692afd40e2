#include "routes.h"

#include <math.h>

bool is_routed(const trial *t) {
    bool has_indices = false;
    for (int role = CLGEMM_ROW_ENDS; role <= CLGEMM_K_ORDER; role++)
        has_indices |= t->of[role].count > 0;
    return has_indices || t->gate;
}

static int rows_of(const tensor *matrix) { return (int)matrix->sizes[matrix->rank - 2]; }
static int matrix_dim(const trial *t) { return t->of[CLGEMM_D].rank - 3 - (t->gate != 0); }

static int product_rows(const trial *t) {
    return t->of[CLGEMM_D_ROWS].type ? (int)t->of[CLGEMM_D_ROWS].count : rows_of(&t->of[CLGEMM_D]);
}

static void draw_ends(tensor *ends, int rows, test_random *random) {
    int end = 0;
    for (size_t g = 0; g < ends->count; g++) {
        int share = 2 * (end < rows ? rows - end : 0) / (int)(ends->count - g) + 1;
        if (!test_random_one_in(random, 4)) end += test_random_int(random, 1, share);
        ends->values[g] = end; /* which may pass the last row */
    }
    if (ends->count && end == 0) ends->values[ends->count - 1] = rows;
}

static void shuffle(tensor *indices, test_random *random) {
    for (size_t i = 0; i < indices->count; i++) {
        int other = test_random_int(random, 0, (int)i);
        indices->values[i] = indices->values[other];
        indices->values[other] = (double)i;
    }
}

static void spoil_some(tensor *indices, int limit, test_random *random) {
    const double outside[] = {-1, limit, INT32_MIN, INT32_MAX};
    for (size_t i = 2; i < indices->count; i++)
        if (test_random_one_in(random, 8))
            indices->values[i] = outside[test_random_int(random, 0, LENGTH(outside) - 1)];
}

static void draw_below(tensor *indices, int limit, test_random *random) {
    for (size_t i = 0; i < indices->count; i++)
        indices->values[i] = test_random_int(random, 0, limit - 1);
    spoil_some(indices, limit, random);
}

void draw_indices(trial *t, test_random *random) {
    if (!is_routed(t)) return;
    tensor *of = t->of;
    draw_ends(&of[CLGEMM_ROW_ENDS], product_rows(t), random);
    if (of[CLGEMM_B_INDEX].type)
        draw_below(&of[CLGEMM_B_INDEX], (int)of[CLGEMM_B].sizes[matrix_dim(t)], random);
    draw_below(&of[CLGEMM_A_ROWS], rows_of(&of[CLGEMM_A]), random);
    shuffle(&of[CLGEMM_D_ROWS], random);
    spoil_some(&of[CLGEMM_D_ROWS], rows_of(&of[CLGEMM_D]), random);
    shuffle(&of[CLGEMM_K_ORDER], random);
    spoil_some(&of[CLGEMM_K_ORDER], (int)of[CLGEMM_K_ORDER].count, random);
}

/* The place of a value among a tensor's dense ones, by broadcasting. */
static size_t place_at(const tensor *of, const int64_t *at) {
    size_t place = 0;
    for (int d = 0; d < of->rank; d++)
        place = place * (size_t)of->sizes[d] + (size_t)(of->sizes[d] > 1 ? at[d] : 0);
    return place;
}

/* The first position whose index is `row`, or with `are_ends` lies above it; -1 if there is none.
 */
static int64_t find_row(const tensor *indices, int64_t row, bool are_ends) {
    for (size_t i = 0; i < indices->count; i++)
        if (are_ends ? indices->values[i] > (double)row : indices->values[i] == (double)row)
            return (int64_t)i;
    return -1;
}

static void add_products(const trial *t, const double *a_row, const double *b_column,
                         routed *result) {
    const tensor *order = &t->of[CLGEMM_K_ORDER];
    const tensor *b = &t->of[CLGEMM_B];
    for (int i = 0; i < rows_of(b); i++) {
        int column = order->type ? (int)fmin(fmax(order->values[i], 0), rows_of(b) - 1) : i;
        double product = a_row[column] * b_column[i * b->sizes[b->rank - 1]];
        result->sum += product;
        result->magnitudes += fabs(product);
    }
}

routed route(const trial *t, const double *a, const double *b, size_t index, int pass) {
    const tensor *of = t->of;
    int row = of[CLGEMM_D].rank - 2;
    int64_t at[CLGEMM_MAX_RANK] = {0};
    for (int d = row + 1; d >= 0; index /= (size_t)of[CLGEMM_D].sizes[d--])
        at[d] = (int64_t)(index % (size_t)of[CLGEMM_D].sizes[d]);
    int64_t in_a[CLGEMM_MAX_RANK];
    memcpy(in_a, at, sizeof at);
    int64_t i = of[CLGEMM_D_ROWS].type ? find_row(&of[CLGEMM_D_ROWS], at[row], false) : at[row];
    if (of[CLGEMM_ROW_ENDS].type) at[matrix_dim(t)] = find_row(&of[CLGEMM_ROW_ENDS], i, true);
    if (i < 0 || (of[CLGEMM_ROW_ENDS].type && at[matrix_dim(t)] < 0)) return (routed){0};

    routed result = {.is_written = true};
    if (of[CLGEMM_B_INDEX].type) {
        double matrix = of[CLGEMM_B_INDEX].values[place_at(&of[CLGEMM_B_INDEX], at)];
        if (matrix < 0 || matrix >= (double)of[CLGEMM_B].sizes[matrix_dim(t)]) return result;
        at[matrix_dim(t)] = (int64_t)matrix;
    }
    if (pass) at[row - 1] = pass;
    if (of[CLGEMM_BIAS].type) result.bias = of[CLGEMM_BIAS].values[place_at(&of[CLGEMM_BIAS], at)];
    in_a[row] = of[CLGEMM_A_ROWS].type ? (int64_t)of[CLGEMM_A_ROWS].values[i] : i;
    in_a[row + 1] = at[row] = 0;
    if (in_a[row] >= 0 && in_a[row] < rows_of(&of[CLGEMM_A]))
        add_products(t, a + place_at(&of[CLGEMM_A], in_a), b + place_at(&of[CLGEMM_B], at),
                     &result);
    return result;
}
