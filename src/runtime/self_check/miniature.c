#include "runtime/self_check/miniature.h"

#include "design/rewrite.h"
#include "methods/design.h"
#include "ops/lower.h"
#include "ops/shrink.h"
#include "parts/split_k.h"
#include "runtime/self_check/known_inputs.h"

enum { MAX_ELEMENTS = 1 << 24 };

// How closely a miniature's sizes follow the original's.
typedef enum {
    KEEPS_VECTORS,
    KEEPS_EDGES,   // its remainder by the tile too
    NEVER_GROWS,   // and it is no larger
    KEEPS_RESULTS, // only k shrinks
    KEEPS_ALL,
    KEEPS_NOTHING
} fidelity;

typedef struct {
    fidelity keeps;
    int tiles[2]; // whole ones, along m and n as the kernel sees them
    int depth; // 0 for a step in each part of k, 1 for enough to go round the pipeline, 2 for more
    int shift; // moves the edges
    int draw;  // from 1, if the sizes are then changed at random
} likeness;

enum { DEPTHS = 3, TILINGS = 4, SHIFTS = 8, SHAPES = DEPTHS * TILINGS, SHIFT_ELEMENTS = 16 };
enum { SHAPED = (NEVER_GROWS + SHIFTS) * SHAPES };
enum { REGULAR = SHAPED + KEEPS_NOTHING - NEVER_GROWS, DRAWS = 1024 };

int cg_likeness_count(bool with_draws) { return REGULAR + (with_draws ? DRAWS : 0); }

// Counts through every shape with each of the first three fidelities, then through every shape with
// shifted edges. Each of the other fidelities has one. The draws start from each shaped one in
// turn.
static likeness likeness_of(int number) {
    static const int tilings[TILINGS][2] = {{1, 1}, {2, 1}, {3, 2}, {10, 0}};
    int draw = number >= REGULAR ? number - REGULAR + 1 : 0;
    if (draw) number = draw % SHAPED;
    if (number >= SHAPED)
        return (likeness){(fidelity)(KEEPS_RESULTS + number - SHAPED), {1, 1}, 1, 0, 0};
    const int *tiles = tilings[number % SHAPES / DEPTHS];
    int round = number / SHAPES;
    return (likeness){round > NEVER_GROWS ? KEEPS_VECTORS : (fidelity)round,
                      {tiles[0], tiles[1]},
                      number % DEPTHS,
                      round > NEVER_GROWS ? round - NEVER_GROWS : 0,
                      draw};
}

// The most elements that one load of the problem can bring.
static int widest_vector(const clgemm_problem *problem) {
    int64_t bits = 32;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (problem->tensors[slot].type)
            bits = cg_min(bits, cg_block_of(problem->tensors[slot].type)
                                    ? 4
                                    : clgemm_type_bits(problem->tensors[slot].type));
    return CG_DEFAULT_ALIGNMENT * 8 / (int)bits;
}

static cg_size_rule rule_for(int tile, int64_t length, int vector, likeness like) {
    int64_t least = cg_max(length, CG_WIDEST_VECTOR) + 1 + (int64_t)like.shift * SHIFT_ELEMENTS;
    if (like.keeps != KEEPS_EDGES && like.keeps != NEVER_GROWS)
        return (cg_size_rule){least, vector, true};
    return (cg_size_rule){least, (int64_t)tile * CG_WIDEST_VECTOR / cg_gcd(tile, CG_WIDEST_VECTOR),
                          like.keeps == KEEPS_EDGES};
}

static int least_parts(const cg_design *design) {
    if (!cg_is_split(design)) return 1;
    return cg_reduces_many_parts(design) ? CG_REDUCTION_LOADS + 1 : 2;
}

static cg_recipe small_recipe(const cg_design *design, likeness like) {
    cg_recipe recipe = design->recipe;
    recipe.launches = (int)cg_min(recipe.launches, 2);
    if (recipe.method->shrink_tile && like.keeps != KEEPS_RESULTS && like.keeps != KEEPS_ALL)
        recipe.method->shrink_tile(like.tiles[0], like.shift, &recipe);
    return recipe;
}

