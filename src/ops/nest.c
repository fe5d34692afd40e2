#include "ops/nest.h"

#include <stdlib.h>
#include <string.h>

void cg_nest_add_loop(cg_nest *nest, int axis, int64_t size, cg_move a, cg_move b, cg_move d) {
    nest->loops[nest->count++] =
        (cg_nest_loop){axis, size, {[CLGEMM_A] = a, [CLGEMM_B] = b, [CLGEMM_D] = d}};
}

// Indices have a dimension where D has, or none that a loop runs along.
static int leader_of(int slot) { return cg_is_index(slot) ? CLGEMM_D : cg_owner_of(slot); }

static int64_t stride_of(const clgemm_problem *problem, int slot, const cg_nest_loop *loop) {
    cg_move move = loop->moves[leader_of(slot)];
    return move.step * problem->tensors[slot].strides[move.dim];
}

// The stride by which a loop is sorted. An input's comes first, because inputs are read many times
// and D is written once.
static int64_t memory_order(const clgemm_problem *problem, const cg_nest_loop *loop) {
    static const int leader[CG_AXES] = {CLGEMM_D, CLGEMM_A, CLGEMM_B, CLGEMM_A};
    int64_t stride = llabs(stride_of(problem, leader[loop->axis], loop));
    if (stride == 0) stride = llabs(stride_of(problem, CLGEMM_B, loop));
    return stride ? stride : CG_HUGE;
}

// Keeps the loops that take more than one turn, fastest first.
static void sort_loops(const clgemm_problem *problem, const cg_nest *nest, cg_nest *sorted) {
    *sorted = *nest;
    sorted->count = 0;
    for (const cg_nest_loop *loop = nest->loops; loop < nest->loops + nest->count; loop++) {
        bool is_kept =
            nest->keeps_taps && loop->axis == CG_K && loop->moves[CLGEMM_A].dim >= nest->spatial;
        if (loop->size == 1 && !is_kept) continue;
        int at = sorted->count++;
        for (; at && memory_order(problem, &sorted->loops[at - 1]) > memory_order(problem, loop);
             at--)
            sorted->loops[at] = sorted->loops[at - 1];
        sorted->loops[at] = *loop;
    }
}

// Whether some index takes a coordinate outside the image.
static bool leaves_tensor(const clgemm_problem *problem, const cg_nest *nest, int dim) {
    int64_t low = nest->origin[nest->image][dim];
    int64_t high = low;
    for (const cg_nest_loop *loop = nest->loops; loop < nest->loops + nest->count; loop++) {
        if (loop->size == 0) return false;
        if (loop->moves[nest->image].dim != dim) continue;
        int64_t travel = (loop->size - 1) * loop->moves[nest->image].step;
        *(travel < 0 ? &low : &high) += travel;
    }
    return nest->keeps_taps || low < 0 || high >= problem->tensors[nest->image].sizes[dim];
}

// Whether, in every tensor, the loop starts where the last dimension of its axis ends.
static bool continues(const clgemm_problem *problem, const cg_contraction *contraction,
                      const cg_nest_loop *loop) {
    const cg_axis *axis = &contraction->axes[loop->axis];
    int last = axis->dims - 1;
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (cg_has(contraction, slot) &&
            stride_of(problem, slot, loop) !=
                contraction->operands[slot].stride[loop->axis][last] * axis->size[last])
            return false;
    return true;
}

static void start_operand(const clgemm_problem *problem, const cg_nest *nest, int slot,
                          cg_operand *operand) {
    const cg_tensor *tensor = &problem->tensors[slot];
    *operand = (cg_operand){.type = tensor->type,
                            .role = cg_role_of(slot),
                            .alignment = tensor->alignment,
                            .extent = cg_tensor_extent(tensor),
                            .padded = tensor->packed,
                            .has_any_length = tensor->has_any_length,
                            .block = {1, 1, 1, 1}};
    for (int d = 0; d < tensor->rank; d++)
        operand->origin += nest->origin[leader_of(slot)][d] * tensor->strides[d];
}

