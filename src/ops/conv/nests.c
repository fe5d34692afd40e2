#include "ops/conv/nests.h"

#include "ops/conv/geometry.h"

cg_nest cg_forward_nest(const clgemm_problem *normal) {

    const cg_geometry geometry = cg_geometry_of(normal);
    const int64_t *w = normal->tensors[CLGEMM_B].sizes;
    const int64_t *y = normal->tensors[CLGEMM_D].sizes;
    int64_t outputs = w[0] / geometry.groups;
    cg_nest nest = {.spatial = CG_SPATIAL_DIM, .filters = true};
    cg_nest_add_loop(&nest, CG_BATCH, geometry.groups, cg_along(CG_CHANNEL_DIM, w[1]),
                     cg_along(0, outputs), cg_along(CG_CHANNEL_DIM, outputs));
    cg_nest_add_loop(&nest, CG_M, y[0], cg_along(0, 1), cg_stays(), cg_along(0, 1));
    cg_nest_add_loop(&nest, CG_N, outputs, cg_stays(), cg_along(0, 1), cg_along(CG_CHANNEL_DIM, 1));
    cg_nest_add_loop(&nest, CG_K, w[1], cg_along(CG_CHANNEL_DIM, 1), cg_along(CG_CHANNEL_DIM, 1),
                     cg_stays());
    for (int i = (int)geometry.dims - 1; i >= 0; i--) {
        int dim = CG_SPATIAL_DIM + i;
        cg_nest_add_loop(&nest, CG_M, y[dim], cg_along(dim, geometry.stride[i]), cg_stays(),
                         cg_along(dim, 1));
        cg_nest_add_loop(&nest, CG_K, w[dim], cg_along(dim, geometry.dilation[i]), cg_along(dim, 1),
                         cg_stays());
        nest.origin[CLGEMM_A][dim] = -geometry.pad_begin[i];
    }
    return nest;
}

cg_nest cg_wgrad_nest(const clgemm_problem *normal) {

    const cg_geometry geometry = cg_geometry_of(normal);
    const int64_t *y = normal->tensors[CLGEMM_B].sizes;
    const int64_t *w = normal->tensors[CLGEMM_D].sizes;
    int64_t outputs = w[0] / geometry.groups;
    cg_nest nest = {.spatial = CG_SPATIAL_DIM};
    cg_nest_add_loop(&nest, CG_BATCH, geometry.groups, cg_along(CG_CHANNEL_DIM, w[1]),
                     cg_along(CG_CHANNEL_DIM, outputs), cg_along(0, outputs));
    cg_nest_add_loop(&nest, CG_M, w[1], cg_along(CG_CHANNEL_DIM, 1), cg_stays(),
                     cg_along(CG_CHANNEL_DIM, 1));
    cg_nest_add_loop(&nest, CG_N, outputs, cg_stays(), cg_along(CG_CHANNEL_DIM, 1), cg_along(0, 1));
    cg_nest_add_loop(&nest, CG_K, y[0], cg_along(0, 1), cg_along(0, 1), cg_stays());
    for (int i = (int)geometry.dims - 1; i >= 0; i--) {
        int dim = CG_SPATIAL_DIM + i;
        cg_nest_add_loop(&nest, CG_M, w[dim], cg_along(dim, geometry.dilation[i]), cg_stays(),
                         cg_along(dim, 1));
        cg_nest_add_loop(&nest, CG_K, y[dim], cg_along(dim, geometry.stride[i]), cg_along(dim, 1),
                         cg_stays());
        nest.origin[CLGEMM_A][dim] = -geometry.pad_begin[i];
    }
    return nest;
}

static int64_t phases_along(const clgemm_problem *problem, int i) {
    return cg_min(cg_geometry_of(problem).stride[i],
                  problem->tensors[CLGEMM_D].sizes[CG_SPATIAL_DIM + i]);
}

int64_t cg_dgrad_phase_count(const clgemm_problem *normal) {
    int64_t phases = 1;
    for (int i = 0; i < normal->tensors[CLGEMM_D].rank - CG_SPATIAL_DIM; i++)
        phases = cg_product(phases, phases_along(normal, i));
    return phases;
}

