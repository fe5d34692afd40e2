// Writes each operation as loop nests, and those as contractions.
#include "ops/conv/phases.h"
#include "ops/nest.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_PHASES = 4096, CHANNEL = 1, SPATIAL = 2 };

static const cg_reach nowhere = {0, 0};

static cg_reach along(int dim, int64_t step) { return (cg_reach){dim, step}; }

static void add_loop(cg_nest *nest, int axis, int64_t size, cg_reach a, cg_reach b, cg_reach d) {
    nest->loops[nest->count++] =
        (cg_nest_loop){axis, size, {[CLGEMM_A] = a, [CLGEMM_B] = b, [CLGEMM_D] = d}};
}

static void nest_gemm(const clgemm_problem *problem, cg_nest *nest) {
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    cg_reach row = along(d->rank - 2, 1);
    cg_reach col = along(d->rank - 1, 1);
    for (int i = 0; i < d->rank - 2; i++)
        add_loop(nest, CG_BATCH, d->sizes[i], along(i, 1), along(i, 1), along(i, 1));
    add_loop(nest, CG_M, d->sizes[row.dim], row, nowhere, row);
    add_loop(nest, CG_N, d->sizes[col.dim], nowhere, col, col);
    add_loop(nest, CG_K, problem->tensors[CLGEMM_A].sizes[col.dim], col, row, nowhere);
}

static void nest_forward(const clgemm_problem *problem, cg_nest *nest) {
    const cg_geometry *geometry = &problem->geometry;
    const int64_t *w = problem->tensors[CLGEMM_B].sizes;
    const int64_t *y = problem->tensors[CLGEMM_D].sizes;
    int64_t outputs = w[0] / geometry->groups;
    add_loop(nest, CG_BATCH, geometry->groups, along(CHANNEL, w[1]), along(0, outputs),
             along(CHANNEL, outputs));
    add_loop(nest, CG_M, y[0], along(0, 1), nowhere, along(0, 1));
    add_loop(nest, CG_N, outputs, nowhere, along(0, 1), along(CHANNEL, 1));
    add_loop(nest, CG_K, w[1], along(CHANNEL, 1), along(CHANNEL, 1), nowhere);
    for (int i = geometry->dims - 1; i >= 0; i--) {
        int dim = SPATIAL + i;
        add_loop(nest, CG_M, y[dim], along(dim, geometry->stride[i]), nowhere, along(dim, 1));
        add_loop(nest, CG_K, w[dim], along(dim, geometry->dilation[i]), along(dim, 1), nowhere);
        nest->origin[CLGEMM_A][dim] = -geometry->pad_begin[i];
    }
}

static void nest_weights(const clgemm_problem *problem, cg_nest *nest) {
    const cg_geometry *geometry = &problem->geometry;
    const int64_t *y = problem->tensors[CLGEMM_B].sizes;
    const int64_t *w = problem->tensors[CLGEMM_D].sizes;
    int64_t outputs = w[0] / geometry->groups;
    add_loop(nest, CG_BATCH, geometry->groups, along(CHANNEL, w[1]), along(CHANNEL, outputs),
             along(0, outputs));
    add_loop(nest, CG_M, w[1], along(CHANNEL, 1), nowhere, along(CHANNEL, 1));
    add_loop(nest, CG_N, outputs, nowhere, along(CHANNEL, 1), along(0, 1));
    add_loop(nest, CG_K, y[0], along(0, 1), along(0, 1), nowhere);
    for (int i = geometry->dims - 1; i >= 0; i--) {
        int dim = SPATIAL + i;
        add_loop(nest, CG_M, w[dim], along(dim, geometry->dilation[i]), nowhere, along(dim, 1));
        add_loop(nest, CG_K, y[dim], along(dim, geometry->stride[i]), along(dim, 1), nowhere);
        nest->origin[CLGEMM_A][dim] = -geometry->pad_begin[i];
    }
}

static int64_t phases_along(const clgemm_problem *problem, int i) {
    return cg_min(problem->geometry.stride[i], problem->tensors[CLGEMM_D].sizes[SPATIAL + i]);
}

