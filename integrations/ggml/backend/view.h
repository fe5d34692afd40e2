// The memory of a tensor, which an operation may see in another shape.
#ifndef GGML_CLGEMM_VIEW_H
#define GGML_CLGEMM_VIEW_H

#include "backend/buffer.h"

typedef struct {
    bool exists;
    enum ggml_type type;
    Location at;
    int64_t ne[GGML_MAX_DIMS]; // as in ggml: sizes, innermost first, and strides in bytes
    size_t nb[GGML_MAX_DIMS];
} View;

// NULL gives a view that does not exist.
View view_of(const Tensor *tensor);
View dense_view(enum ggml_type type, Location at, const int64_t ne[GGML_MAX_DIMS]);
// Sees (heads * dim, tokens) as (dim, heads, tokens).
View split_heads(View matrix, int64_t dim);
size_t view_bytes(const View *view);
int64_t view_rows(const View *view);
bool views_overlap(const View *a, const View *b);
// Whether `output` can be written, element by element, while `input` is being read.
bool may_write_while_reading(const Tensor *output, const Tensor *input);
bool tensors_overlap(const Tensor *a, const Tensor *b);
// Whether both are dense and of one type, and `second` starts where `first` ends.
bool follows(const Tensor *first, const Tensor *second);
// Whether its strides count whole elements, or whole blocks that are adjacent along a row.
bool has_whole_strides(const Tensor *tensor);

#endif