// Along spatial dimension i, the pixels phase, phase + stride, ... of dx all meet the same evenly
// spaced taps of the filter.
static void nest_phase(const clgemm_problem *problem, int i, int64_t phase, cg_nest *nest) {
    const cg_geometry geometry = cg_geometry_of(problem);
    int dim = CG_SPATIAL_DIM + i;
    int64_t stride = geometry.stride[i];
    int64_t dilation = geometry.dilation[i];
    int64_t filter = problem->tensors[CLGEMM_B].sizes[dim];
    int64_t position = phase + geometry.pad_begin[i];
    int64_t common = cg_gcd(stride, dilation);
    int64_t spacing = stride / common;
    int64_t tap = 0;
    while (tap < cg_min(filter, spacing) && (position - tap * dilation) % stride != 0) tap++;
    int64_t taps = tap < cg_min(filter, spacing) ? cg_ceil_div(filter - tap, spacing) : 0;
    cg_nest_add_loop(nest, CG_M, cg_ceil_div(problem->tensors[CLGEMM_D].sizes[dim] - phase, stride),
                     cg_along(dim, 1), cg_stays(), cg_along(dim, stride));
    cg_nest_add_loop(nest, CG_K, taps, cg_along(dim, -dilation / common), cg_along(dim, spacing),
                     cg_stays());
    nest->origin[CLGEMM_A][dim] = taps ? (position - tap * dilation) / stride : 0;
    nest->origin[CLGEMM_B][dim] = taps ? tap : 0;
    nest->origin[CLGEMM_D][dim] = phase;
}

cg_nest cg_dgrad_nest(const clgemm_problem *normal, int64_t phase) {
    const cg_geometry geometry = cg_geometry_of(normal);
    const int64_t *w = normal->tensors[CLGEMM_B].sizes;
    int64_t outputs = w[0] / geometry.groups;
    cg_nest nest = {.spatial = CG_SPATIAL_DIM, .filters = true};
    cg_nest_add_loop(&nest, CG_BATCH, geometry.groups, cg_along(CG_CHANNEL_DIM, outputs),
                     cg_along(0, outputs), cg_along(CG_CHANNEL_DIM, w[1]));
    cg_nest_add_loop(&nest, CG_M, normal->tensors[CLGEMM_D].sizes[0], cg_along(0, 1), cg_stays(),
                     cg_along(0, 1));
    cg_nest_add_loop(&nest, CG_N, w[1], cg_stays(), cg_along(CG_CHANNEL_DIM, 1),
                     cg_along(CG_CHANNEL_DIM, 1));
    cg_nest_add_loop(&nest, CG_K, outputs, cg_along(CG_CHANNEL_DIM, 1), cg_along(0, 1), cg_stays());
    for (int i = (int)geometry.dims - 1; i >= 0; i--) {
        nest_phase(normal, i, phase % phases_along(normal, i), &nest);
        phase /= phases_along(normal, i);
    }
    return nest;
}

// It is the forward nest with x and y exchanged, and so with n and k exchanged too.
cg_nest cg_scatter_nest(const clgemm_problem *normal) {
    clgemm_problem forward = *normal;
    forward.tensors[CLGEMM_D] = normal->tensors[CLGEMM_A];
    cg_nest nest = cg_forward_nest(&forward);
    nest.image = CLGEMM_D;
    nest.filters = false;
    for (cg_nest_loop *loop = nest.loops; loop < nest.loops + nest.count; loop++) {
        cg_move in_x = loop->moves[CLGEMM_A];
        loop->moves[CLGEMM_A] = loop->moves[CLGEMM_D];
        loop->moves[CLGEMM_D] = in_x;
        if (loop->axis >= CG_N) loop->axis = CG_N + CG_K - loop->axis;
    }
    for (int dim = 0; dim < CLGEMM_MAX_RANK; dim++) {
        nest.origin[CLGEMM_D][dim] = nest.origin[CLGEMM_A][dim];
        nest.origin[CLGEMM_A][dim] = 0;
    }
    return nest;
}

void cg_make_fill(const clgemm_problem *normal, cg_contraction *fill) {
    const cg_tensor *d = &normal->tensors[CLGEMM_D];
    cg_nest nest = {.spatial = CG_SPATIAL_DIM, .filters = true};
    for (int dim = 0; dim < d->rank; dim++)
        cg_nest_add_loop(&nest, dim == CG_CHANNEL_DIM ? CG_N : CG_M, d->sizes[dim],
                         dim == CG_CHANNEL_DIM ? cg_stays() : cg_along(dim, 1), cg_stays(),
                         cg_along(dim, 1));
    cg_nest_add_loop(&nest, CG_K, 0, cg_stays(), cg_stays(), cg_stays());
    clgemm_problem empty = *normal;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        empty.tensors[input] = *d; // never read, but it orders the loops as D lies
        empty.tensors[input].type = normal->tensors[input].type;
        empty.tensors[cg_scale_of(input)].type = empty.tensors[cg_zero_of(input)].type =
            CLGEMM_NO_TYPE;
    }
    cg_nest_to_contraction(&empty, &nest, fill);
}
