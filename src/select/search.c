#include "select/search.h"

#include "methods/design.h"
#include "parts/cost.h"
#include "parts/registers.h"
#include "select/cost.h"
#include "select/watchdog.h"

#include <math.h>
#include <string.h>

enum { MAX_PARTIAL_BYTES = 63 << 20, MIN_K_STEPS_IN_A_PART = 2 };

typedef struct {
    const cg_request *request;
    const cg_traits *traits;
    cg_choice *best;
    double leader; // the best time of the entries before this one
    cg_costs costs;
    double least; // for the kernel in hand
    bool is_open; // whether its recipe leaves the whole schedule to the search
    int tile[3];  // of the last legal kernel; zeros before that
    cg_design design;
} search;

// swap=groups moves the batch to n, or n to the batch axis. Kernels then handle neither padding
// along n, nor blocks of scales, nor the row sums of A.
static bool can_move_groups(const cg_contraction *contraction) {
    if (contraction->axes[CG_BATCH].dims != 1 || contraction->operands[CLGEMM_D].window_count ||
        cg_has(contraction, CLGEMM_A_SUMS) || cg_has_gemm_features(contraction))
        return false;
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (cg_has(contraction, slot) && contraction->operands[slot].block[CG_N] > 1) return false;
    return true;
}

static bool has_narrow_groups(const cg_contraction *contraction) {
    enum { NARROW = 8, FEW_CHANNELS = 4 };
    // A filter of very few channels is a single narrow group.
    bool is_image = contraction->filters && contraction->axes[CG_N].length <= FEW_CHANNELS;
    return (contraction->axes[CG_BATCH].length > 1 || is_image) &&
           contraction->axes[CG_N].length <= NARROW && can_move_groups(contraction);
}

static bool can_merge_groups(const cg_contraction *contraction) {
    const cg_axis *n = &contraction->axes[CG_N];
    int64_t groups = contraction->axes[CG_BATCH].length;
    return (n->dims == 1 || groups == 1) && n->length * groups <= CG_MAX_SIZE &&
           can_move_groups(contraction);
}

void cg_orient(const cg_contraction *contraction, cg_orientations *seen) {
    seen->swapped = *contraction;
    cg_contraction_swap(&seen->swapped);
    cg_traits_of(contraction, &seen->traits[CG_AS_GIVEN]);
    cg_traits_of(&seen->swapped, &seen->traits[CG_SWAPPED]);
    // A contraction is slow to copy, and only one that filters an image has channels to move.
    if (contraction->filters) seen->channels_last[0] = *contraction;
    seen->has_copies = contraction->filters && cg_put_channels_last(&seen->channels_last[0]);
    for (int swapped = 0; seen->has_copies && swapped < 2; swapped++) {
        if (swapped) {
            seen->channels_last[1] = seen->channels_last[0];
            cg_contraction_swap(&seen->channels_last[1]);
        }
        cg_traits_of(&seen->channels_last[swapped], &seen->traits[CG_COPIED + swapped]);
    }
    seen->has_narrow_groups = has_narrow_groups(contraction);
    seen->has_whole_groups =
        (seen->has_narrow_groups || contraction->image.dims) && can_merge_groups(contraction);
    if (seen->has_whole_groups) {
        seen->whole_groups = *contraction;
        cg_contraction_merge_groups(&seen->whole_groups);
        cg_traits_of(&seen->whole_groups, &seen->traits[CG_WHOLE_GROUPS]);
    }
    if (!seen->has_narrow_groups) return;
    seen->by_groups = *contraction;
    cg_contraction_swap_groups(&seen->by_groups);
    cg_traits_of(&seen->by_groups, &seen->traits[CG_GROUPS_ALONG_N]);
}

static void reject(cg_choice *choice, const char *reason) {
    if (choice->nanoseconds == 0) choice->rejection = reason;
}

static const char *time_schedule(search *s, int schedule, int64_t split, int finish, double *time) {
    cg_design *design = &s->design;
    design->recipe.schedule = schedule;
    design->recipe.split = (int)cg_min(split, CG_MAX_SPLIT);
    design->recipe.finish = s->traits->contraction->scatters ? CG_FINISH_ATOMIC : finish;
    const char *reason = cg_design_schedule(s->request->facts, s->traits, design);
    if (reason) return reason;
    if (design->workspace.size > s->request->workspace_limit ||
        design->workspace.for_split_k > MAX_PARTIAL_BYTES)
        return "it needs more workspace than the limit";
    *time = cg_nanoseconds(s->request->facts, &s->request->catalog->constants, &s->costs, design);
    if (isnan(*time))
        *time = HUGE_VAL; // from an overlay's absurd constants; it could not be sorted
    return NULL;
}

