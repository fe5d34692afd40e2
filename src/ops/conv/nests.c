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

// Along one spatial dimension, the pixels first, first + stride, ... of dx all meet the same evenly
// spaced taps of the filter. The next `width` - 1 phases differ only by one tap and one pixel each.
typedef struct {
    int64_t first, width;
    int64_t pixels, taps;
    int64_t first_tap, first_output;
} phase_run;

static phase_run phase_at(const clgemm_problem *problem, int i, int64_t first) {
    const cg_geometry geometry = cg_geometry_of(problem);
    int dim = CG_SPATIAL_DIM + i;
    int64_t stride = geometry.stride[i];
    int64_t dilation = geometry.dilation[i];
    int64_t filter = problem->tensors[CLGEMM_B].sizes[dim];
    int64_t position = first + geometry.pad_begin[i];
    int64_t spacing = stride / cg_gcd(stride, dilation);
    int64_t tap = dilation == 1 ? position % stride : 0;
    while (tap < cg_min(filter, spacing) && (position - tap * dilation) % stride != 0) tap++;
    phase_run phase = {.first = first,
                       .width = 1,
                       .pixels =
                           cg_ceil_div(problem->tensors[CLGEMM_D].sizes[dim] - first, stride)};
    if (tap >= cg_min(filter, spacing)) return phase;
    phase.taps = cg_ceil_div(filter - tap, spacing);
    phase.first_tap = tap;
    phase.first_output = (position - tap * dilation) / stride;
    return phase;
}

static int64_t phases_along(const clgemm_problem *problem, int i) {
    return cg_min(cg_geometry_of(problem).stride[i],
                  problem->tensors[CLGEMM_D].sizes[CG_SPATIAL_DIM + i]);
}

static phase_run run_from(const clgemm_problem *problem, int i, int64_t first) {
    phase_run run = phase_at(problem, i, first);
    for (; first + run.width < phases_along(problem, i); run.width++) {
        phase_run next = phase_at(problem, i, first + run.width);
        if (next.pixels != run.pixels || next.taps != run.taps ||
            next.first_output != run.first_output ||
            (run.taps && next.first_tap != run.first_tap + run.width))
            break;
    }
    return run;
}

static int64_t runs_along(const clgemm_problem *problem, int i, bool is_wide) {
    if (!is_wide) return phases_along(problem, i);
    int64_t runs = 0;
    for (int64_t first = 0; first < phases_along(problem, i); runs++)
        first += run_from(problem, i, first).width;
    return runs;
}

static phase_run run_at(const clgemm_problem *problem, int i, int64_t index, bool is_wide) {
    if (!is_wide) return phase_at(problem, i, index);
    phase_run run = run_from(problem, i, 0);
    while (index-- > 0) run = run_from(problem, i, run.first + run.width);
    return run;
}

int64_t cg_dgrad_phase_count(const clgemm_problem *normal, bool is_wide) {
    int64_t phases = 1;
    for (int i = 0; i < normal->tensors[CLGEMM_D].rank - CG_SPATIAL_DIM; i++)
        phases = cg_product(phases, runs_along(normal, i, is_wide));
    return phases;
}

static void nest_run(const cg_geometry *geometry, int i, phase_run run, cg_nest *nest) {
    int dim = CG_SPATIAL_DIM + i;
    int64_t stride = geometry->stride[i];
    int64_t common = cg_gcd(stride, geometry->dilation[i]);
    cg_nest_add_loop(nest, CG_M, run.pixels, cg_along(dim, 1), cg_stays(), cg_along(dim, stride));
    cg_nest_add_loop(nest, CG_N, run.width, cg_stays(), cg_along(dim, 1), cg_along(dim, 1));
    cg_nest_add_loop(nest, CG_K, run.taps, cg_along(dim, -geometry->dilation[i] / common),
                     cg_along(dim, stride / common), cg_stays());
    nest->origin[CLGEMM_A][dim] = run.first_output;
    nest->origin[CLGEMM_B][dim] = run.first_tap;
    nest->origin[CLGEMM_D][dim] = run.first;
}

cg_nest cg_dgrad_nest(const clgemm_problem *normal, int64_t phase, bool is_wide) {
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
        int64_t runs = cg_max(runs_along(normal, i, is_wide), 1);
        nest_run(&geometry, i, run_at(normal, i, phase % runs, is_wide), &nest);
        phase /= runs;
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
