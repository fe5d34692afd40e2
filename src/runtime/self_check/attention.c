#include "runtime/self_check/attention.h"

#include "methods/emit.h"
#include "ops/attention/attention.h"
#include "ops/lower.h"
#include "runtime/opencl.h"
#include "runtime/self_check/attention_answer.h"
#include "runtime/self_check/known_answer.h"

#include <math.h>
#include <stdlib.h>

enum { MEMBERS = 3, PAGE = 24, PARTS = 3, PERSISTENT_GROUPS = 2, GUARD_BYTES = 64 };

// All that one run holds.
typedef struct {
    const cg_suspect *suspect;
    clgemm_problem normal;
    cg_task_list tasks;
    cg_design design;
    cg_steps steps;
    clgemm_plan *plan;
    cg_known_attention known;
    cl_command_queue queue;
    unsigned char *data; // room for any one buffer
    int bound;           // of the plan's needs, in order
    clgemm_arg args[CG_TENSOR_SLOTS + 1];
} run;

// Rows pass the end of a tile. Keys fill the pipeline and pass the end of a tile, in each part too.
static void choose_sizes(const cg_design *design, int64_t *queries, int64_t *keys) {
    enum { MOST_KEY_TILES = 5, RAGGED = 11 };
    const cg_recipe *recipe = &design->recipe;
    int64_t tiles =
        cg_min(cg_max(recipe->stages, 1) + (recipe->split > 1 ? PARTS : 1), MOST_KEY_TILES);
    *queries = recipe->tile[0] / MEMBERS + 2;
    *keys = cg_round_up(tiles * recipe->tile[1] + RAGGED, PAGE);
    if (*keys % recipe->tile[1] == 0) *keys += PAGE;
}

static void shrink_tensor(const cg_contraction *original, int slot, int64_t queries, int64_t keys,
                          cg_tensor *tensor) {
    static const int length_first[] = {CG_SEQUENCE_DIM, CG_LENGTH_DIM, CG_HEAD_DIM, CG_LINE_DIM};
    bool is_cache = cg_owner_of(slot) == CLGEMM_B || cg_owner_of(slot) == CG_V_SLOT;
    bool is_paged = is_cache && cg_has(original, CG_PAGES_SLOT);
    int64_t sizes[] = {CG_KNOWN_SEQUENCES, (int64_t)CG_KNOWN_HEADS * (is_cache ? 1 : MEMBERS),
                       is_cache ? keys : queries, tensor->sizes[CG_LINE_DIM]};
    if (is_paged) {
        sizes[CG_SEQUENCE_DIM] = CG_KNOWN_SEQUENCES * keys / PAGE + 1;
        sizes[CG_LENGTH_DIM] = PAGE;
    }
    if (slot == CG_MASK_SLOT) sizes[CG_LINE_DIM] = keys;
    if (slot == CG_LENGTHS_SLOT || slot == CG_PAGES_SLOT) sizes[CG_HEAD_DIM] = 1;
    if (slot == CG_LENGTHS_SLOT || slot == CG_SINKS_SLOT) sizes[CG_LENGTH_DIM] = 1;
    if (slot == CG_SINKS_SLOT || slot == CG_PAGES_SLOT) sizes[CG_SEQUENCE_DIM] = 1;
    if (slot == CG_PAGES_SLOT) {
        sizes[CG_TABLE_SEQUENCE_DIM] = CG_KNOWN_SEQUENCES;
        sizes[CG_TABLE_PAGE_DIM] = keys / PAGE;
    }
    for (int d = 0; d < CG_ATTENTION_RANK; d++)
        if (!cg_is_scale(slot) || tensor->sizes[d] > 1) tensor->sizes[d] = sizes[d];
    tensor->block_rank = 0;
    tensor->alignment = (int)cg_min(tensor->alignment, CG_DEFAULT_ALIGNMENT);
    cg_tensor_make_dense(tensor, slot == CLGEMM_A || slot == CG_V_SLOT ? length_first : NULL);
}

// The window is long enough to leave some tiles whole.
static clgemm_status shrink(run *r, bool is_causal) {
    const cg_original *original = &r->suspect->original;
    const cg_contraction *scores = original->task->contraction;
    clgemm_problem problem = *original->task->source.problem;
    int64_t queries = 0;
    int64_t keys = 0;
    choose_sizes(original->design, &queries, &keys);
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (cg_has(scores, slot))
            shrink_tensor(scores, slot, queries, keys, &problem.tensors[slot]);
    int64_t window = cg_max(keys - original->design->recipe.tile[1] - queries, keys / 2);
    CG_TRY(clgemm_problem_set_attention(&problem, 0.75 / sqrt((double)scores->axes[CG_K].length),
                                        is_causal, is_causal ? window : 0,
                                        scores->attention.softcap != 0 ? 3 : 0));
    CG_TRY(cg_problem_resolve(&problem, &r->normal));
    CG_TRY(cg_lower(cg_attention_lower, &r->normal, &r->tasks));
    cg_contraction *small = r->tasks.items->contraction;
    small->attention.form = scores->attention.form;
    small->wide_steps = r->suspect->steps->steps->wide_offsets ? ~0U : 0;
    r->known = (cg_known_attention){.normal = &r->normal, .scores = small};
    return CLGEMM_SUCCESS;
}

