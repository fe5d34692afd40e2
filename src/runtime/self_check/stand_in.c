#include "runtime/self_check/stand_in.h"

#include "methods/emit.h"

#include <string.h>

typedef struct {
    const cg_facts *facts;
    const cg_original *original;
    const cg_steps *steps;
    const cg_paths *missing;
    cg_stand_in *stand_in;
} search;

void cg_paths_of_original(const cg_original *original, const cg_steps *steps, cg_paths *paths) {
    cg_paths product = 0;
    if (original->design) {
        cg_contraction seen = *original->task->contraction;
        cg_see_as(&original->design->recipe, &seen);
        product = cg_paths_of_product(&seen, original->design);
    }
    for (int i = 0; i < steps->count; i++) paths[i] = cg_paths_of_step(steps, i, product);
}

// A twin is a step of the miniature with the same source as a step of the original. It gets that
// step's build options too, so that the two share one program.
static void find_twins(const search *s) {
    cg_stand_in *stand_in = s->stand_in;
    memset(stand_in->covers, 0, sizeof stand_in->covers);
    for (int i = 0; i < stand_in->steps.count; i++) {
        cg_step *step = &stand_in->steps.steps[i];
        stand_in->twins[i] = -1;
        for (int j = s->steps->count - 1; j >= 0; j--) {
            const cg_step *model = &s->steps->steps[j];
            if (strcmp(step->source.data, model->source.data) != 0) continue;
            memcpy(step->options, model->options, sizeof step->options);
            step->occupancy = model->occupancy;
            stand_in->twins[i] = j;
            stand_in->covers[j] |= cg_paths_of_step(&stand_in->steps, i, stand_in->miniature.paths);
        }
    }
}

// Copies, fills and a CPU's reductions use grid-stride loops. With half the grid, those loops run
// twice, and so get checked.
static void narrow_grids(const cg_facts *facts, cg_steps *steps) {
    for (int i = 0; i < steps->count; i++)
        if (i < cg_max(steps->product, steps->copy_count) ||
            (i > steps->product && facts->kind == CG_KIND_CPU))
            steps->steps[i].groups = (steps->steps[i].groups + 1) / 2;
}

static clgemm_status emit(const search *s) {
    cg_miniature *miniature = &s->stand_in->miniature;
    cg_steps *steps = &s->stand_in->steps;
    for (int i = 0; i < s->steps->count; i++)
        miniature->contraction.wide_steps |= (unsigned)s->steps->steps[i].wide_offsets << i;
    cg_steps_free(steps);
    CG_TRY(s->original->design
               ? cg_emit(s->facts, &miniature->contraction, &miniature->design, steps)
               : cg_emit_pack(s->facts, &miniature->contraction, steps));
    narrow_grids(s->facts, steps);
    find_twins(s);
    return CLGEMM_SUCCESS;
}

// Two points for each missing path that is covered, and one if no further program must be built.
static int score_of(const search *s, const cg_paths *covers, bool needs_no_build) {
    int score = needs_no_build;
    for (int i = 0; i < s->steps->count; i++) score += 2 * cg_path_count(s->missing[i] & covers[i]);
    return score;
}

static int best_possible(const search *s, cg_paths product) {
    cg_paths covers[CG_MAX_STEPS];
    for (int i = 0; i < CG_MAX_STEPS; i++)
        covers[i] = s->original->design && i == s->steps->product ? product : ~(cg_paths)0;
    return score_of(s, covers, true);
}

// Writing the source is the slow part, so it is skipped for a miniature that cannot beat `best`.
static clgemm_status try_likeness(const search *s, int number, int best, int *score) {
    cg_stand_in *stand_in = s->stand_in;
    CG_TRY(cg_miniature_make(s->facts, s->original, number, s->missing[s->steps->product],
                             &stand_in->miniature));
    if (best_possible(s, stand_in->miniature.paths) <= best) return CLGEMM_SUCCESS;
    CG_TRY(emit(s));
    bool needs_no_build = true;
    for (int i = 0; i < stand_in->steps.count; i++) needs_no_build &= stand_in->twins[i] >= 0;
    *score = score_of(s, stand_in->covers, needs_no_build);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_choose_stand_in(const cg_facts *facts, const cg_original *original,
                                 const cg_steps *steps, const cg_paths *missing,
                                 cg_stand_in *stand_in) {
    const search s = {facts, original, steps, missing, stand_in};
    int best = -1;
    int chosen = -1;
    for (int number = 0; number < cg_likeness_count(); number++) {
        int score = -1;
        if (try_likeness(&s, number, best, &score) == CLGEMM_OUT_OF_MEMORY)
            return CLGEMM_OUT_OF_MEMORY;
        if (score == best_possible(&s, ~(cg_paths)0)) return CLGEMM_SUCCESS;
        if (score <= best) continue;
        best = score;
        chosen = number;
    }
    if (chosen >= 0) return try_likeness(&s, chosen, -1, &best);
    cg_error_prefix("there is no miniature for the self-check");
    return CLGEMM_UNSUPPORTED;
}
