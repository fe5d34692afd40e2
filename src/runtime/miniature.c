#include "runtime/miniature.h"

#include <stdlib.h>

enum {
    WIDEST_VECTOR = 32, // elements; sizes and strides that agree modulo this have the same vectors
    MAX_ELEMENTS = 1 << 24,
    CHANNEL = 1,
    SPATIAL = 2
};

// How the sizes along one axis change.
typedef struct {
    int64_t least, modulus;
    bool may_grow;
} size_rule;

typedef struct {
    size_rule axes[CG_AXES], groups, pixels;
    bool scatters;
    int64_t sizes[CLGEMM_D + 1][CLGEMM_MAX_RANK]; // the new ones of A, B and D
} resizing;

static int64_t resized(int64_t size, size_rule rule) {
    if (size <= 1) return size; // such a dimension is not in the program at all
    int64_t changed = rule.least + (size + rule.modulus - rule.least % rule.modulus) % rule.modulus;
    return rule.may_grow ? changed : cg_min(size, changed);
}

static size_rule rule_for(int tile, int tiles, cg_likeness likeness) {
    int64_t least = cg_max((int64_t)tile * tiles, WIDEST_VECTOR) + 1;
    if (likeness != CG_SHRUNK) return (size_rule){least, WIDEST_VECTOR, true};
    return (size_rule){least, (int64_t)tile * WIDEST_VECTOR / cg_gcd(tile, WIDEST_VECTOR), false};
}

// The program that joins many parts is not the one that joins a few.
static int least_parts(const cg_design *design) {
    if (!cg_is_split(design)) return 1;
    return design->schedule.parts > CG_JOIN_LOADS ? CG_JOIN_LOADS + 1 : 2;
}

static resizing begin_resizing(const cg_design *design, cg_likeness likeness) {
    const cg_recipe *recipe = &design->recipe;
    int steps = (int)cg_max(cg_max(recipe->stages, 2), least_parts(design));
    int swapped = recipe->swap == CG_YES;
    bool is_faithful = likeness == CG_SHRUNK;
    return (resizing){.axes = {[CG_BATCH] = {2, is_faithful ? 2 : 1, false},
                               [CG_M] = rule_for(recipe->tile[swapped], 1, likeness),
                               [CG_N] = rule_for(recipe->tile[!swapped], 1, likeness),
                               [CG_K] = rule_for(recipe->tile[2], steps, likeness)},
                      .groups = {2, is_faithful ? WIDEST_VECTOR : 2, false},
                      .pixels = {8, is_faithful ? WIDEST_VECTOR : WIDEST_VECTOR / 2, false}};
}

static void resize_gemm(const clgemm_problem *problem, resizing *r) {
    static const struct {
        int slot, row_axis, col_axis;
    } matrices[] = {{CLGEMM_A, CG_M, CG_K}, {CLGEMM_B, CG_K, CG_N}, {CLGEMM_D, CG_M, CG_N}};
    for (int i = 0; i < CG_COUNT(matrices); i++) {
        const cg_tensor *tensor = &problem->tensors[matrices[i].slot];
        for (int d = 0; d < tensor->rank; d++) {
            int axis = d == tensor->rank - 1 ? matrices[i].col_axis : matrices[i].row_axis;
            r->sizes[matrices[i].slot][d] =
                resized(tensor->sizes[d], r->axes[d < tensor->rank - 2 ? CG_BATCH : axis]);
        }
    }
}

// Channels that share their axis with the filter's taps need to be fewer.
static void share_with_taps(const cg_tensor *filter, const int64_t *spacing, size_rule *rule) {
    for (int d = SPATIAL; d < filter->rank; d++) {
        int64_t taps = spacing ? filter->sizes[d] / spacing[d - SPATIAL] : filter->sizes[d];
        rule->least = cg_ceil_div(rule->least, cg_max(taps, 1));
    }
    rule->least = cg_max(rule->least, WIDEST_VECTOR);
}