// Splits k further if a single wave would outlast a display's watchdog, and if that is possible.
static void shorten_waves(search *s, double *time) {
    int64_t split =
        cg_split_for_short_waves(s->request->facts, &s->design, *time - s->costs.packing);
    if (!split || !s->is_open) return;
    const cg_design before = s->design;
    if (time_schedule(s, CG_SCHEDULE_GRID, split, CG_FINISH_STEP, time)) s->design = before;
}

static void try_schedule(search *s, int schedule, int64_t split, int finish) {
    const cg_design *design = &s->design;
    double time = 0;
    const char *reason = time_schedule(s, schedule, split, finish, &time);
    if (reason) {
        reject(s->best, reason);
        return;
    }
    shorten_waves(s, &time);
    if (s->best->nanoseconds > 0 && time >= s->best->nanoseconds) return;
    s->best->nanoseconds = time;
    s->best->rejection = NULL;
    s->best->design = *design;
    cg_recipe *recipe = &s->best->design.recipe;
    if (!cg_is_split(design) && !s->traits->contraction->scatters) recipe->finish = 0;
    if (!recipe->launches)
        recipe->launches = cg_launches_for(s->request->facts, design, time - s->costs.packing);
}

static bool could_matter(const search *s, double least) {
    return s->best->nanoseconds == 0 ||
           (least < s->best->nanoseconds && least < CG_HOPELESS * s->leader);
}

// `least` is a time that the designs in question are certain not to beat.
static bool is_beaten(const search *s, double least) {
    double best = s->best->nanoseconds;
    return (best > 0 && least >= best) || (s->request->wants_winner && least > s->leader);
}

static void try_finish(search *s, int schedule, int64_t split, int finish) {
    const cg_constants *constants = &s->request->catalog->constants;
    if (!is_beaten(s, cg_least_when_split(constants, &s->costs, &s->design, split, finish)))
        try_schedule(s, schedule, split, finish);
}

static void try_split(search *s, const cg_recipe *given, int schedule, int64_t split) {
    if (given->finish) {
        try_schedule(s, schedule, split, given->finish);
        return;
    }
    try_finish(s, schedule, split, CG_FINISH_STEP);
    if (s->traits->contraction->can_add_atomically)
        try_finish(s, schedule, split, CG_FINISH_ATOMIC);
    if (cg_can(s->request->facts, CG_HAS_PTX)) try_finish(s, schedule, split, CG_FINISH_LAST);
    if (split > 2 && schedule == CG_SCHEDULE_PERSISTENT && cg_has_producer(&s->design))
        try_finish(s, schedule, split, CG_FINISH_ALL);
}

// tf32x3 has no registers to spare, so stream-K's spills cost more than it saves. With finish=all,
// a worker would wait at its first tile for one that comes to that tile last.
static bool suits_stream_k(const cg_recipe *given, const cg_design *design) {
    return !given->schedule && given->finish != CG_FINISH_ALL && design->planes == 1;
}

// Split-K and stream-K pay only where the last wave leaves units idle.
static void try_splits(search *s, const cg_recipe *given, int schedule) {
    enum { MOST_WAVES = 8, SPLITS_TRIED = 3, STREAM_K_PARTS = 4 };
    const cg_constants *constants = &s->request->catalog->constants;
    int64_t slots = (int64_t)s->request->facts->units * s->design.recipe.occupancy;
    int64_t tiles = s->design.schedule.tiles;
    int64_t most = s->design.schedule.k_steps / MIN_K_STEPS_IN_A_PART;
    if (most < 2 || tiles > MOST_WAVES * slots ||
        !could_matter(s, s->least + fmin(constants->handover_ns, constants->join_ns)))
        return;
    int64_t split = cg_min(slots / tiles, most);
    for (int tried = 0; tried < SPLITS_TRIED && split > 1; tried++, split /= 2)
        try_split(s, given, schedule, split);
    if (suits_stream_k(given, &s->design) && tiles % slots != 0 && 2 * tiles > slots)
        try_split(s, given, CG_SCHEDULE_STREAM_K, cg_min(most, STREAM_K_PARTS));
}

// A persistent schedule is the way out where a grid would be too large.
static void try_schedules(search *s, const cg_recipe *given) {
    enum { FORCED_STREAM_K_PARTS = 8 };
    int usual = given->method->usual.schedule ? given->method->usual.schedule : CG_SCHEDULE_GRID;
    int schedule = given->schedule ? given->schedule : usual;
    if (given->split > 1 || (!given->split && schedule == CG_SCHEDULE_STREAM_K)) {
        try_split(s, given, schedule, given->split ? given->split : FORCED_STREAM_K_PARTS);
        if (s->best->rejection && !given->schedule)
            try_split(s, given, CG_SCHEDULE_PERSISTENT, given->split);
        return;
    }
    try_schedule(s, schedule, 1, 0);
    if (s->best->rejection && !given->schedule) try_schedule(s, CG_SCHEDULE_PERSISTENT, 1, 0);
    if (!given->split && cg_method_can(given, CG_SPLITS_K) && s->traits->phases == 1)
        try_splits(s, given, schedule);
}