// The input positions phase, phase + stride, ... all meet the same evenly spaced taps.
static void nest_phase(const clgemm_problem *problem, int i, int64_t phase, cg_nest *nest) {
    int dim = SPATIAL + i;
    int64_t stride = problem->geometry.stride[i];
    int64_t dilation = problem->geometry.dilation[i];
    int64_t filter = problem->tensors[CLGEMM_B].sizes[dim];
    int64_t position = phase + problem->geometry.pad_begin[i];
    int64_t common = cg_gcd(stride, dilation);
    int64_t spacing = stride / common;
    int64_t tap = 0;
    while (tap < cg_min(filter, spacing) && (position - tap * dilation) % stride != 0) tap++;
    int64_t taps = tap < cg_min(filter, spacing) ? cg_ceil_div(filter - tap, spacing) : 0;
    add_loop(nest, CG_M, cg_ceil_div(problem->tensors[CLGEMM_D].sizes[dim] - phase, stride),
             along(dim, 1), nowhere, along(dim, stride));
    add_loop(nest, CG_K, taps, along(dim, -dilation / common), along(dim, spacing), nowhere);
    nest->origin[CLGEMM_A][dim] = taps ? (position - tap * dilation) / stride : 0;
    nest->origin[CLGEMM_B][dim] = taps ? tap : 0;
    nest->origin[CLGEMM_D][dim] = phase;
}

static void nest_data(const clgemm_problem *problem, int64_t phase, cg_nest *nest) {
    const int64_t *w = problem->tensors[CLGEMM_B].sizes;
    int64_t outputs = w[0] / problem->geometry.groups;
    add_loop(nest, CG_BATCH, problem->geometry.groups, along(CHANNEL, outputs), along(0, outputs),
             along(CHANNEL, w[1]));
    add_loop(nest, CG_M, problem->tensors[CLGEMM_D].sizes[0], along(0, 1), nowhere, along(0, 1));
    add_loop(nest, CG_N, w[1], nowhere, along(CHANNEL, 1), along(CHANNEL, 1));
    add_loop(nest, CG_K, outputs, along(CHANNEL, 1), along(0, 1), nowhere);
    for (int i = problem->geometry.dims - 1; i >= 0; i--) {
        nest_phase(problem, i, phase % phases_along(problem, i), nest);
        phase /= phases_along(problem, i);
    }
}

static void nest_of(const clgemm_problem *problem, int64_t phase, cg_nest *nest) {
    *nest = (cg_nest){0};
    switch (problem->operation) {
    case CLGEMM_CONV_FORWARD: nest_forward(problem, nest); break;
    case CLGEMM_CONV_DATA: nest_data(problem, phase, nest); break;
    case CLGEMM_CONV_WEIGHTS: nest_weights(problem, nest); break;
    default: nest_gemm(problem, nest);
    }
}

// A batch of products that share B, and whose rows follow on, is one taller product.
static void fold_batch(cg_contraction *contraction) {
    cg_axis *batch = &contraction->axes[CG_BATCH];
    cg_axis *m = &contraction->axes[CG_M];
    if (batch->dims != 1 || m->dims != 1 || batch->length * m->length > CG_MAX_SIZE) return;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        const cg_operand *operand = &contraction->operands[slot];
        if (cg_owner_of(slot) == CLGEMM_B && operand->stride[CG_BATCH][0] != 0) return;
        bool follows =
            m->length == 1 || operand->stride[CG_BATCH][0] == operand->stride[CG_M][0] * m->length;
        if (operand->type && (!follows || operand->block[CG_M] > 1)) return;
    }
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &contraction->operands[slot];
        if (m->length == 1) operand->stride[CG_M][0] = operand->stride[CG_BATCH][0];
        operand->stride[CG_BATCH][0] = 0;
    }
    m->length = m->size[0] = m->length * batch->length;
    batch->length = batch->size[0] = 1;
}

static void add_contraction(const clgemm_problem *problem, const cg_nest *nest,
                            cg_lowering *lowering) {
    cg_contraction *contraction = &lowering->items[lowering->count];
    cg_nest_to_contraction(problem, nest, contraction);
    for (int axis = CG_BATCH; axis <= CG_N; axis++)
        if (contraction->axes[axis].length == 0) return;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        contraction->operands[input].padded = problem->tensors[input].packed;
    if (problem->operation == CLGEMM_GEMM) fold_batch(contraction);
    lowering->count++;
}

// An input has sums even where the product is empty. They come from a product with no columns.
static void add_lone_sums(const clgemm_problem *problem, int input, cg_lowering *lowering) {
    int other = CLGEMM_A + CLGEMM_B - input;
    clgemm_problem lone = *problem;
    lone.tensors[cg_sums_of(other)].type = CLGEMM_NO_TYPE;
    cg_nest nest;
    nest_of(problem, 0, &nest);
    for (cg_nest_loop *loop = nest.loops; loop < nest.loops + nest.count; loop++) {
        cg_reach reach = loop->reach[input];
        if (reach.step == 0 || problem->tensors[input].sizes[reach.dim] == 1) loop->size = 1;
    }
    add_loop(&nest, cg_outer_axis(other), 0, nowhere, nowhere, nowhere);
    cg_nest_to_contraction(&lone, &nest, &lowering->items[lowering->count++]);
}