// The length of k that fills the pipeline.
static int64_t pipeline_depth(const cg_original *original) {
    const cg_recipe *recipe = &original->design->recipe;
    if (!recipe->method->pipeline_depth) return cg_max(recipe->stages, 2) * recipe->tile[2];
    cg_contraction seen = *original->task->contraction;
    cg_see_as(recipe, &seen);
    return recipe->method->pipeline_depth(&seen, original->design);
}

static int64_t least_depth(const cg_original *original, likeness like) {
    enum { SHARED_ROW_SUMS = 512 }; // from this k on, work-items share the sum of any row
    const cg_design *design = original->design;
    if (like.depth == 0) return (int64_t)design->recipe.tile[2] * (least_parts(design) - 1);
    int64_t depth = (pipeline_depth(original) + design->recipe.tile[2]) * least_parts(design) -
                    design->recipe.tile[2];
    return like.depth == 1 ? depth : cg_max(2 * depth, SHARED_ROW_SUMS);
}

static cg_resizing begin_resizing(const cg_original *original, likeness like) {
    bool is_faithful = like.keeps != KEEPS_VECTORS;
    int vector = widest_vector(original->task->source.problem);
    cg_size_rule any = rule_for(1, 0, vector, like);
    // An image shrinks by whole vectors, so the shifts together must span one.
    int64_t pixels = 8 + like.shift * cg_ceil_div(vector, SHIFTS);
    cg_resizing r = {.axes = {{2, is_faithful ? 2 : 1, false}, any, any, any},
                     .groups = {2, is_faithful ? CG_WIDEST_VECTOR : 2, false},
                     .pixels = {pixels, is_faithful ? CG_WIDEST_VECTOR : vector, false}};
    if (!original->design) return r;
    cg_recipe recipe = small_recipe(original->design, like);
    cg_size_rule seen[2];
    for (int i = 0; i < 2; i++)
        seen[i] = rule_for(recipe.tile[i], (int64_t)recipe.tile[i] * like.tiles[i], vector, like);
    r.axes[CG_M] = seen[cg_unswapped(&recipe, CLGEMM_A)];
    r.axes[CG_N] = seen[cg_unswapped(&recipe, CLGEMM_B)];
    // In a copy of the image, taps and channels nest only if the channels fill whole lines.
    int k_unit =
        (int)cg_max(recipe.tile[2], recipe.channels == CG_CHANNELS_LAST ? CG_PACKED_ALIGNMENT : 0);
    r.axes[CG_K] = rule_for(k_unit, least_depth(original, like), vector, like);
    // A fill of a convolution's result has all its groups along n.
    if (original->task->contraction->axes[CG_K].length == 0) r.groups.least = r.axes[CG_N].least;
    if (recipe.swap == CG_SWAP_GROUPS) {
        r.groups = r.axes[CG_BATCH] = r.axes[CG_N];
        r.axes[CG_N] = (cg_size_rule){2, CG_WIDEST_VECTOR, false};
    }
    r.images = (cg_size_rule){2 + like.shift % 3, is_faithful ? 2 : 1, like.keeps < NEVER_GROWS};
    if (like.keeps == KEEPS_RESULTS)
        r.axes[CG_BATCH] = r.axes[CG_M] = r.axes[CG_N] = r.groups = r.images = r.pixels =
            (cg_size_rule){CG_MAX_SIZE, 1, false};
    r.keeps_groups_narrow = recipe.swap == CG_SWAP_GROUPS;
    r.keeps_groups_whole = cg_method_can(&recipe, CG_KEEPS_GROUPS_WHOLE);
    return r;
}

// Knuth's linear congruential generator. Every run draws the same numbers.
static int64_t draw_below(int64_t limit, uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(*state >> 33) % limit;
}

// Which sizes keep a program and reach a path depends on every method and rewrite. Where the
// regular likenesses find none, chance does.
static void scramble(int draw, cg_resizing *r) {
    enum { HALVINGS = 6, KEPT_ONE_IN = 6, MODULI = 7 };
    cg_size_rule *rules[] = {&r->axes[CG_BATCH], &r->axes[CG_M], &r->axes[CG_N], &r->axes[CG_K],
                             &r->groups,         &r->images,     &r->pixels};
    uint64_t state = (uint64_t)draw;
    for (int i = 0; i < CG_COUNT(rules); i++) {
        cg_size_rule *rule = rules[i];
        if (draw_below(2, &state)) continue;
        rule->least = 2 + draw_below(4 * rule->least >> draw_below(HALVINGS, &state) | 1, &state);
        rule->modulus = INT64_C(1) << draw_below(MODULI, &state);
        rule->may_grow = draw_below(2, &state);
        if (draw_below(KEPT_ONE_IN, &state) == 0) *rule = (cg_size_rule){CG_MAX_SIZE, 1, false};
    }
}