static void resize_conv(clgemm_problem *problem, resizing *r) {
    cg_conv_slots slots = cg_conv_slots_of(problem->operation);
    const cg_tensor *x = &problem->tensors[slots.x];
    const cg_tensor *w = &problem->tensors[slots.w];
    const cg_tensor *y = &problem->tensors[slots.y];
    size_rule ins = r->axes[CG_K];
    size_rule outs = r->axes[CG_N];
    if (problem->operation == CLGEMM_CONV_WEIGHTS) ins = r->axes[CG_M];
    if (problem->operation == CLGEMM_CONV_DATA) {
        ins = r->axes[CG_N];
        outs = r->axes[CG_K];
    }
    if (problem->operation == CLGEMM_CONV_DATA && !r->scatters)
        share_with_taps(w, problem->geometry.stride, &outs);
    else
        share_with_taps(w, NULL, &ins);
    int64_t in = resized(w->sizes[CHANNEL], ins);
    int64_t out = resized(w->sizes[0] / problem->geometry.groups, outs);
    int64_t groups = problem->geometry.groups = resized(problem->geometry.groups, r->groups);
    r->sizes[slots.x][CHANNEL] = groups * in;
    r->sizes[slots.w][CHANNEL] = in;
    r->sizes[slots.w][0] = r->sizes[slots.y][CHANNEL] = groups * out;
    int64_t wanted_images = r->axes[problem->operation == CLGEMM_CONV_WEIGHTS ? CG_K : CG_M].least;
    for (int d = SPATIAL; d < x->rank; d++) {
        int64_t stride = problem->geometry.stride[d - SPATIAL];
        size_rule pixels = r->pixels;
        // Outputs that see only padding stay, so that some of the image does.
        pixels.least += cg_max(y->sizes[d] - x->sizes[d] / stride, 0);
        r->sizes[slots.y][d] = resized(y->sizes[d], pixels);
        r->sizes[slots.x][d] = x->sizes[d] - (y->sizes[d] - r->sizes[slots.y][d]) * stride;
        r->sizes[slots.w][d] = w->sizes[d];
        wanted_images = cg_ceil_div(wanted_images, r->sizes[slots.y][d]);
    }
    size_rule images = r->axes[CG_BATCH];
    images.least = cg_max(images.least, wanted_images);
    r->sizes[slots.x][0] = r->sizes[slots.y][0] = resized(x->sizes[0], images);
}

// The dimension with the smallest stride that is not yet `done`, or -1.
static int next_in_memory(const cg_tensor *tensor, const bool *done) {
    int next = -1;
    for (int d = 0; d < tensor->rank; d++)
        if (!done[d] && tensor->strides[d] &&
            (next < 0 || tensor->strides[d] < tensor->strides[next]))
            next = d;
    return next;
}

// Dimensions keep their order. Those that nested still do, and the others still do not.
static void follow_strides(const cg_tensor *old, cg_tensor *tensor) {
    bool done[CLGEMM_MAX_RANK] = {false};
    int64_t old_span = 1;
    int64_t span = 1;
    for (int d = next_in_memory(old, done); d >= 0; d = next_in_memory(old, done)) {
        size_rule past_a_gap = {span + 1, WIDEST_VECTOR, true};
        tensor->strides[d] =
            old->strides[d] == old_span ? span : resized(old->strides[d], past_a_gap);
        old_span = cg_product(old->strides[d], old->sizes[d]);
        span = cg_product(tensor->strides[d], cg_max(tensor->sizes[d], 1));
        done[d] = true;
    }
}

static void follow_owner(const int64_t *owner_sizes, bool has_blocks, cg_tensor *tensor) {
    const cg_tensor old = *tensor;
    for (int d = 0; d < tensor->rank; d++) {
        int64_t block = has_blocks ? old.block[d] : 1;
        if (block >= owner_sizes[d]) block = resized(block, (size_rule){2, WIDEST_VECTOR, false});
        if (old.sizes[d] > 1) tensor->sizes[d] = cg_ceil_div(owner_sizes[d], block);
        if (has_blocks) tensor->block[d] = old.sizes[d] > 1 ? block : cg_max(owner_sizes[d], 1);
    }
    follow_strides(&old, tensor);
}

// Kernels take these as arguments. The values keep results in the range where a wrong sum shows.
static void tame_scalars(clgemm_problem *problem, bool are_in_program) {
    cg_epilogue *epilogue = &problem->epilogue;
    for (int i = 0; i < epilogue->post_count; i++) {
        int used = cg_post_op_parameters(epilogue->post[i].op);
        if (used > 0) epilogue->post[i].p = epilogue->post[i].op == CLGEMM_CLIP ? -2 : 0.5;
        if (used > 1) epilogue->post[i].q = 3;
    }
    if (are_in_program) return;
    epilogue->alpha = cg_type(problem->tensors[CLGEMM_D].type)->is_integer ? 0.5 : 0.0625;
    epilogue->beta = problem->tensors[CLGEMM_C].type ? 0.5 : 0;
}

static void resize(clgemm_problem *problem, resizing r) {
    if (problem->operation == CLGEMM_GEMM)
        resize_gemm(problem, &r);
    else
        resize_conv(problem, &r);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (problem->tensors[slot].type)
            follow_owner(r.sizes[cg_owner_of(slot)], cg_is_quantiser(slot),
                         &problem->tensors[slot]);
}

