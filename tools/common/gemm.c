// The terms of a matrix product, and its indices.
#include "common/operations.h"

#include <math.h>
#include <string.h>

static bool has(const tool_model *model, int slot) { return model->tensors[slot].type; }

static void describe(tool_model *model) { clgemm_problem_get_gate(model->problem, &model->gate); }

static int64_t depth(const tool_model *model) {
    return model->tensors[CLGEMM_B].sizes[model->rank - 2];
}

static int matrix_dim(const tool_model *model) { return model->rank - 3 - (model->gate != 0); }

static int64_t rows_of(const tool_model *model) {
    return model->tensors[has(model, CLGEMM_D_ROWS) ? CLGEMM_D_ROWS : CLGEMM_D]
        .sizes[model->rank - 2];
}

static double flops(const tool_model *model) {
    const tool_tensor *d = &model->tensors[CLGEMM_D];
    double share = d->bytes ? (double)rows_of(model) / (double)d->sizes[model->rank - 2] : 0;
    return (model->gate ? 4 : 2) * share * (double)tool_tensor_elements(d, model->rank) *
           (double)depth(model);
}

static int64_t entry_of(const tool_model *model, int slot, int dim, int64_t position) {
    int64_t index[CLGEMM_MAX_RANK] = {0};
    index[dim] = position;
    return (int64_t)tool_value_at(model, slot, index);
}

// The row of the product that is written to this row of D; -1 if none is.
static int64_t product_row(const tool_model *model, int64_t row) {
    if (!has(model, CLGEMM_D_ROWS)) return row;
    for (int64_t i = 0; i < rows_of(model); i++)
        if (entry_of(model, CLGEMM_D_ROWS, model->rank - 2, i) == row) return i;
    return -1;
}

// -1 for a row after the last end.
static int64_t group_of(const tool_model *model, int64_t row) {
    for (int64_t group = 0; group < model->tensors[CLGEMM_B].sizes[matrix_dim(model)]; group++)
        if (row < entry_of(model, CLGEMM_ROW_ENDS, matrix_dim(model), group)) return group;
    return -1;
}

static tool_sources locate(const tool_model *model, const int64_t *index) {
    int row = model->rank - 2;
    tool_sources found = {.has_matrix = true, .has_row = true};
    memcpy(found.in_a, index, (size_t)model->rank * sizeof *index);
    memcpy(found.in_b, index, (size_t)model->rank * sizeof *index);
    int64_t i = found.in_a[row] = product_row(model, index[row]);
    if (i < 0) return found;
    found.is_written =
        !has(model, CLGEMM_ROW_ENDS) || (found.in_b[matrix_dim(model)] = group_of(model, i)) >= 0;
    if (has(model, CLGEMM_B_INDEX)) {
        int64_t matrix = found.in_b[matrix_dim(model)] =
            (int64_t)tool_value_at(model, CLGEMM_B_INDEX, index);
        found.has_matrix =
            matrix >= 0 && matrix < model->tensors[CLGEMM_B].sizes[matrix_dim(model)];
    }
    if (has(model, CLGEMM_A_ROWS)) {
        found.in_a[row] = entry_of(model, CLGEMM_A_ROWS, row, i);
        found.has_row =
            found.in_a[row] >= 0 && found.in_a[row] < model->tensors[CLGEMM_A].sizes[row];
    }
    return found;
}

static void add_located(const tool_model *model, const tool_sources *sources, tool_terms *terms) {
    tool_line a = tool_line_from(model, CLGEMM_A, sources->in_a, model->rank - 1);
    tool_line b = tool_line_from(model, CLGEMM_B, sources->in_b, model->rank - 2);
    a.index[a.dim] = b.index[b.dim] = 0;
    if (!has(model, CLGEMM_K_ORDER)) {
        tool_add_products(model, a, &b, depth(model), terms);
        return;
    }
    for (; b.index[b.dim] < depth(model); b.index[b.dim]++) {
        double column = (double)entry_of(model, CLGEMM_K_ORDER, a.dim, b.index[b.dim]);
        a.index[a.dim] = (int64_t)fmin(fmax(column, 0), (double)depth(model) - 1);
        tool_add_products(model, a, &b, 1, terms);
    }
}

static void add_terms(const tool_model *model, int slot, const int64_t *index, tool_terms *terms) {
    if (slot != CLGEMM_D) {
        int input = cg_owner_of(slot);
        tool_line line = tool_line_from(model, input, index, model->rank - 1 - input);
        line.index[line.dim] = 0;
        tool_add_products(model, line, NULL, depth(model), terms);
        return;
    }
    tool_sources sources = locate(model, index);
    if (sources.is_written && sources.has_matrix && sources.has_row)
        add_located(model, &sources, terms);
}

static int64_t draw_below(int64_t count, uint64_t *state) {
    return (int64_t)(tool_random(state) % (uint64_t)count);
}

// Each row falls into a random group, as a router's tokens do.
static void draw_ends(const tool_model *model, uint64_t *state, double *values) {
    const tool_tensor *ends = &model->tensors[CLGEMM_ROW_ENDS];
    int64_t groups = ends->sizes[matrix_dim(model)];
    int64_t stride = ends->strides[matrix_dim(model)];
    for (int64_t group = 0; group < groups; group++) values[group * stride] = 0;
    for (int64_t row = 0; row < rows_of(model); row++) values[draw_below(groups, state) * stride]++;
    for (int64_t group = 1; group < groups; group++)
        values[group * stride] += values[(group - 1) * stride];
}

// No two are the same. Where there are more than `limit`, the rest are out of range.
static void draw_distinct(int64_t limit, uint64_t *state, double *values, int64_t count,
                          int64_t stride) {
    int64_t first = draw_below(limit > count ? limit - count + 1 : 1, state);
    for (int64_t i = 0; i < count; i++) {
        int64_t other = draw_below(i + 1, state);
        values[i * stride] = values[other * stride];
        values[other * stride] = (double)(first + i);
    }
}

static void draw(const tool_model *model, int slot, uint64_t *state, double *values, size_t count) {
    const tool_tensor *tensors = model->tensors;
    int row = model->rank - 2;
    if (slot == CLGEMM_ROW_ENDS) {
        draw_ends(model, state, values);
    } else if (slot == CLGEMM_D_ROWS || slot == CLGEMM_K_ORDER) {
        int dim = slot == CLGEMM_D_ROWS ? row : row + 1;
        draw_distinct(tensors[slot == CLGEMM_D_ROWS ? CLGEMM_D : CLGEMM_A].sizes[dim], state,
                      values, tensors[slot].sizes[dim], tensors[slot].strides[dim]);
    } else {
        int64_t limit = slot == CLGEMM_A_ROWS ? tensors[CLGEMM_A].sizes[row]
                                              : tensors[CLGEMM_B].sizes[matrix_dim(model)];
        for (size_t i = 0; i < count; i++) values[i] = (double)draw_below(limit, state);
    }
}

const tool_operation tool_gemm = {.depth = depth,
                                  .add_terms = add_terms,
                                  .describe = describe,
                                  .flops = flops,
                                  .draw = draw,
                                  .locate = locate,
                                  .add_located = add_located};