static bool try_kernel(search *s, const cg_recipe *recipe) {
    const cg_request *request = s->request;
    const char *reason = cg_design_kernel(request->facts, s->traits, recipe, &s->design);
    if (!reason && !cg_names_kernel(request->forced))
        reason = cg_check_portable_registers(request->facts, s->traits, &s->design);
    if (reason) {
        reject(s->best, reason);
        return false;
    }
    cg_model model = {request->facts, &request->catalog->constants, &s->best->entry->measured};
    s->costs = cg_kernel_costs(&model, s->traits, &s->design);
    s->least = cg_least_nanoseconds(request->facts, &request->catalog->constants, &s->costs,
                                    s->traits, &s->design.recipe);
    s->is_open = !recipe->launches && !recipe->split && !recipe->schedule && !recipe->finish;
    memcpy(s->tile, s->design.recipe.tile, sizeof s->tile);
    if (could_matter(s, s->least) && !is_beaten(s, s->least)) try_schedules(s, recipe);
    return true;
}

// Whether the kernel in hand is worth designing again with other routes for its inputs.
static bool could_gain(const search *s, const cg_recipe *recipe, double k_step) {
    const cg_constants *constants = &s->request->catalog->constants;
    cg_costs ideal = s->costs;
    ideal.k_step = k_step;
    cg_price_copies(constants, s->traits, recipe, &ideal);
    if (is_beaten(s, ideal.launches * constants->launch_ns)) return false;
    if (s->tile[0] == 0) return true;
    cg_recipe tiled = *recipe;
    memcpy(tiled.tile, s->tile, sizeof tiled.tile);
    double least = cg_least_nanoseconds(s->request->facts, constants, &ideal, s->traits, &tiled);
    return could_matter(s, least) && !(k_step <= ideal.arithmetic && is_beaten(s, least));
}

// A copy can pay where an input is misaligned, or lies the wrong way for a plain tile copy.
static bool might_pack(const search *s, bool designed, int input) {
    enum { LEAST_REUSE = 64 }; // of each element
    const cg_input_traits *from = &s->traits->inputs[input];
    const cg_route *route = &s->design.routes[input];
    int64_t reuse = s->traits->length[cg_outer_axis(CLGEMM_B - input)];
    if (!from->can_pack || from->dequantised || reuse < LEAST_REUSE) return false;
    if (route->feed == CG_FEED_TMA) return from->run_alignment < CG_SECTOR_BYTES;
    return !designed || from->vector * from->bits < 128 || route->k_major != route->local_k_major;
}

static void try_packings(search *s, cg_recipe recipe) {
    bool open = recipe.pack == 0;
    if (open) recipe.pack = CG_PACK_NONE;
    bool designed = try_kernel(s, &recipe);
    // A tile may have been fitted to split-K, for which there may be no workspace. Try one that is
    // not.
    if (designed && cg_method_can(&recipe, CG_FITS_TILES) && !recipe.split &&
        s->design.schedule.tiles < s->request->facts->units) {
        recipe.split = 1;
        try_kernel(s, &recipe);
    }
    if (!open || s->design.multiply == 0 || !cg_method_can(&recipe, CG_TAKES_COPIES)) return;
    int wanted = might_pack(s, designed, CLGEMM_A) | might_pack(s, designed, CLGEMM_B) << 1;
    for (int set = wanted; set > 0; set--) {
        recipe.pack = CG_PACK_NONE + set;
        if ((set & wanted) == set && could_gain(s, &recipe, s->costs.arithmetic))
            try_kernel(s, &recipe);
    }
}

// Where D has no adjacent results, NVIDIA's tensor cores may do better with the nearest along m.
static bool may_swap(const cg_recipe *recipe, const cg_traits *traits, int swap) {
    int wanted = recipe->swap;
    bool has_quads = recipe->mma == CG_MMA_SYNC || recipe->mma == CG_MMA_WGMMA;
    if (!wanted && traits->d_pitch && has_quads) return true;
    if (!wanted) wanted = traits->d_along_m ? CG_YES : CG_NO;
    return wanted == swap || wanted == CG_SWAP_EITHER;
}

// `traits` are those of a contraction, and then of the same swapped.
static void try_orientations(search *s, const cg_traits *traits, cg_recipe recipe) {
    const cg_recipe asked = recipe;
    for (recipe.swap = CG_NO; recipe.swap <= CG_YES; recipe.swap++) {
        if (!may_swap(&asked, traits, recipe.swap)) continue;
        s->traits = &traits[recipe.swap == CG_YES];
        // A fitted tile changes with the orientation, so it is always tried. With a fixed tile,
        // swapping at best halves a k-step, unless the inputs lay so badly that the entry fell
        // behind.
        bool may_gain_more =
            recipe.channels == CG_CHANNELS_LAST || s->best->nanoseconds > s->leader;
        double k_step = may_gain_more ? s->costs.arithmetic : s->costs.k_step / 2;
        if (cg_method_can(&recipe, CG_FITS_TILES) || could_gain(s, &recipe, k_step))
            try_packings(s, recipe);
    }
}