// Both inputs have k adjacent, which every instruction can read.
static clgemm_status make_bare_gemm(const clgemm_problem *normal, resizing r,
                                    clgemm_problem *gemm) {
    int64_t m = cg_round_up(r.axes[CG_M].least, WIDEST_VECTOR);
    int64_t n = cg_round_up(r.axes[CG_N].least, WIDEST_VECTOR);
    int64_t k = cg_round_up(r.axes[CG_K].least, WIDEST_VECTOR);
    const int64_t sizes[][2] = {[CLGEMM_A] = {m, k}, [CLGEMM_B] = {k, n}, [CLGEMM_D] = {m, n}};
    const int64_t by_column[] = {1, k};
    cg_problem_init(gemm, CLGEMM_GEMM);
    gemm->math = normal->math;
    for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++)
        if (slot != CLGEMM_C)
            CG_TRY(clgemm_problem_set_tensor(gemm, (clgemm_role)slot, normal->tensors[slot].type, 2,
                                             sizes[slot], slot == CLGEMM_B ? by_column : NULL));
    return CLGEMM_SUCCESS;
}

static clgemm_status lower(const clgemm_problem *problem, cg_form *form, int index,
                           cg_miniature *miniature) {
    CG_TRY(cg_problem_resolve(problem, &miniature->normal));
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (problem->tensors[slot].type && cg_tensor_extent(&problem->tensors[slot]) > MAX_ELEMENTS)
            return CG_FAIL(CLGEMM_UNSUPPORTED, "the problem does not shrink enough");
    cg_lowering lowering;
    CG_TRY(form(&miniature->normal, &lowering));
    if (index < lowering.count) {
        cg_contraction *kept = &miniature->contraction;
        *kept = lowering.items[index];
        for (int i = 0; i < kept->phase_count; i++) miniature->phases[i] = kept->phases[i];
        kept->phases = miniature->phases;
    }
    free(lowering.items);
    return index < lowering.count ? CLGEMM_SUCCESS
                                  : CG_FAIL(CLGEMM_UNSUPPORTED, "the problem loses a step");
}

static clgemm_status redesign(const cg_facts *facts, const cg_design *design,
                              cg_miniature *miniature) {
    cg_recipe recipe = design->recipe;
    recipe.split = cg_is_split(design) ? 2 * least_parts(design) : 1;
    cg_contraction seen = miniature->contraction;
    if (!cg_see_as(&recipe, &seen))
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the problem loses its need of a copy");
    cg_traits traits;
    cg_traits_of(&seen, &traits);
    // A long sum of integers takes a floating-point multiply, which its short likeness would not.
    traits.multiplies |= recipe.multiply;
    const char *reason = cg_design_kernel(facts, &traits, &recipe, &miniature->design);
    // With few units, a work-group that may take several tiles does so. A stream needs a number
    // that leaves a ragged last wave.
    static const int units[] = {3, 5, 7, 251};
    cg_facts smaller = *facts;
    for (int i = 0; !reason && i < CG_COUNT(units); i++) {
        smaller.units = units[i];
        reason = cg_design_schedule(&smaller, &traits, &miniature->design);
        if (cg_is_split(&miniature->design) == cg_is_split(design)) break;
    }
    if (reason) return CG_FAIL(CLGEMM_UNSUPPORTED, "%s", reason);
    if (!cg_is_split(&miniature->design) && !seen.scatters) miniature->design.recipe.finish = 0;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_miniature_make(const cg_facts *facts, const cg_original *original,
                                cg_likeness likeness, cg_miniature *miniature) {
    clgemm_problem problem = *original->normal;
    resizing r = begin_resizing(original->design, likeness);
    int index = 0;
    cg_form *form = cg_lower;
    if (likeness == CG_BARE_GEMM) {
        CG_TRY(make_bare_gemm(original->normal, r, &problem));
    } else {
        index = original->index;
        const cg_contraction *last = &original->lowering->items[original->lowering->count - 1];
        r.scatters = last->scatters;
        if (last->scatters || last->phase_count)
            form = last->scatters ? cg_lower_as_scatter : cg_lower_joining;
        resize(&problem, r);
    }
    CG_TRY(lower(&problem, form, index, miniature));
    tame_scalars(&problem, cg_is_all_integer(&miniature->contraction));
    CG_TRY(lower(&problem, form, index, miniature));
    return redesign(facts, original->design, miniature);
}