static void add_dim(const clgemm_problem *problem, const cg_nest_loop *loop,
                    cg_contraction *contraction) {
    cg_axis *axis = &contraction->axes[loop->axis];
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &contraction->operands[slot];
        if (!operand->type) continue;
        int64_t stride = stride_of(problem, slot, loop);
        operand->stride[loop->axis][axis->dims] = stride;
        if (cg_is_quantiser(slot) && stride != 0)
            operand->block[loop->axis] =
                problem->tensors[slot].block[loop->moves[cg_owner_of(slot)].dim];
    }
    axis->size[axis->dims++] = loop->size;
}

bool cg_needs_more_than_f32(const clgemm_problem *normal) {
    const cg_tensor *tensors = normal->tensors;
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (tensors[slot].type == CLGEMM_F64) return true;
    return cg_type(tensors[CLGEMM_A].type)->is_integer &&
           cg_type(tensors[CLGEMM_B].type)->is_integer;
}

bool cg_can_add_atomically(const clgemm_problem *normal) {
    const cg_tensor *tensors = normal->tensors;
    return (normal->math & CLGEMM_MATH_ATOMIC) && tensors[CLGEMM_D].type == CLGEMM_F32 &&
           normal->epilogue.post_count == 0 && !tensors[CLGEMM_D_SCALE].type &&
           !tensors[CLGEMM_D_ZERO].type && !cg_needs_more_than_f32(normal);
}

// A min is loaded just as a zero point is, and no input has both.
static void put_mins_in_place(cg_contraction *contraction) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_operand *min = &contraction->operands[cg_min_of(input)];
        if (!min->type) continue;
        min->is_min = true;
        contraction->operands[cg_zero_of(input)] = *min;
        *min = (cg_operand){0};
    }
}

// Finds which of the image's loops this is, and notes its step along a spatial dimension.
static cg_image_loop *place_in_image(const cg_nest *nest, const cg_nest_loop *loop, int rank,
                                     cg_image *image) {
    cg_move move = loop->moves[CLGEMM_A];
    if (loop->axis == CG_BATCH) return &image->groups;
    if (loop->axis == CG_N) return &image->outputs;
    if (move.dim == 0) return &image->along[image->dims - 1].pixels;
    if (move.dim < nest->spatial) return &image->channels;
    cg_image_dim *dim = &image->along[rank - 1 - move.dim];
    bool counts_pixels = loop->axis == (nest->filters ? CG_M : CG_K);
    *(counts_pixels ? &dim->stride : &dim->dilation) = move.step;
    return counts_pixels ? &dim->pixels : &dim->taps;
}

static void describe_image(const clgemm_problem *normal, const cg_nest *sorted, cg_image *image) {
    const cg_tensor *a = &normal->tensors[CLGEMM_A];
    const cg_image_loop once = {.size = 1, .index = 1};
    image->dims = a->rank - sorted->spatial + 1;
    image->groups = image->channels = image->outputs = once;
    for (int i = 0; i < image->dims; i++) {
        int d = i + 1 < image->dims ? a->rank - 1 - i : 0;
        image->along[i] = (cg_image_dim){
            once, once, 1, 1, sorted->origin[CLGEMM_A][d], a->sizes[d], a->strides[d]};
    }
    int64_t index[CG_AXES] = {1, 1, 1, 1};
    for (const cg_nest_loop *loop = sorted->loops; loop < sorted->loops + sorted->count; loop++) {
        *place_in_image(sorted, loop, a->rank, image) =
            (cg_image_loop){loop->size,
                            index[loop->axis],
                            {stride_of(normal, CLGEMM_A, loop), stride_of(normal, CLGEMM_B, loop)},
                            stride_of(normal, CLGEMM_D, loop)};
        index[loop->axis] = cg_product(index[loop->axis], loop->size);
    }
}

