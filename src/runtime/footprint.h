// The memory that a tensor occupies, in bits: runs of adjacent elements, at strides.
#ifndef CLGEMM_RUNTIME_FOOTPRINT_H
#define CLGEMM_RUNTIME_FOOTPRINT_H

#include "ops/problem.h"

typedef struct {
    int64_t run;
    int dims;
    int64_t strides[CLGEMM_MAX_RANK], sizes[CLGEMM_MAX_RANK]; // the widest stride first
} cg_footprint;

// `tensor` is in normal form, and not empty.
cg_footprint cg_footprint_of(const cg_tensor *tensor);
// Whether `second`, which starts `apart` bits after `first`, is found to share a bit with it. That
// is exact for matrices with one pitch. Of other tensors, the first runs of `second` are tried.
bool cg_footprints_meet(const cg_footprint *first, const cg_footprint *second, int64_t apart);

#endif
