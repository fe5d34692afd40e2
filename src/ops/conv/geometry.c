#include "ops/conv/geometry.h"

#include "ops/checks.h"
#include "ops/operation.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(sizeof(cg_geometry) <= CG_ATTRIBUTE_BYTES, "the geometry fits in a problem");

cg_geometry cg_geometry_of(const clgemm_problem *problem) {
    cg_geometry geometry;
    memcpy(&geometry, problem->attributes, sizeof geometry);
    return geometry;
}

void cg_set_geometry(clgemm_problem *problem, const cg_geometry *geometry) {
    memcpy(problem->attributes, geometry, sizeof *geometry);
}

int64_t cg_conv_output_size(const cg_geometry *geometry, int dim, int64_t input, int64_t filter) {
    int64_t padded = input + geometry->pad_begin[dim] + geometry->pad_end[dim];
    int64_t reach = (filter - 1) * geometry->dilation[dim] + 1;
    return padded < reach ? 0 : (padded - reach) / geometry->stride[dim] + 1;
}

cg_conv_slots cg_conv_slots_of(const clgemm_problem *problem) {
    if (problem->operation == CLGEMM_CONV_DATA)
        return (cg_conv_slots){CLGEMM_D, CLGEMM_B, CLGEMM_A};
    if (problem->operation == CLGEMM_CONV_WEIGHTS)
        return (cg_conv_slots){CLGEMM_A, CLGEMM_D, CLGEMM_B};
    return (cg_conv_slots){CLGEMM_A, CLGEMM_B, CLGEMM_D};
}

static clgemm_status require_convolution(const clgemm_problem *problem) {
    if (problem->operation >= CLGEMM_CONV_FORWARD && problem->operation <= CLGEMM_CONV_WEIGHTS)
        return CLGEMM_SUCCESS;
    return CG_INVALID("a %s has no convolution geometry", cg_operation_of(problem)->name);
}

clgemm_status clgemm_problem_set_convolution(clgemm_problem *problem, int dims,
                                             const int64_t *strides, const int64_t *dilations,
                                             const int64_t *pad_begin, const int64_t *pad_end,
                                             int64_t groups) {
    CG_REQUIRE(problem);
    CG_TRY(require_convolution(problem));
    if (dims < 1 || dims > CG_MAX_SPATIAL)
        return CG_INVALID("conv: %d spatial dimensions, but there must be 1, 2 or 3", dims);
    if (groups < 1 || groups > CG_MAX_SIZE)
        return CG_INVALID("conv: groups is %" PRId64 ", but must be from 1 to %" PRId64, groups,
                          CG_MAX_SIZE);
    CG_TRY(cg_check_values("conv", "stride", strides, dims, 1, CG_MAX_SIZE));
    CG_TRY(cg_check_values("conv", "dilation", dilations, dims, 1, CG_MAX_SIZE));
    CG_TRY(cg_check_values("conv", "padding", pad_begin, dims, 0, CG_MAX_SIZE));
    CG_TRY(cg_check_values("conv", "end padding", pad_end, dims, 0, CG_MAX_SIZE));
    cg_geometry geometry = {.dims = dims, .groups = groups};
    for (int d = 0; d < dims; d++) {
        geometry.stride[d] = strides ? strides[d] : 1;
        geometry.dilation[d] = dilations ? dilations[d] : 1;
        geometry.pad_begin[d] = pad_begin ? pad_begin[d] : 0;
        geometry.pad_end[d] = pad_end ? pad_end[d] : geometry.pad_begin[d];
    }
    cg_set_geometry(problem, &geometry);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_convolution(const clgemm_problem *problem, int *dims,
                                             int64_t *strides, int64_t *dilations,
                                             int64_t *pad_begin, int64_t *pad_end,
                                             int64_t *groups) {
    if (!problem) return CG_INVALID("the problem is NULL");
    clgemm_problem normal;
    CG_TRY(cg_problem_resolve(problem, &normal));
    CG_TRY(require_convolution(&normal));
    const cg_geometry geometry = cg_geometry_of(&normal);
    if (dims) *dims = (int)geometry.dims;
    if (groups) *groups = geometry.groups;
    for (int d = 0; d < geometry.dims; d++) {
        if (strides) strides[d] = geometry.stride[d];
        if (dilations) dilations[d] = geometry.dilation[d];
        if (pad_begin) pad_begin[d] = geometry.pad_begin[d];
        if (pad_end) pad_end[d] = geometry.pad_end[d];
    }
    return CLGEMM_SUCCESS;
}