// With half their grid, the kernels that stride over their work go round twice. Persistent
// ones go round several times.
static clgemm_status emit(run *r) {
    const cg_suspect *suspect = r->suspect;
    const cg_facts *facts = &suspect->context->device.facts;
    cg_recipe recipe = suspect->original.design->recipe;
    if (recipe.split > 1) recipe.split = PARTS;
    recipe.launches = (int)cg_min(recipe.launches, 2);
    const char *reason = cg_design_task(facts, r->tasks.items, &recipe, &r->design);
    if (reason) return CG_FAIL(CLGEMM_UNSUPPORTED, "there is no miniature: %s", reason);
    CG_TRY(cg_emit_task(facts, r->tasks.items, &r->design, &r->steps));
    for (int i = 0; i < r->steps.count; i++) {
        cg_step *step = &r->steps.steps[i];
        const cg_step *model = &suspect->steps->steps[i];
        if (strcmp(step->source.data, model->source.data) != 0)
            return CG_FAIL(CLGEMM_UNSUPPORTED, "the miniature needs another program");
        memcpy(step->options, model->options, sizeof step->options);
        if (step->takes_any_grid && !step->groups_in_launch) step->groups = (step->groups + 1) / 2;
        if (i == 0 && recipe.schedule == CG_SCHEDULE_PERSISTENT) step->groups = PERSISTENT_GROUPS;
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status make_plan(run *r) {
    clgemm_context *context = r->suspect->context;
    const cg_task_steps work = {r->tasks.items, NULL, &r->design, &r->steps, r->suspect->caution};
    CG_TRY(cg_plan_begin(&context->device, &r->normal, r->tasks.items, false, &r->plan));
    cg_plan_reserve(r->plan, r->design.workspace.size);
    return cg_plan_add_launches(r->plan, &context->programs, &context->device, &work, NULL);
}

static size_t size_of(const cg_need *need) { return need->bytes + GUARD_BYTES; }

static bool is_output(const cg_need *need) {
    return need->is_written && need->role != CLGEMM_WORKSPACE;
}

static clgemm_status bind_next(run *r) {
    const cg_need *need = &r->plan->needs[r->bound];
    memset(r->data, is_output(need) ? CG_BLANK : 0xFF, size_of(need));
    if (!need->is_written) CG_TRY(cg_fill_attention(&r->known, cg_slot_of(need->role), r->data));
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(r->plan->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                   size_of(need), r->data, &code);
    CG_TRY(cg_opencl(code, "to allocate a buffer"));
    r->args[r->bound++] = clgemm_arg_buffer((clgemm_role)need->role, buffer, 0);
    return CLGEMM_SUCCESS;
}

static clgemm_status launch(run *r) {
    size_t largest = GUARD_BYTES;
    for (int i = 0; i < r->plan->need_count; i++)
        if (size_of(&r->plan->needs[i]) > largest) largest = size_of(&r->plan->needs[i]);
    r->data = malloc(largest);
    if (!r->data) return CG_NO_MEMORY();
    while (r->bound < r->plan->need_count) CG_TRY(bind_next(r));
    cl_int code = CL_SUCCESS;
    r->queue = clCreateCommandQueue(r->plan->context, r->plan->device, 0, &code);
    CG_TRY(cg_opencl(code, "to create a queue"));
    return clgemm_plan_enqueue(r->plan, r->queue, r->args, (size_t)r->bound, 0, NULL, NULL);
}

static clgemm_status judge(run *r, bool *is_right) {
    for (int i = 0; i < r->bound; i++) {
        const cg_need *need = &r->plan->needs[i];
        if (!is_output(need)) continue;
        CG_TRY(cg_opencl(clEnqueueReadBuffer(r->queue, r->args[i].value.buffer, CL_TRUE, 0,
                                             size_of(need), r->data, 0, NULL, NULL),
                         "to read a result"));
        CG_TRY(cg_keep_attention(&r->known, cg_slot_of(need->role), r->data));
        for (size_t at = need->bytes; at < size_of(need); at++)
            *is_right &= r->data[at] == CG_BLANK;
    }
    if (*is_right) return cg_judge_attention(&r->known, &r->design, is_right);
    cg_error_set(CL_SUCCESS, "it failed its self-check: it wrote past the end of an output");
    return CLGEMM_SUCCESS;
}

static clgemm_status carry_out(run *r, bool is_causal, bool *is_right) {
    CG_TRY(shrink(r, is_causal));
    CG_TRY(emit(r));
    CG_TRY(make_plan(r));
    CG_TRY(launch(r));
    return judge(r, is_right);
}

static clgemm_status run_once(const cg_suspect *suspect, bool is_causal, bool *is_right) {
    run *r = calloc(1, sizeof *r);
    if (!r) return CG_NO_MEMORY();
    r->suspect = suspect;
    clgemm_status status = carry_out(r, is_causal, is_right);
    if (r->queue) {
        if (status != CLGEMM_SUCCESS) clFinish(r->queue); // leave no work behind in the process
        clReleaseCommandQueue(r->queue);
    }
    for (int i = 0; i < r->bound; i++) clReleaseMemObject(r->args[i].value.buffer);
    clgemm_plan_destroy(r->plan);
    cg_known_attention_free(&r->known);
    cg_steps_free(&r->steps);
    cg_tasks_free(&r->tasks);
    free(r->data);
    free(r);
    return status;
}

clgemm_status cg_examine_attention(const cg_suspect *suspect, bool *is_right) {
    *is_right = true;
    CG_TRY(run_once(suspect, false, is_right));
    return *is_right ? run_once(suspect, true, is_right) : CLGEMM_SUCCESS;
}