void cg_nest_to_contraction(const clgemm_problem *normal, const cg_nest *nest,
                            cg_contraction *contraction) {
    memset(contraction, 0, sizeof *contraction);
    contraction->math = normal->math;
    contraction->epilogue = normal->epilogue;
    contraction->can_add_atomically = cg_can_add_atomically(normal);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (normal->tensors[slot].type)
            start_operand(normal, nest, slot, &contraction->operands[slot]);

    int padded = nest->image;
    int second_axis = padded == CLGEMM_D ? CG_N : CG_K;
    contraction->scatters = padded == CLGEMM_D;
    contraction->filters = nest->filters;
    cg_operand *image = &contraction->operands[padded];
    cg_window *window_of[CLGEMM_MAX_RANK] = {NULL};
    for (int d = nest->spatial; nest->spatial && d < normal->tensors[padded].rank; d++) {
        if (!leaves_tensor(normal, nest, d)) continue;
        window_of[d] = &image->windows[image->window_count++];
        window_of[d]->origin = nest->origin[padded][d];
        window_of[d]->limit = normal->tensors[padded].sizes[d];
    }

    cg_nest sorted;
    bool open[CG_AXES] = {false}; // whether the axis's last dimension can take in another loop
    sort_loops(normal, nest, &sorted);
    if (nest->spatial && padded == CLGEMM_A) describe_image(normal, &sorted, &contraction->image);
    for (const cg_nest_loop *loop = sorted.loops; loop < sorted.loops + sorted.count; loop++) {
        cg_axis *axis = &contraction->axes[loop->axis];
        cg_window *window = loop->moves[padded].step ? window_of[loop->moves[padded].dim] : NULL;
        if (window) {
            window->dim[loop->axis == second_axis] = axis->dims;
            window->step[loop->axis == second_axis] = loop->moves[padded].step;
        }
        if (!window && open[loop->axis] && continues(normal, contraction, loop))
            axis->size[axis->dims - 1] *= loop->size;
        else
            add_dim(normal, loop, contraction);
        open[loop->axis] = !window;
    }
    for (cg_axis *axis = contraction->axes; axis < contraction->axes + CG_AXES; axis++) {
        if (axis->dims == 0) axis->size[axis->dims++] = 1;
        axis->length = 1;
        for (int d = 0; d < axis->dims; d++) axis->length *= axis->size[d];
    }
    put_mins_in_place(contraction);
}

bool cg_has_results(const cg_contraction *contraction) {
    const cg_axis *axes = contraction->axes;
    return axes[CG_BATCH].length > 0 && axes[CG_M].length > 0 && axes[CG_N].length > 0;
}

static clgemm_status add_task(const clgemm_problem *normal, const cg_nest *nest,
                              cg_task_list *tasks) {
    cg_contraction *contraction = cg_tasks_memory(tasks, sizeof *contraction);
    if (!contraction) return CG_NO_MEMORY();
    cg_nest_to_contraction(normal, nest, contraction);
    return cg_tasks_add(tasks, cg_task_of(CG_TASK_CONTRACTION, contraction));
}

// The sums of one input come from a contraction in which the other input has no rows.
static clgemm_status add_lone_sums(const clgemm_problem *normal, cg_nest nest, int input,
                                   cg_task_list *tasks) {
    int other = CLGEMM_A + CLGEMM_B - input;
    clgemm_problem lone = *normal;
    lone.tensors[cg_sums_of(other)].type = CLGEMM_NO_TYPE;
    lone.tensors[CLGEMM_A].packed = lone.tensors[CLGEMM_B].packed = false;
    for (cg_nest_loop *loop = nest.loops; loop < nest.loops + nest.count; loop++) {
        cg_move move = loop->moves[input];
        if (move.step == 0 || normal->tensors[input].sizes[move.dim] == 1) loop->size = 1;
    }
    cg_nest_add_loop(&nest, cg_outer_axis(other), 0, cg_stays(), cg_stays(), cg_stays());
    return add_task(&lone, &nest, tasks);
}

clgemm_status cg_lower_nest(const clgemm_problem *normal, const cg_nest *nest,
                            cg_task_list *tasks) {
    CG_TRY(add_task(normal, nest, tasks));
    if (cg_has_results(tasks->items[tasks->count - 1].contraction)) return CLGEMM_SUCCESS;
    tasks->count--;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_tensor *sums = &normal->tensors[cg_sums_of(input)];
        if (sums->type && cg_tensor_extent(sums) > 0)
            CG_TRY(add_lone_sums(normal, *nest, input, tasks));
    }
    return CLGEMM_SUCCESS;
}