// Scalars are usually arguments, so they can change without changing the program. These values keep
// the results in a range where a wrong accumulator shows.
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

// The host computes every result too, which must take no more than some tenths of a second.
static clgemm_status weigh(cg_miniature *miniature) {
    enum { PER_ELEMENT = 32, PER_RESULT = 512 }; // products that take as long as each of those
    const double most_effort = 0x1p32;
    const cg_axis *axes = miniature->contraction.axes;
    double m = (double)axes[CG_M].length;
    double n = (double)axes[CG_N].length;
    double k = (double)axes[CG_K].length;
    miniature->effort = (double)axes[CG_BATCH].length *
                        (double)cg_max(miniature->contraction.phase_count, 1) *
                        (m * n * (k + PER_RESULT) + (m + n) * k * PER_ELEMENT);
    bool is_small = miniature->effort <= most_effort;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        is_small = is_small && (!miniature->normal.tensors[slot].type ||
                                cg_tensor_extent(&miniature->normal.tensors[slot]) <= MAX_ELEMENTS);
    // Indices must not repeat with their pattern, or two rows would be written to one.
    for (int slot = CLGEMM_ROW_ENDS; slot <= CLGEMM_K_ORDER; slot++) {
        const cg_operand *index = &miniature->contraction.operands[slot];
        is_small = is_small && index->extent <= CG_PATTERN_LENGTH && index->limit <= INT16_MAX;
    }
    return is_small ? CLGEMM_SUCCESS
                    : CG_FAIL(CLGEMM_UNSUPPORTED, "the problem does not shrink enough");
}

static clgemm_status lower(cg_task_source source, cg_miniature *miniature) {
    CG_TRY(cg_problem_resolve(source.problem, &miniature->normal));
    cg_task_list tasks;
    CG_TRY(cg_lower(source.form, &miniature->normal, &tasks));
    bool has_task = source.index < tasks.count;
    if (has_task) {
        cg_contraction *kept = &miniature->contraction;
        *kept = *tasks.items[source.index].contraction;
        for (int i = 0; i < kept->phase_count; i++) miniature->phases[i] = kept->phases[i];
        kept->phases = miniature->phases;
    }
    cg_tasks_free(&tasks);
    return has_task ? weigh(miniature) : CG_FAIL(CLGEMM_UNSUPPORTED, "the problem loses a task");
}

// Designs the miniature's kernel with the original's recipe, so that it gets the same program.
// Values that the program takes as arguments are set so that a small problem reaches the `wanted`
// paths.
static const char *redesign(const cg_facts *facts, const cg_traits *traits, const cg_recipe *recipe,
                            cg_paths wanted, cg_design *design) {
    enum { LOADS_OF_THREE_PARTS = 24 };
    const char *reason = cg_design_kernel(facts, traits, recipe, design);
    if (reason) return reason;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_row_sums *sums = &design->row_sums[input];
        bool has_parts = cg_takes(wanted, CG_PATH_ROW_SUM_PARTS + input);
        sums->blocks = cg_min(sums->blocks, 1);
        sums->loads = has_parts ? LOADS_OF_THREE_PARTS : 0;
    }
    return NULL;
}

// Schedules for an imagined device that runs only `slots` work-groups at once, so that a persistent
// work-group takes several tiles even of a small problem.
static const char *schedule_on(cg_facts *imagined, const cg_traits *traits, int slots, int split,
                               cg_design *design) {
    int occupancy = design->recipe.occupancy;
    imagined->units = slots;
    design->recipe.occupancy = 1;
    design->recipe.split = split;
    const char *reason = cg_design_schedule(imagined, traits, design);
    design->recipe.occupancy = occupancy;
    design->recipe.band = 2; // the last band is to be a short one
    while (design->schedule.tiles_m && design->schedule.tiles_m % design->recipe.band == 0)
        design->recipe.band++;
    if (cg_method_can(&design->recipe, CG_HAS_NO_TILES))
        design->schedule.groups = cg_ceil_div(design->schedule.groups, 2);
    return reason;
}

