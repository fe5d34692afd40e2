#include "runtime/self_check/stand_in.h"

#include "design/rewrite.h"
#include "methods/emit.h"

#include <math.h>
#include <stdlib.h>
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

static bool share_source(const cg_step *a, const cg_step *b) {
    return strcmp(a->source.data, b->source.data) == 0;
}

int cg_twin_of(const cg_step *step, const cg_steps *steps) {
    for (int i = 0; i < steps->count; i++)
        if (share_source(step, &steps->steps[i])) return i;
    return -1;
}

// A twin is a step of the miniature with the same source as a step of the original. It gets that
// step's build options too, so that the two share one program. Gives whether every step is a twin.
static bool find_twins(const search *s) {
    cg_stand_in *stand_in = s->stand_in;
    memset(stand_in->covers, 0, (size_t)s->steps->count * sizeof *stand_in->covers);
    bool all_have_twins = true;
    for (int i = 0; i < stand_in->steps.count; i++) {
        cg_step *step = &stand_in->steps.steps[i];
        bool has_twin = false;
        for (int j = s->steps->count - 1; j >= 0; j--) {
            const cg_step *model = &s->steps->steps[j];
            if (!share_source(step, model)) continue;
            memcpy(step->options, model->options, sizeof step->options);
            step->occupancy = model->occupancy;
            has_twin = true;
            stand_in->covers[j] |= cg_paths_of_step(&stand_in->steps, i, stand_in->miniature.paths);
        }
        all_have_twins &= has_twin;
    }
    return all_have_twins;
}

// With half the grid, a grid-stride loop runs twice, and so gets checked. The product's own grid is
// set by the miniature's design.
static void narrow_grids(cg_steps *steps) {
    for (int i = 0; i < steps->count; i++)
        if (steps->steps[i].takes_any_grid && (i != steps->product || i < steps->copy_count))
            steps->steps[i].groups = (steps->steps[i].groups + 1) / 2;
}

static clgemm_status emit(const search *s) {
    cg_miniature *miniature = &s->stand_in->miniature;
    cg_steps *steps = &s->stand_in->steps;
    for (int i = 0; i < s->steps->count; i++)
        if (s->steps->steps[i].wide_offsets) miniature->contraction.wide_steps |= cg_step_bit(i);
    cg_steps_free(steps);
    const cg_design *design = s->original->design ? &miniature->design : NULL;
    CG_TRY(cg_emit(s->facts, &miniature->contraction, design, steps));
    narrow_grids(steps);
    return CLGEMM_SUCCESS;
}

// Rough times, in the units of cg_miniature.effort: of a run however small, and of a compilation.
static const double least_effort = 1 << 23, build_effort = 0x1p34;

static int count_gains(const search *s, const cg_paths *covers) {
    int gains = 0;
    for (int i = 0; i < s->steps->count; i++) gains += cg_path_count(s->missing[i] & covers[i]);
    return gains;
}

// If every step keeps its program, and the product takes the paths `product`.
static int most_gains(const search *s, cg_paths product) {
    int gains = 0;
    for (int i = 0; i < s->steps->count; i++) {
        bool is_product = s->original->design && i == s->steps->product;
        gains += cg_path_count(is_product ? s->missing[i] & product : s->missing[i]);
    }
    return gains;
}

// A miniature scores the missing paths that it takes, for the time that it needs. So several small
// ones are preferred to a large one that takes every path. Writing the source is the slow part, and
// is skipped for a miniature that cannot beat `best`.
static clgemm_status try_likeness(const search *s, int number, double best, double *score) {
    cg_stand_in *stand_in = s->stand_in;
    CG_TRY(cg_miniature_make(s->facts, s->original, number, s->missing[s->steps->product],
                             &stand_in->miniature));
    double effort = fmax(stand_in->miniature.effort, least_effort);
    if (most_gains(s, stand_in->miniature.paths) / effort <= best) return CLGEMM_SUCCESS;
    CG_TRY(emit(s));
    if (!find_twins(s)) effort += build_effort;
    *score = count_gains(s, stand_in->covers) / effort;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_choose_stand_in(const cg_facts *facts, const cg_original *original,
                                 const cg_steps *steps, const cg_paths *missing,
                                 cg_stand_in *stand_in) {
    const search s = {facts, original, steps, missing, stand_in};
    if (!stand_in->covers) stand_in->covers = calloc((size_t)steps->count, sizeof(cg_paths));
    if (!stand_in->covers) return CG_NO_MEMORY();
    const double perfect = most_gains(&s, ~(cg_paths)0) / least_effort;
    double best = -1;
    int chosen = -1;
    for (int number = 0; number < cg_likeness_count(best <= 0); number++) {
        double score = -1;
        if (try_likeness(&s, number, best, &score) == CLGEMM_OUT_OF_MEMORY)
            return CLGEMM_OUT_OF_MEMORY;
        if (score >= perfect) return CLGEMM_SUCCESS;
        if (score <= best) continue;
        best = score;
        chosen = number;
    }
    if (chosen >= 0) return try_likeness(&s, chosen, -1, &best);
    cg_error_prefix("there is no miniature for the self-check");
    return CLGEMM_UNSUPPORTED;
}

void cg_stand_in_free(cg_stand_in *stand_in) {
    cg_steps_free(&stand_in->steps);
    free(stand_in->covers);
    stand_in->covers = NULL;
}
