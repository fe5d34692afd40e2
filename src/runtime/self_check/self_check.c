#include "runtime/self_check/self_check.h"

#include "runtime/self_check/attention.h"
#include "runtime/self_check/level3.h"
#include "runtime/self_check/stand_in.h"
#include "runtime/self_check/trial.h"

#include <stdlib.h>

// All that one check holds. It is too large for the stack of a caller's thread.
typedef struct {
    const cg_suspect *suspect;
    cg_stand_in stand_in;
    cg_known_inputs inputs;
    cg_paths *missing, *gains; // for each of the suspect's steps
} hearing;

static bool is_wanted(clgemm_self_check which, const cg_design *design) {
    if (which != CLGEMM_CHECK_VENDOR || !design) return which == CLGEMM_CHECK_ALL;
    const cg_recipe *recipe = &design->recipe;
    return (recipe->mma != CG_MMA_FMA && recipe->mma != CG_MMA_DOT) ||
           cg_method_can(recipe, CG_LOADS_LIKE_A_VENDOR) || cg_uses_feed(design, CG_FEED_ASYNC) ||
           cg_uses_feed(design, CG_FEED_TMA) || cg_parts_meet(recipe->finish);
}

static cg_record record_of(const cg_suspect *suspect, int step) {
    return cg_programs_record(&suspect->context->programs, suspect->keys[step]);
}

static void report(const cg_suspect *suspect, int step, cg_verdict verdict, cg_paths paths) {
    clgemm_context *context = suspect->context;
    cg_programs_report(&context->programs, &context->device, suspect->keys[step], verdict, paths);
}

// Gives whether any path is missing.
static bool find_missing(const cg_suspect *suspect, cg_paths *missing) {
    cg_paths any = 0;
    cg_paths_of_original(&suspect->original, suspect->steps, missing);
    for (int i = 0; i < suspect->steps->count; i++)
        any |= missing[i] &= ~record_of(suspect, i).paths;
    return any != 0;
}

// Finds the paths of each step that the stand-in would prove, and says whether any is new. If no
// miniature has a step's program, the nearest miniature is checked in its place. The program is
// then accepted, but its paths stay unproven.
static bool find_gains(hearing *h) {
    cg_paths *gains = h->gains;
    const cg_suspect *suspect = h->suspect;
    bool has_any = false;
    for (int i = 0; i < suspect->steps->count; i++) {
        gains[i] = h->stand_in.covers[i];
        has_any |= (gains[i] & h->missing[i]) != 0;
    }
    for (int i = 0, needs_twin = !has_any; needs_twin && i < suspect->steps->count; i++) {
        if (!cg_takes(h->missing[i], CG_PATH_ANY) || record_of(suspect, i).paths) continue;
        gains[i] = cg_path_if(true, CG_PATH_TWIN);
        has_any = true;
    }
    return has_any;
}

// The caller destroys the plan, whatever the status.
static clgemm_status plan_stand_in(hearing *h, const cg_design *design, clgemm_plan **plan) {
    clgemm_context *context = h->suspect->context;
    cg_miniature *miniature = &h->stand_in.miniature;
    const cg_task task = cg_task_of(h->suspect->original.task->kind, &miniature->contraction);
    const cg_task_steps work = {&task, NULL, design, &h->stand_in.steps, h->suspect->caution};
    CG_TRY(cg_plan_begin(&context->device, &miniature->normal, &task, task.kind == CG_TASK_COPY,
                         plan));
    if (design) cg_plan_reserve(*plan, design->workspace.size);
    return cg_plan_add_launches(*plan, &context->programs, &context->device, &work, NULL);
}

// All variations of the inputs are run the first time that a program is checked, and later only the
// ordinary one.
static clgemm_status run_variations(hearing *h, int *culprit) {
    const cg_suspect *suspect = h->suspect;
    const cg_miniature *miniature = &h->stand_in.miniature;
    const cg_design *design = suspect->original.design ? &miniature->design : NULL;
    int count = cg_takes(h->missing[suspect->steps->product], CG_PATH_ANY) ? CG_VARIATIONS : 1;
    clgemm_plan *plan = NULL;
    clgemm_status status = plan_stand_in(h, design, &plan);
    for (int i = 0; status == CLGEMM_SUCCESS && *culprit == CG_NO_CULPRIT && i < count; i++) {
        if (!cg_variation_applies(&suspect->context->device.facts, &miniature->contraction, design,
                                  (cg_variation)i))
            continue;
        cg_known_inputs_init(&miniature->contraction, (cg_variation)i, &h->inputs);
        status = cg_trial_run(plan, &h->stand_in.steps, &h->inputs, culprit);
    }
    clgemm_plan_destroy(plan);
    return status;
}

// A kind of task that has an examiner brings its own miniatures, which take every path.
typedef clgemm_status examiner(const cg_suspect *suspect, bool *is_right);