double cg_search_bound(const cg_request *request, const cg_traits *traits, const cg_entry *entry) {
    // The bound needs the entry's tile, and a product that lies as given or swapped.
    if (entry->recipe.swap == CG_SWAP_GROUPS || cg_method_can(&entry->recipe, CG_FITS_TILES))
        return 0;
    const cg_method *method = entry->recipe.method;
    double bound = HUGE_VAL;
    for (int swap = CG_NO; swap <= CG_YES; swap++)
        if (may_swap(&entry->recipe, traits, swap) &&
            (!method->might_take || method->might_take(&traits[swap == CG_YES])))
            bound = fmin(bound, cg_entry_bound(request->facts, &request->catalog->constants, entry,
                                               &traits[swap == CG_YES]));
    return bound;
}

// On a CPU, compiling takes as long as ten thousand calls of a tiny convolution, and a fixed
// geometry saves little in each. So such convolutions share one program. One that is a plain
// product already does.
static bool is_better_open(const cg_request *request, const cg_traits *traits) {
    enum { DEEPEST = 32, MOST_PRODUCTS = 1 << 21 };
    int64_t products = 1;
    for (int axis = 0; axis < CG_AXES; axis++)
        products = cg_product(products, traits->length[axis]);
    const cg_contraction *contraction = traits->contraction;
    bool is_plain = contraction->operands[CLGEMM_A].window_count == 0 &&
                    contraction->axes[CG_M].dims == 1 && contraction->axes[CG_K].dims == 1;
    return request->facts->kind == CG_KIND_CPU && !request->forced && !is_plain &&
           traits->length[CG_K] <= DEEPEST && products <= MOST_PRODUCTS;
}

cg_recipe cg_recipe_to_search(const cg_request *request, const cg_entry *entry) {
    cg_recipe recipe = entry->recipe;
    if (request->forced) {
        cg_fields_merge(cg_recipe_fields, request->forced, &recipe);
        memcpy(recipe.entry, entry->recipe.entry, sizeof recipe.entry);
    }
    return recipe;
}

void cg_search_as(const cg_request *request, const cg_traits *traits, const cg_recipe *recipe,
                  double leader, cg_choice *choice) {
    search s = {.request = request, .best = choice, .leader = leader};
    try_orientations(&s, traits, *recipe);
}

void cg_search(const cg_request *request, const cg_orientations *seen, double leader,
               cg_choice *choice) {
    const cg_traits *traits = seen->traits;
    cg_recipe recipe = cg_recipe_to_search(request, choice->entry);
    if (!recipe.geometry && cg_can_open_geometry(&recipe, traits->contraction) &&
        is_better_open(request, traits))
        recipe.geometry = CG_GEOMETRY_OPEN;
    search s = {.request = request, .best = choice, .leader = leader};
    if (recipe.swap == CG_SWAP_GROUPS && recipe.channels != CG_CHANNELS_LAST) {
        bool are_whole = cg_method_can(&recipe, CG_KEEPS_GROUPS_WHOLE);
        s.traits = &traits[are_whole ? CG_WHOLE_GROUPS : CG_GROUPS_ALONG_N];
        choice->rejection = "it needs several groups or a batch, each with few columns";
        if (are_whole ? seen->has_whole_groups : seen->has_narrow_groups) try_packings(&s, recipe);
        return;
    }
    bool may_copy = seen->has_copies && cg_method_can(&recipe, CG_TAKES_COPIES) &&
                    recipe.swap != CG_SWAP_GROUPS;
    int asked = recipe.channels;
    if (asked != CG_CHANNELS_LAST) {
        if (may_copy) recipe.channels = CG_CHANNELS_GIVEN;
        try_orientations(&s, traits, recipe);
    } else if (!may_copy) {
        choice->rejection = "channels=last needs a tiled loop, and one group of channels that lie "
                            "in planes or can be padded";
    }
    // Unless the recipe asks for it, channels=last is tried only for matrix units, which outrun
    // loads of single elements, and only where packing cannot do the same.
    bool might_pay = recipe.mma > CG_MMA_DOT && !traits->inputs[CLGEMM_A].can_pack;
    recipe.channels = CG_CHANNELS_LAST;
    if (may_copy && (asked ? asked == CG_CHANNELS_LAST : might_pay))
        try_orientations(&s, &traits[CG_COPIED], recipe);
}
