#include "runtime/footprint.h"

cg_footprint cg_footprint_of(const cg_tensor *tensor) {
    cg_footprint footprint = {.run = cg_bits_of(tensor->type, 1)};
    for (int d = 0; d < tensor->rank; d++) {
        // A line of a block format is one run.
        if (tensor->strides[d] == 1 && cg_block_of(tensor->type)) {
            footprint.run = cg_bits_of(tensor->type, tensor->sizes[d]);
            continue;
        }
        int64_t stride = cg_bits_of(tensor->type, tensor->strides[d]);
        if (stride == 0) continue;
        int at = footprint.dims++;
        for (; at > 0 && footprint.strides[at - 1] < stride; at--) {
            footprint.strides[at] = footprint.strides[at - 1];
            footprint.sizes[at] = footprint.sizes[at - 1];
        }
        footprint.strides[at] = stride;
        footprint.sizes[at] = tensor->sizes[d];
    }
    while (footprint.dims && footprint.strides[footprint.dims - 1] <= footprint.run) {
        int d = --footprint.dims;
        footprint.run += footprint.strides[d] * (footprint.sizes[d] - 1);
    }
    return footprint;
}

// Whether the last run that starts before `end` reaches past `start`.
static bool reaches(const cg_footprint *footprint, int64_t start, int64_t end) {
    int64_t at = 0;
    for (int d = 0; d < footprint->dims; d++)
        at += footprint->strides[d] *
              cg_min((end - 1 - at) / footprint->strides[d], footprint->sizes[d] - 1);
    return at + footprint->run > start;
}

// Every enqueue calls this, so it must not walk a whole tensor. If the two have the same strides,
// the first few runs along each dimension show how all the others lie.
bool cg_footprints_meet(const cg_footprint *first, const cg_footprint *second, int64_t apart) {
    enum { MOST_RUNS = 16 };
    if (reaches(first, apart, apart + second->run)) return true;
    for (int d = 0; d < second->dims; d++)
        for (int64_t i = 1; i < cg_min(second->sizes[d], MOST_RUNS); i++) {
            int64_t start = apart + i * second->strides[d];
            if (reaches(first, start, start + second->run)) return true;
        }
    return false;
}
