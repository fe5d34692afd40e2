#include "peers/shapes.h"

#include "peers/reason.h"

#include <string.h>

tensor_form form_of(const clgemm_problem *problem, clgemm_role role) {
    tensor_form form = {0};
    clgemm_problem_get_tensor(problem, role, &form.type, &form.rank, form.sizes, form.strides);
    return form;
}

bool is_dense_form(const tensor_form *tensor, bool channels_last) {
    int64_t stride = 1;
    for (int position = tensor->rank - 1; position >= 0; position--) {
        int d = position;
        if (channels_last && position > 0) d = position == tensor->rank - 1 ? 1 : position + 1;
        if (tensor->sizes[d] > 1 && tensor->strides[d] != stride) return false;
        stride *= tensor->sizes[d];
    }
    return true;
}

static bool is_unfused(const clgemm_problem *problem) {
    int post_ops = 0;
    clgemm_rounding rounding = CLGEMM_ROUND_NEAREST;
    clgemm_problem_get_post_op_count(problem, &post_ops);
    clgemm_problem_get_rounding(problem, &rounding, NULL);
    if (post_ops) return REFUSE("it is timed without post-ops; see --peer-words");
    if (rounding != CLGEMM_ROUND_NEAREST) return REFUSE("it only rounds to nearest");
    for (int role = CLGEMM_BIAS; role <= CLGEMM_B_SUMS; role++)
        if (form_of(problem, (clgemm_role)role).type)
            return REFUSE("it is timed without %s; see --peer-words",
                          clgemm_role_name((clgemm_role)role));
    return true;
}

// Finds the one stride that walks the tensor through all of D's batch dimensions.
static bool flatten_batch(const tensor_form *tensor, const tensor_form *d, int64_t *stride,
                          int64_t *count) {
    *stride = 0;
    *count = 1;
    for (int dim = d->rank - 3; dim >= 0; dim--) {
        if (d->sizes[dim] == 1) continue;
        if (*count == 1) *stride = tensor->strides[dim];
        if (tensor->strides[dim] != *stride * *count)
            return REFUSE("its batches must be evenly spaced");
        *count *= d->sizes[dim];
    }
    return true;
}

// The leading dimension if elements are adjacent along dimension `fast`, or else 0.
static int64_t leading_dimension(const tensor_form *tensor, int fast, int slow) {
    if (tensor->sizes[fast] > 1 && tensor->strides[fast] != 1) return 0;
    if (tensor->sizes[slow] == 1) return tensor->sizes[fast];
    return tensor->strides[slow] >= tensor->sizes[fast] ? tensor->strides[slow] : 0;
}

// A vector can be read either way. `preferred` picks the way that libraries serve best.
static bool read_matrix(const clgemm_problem *problem, clgemm_role role, bool swapped,
                        bool preferred, blas_matrix *matrix, int64_t *batch) {
    tensor_form tensor = form_of(problem, role);
    tensor_form d = form_of(problem, CLGEMM_D);
    int rows = tensor.rank - (swapped ? 1 : 2);
    int cols = tensor.rank - (swapped ? 2 : 1);
    const int64_t ld[2] = {leading_dimension(&tensor, rows, cols),
                           leading_dimension(&tensor, cols, rows)};
    bool transposed = ld[preferred] ? preferred : !preferred;
    *matrix = (blas_matrix){role, tensor.type, transposed, ld[transposed], 0};
    if (!matrix->ld)
        return REFUSE("%s lies neither by rows nor by columns", clgemm_role_name(role));
    return flatten_batch(&tensor, &d, &matrix->batch_stride, batch);
}

static bool c_lies_as_d(const clgemm_problem *problem) {
    tensor_form c = form_of(problem, CLGEMM_C);
    tensor_form d = form_of(problem, CLGEMM_D);
    return (c.type == d.type && memcmp(c.strides, d.strides, sizeof c.strides) == 0) ||
           REFUSE("c must have the type and layout of d");
}

bool blas_shape_of(const clgemm_problem *problem, blas_shape *shape) {
    clgemm_operation operation = CLGEMM_GEMM;
    clgemm_problem_get_operation(problem, &operation);
    if (operation != CLGEMM_GEMM) return REFUSE("it has only matrix products");
    if (!is_unfused(problem)) return false;
    tensor_form d = form_of(problem, CLGEMM_D);
    int row = d.rank - 2;
    int col = d.rank - 1;
    bool swapped = d.sizes[col] > 1 && d.strides[col] == 1;
    *shape = (blas_shape){.m = d.sizes[swapped ? col : row],
                          .n = d.sizes[swapped ? row : col],
                          .k = form_of(problem, CLGEMM_A).sizes[col]};
    if (!shape->m || !shape->n || !shape->k) return REFUSE("the product is empty");
    clgemm_problem_get_scalars(problem, &shape->alpha, &shape->beta);
    clgemm_problem_get_math(problem, &shape->math);
    clgemm_role left = swapped ? CLGEMM_B : CLGEMM_A;
    clgemm_role right = swapped ? CLGEMM_A : CLGEMM_B;
    return read_matrix(problem, left, swapped, true, &shape->left, &shape->batch) &&
           read_matrix(problem, right, swapped, false, &shape->right, &shape->batch) &&
           read_matrix(problem, CLGEMM_D, swapped, false, &shape->out, &shape->batch) &&
           (!shape->out.transposed || REFUSE("d lies neither by rows nor by columns")) &&
           (shape->beta == 0 || c_lies_as_d(problem));
}

bool classic_blas_shape_of(const clgemm_problem *problem, blas_shape *shape) {
    if (!blas_shape_of(problem, shape)) return false;
    if (shape->left.type != shape->out.type || shape->right.type != shape->out.type)
        return REFUSE("it has no mixed types");
    return shape->beta == 0 || REFUSE("it overwrites c, so only beta=0 can be repeated");
}

bool conv_shape_of(const clgemm_problem *problem, conv_shape *shape) {
    *shape = (conv_shape){.x_role = CLGEMM_A, .w_role = CLGEMM_B, .y_role = CLGEMM_D};
    clgemm_problem_get_operation(problem, &shape->pass);
    if (shape->pass == CLGEMM_GEMM) return REFUSE("it has only convolutions");
    if (!is_unfused(problem)) return false;
    if (shape->pass == CLGEMM_CONV_DATA) {
        shape->x_role = CLGEMM_D;
        shape->y_role = CLGEMM_A;
    } else if (shape->pass == CLGEMM_CONV_WEIGHTS) {
        shape->w_role = CLGEMM_D;
        shape->y_role = CLGEMM_B;
    }
    shape->x = form_of(problem, shape->x_role);
    shape->w = form_of(problem, shape->w_role);
    shape->y = form_of(problem, shape->y_role);
    if (shape->x.type != shape->y.type || shape->w.type != shape->y.type)
        return REFUSE("it has no mixed types");
    double alpha = 1;
    double beta = 0;
    int64_t pad_end[3] = {0};
    clgemm_problem_get_scalars(problem, &alpha, &beta);
    clgemm_problem_get_math(problem, &shape->math);
    clgemm_problem_get_convolution(problem, &shape->dims, shape->stride, shape->dilation,
                                   shape->pad, pad_end, &shape->groups);
    if (alpha != 1 || beta != 0) return REFUSE("it is timed with alpha=1 and beta=0");
    return memcmp(shape->pad, pad_end, sizeof pad_end) == 0 || REFUSE("it pads both ends alike");
}
