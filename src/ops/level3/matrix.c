#include "ops/level3/matrix.h"

cg_matrix cg_matrix_of(const clgemm_problem *normal, int slot) {
    const cg_tensor *tensor = &normal->tensors[slot];
    int batch_dims = tensor->rank - 2;
    cg_matrix matrix = {.role = cg_role_of(slot), .alignment = tensor->alignment};
    for (int dim = CG_ROWS; dim <= CG_COLS; dim++) {
        matrix.size[dim] = tensor->sizes[batch_dims + dim];
        matrix.stride[dim] = tensor->strides[batch_dims + dim];
    }
    for (int d = 0; d < CG_AXIS_DIMS; d++) {
        matrix.batch_size[d] = d < batch_dims ? tensor->sizes[d] : 1;
        matrix.batch_stride[d] = d < batch_dims ? tensor->strides[d] : 0;
    }
    return matrix;
}

cg_matrix cg_transposed(cg_matrix matrix) {
    const cg_matrix old = matrix;
    for (int dim = CG_ROWS; dim <= CG_COLS; dim++) {
        matrix.size[dim] = old.size[!dim];
        matrix.stride[dim] = old.stride[!dim];
    }
    matrix.stored = (cg_half)-old.stored;
    matrix.shift = -old.shift;
    return matrix;
}

cg_matrix cg_blocks_of(cg_matrix matrix, cg_blocks blocks) {
    for (int dim = CG_ROWS; dim <= CG_COLS; dim++) {
        matrix.origin += blocks.start[dim] * matrix.stride[dim];
        matrix.size[dim] = blocks.size[dim];
        if (blocks.count > 1)
            matrix.batch_stride[CG_BLOCKS_DIM] += blocks.step[dim] * matrix.stride[dim];
    }
    matrix.batch_size[CG_BLOCKS_DIM] = blocks.count;
    matrix.shift += blocks.start[CG_ROWS] - blocks.start[CG_COLS];
    return matrix;
}

cg_matrix cg_lines_of(cg_matrix matrix, int dim, int64_t first, int64_t length) {
    cg_blocks lines = {.size = {matrix.size[CG_ROWS], matrix.size[CG_COLS]}, .count = 1};
    lines.start[dim] = first;
    lines.size[dim] = length;
    return cg_blocks_of(matrix, lines);
}

// Each line starts at a whole vector.
cg_matrix cg_matrix_like(const cg_matrix *model, clgemm_type type, int adjacent, bool is_expanded) {
    cg_matrix matrix = {.alignment = CG_DEFAULT_ALIGNMENT,
                        .size = {model->size[CG_ROWS], model->size[CG_COLS]},
                        .is_expanded = is_expanded};
    int64_t pitch = cg_round_up(matrix.size[adjacent], cg_elements_in(type, CG_DEFAULT_ALIGNMENT));
    matrix.stride[adjacent] = 1;
    matrix.stride[!adjacent] = is_expanded ? 2 * pitch : pitch;
    int64_t span = cg_product(matrix.stride[!adjacent], matrix.size[!adjacent]);
    for (int d = CG_AXIS_DIMS - 1; d >= 0; d--) {
        matrix.batch_size[d] = model->batch_size[d];
        matrix.batch_stride[d] = model->batch_size[d] > 1 ? span : 0;
        span = cg_product(span, model->batch_size[d]);
    }
    return matrix;
}

int cg_fastest_dim(const cg_matrix *matrix) {
    if (matrix->size[CG_ROWS] <= 1 || matrix->size[CG_COLS] <= 1)
        return matrix->size[CG_ROWS] <= 1 ? CG_COLS : CG_ROWS;
    return matrix->stride[CG_ROWS] < matrix->stride[CG_COLS] ? CG_ROWS : CG_COLS;
}

int64_t cg_matrix_elements(const cg_matrix *matrix) {
    int64_t elements = cg_product(matrix->size[CG_ROWS], matrix->size[CG_COLS]);
    for (int d = 0; d < CG_AXIS_DIMS; d++) elements = cg_product(elements, matrix->batch_size[d]);
    return elements;
}

int64_t cg_matrix_extent(const cg_matrix *matrix) {
    if (cg_matrix_elements(matrix) == 0) return 0;
    int64_t extent =
        1 +
        (matrix->is_expanded ? cg_max(matrix->stride[CG_ROWS], matrix->stride[CG_COLS]) / 2 : 0);
    for (int dim = CG_ROWS; dim <= CG_COLS; dim++)
        extent = cg_sum(extent, cg_product(matrix->size[dim] - 1, matrix->stride[dim]));
    for (int d = 0; d < CG_AXIS_DIMS; d++)
        extent = cg_sum(extent, cg_product(matrix->batch_size[d] - 1, matrix->batch_stride[d]));
    return extent;
}