// A product with no k over the whole of D, which leaves beta * C + bias there.
static void add_fill(const clgemm_problem *problem, cg_lowering *lowering) {
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    cg_nest nest = {0};
    for (int dim = 0; dim < d->rank; dim++)
        add_loop(&nest, dim == CHANNEL ? CG_N : CG_M, d->sizes[dim],
                 dim == CHANNEL ? nowhere : along(dim, 1), nowhere, along(dim, 1));
    add_loop(&nest, CG_K, 0, nowhere, nowhere, nowhere);
    clgemm_problem fill = *problem;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        fill.tensors[input] = *d; // never read, but it orders the loops as D lies
        fill.tensors[input].type = problem->tensors[input].type;
        fill.tensors[cg_scale_of(input)].type = fill.tensors[cg_zero_of(input)].type =
            CLGEMM_NO_TYPE;
    }
    add_contraction(&fill, &nest, lowering);
}

// Where some phases meet no tap, one fill before the rest serves them all. It cannot if a tensor
// that the epilogue reads may be D itself.
static bool fills_first(const clgemm_problem *problem, int64_t phases) {
    for (int slot = CLGEMM_C; slot < CG_SLOTS; slot++)
        if (problem->tensors[slot].type && slot != CLGEMM_D && cg_owner_of(slot) == CLGEMM_D &&
            cg_tensor_extent(&problem->tensors[slot]) ==
                cg_tensor_extent(&problem->tensors[CLGEMM_D]))
            return false;
    for (int64_t phase = 0; phases > 1 && phase < phases; phase++) {
        cg_nest nest;
        nest_of(problem, phase, &nest);
        for (int i = 0; i < nest.count; i++)
            if (nest.loops[i].size == 0) return true;
    }
    return false;
}

// Describes a packed input as it is bound: dense, with k adjacent and each line padded.
static void substitute_packed(cg_tensor *tensor, int input) {
    int k = tensor->rank - 1 - input;
    int outer = tensor->rank - 2 + input;
    int64_t pitch = cg_packed_pitch(tensor->type, tensor->sizes[k]);
    int64_t stride = cg_product(pitch, tensor->sizes[outer]);
    tensor->strides[k] = tensor->sizes[k] > 1;
    tensor->strides[outer] = tensor->sizes[outer] > 1 ? pitch : 0;
    for (int d = tensor->rank - 3; d >= 0; d--) {
        tensor->strides[d] = tensor->sizes[d] > 1 ? stride : 0;
        stride = cg_product(stride, tensor->sizes[d]);
    }
}

int64_t cg_packed_elements(const cg_tensor *tensor, int input) {
    int k = tensor->rank - 1 - input;
    int64_t elements = cg_packed_pitch(tensor->type, tensor->sizes[k]);
    for (int d = 0; d < tensor->rank; d++)
        if (d != k) elements = cg_product(elements, tensor->sizes[d]);
    return elements;
}

void cg_lower_pack(const clgemm_problem *normal, int input, cg_contraction *copy) {
    clgemm_problem pack;
    cg_problem_init(&pack, CLGEMM_GEMM);
    cg_tensor *to = &pack.tensors[CLGEMM_D];
    pack.tensors[CLGEMM_A] = *to = normal->tensors[input];
    to->alignment = CG_DEFAULT_ALIGNMENT;
    substitute_packed(to, input);
    cg_nest nest = {0};
    for (int d = 0; d < to->rank; d++) {
        int matrix_axis = d == to->rank - 1 - input ? CG_K : CG_M;
        add_loop(&nest, d < to->rank - 2 ? CG_BATCH : matrix_axis, to->sizes[d], along(d, 1),
                 nowhere, along(d, 1));
    }
    cg_nest_to_contraction(&pack, &nest, copy);
    copy->operands[CLGEMM_A].role = input;
    copy->operands[CLGEMM_D].stride[CG_K][0] = 1;
    copy->operands[CLGEMM_D].extent = cg_packed_elements(to, input);
}

