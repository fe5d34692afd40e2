#include "backend/view.h"

#include <string.h>

View view_of(const Tensor *tensor) {
    if (!tensor) return (View){0};
    View view = {.exists = true, .type = tensor->type, .at = location_of(tensor)};
    memcpy(view.ne, tensor->ne, sizeof view.ne);
    memcpy(view.nb, tensor->nb, sizeof view.nb);
    return view;
}

View dense_view(enum ggml_type type, Location at, const int64_t ne[GGML_MAX_DIMS]) {
    View view = {true, type, at, {0}, {ggml_type_size(type), ggml_row_size(type, ne[0])}};
    memcpy(view.ne, ne, sizeof view.ne);
    for (int dim = 2; dim < GGML_MAX_DIMS; dim++)
        view.nb[dim] = view.nb[dim - 1] * (size_t)ne[dim - 1];
    return view;
}

View split_heads(View matrix, int64_t dim) {
    View heads =
        dense_view(matrix.type, matrix.at, (int64_t[]){dim, matrix.ne[0] / dim, matrix.ne[1], 1});
    heads.nb[2] = matrix.nb[1];
    return heads;
}

size_t view_bytes(const View *view) {
    size_t blocks = (size_t)(view->ne[0] / ggml_blck_size(view->type));
    size_t bytes = ggml_type_size(view->type) + (blocks - 1) * view->nb[0];
    for (int dim = 1; dim < GGML_MAX_DIMS; dim++)
        bytes += (size_t)(view->ne[dim] - 1) * view->nb[dim];
    return bytes;
}

int64_t view_rows(const View *view) { return view->ne[1] * view->ne[2] * view->ne[3]; }

bool views_overlap(const View *a, const View *b) {
    return a->exists && b->exists && a->at.memory == b->at.memory &&
           a->at.offset < b->at.offset + view_bytes(b) &&
           b->at.offset < a->at.offset + view_bytes(a);
}

bool tensors_overlap(const Tensor *a, const Tensor *b) {
    View first = view_of(a), second = view_of(b);
    return views_overlap(&first, &second);
}

bool may_write_while_reading(const Tensor *output, const Tensor *input) {
    return !tensors_overlap(output, input) ||
           (output->data == input->data && output->type == input->type &&
            ggml_are_same_shape(output, input) && ggml_are_same_stride(output, input));
}

bool follows(const Tensor *first, const Tensor *second) {
    Location from = location_of(first), to = location_of(second);
    return first->type == second->type && ggml_is_contiguous(first) && ggml_is_contiguous(second) &&
           from.memory == to.memory && to.offset == from.offset + ggml_nbytes(first);
}

bool has_whole_strides(const Tensor *tensor) {
    size_t bytes = ggml_type_size(tensor->type);
    for (int dim = 0; dim < GGML_MAX_DIMS; dim++)
        if (tensor->nb[dim] % bytes) return false;
    return !ggml_is_quantized(tensor->type) || tensor->nb[0] == bytes;
}
