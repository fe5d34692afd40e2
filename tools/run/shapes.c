#include "run/shapes.h"

#include <inttypes.h>
#include <string.h>

bool run_insert_dimension(tool_shape *shape, int at) {
    if (shape->rank == CLGEMM_MAX_RANK) return false;
    for (int d = shape->rank++; d > at; d--) {
        shape->sizes[d] = shape->sizes[d - 1];
        shape->strides[d] = shape->strides[d - 1];
    }
    shape->sizes[at] = 1;
    return true;
}

void run_remove_dimension(tool_shape *shape, int at) {
    shape->rank--;
    for (int d = at; d < shape->rank; d++) {
        shape->sizes[d] = shape->sizes[d + 1];
        shape->strides[d] = shape->strides[d + 1];
    }
}

void run_transpose(tool_shape *shape) {
    tool_shape old = *shape;
    for (int i = 1; i <= 2; i++) {
        shape->sizes[old.rank - i] = old.sizes[old.rank - 3 + i];
        shape->strides[old.rank - i] = old.strides[old.rank - 3 + i];
    }
}

int64_t run_size_from_end(const tool_shape *shape, int back) {
    return back <= shape->rank ? shape->sizes[shape->rank - back] : 1;
}

tool_shape run_shape_of(const tool_model *model, int slot) {
    tool_shape shape = {.rank = model->rank};
    memcpy(shape.sizes, model->tensors[slot].sizes, sizeof shape.sizes);
    return shape;
}

void run_add_sizes(cg_text *text, const char *key, const int64_t *sizes, int count) {
    cg_text_format(text, " %s=", key);
    for (int d = 0; d < count; d++) cg_text_format(text, "%s%" PRId64, d ? "x" : "", sizes[d]);
}

bool run_is_auxiliary_input(const run_request *request, int slot) {
    return slot > CLGEMM_B && request->operands[slot].path && !tool_is_output(slot);
}