static examiner *examiner_of(const cg_suspect *suspect) {
    static examiner *const examiners[CG_TASK_KINDS] = {[CG_TASK_ATTENTION] = cg_examine_attention,
                                                       [CG_TASK_SCALED_COPY] = cg_examine_level3,
                                                       [CG_TASK_SOLVE] = cg_examine_level3};
    return examiners[suspect->original.task->kind];
}

// `culprit` gets the original's step that was wrong, if any.
static clgemm_status find_culprit(hearing *h, int *culprit) {
    const cg_steps *steps = h->suspect->steps;
    if (examiner_of(h->suspect)) {
        bool is_right = true;
        CG_TRY(examiner_of(h->suspect)(h->suspect, &is_right));
        if (!is_right) *culprit = steps->product;
        return CLGEMM_SUCCESS;
    }
    CG_TRY(run_variations(h, culprit));
    if (*culprit == CG_NO_CULPRIT) return CLGEMM_SUCCESS;
    int twin = cg_twin_of(&h->stand_in.steps.steps[*culprit], steps);
    *culprit = twin >= 0 ? twin : steps->product;
    return CLGEMM_SUCCESS;
}

static clgemm_status run_stand_in(hearing *h) {
    const cg_suspect *suspect = h->suspect;
    const cg_device *device = &suspect->context->device;
    int product = suspect->steps->product;
    int culprit = CG_NO_CULPRIT;
    cg_mark mark;
    cg_disk_mark(&device->disk, suspect->keys[product], CG_DIED_RUNNING, &mark);
    clgemm_status status = find_culprit(h, &culprit);
    cg_mark_remove(&mark);
    if (status != CLGEMM_SUCCESS) {
        cg_error_prefix("the self-check could not run");
        if (status == CLGEMM_OPENCL_ERROR) report(suspect, product, cg_setback_of(status), 0);
        return status;
    }
    if (culprit != CG_NO_CULPRIT) {
        status = cg_distrust(&device->facts);
        report(suspect, culprit, CG_FAILED, 0);
        return status;
    }
    for (int i = 0; i < suspect->steps->count; i++)
        if (h->gains[i]) report(suspect, i, CG_PASSED, h->gains[i]);
    return CLGEMM_SUCCESS;
}

// Another thread may have come to a verdict while this one waited its turn.
static clgemm_status admit(const cg_suspect *suspect) {
    const cg_device *device = &suspect->context->device;
    int product = suspect->steps->product;
    if (cg_disk_take_abandoned(&device->disk, suspect->keys[product], CG_DIED_RUNNING)) {
        cg_error_set(CL_SUCCESS, "a process ended while it ran its self-check");
        cg_distrust(&device->facts);
        report(suspect, product, CG_DIED_RUNNING, 0);
    }
    for (int i = 0; i < suspect->steps->count; i++) {
        cg_record record = record_of(suspect, i);
        CG_TRY(cg_record_admit(&record, suspect->caution));
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status hear(hearing *h) {
    const cg_suspect *suspect = h->suspect;
    CG_TRY(admit(suspect));
    if (examiner_of(suspect))
        return find_missing(suspect, h->gains) ? run_stand_in(h) : CLGEMM_SUCCESS;
    for (bool is_missing = find_missing(suspect, h->missing); is_missing;) {
        CG_TRY(cg_choose_stand_in(&suspect->context->device.facts, &suspect->original,
                                  suspect->steps, h->missing, &h->stand_in));
        if (!find_gains(h)) break;
        CG_TRY(run_stand_in(h));
        is_missing = false;
        for (int i = 0; i < suspect->steps->count; i++) {
            if (cg_takes(h->gains[i], CG_PATH_TWIN)) h->missing[i] = 0;
            h->missing[i] &= ~h->gains[i];
            is_missing |= h->missing[i] != 0;
        }
    }
    return CLGEMM_SUCCESS;
}

static cg_paths *paths_for(const cg_steps *steps) {
    return calloc((size_t)steps->count, sizeof(cg_paths));
}

static clgemm_status check(const void *suspect) {
    hearing *h = calloc(1, sizeof *h);
    if (!h) return CG_NO_MEMORY();
    h->suspect = suspect;
    h->missing = paths_for(h->suspect->steps);
    h->gains = paths_for(h->suspect->steps);
    clgemm_status status = h->missing && h->gains ? hear(h) : CG_NO_MEMORY();
    cg_stand_in_free(&h->stand_in);
    free(h->missing);
    free(h->gains);
    free(h);
    return status;
}

clgemm_status cg_self_check(clgemm_self_check which, const cg_suspect *suspect) {
    if (!is_wanted(which, suspect->original.design)) return CLGEMM_SUCCESS;
    cg_paths *missing = paths_for(suspect->steps);
    if (!missing) return CG_NO_MEMORY();
    bool is_proven = !find_missing(suspect, missing);
    free(missing);
    if (is_proven) return CLGEMM_SUCCESS;
    return cg_programs_in_turn(&suspect->context->programs, suspect->keys[suspect->steps->product],
                               check, suspect);
}