static clgemm_status lower(const clgemm_problem *normal, bool keeps_taps, cg_lowering *lowering) {
    clgemm_problem problem = *normal;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (problem.tensors[input].packed) substitute_packed(&problem.tensors[input], input);
    int64_t phases = 1;
    for (int i = 0; problem.operation == CLGEMM_CONV_DATA && i < problem.geometry.dims; i++)
        phases = cg_product(phases, phases_along(&problem, i));
    if (phases > MAX_PHASES)
        return CG_INVALID("the strides of a data pass multiply to %" PRId64
                          ", more than the limit of %d",
                          phases, MAX_PHASES);

    // Beside the phases: a fill and their joint form, or the lone sums of both inputs.
    lowering->count = 0;
    lowering->items = malloc((size_t)(phases + 2) * sizeof *lowering->items);
    if (!lowering->items) return CG_NO_MEMORY();
    bool filled = fills_first(&problem, phases);
    if (filled) add_fill(&problem, lowering);
    for (int64_t phase = 0; phase < phases; phase++) {
        cg_nest nest;
        nest_of(&problem, phase, &nest);
        nest.keeps_taps = keeps_taps;
        int before = lowering->count;
        add_contraction(&problem, &nest, lowering);
        lowering->items[before].is_phase = phases > 1;
        if (filled && lowering->items[before].axes[CG_K].length == 0) lowering->count = before;
    }
    for (int input = CLGEMM_A, products = lowering->count; !products && input <= CLGEMM_B;
         input++) {
        const cg_tensor *sums = &problem.tensors[cg_sums_of(input)];
        if (sums->type && cg_tensor_extent(sums) > 0) add_lone_sums(&problem, input, lowering);
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_lower(const clgemm_problem *normal, cg_lowering *lowering) {
    return lower(normal, false, lowering);
}

static bool has_even_phases(const cg_lowering *lowering) {
    int64_t rows = lowering->items[lowering->count - 1].axes[CG_M].length;
    for (int i = 0; i < lowering->count; i++) {
        const cg_axis *axes = lowering->items[i].axes;
        if (axes[CG_K].length > 0 && axes[CG_M].length != rows) return false;
    }
    return true;
}

// Where the phases are not alike as they come, they may be if none is simplified. Only one lowering
// is held at a time: with two, malloc() takes fresh pages from the system in every call.
clgemm_status cg_lower_joining(const clgemm_problem *normal, cg_lowering *lowering) {
    CG_TRY(lower(normal, false, lowering));
    if (normal->operation != CLGEMM_CONV_DATA || lowering->count < 2 ||
        lowering->count > CG_MAX_PHASES + 1 || cg_join_phases(lowering) ||
        !has_even_phases(lowering))
        return CLGEMM_SUCCESS;
    free(lowering->items);
    CG_TRY(lower(normal, true, lowering));
    if (cg_join_phases(lowering)) return CLGEMM_SUCCESS;
    free(lowering->items);
    return lower(normal, false, lowering);
}

bool cg_can_scatter(const clgemm_problem *normal) {
    return normal->operation == CLGEMM_CONV_DATA && cg_can_add_atomically(normal);
}

// Each pixel of dy times the whole filter gives a patch, which is added to dx where it belongs.
clgemm_status cg_lower_as_scatter(const clgemm_problem *normal, cg_lowering *lowering) {
    *lowering = (cg_lowering){0, malloc(2 * sizeof *lowering->items)};
    if (!lowering->items) return CG_NO_MEMORY();
    add_fill(normal, lowering);

    // It is the forward nest with x and y exchanged, and so with n and k exchanged too.
    clgemm_problem problem = *normal;
    problem.tensors[CLGEMM_D] = normal->tensors[CLGEMM_A];
    cg_nest nest = {.padded = CLGEMM_D};
    nest_forward(&problem, &nest);
    for (cg_nest_loop *loop = nest.loops; loop < nest.loops + nest.count; loop++) {
        cg_reach into_x = loop->reach[CLGEMM_A];
        loop->reach[CLGEMM_A] = loop->reach[CLGEMM_D];
        loop->reach[CLGEMM_D] = into_x;
        if (loop->axis >= CG_N) loop->axis = CG_N + CG_K - loop->axis;
    }
    for (int dim = 0; dim < CLGEMM_MAX_RANK; dim++) {
        nest.origin[CLGEMM_D][dim] = nest.origin[CLGEMM_A][dim];
        nest.origin[CLGEMM_A][dim] = 0;
    }
    problem.tensors[CLGEMM_D] = normal->tensors[CLGEMM_D];
    problem.tensors[CLGEMM_C].type = problem.tensors[CLGEMM_BIAS].type = CLGEMM_NO_TYPE;
    add_contraction(&problem, &nest, lowering);
    return CLGEMM_SUCCESS;
}
