// Checks a convolution's tensors against each other and against its geometry.
#include "ops/checks.h"
#include "ops/conv/conv.h"

#include <inttypes.h>

clgemm_status cg_conv_check_rank(const clgemm_problem *problem, int slot) {
    int rank = problem->tensors[slot].rank;
    if (rank == problem->tensors[CLGEMM_D].rank && rank > CG_SPATIAL_DIM &&
        rank <= CG_SPATIAL_DIM + CG_MAX_SPATIAL)
        return CLGEMM_SUCCESS;
    return CG_INVALID("%s has rank %d, but a, b and d of a convolution have one rank, from 3 to 5",
                      cg_slot_name(slot), rank);
}

// As a transposed convolution, dgrad may have pixels at the end of dx that no element of dy
// reaches. PyTorch calls them output padding, and allows fewer than the stride or fewer than the
// dilation.
static bool has_output_padding(const clgemm_problem *problem, int dim, int64_t padded) {
    const cg_geometry geometry = cg_geometry_of(problem);
    int64_t outputs = problem->tensors[CLGEMM_A].sizes[CG_SPATIAL_DIM + dim];
    int64_t taps = problem->tensors[CLGEMM_B].sizes[CG_SPATIAL_DIM + dim];
    int64_t reached =
        (outputs - 1) * geometry.stride[dim] + (taps - 1) * geometry.dilation[dim] + 1;
    return outputs > 0 && reached < padded && padded - reached < geometry.dilation[dim];
}

static clgemm_status check_spatial(const clgemm_problem *problem, int dim) {
    const cg_geometry geometry = cg_geometry_of(problem);
    cg_conv_slots slots = cg_conv_slots_of(problem);
    int64_t input = problem->tensors[slots.x].sizes[CG_SPATIAL_DIM + dim];
    int64_t filter = problem->tensors[slots.w].sizes[CG_SPATIAL_DIM + dim];
    int64_t padded = input + geometry.pad_begin[dim] + geometry.pad_end[dim];
    if (input < 1 || filter < 1)
        return CG_INVALID("spatial dimension %d has size %" PRId64 " and filter %" PRId64
                          ", but both must be at least 1",
                          dim, input, filter);
    CG_TRY(cg_check_axis("the padded size", padded));
    int64_t output = cg_conv_output_size(&geometry, dim, input, filter);
    if (output < 1)
        return CG_INVALID("the output is empty in spatial dimension %d: filter %" PRId64
                          " with dilation %" PRId64 " does not fit in size %" PRId64
                          ", which is %" PRId64 " when padded",
                          dim, filter, geometry.dilation[dim], input, padded);
    if (problem->operation == CLGEMM_CONV_DATA && has_output_padding(problem, dim, padded))
        return CLGEMM_SUCCESS;
    return cg_check_size(problem, slots.y, CG_SPATIAL_DIM + dim, output,
                         "the convolution's output size");
}

static clgemm_status check_tensors(const clgemm_problem *problem) {
    cg_conv_slots slots = cg_conv_slots_of(problem);
    const cg_tensor *x = &problem->tensors[slots.x];
    const cg_tensor *w = &problem->tensors[slots.w];
    const cg_tensor *y = &problem->tensors[slots.y];
    int64_t groups = cg_geometry_of(problem).groups;
    if (x->sizes[1] % groups || w->sizes[0] % groups)
        return CG_INVALID("%" PRId64 " groups do not divide %" PRId64 " input and %" PRId64
                          " output channels",
                          groups, x->sizes[1], w->sizes[0]);
    CG_TRY(cg_check_size(problem, slots.w, 1, x->sizes[1] / groups, "input channels / groups"));
    CG_TRY(cg_check_size(problem, slots.y, 0, x->sizes[0], "the batch of the input"));
    CG_TRY(
        cg_check_size(problem, slots.y, 1, w->sizes[0], "the filter's count of output channels"));
    for (int d = 0; d < x->rank - CG_SPATIAL_DIM; d++) CG_TRY(check_spatial(problem, d));
    int64_t pixels = cg_max(cg_product_of_sizes(x->sizes, CG_SPATIAL_DIM, x->rank),
                            cg_product_of_sizes(y->sizes, CG_SPATIAL_DIM, y->rank));
    int64_t channels = cg_max(w->sizes[0] / groups, cg_product_of_sizes(w->sizes, 1, 2));
    CG_TRY(cg_check_axis("batch times pixels",
                         cg_product(cg_product_of_sizes(x->sizes, 0, 1), pixels)));
    return cg_check_axis(
        "channels times filter taps",
        cg_product(channels, cg_product_of_sizes(w->sizes, CG_SPATIAL_DIM, w->rank)));
}

static clgemm_status check_companion(const clgemm_problem *problem, int slot) {
    const cg_tensor *tensor = &problem->tensors[slot];
    if (cg_is_sums(slot) && (problem->operation != CLGEMM_CONV_WEIGHTS || slot != CLGEMM_B_SUMS))
        return CG_INVALID("%s: of the convolutions, only the weights pass has sums, in b_sums",
                          cg_slot_name(slot));
    for (int d = CG_SPATIAL_DIM; cg_is_quantiser(slot) && d < tensor->rank; d++)
        if (tensor->sizes[d] > 1)
            return CG_INVALID("%s varies along spatial dimension %d, which it cannot",
                              cg_slot_name(slot), d - CG_SPATIAL_DIM);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_conv_check_sizes(clgemm_problem *problem) {
    int dims = problem->tensors[CLGEMM_D].rank - CG_SPATIAL_DIM;
    int given = (int)cg_geometry_of(problem).dims;
    if (given == 0)
        CG_TRY(clgemm_problem_set_convolution(problem, dims, NULL, NULL, NULL, NULL, 1));
    else if (given != dims)
        return CG_INVALID("the geometry has %d spatial dimensions, but the tensors have %d", given,
                          dims);
    CG_TRY(check_tensors(problem));
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (problem->tensors[slot].type) CG_TRY(check_companion(problem, slot));
    return CLGEMM_SUCCESS;
}
