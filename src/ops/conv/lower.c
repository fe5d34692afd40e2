// The usual form of each pass. Forward and wgrad are one implicit GEMM, and dgrad is one for each
// phase of its stride.
#include "ops/conv/conv.h"
#include "ops/conv/nests.h"
#include "ops/conv/phases.h"

#include <inttypes.h>

enum { MAX_PHASES = 4096 };

typedef struct {
    const clgemm_problem *problem;
    bool is_wide; // see cg_dgrad_nest()
    int64_t phases;
    int fills;             // 1 if a fill comes before the phases
    int count;             // of the items, that fill included
    cg_contraction *items; // with room for the phases, any fill, and their joint form
} dgrad;

// Whether the epilogue reads a tensor that the caller may have bound to D's memory.
static bool may_read_d(const clgemm_problem *problem) {
    int64_t extent = cg_tensor_extent(&problem->tensors[CLGEMM_D]);
    for (int slot = CLGEMM_C; slot < CG_SLOTS; slot++)
        if (problem->tensors[slot].type && slot != CLGEMM_D && cg_owner_of(slot) == CLGEMM_D &&
            cg_tensor_extent(&problem->tensors[slot]) == extent)
            return true;
    return false;
}

// One fill of the whole of dx replaces all the phases that meet no tap. It would overwrite an input
// that shares D's memory before the other phases have read it.
static bool fills_first(const dgrad *pass) {
    if (pass->phases == 1 || may_read_d(pass->problem)) return false;
    for (int64_t phase = 0; phase < pass->phases; phase++) {
        cg_nest nest = cg_dgrad_nest(pass->problem, phase, pass->is_wide);
        for (int i = 0; i < nest.count; i++)
            if (nest.loops[i].size == 0) return true;
    }
    return false;
}

static void list_phases(dgrad *pass, bool keeps_taps) {
    pass->count = pass->fills;
    for (int64_t phase = 0; phase < pass->phases; phase++) {
        cg_contraction *item = &pass->items[pass->count];
        cg_nest nest = cg_dgrad_nest(pass->problem, phase, pass->is_wide);
        nest.keeps_taps = keeps_taps;
        cg_nest_to_contraction(pass->problem, &nest, item);
        item->is_phase = pass->phases > 1;
        if (!pass->fills || item->axes[CG_K].length > 0) pass->count++;
    }
}

// A first item with no k, which is a fill or a phase without taps, keeps its own launch.
static bool join(dgrad *pass) {
    int first = pass->items[0].axes[CG_K].length == 0;
    if (!cg_join_phases(pass->items + first, pass->count - first)) return false;
    pass->count = first + 1;
    return true;
}

static bool has_equal_rows(const dgrad *pass) {
    int64_t rows = pass->items[pass->count - 1].axes[CG_M].length;
    for (int i = 0; i < pass->count; i++) {
        const cg_axis *axes = pass->items[i].axes;
        if (axes[CG_K].length > 0 && axes[CG_M].length != rows) return false;
    }
    return true;
}

// Lowering drops a phase's needless taps and windows, which can make phases unlike each other. So
// if they do not join as they are, it tries again with those kept.
static bool try_to_join(dgrad *pass) {
    if (pass->count < 2 || pass->count > CG_MAX_PHASES + 1) return false;
    if (join(pass)) return true;
    if (!has_equal_rows(pass)) return false;
    list_phases(pass, true);
    if (join(pass)) return true;
    list_phases(pass, false);
    return false;
}

static clgemm_status lower_dgrad(const clgemm_problem *normal, bool may_join, bool is_wide,
                                 cg_task_list *tasks) {
    dgrad pass = {
        .problem = normal, .is_wide = is_wide, .phases = cg_dgrad_phase_count(normal, is_wide)};
    if (pass.phases > MAX_PHASES)
        return CG_INVALID("the strides of a data pass multiply to %" PRId64
                          ", more than the limit of %d",
                          pass.phases, MAX_PHASES);
    if (cg_tensor_extent(&normal->tensors[CLGEMM_D]) == 0) return CLGEMM_SUCCESS;
    pass.fills = fills_first(&pass);
    pass.items =
        cg_tasks_memory(tasks, (size_t)(pass.phases + pass.fills + 1) * sizeof *pass.items);
    if (!pass.items) return CG_NO_MEMORY();
    if (pass.fills) cg_make_fill(normal, pass.items);
    list_phases(&pass, false);
    bool is_joined = may_join && try_to_join(&pass);
    int first = tasks->count;
    for (int i = 0; i < pass.count; i++)
        CG_TRY(cg_tasks_add(tasks, cg_task_of(CG_TASK_CONTRACTION, &pass.items[i])));
    // A miniature of these tasks must not join its phases either.
    if (!is_joined)
        cg_tasks_set_source(tasks, first, normal,
                            is_wide ? cg_conv_lower_wide_unjoined : cg_conv_lower_unjoined);
    return CLGEMM_SUCCESS;
}

static clgemm_status lower(const clgemm_problem *normal, bool may_join, cg_task_list *tasks) {
    if (normal->operation == CLGEMM_CONV_DATA) return lower_dgrad(normal, may_join, false, tasks);
    cg_nest nest =
        normal->operation == CLGEMM_CONV_FORWARD ? cg_forward_nest(normal) : cg_wgrad_nest(normal);
    return cg_lower_nest(normal, &nest, tasks);
}

clgemm_status cg_conv_lower(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower(normal, true, tasks);
}

clgemm_status cg_conv_lower_unjoined(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower(normal, false, tasks);
}

bool cg_conv_has_wide_phases(const clgemm_problem *normal) {
    return normal->operation == CLGEMM_CONV_DATA &&
           cg_dgrad_phase_count(normal, true) < cg_dgrad_phase_count(normal, false);
}

bool cg_conv_has_several_wide_phases(const clgemm_problem *normal) {
    return cg_conv_has_wide_phases(normal) && cg_dgrad_phase_count(normal, true) > 1;
}

clgemm_status cg_conv_lower_wide(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower_dgrad(normal, true, true, tasks);
}

clgemm_status cg_conv_lower_wide_unjoined(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower_dgrad(normal, false, true, tasks);
}