static const char *reschedule(const cg_facts *facts, const cg_traits *traits,
                              const cg_design *original, cg_paths wanted, cg_miniature *miniature) {
    static const int slots[] = {3, 4, 2, 5, 7, 9, 10, 11, 251};
    const int fewest = cg_has_one_part(&original->recipe) ? 1 : least_parts(original);
    // A filter's taps keep k long, so it may take many parts for each to be short.
    const int64_t k_steps = cg_ceil_div(traits->length[CG_K], original->recipe.tile[2]);
    const int short_parts = (int)cg_min(cg_max(k_steps, 2), CG_MAX_SPLIT);
    const int splits[] = {fewest, 2 * least_parts(original), 3, short_parts};
    const int split_count = cg_is_split(original) ? CG_COUNT(splits) : 1;
    const cg_design kernel = miniature->design;
    const char *reason = "the problem loses its split";
    cg_facts imagined = *facts;
    // Work-items share a piece of the reduction only where the device has room for them.
    imagined.unit_items = cg_takes(wanted, CG_PATH_REDUCTION_WAYS) ? INT32_MAX : 0;
    int most = -1;
    for (int i = 0; i < CG_COUNT(slots) * split_count && most < cg_path_count(wanted); i++) {
        cg_design tried = kernel;
        if (schedule_on(&imagined, traits, slots[i / split_count], splits[i % split_count],
                        &tried) ||
            cg_is_split(&tried) != cg_is_split(original) ||
            cg_reduces_many_parts(&tried) != cg_reduces_many_parts(original))
            continue;
        // If the original accumulates k in chunks, the miniature gets a long chunk and a short one.
        tried.schedule.chunk =
            original->schedule.chunk ? cg_max(cg_most_k_steps(&tried.schedule) - 1, 1) : 0;
        cg_paths paths = cg_paths_of_product(traits->contraction, &tried);
        if (cg_path_count(paths & wanted) <= most) continue;
        most = cg_path_count(paths & wanted);
        miniature->design = tried;
        miniature->paths = paths;
        reason = NULL;
    }
    return reason;
}

static clgemm_status design_like(const cg_facts *facts, const cg_design *original, likeness like,
                                 cg_paths wanted, cg_miniature *miniature) {
    cg_recipe recipe = small_recipe(original, like);
    cg_contraction seen = miniature->contraction;
    if (like.keeps == KEEPS_NOTHING) recipe.geometry = recipe.channels = 0;
    if (!cg_see_as(&recipe, &seen))
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the problem loses its need of a copy");
    cg_traits traits;
    cg_traits_of(&seen, &traits);
    const char *reason = redesign(facts, &traits, &recipe, wanted, &miniature->design);
    if (!reason) reason = reschedule(facts, &traits, original, wanted, miniature);
    return reason ? CG_FAIL(CLGEMM_UNSUPPORTED, "%s", reason) : CLGEMM_SUCCESS;
}

clgemm_status cg_miniature_make(const cg_facts *facts, const cg_original *original, int number,
                                cg_paths wanted, cg_miniature *miniature) {
    likeness like = likeness_of(number);
    const cg_task *task = original->task;
    clgemm_problem problem = *task->source.problem;
    cg_task_source source = {&problem, task->source.form, task->source.index};
    cg_resizing r = begin_resizing(original, like);
    if (like.draw) scramble(like.draw, &r);
    r.scatters = task->contraction->scatters;
    if (like.keeps == KEEPS_NOTHING && original->design) {
        CG_TRY(cg_operation_of(&problem)->make_bare(task->source.problem, &r, &problem));
        source = (cg_task_source){&problem, cg_operation_of(&problem)->lower, 0};
    } else if (like.keeps != KEEPS_ALL) {
        cg_shrink(&problem, r);
    }
    if (!original->design) {
        miniature->paths = 0;
        return lower(source, miniature);
    }
    tame_scalars(&problem, cg_is_all_integer(task->contraction));
    CG_TRY(lower(source, miniature));
    miniature->contraction.original = task->contraction;
    return design_like(facts, original->design, like, wanted, miniature);
}
