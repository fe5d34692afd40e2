// Divides the tiles among work-groups, and lays out the workspace.
#include "parts/chunks.h"

// Kernels count tiles, steps and work-items in 32 bits.
static const int64_t most = INT32_MAX / 2;

static void split_evenly(int64_t parts, cg_schedule *schedule) {
    schedule->share = cg_ceil_div(schedule->steps, parts);
    schedule->parts = cg_ceil_div(schedule->steps, schedule->share);
    schedule->span = schedule->parts * schedule->share;
    schedule->whole = 0;
    schedule->workers = schedule->tiles * schedule->parts;
}

// Full waves take whole tiles, and all groups share the steps of the ragged last one.
static void split_last_wave(int64_t parts, int64_t slots, cg_schedule *schedule) {
    int64_t left = schedule->tiles % slots;
    if (left == 0) return;
    schedule->whole = schedule->tiles - left;
    schedule->share = cg_ceil_div(left * schedule->steps, cg_min(slots, left * parts));
    schedule->workers = cg_ceil_div(left * schedule->steps, schedule->share);
    schedule->parts =
        cg_ceil_div(schedule->steps, schedule->share) + (schedule->steps % schedule->share != 0);
}

static int64_t reserve(cg_workspace *workspace, int64_t bytes) {
    int64_t at = workspace->size;
    workspace->size = cg_sum(at, cg_round_up(bytes, CG_WORKSPACE_ALIGNMENT));
    return at;
}

static void lay_out_workspace(cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_schedule *schedule = &design->schedule;
    cg_workspace *workspace = &design->workspace;
    *workspace = (cg_workspace){0};
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        workspace->packed[input] = reserve(workspace, design->routes[input].packed_bytes);
    workspace->counters = workspace->size;
    if (!cg_is_split(design) || recipe->finish == CG_FINISH_ATOMIC) return;
    int64_t split_tiles = schedule->tiles - schedule->whole;
    int64_t slots = schedule->workers + (recipe->schedule == CG_SCHEDULE_STREAM ? split_tiles : 0);
    int64_t counters = recipe->finish == CG_FINISH_LAST ? split_tiles * design->items / CG_WARP : 0;
    int64_t tile_bytes = (int64_t)recipe->tile[0] * recipe->tile[1] * cg_sum_bytes(design);
    workspace->counters = reserve(workspace, counters * (int64_t)sizeof(uint64_t));
    workspace->partials = reserve(workspace, cg_product(slots, tile_bytes));
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int64_t parts = cg_parts_of_totals(design, input);
        int64_t totals = parts > 1 ? parts * design->totals[input].rows : 0;
        workspace->totals[input] = reserve(workspace, totals * (int64_t)sizeof(int64_t));
    }
}

static const char *check_finish(const cg_facts *facts, const cg_traits *traits,
                                const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    if (recipe->finish == CG_FINISH_LAST && (!cg_can(facts, CG_HAS_PTX) || facts->generation < 70 ||
                                             design->items / recipe->slices % CG_WARP))
        return "finish=last needs NVIDIA's warps and memory model";
    if (recipe->finish == CG_FINISH_ATOMIC &&
        (!traits->contraction->can_add_atomically || recipe->store != CG_STORE_DIRECT))
        return "finish=atomic needs math=atomic, store=direct, an f32 output, no post-ops, and "
               "sums that are neither integers nor f64";
    if (cg_product(design->schedule.tiles - design->schedule.whole, design->schedule.span) > most)
        return "there are too many steps to split";
    return NULL;
}

// More work-items shorten the chain of loads, until they fill the device.
static void share_joining(const cg_facts *facts, cg_design *design) {
    enum { MOST_ITEMS = 256, MOST_WAYS = 32, PIECE_BYTES = 16 };
    cg_schedule *schedule = &design->schedule;
    const int *tile = design->recipe.tile;
    int run_bytes = design->acc_run * cg_sum_bytes(design);
    int row_runs = tile[1] / design->acc_run;
    schedule->join_items = cg_power_of_two_in(facts->max_group, MOST_ITEMS);
    bool by_vectors = design->recipe.loop == CG_LOOP_PACKED; // see cl/methods/cpu/reduce.cl
    schedule->join_runs =
        by_vectors ? 1 : cg_power_of_two_in(row_runs, (int)cg_max(PIECE_BYTES / run_bytes, 1));
    schedule->join_pieces =
        (schedule->tiles - schedule->whole) * tile[0] * (row_runs / schedule->join_runs);
    int64_t room = by_vectors ? 0 : (int64_t)facts->units * facts->unit_items;
    int ways = 1;
    while (ways < cg_min(MOST_WAYS, schedule->join_items) &&
           (int64_t)ways * CG_JOIN_LOADS < schedule->parts &&
           2 * schedule->join_pieces * ways <= room)
        ways *= 2;
    schedule->join_ways = ways;
}

// Strips are whole, even where they pass the bottom of an image.
static int64_t tiles_along(const cg_traits *traits, const cg_design *design, int axis) {
    const cg_strips *strips = &design->strips;
    bool is_cut = strips->pixels && strips->axis == axis;
    return cg_ceil_div(is_cut ? strips->count * strips->pixels : traits->length[axis],
                       design->recipe.tile[axis - CG_M]);
}

const char *cg_design_schedule(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    cg_schedule *schedule = &design->schedule;
    int64_t slots = (int64_t)facts->units * recipe->resident;
    *schedule = (cg_schedule){.tiles_m = tiles_along(traits, design, CG_M),
                              .tiles_n = tiles_along(traits, design, CG_N),
                              .steps = tiles_along(traits, design, CG_K),
                              .parts = 1};
    schedule->tiles = cg_product(schedule->tiles_m * schedule->tiles_n,
                                 traits->length[CG_BATCH] * traits->phases);
    schedule->whole = schedule->tiles;
    schedule->span = schedule->share = schedule->steps;
    if (recipe->loop == CG_LOOP_PLAIN) {
        if (recipe->split > 1) return "this loop cannot split k";
        int64_t blocks = design->totals[CLGEMM_A].blocks + design->totals[CLGEMM_B].blocks;
        schedule->groups = cg_min(cg_max(cg_ceil_div(schedule->tiles, design->items), blocks),
                                  cg_widest_grid(facts) / design->items);
        lay_out_workspace(design);
        return cg_design_chunks(traits, design);
    }
    if (schedule->tiles > most) return "there are too many tiles";

    int64_t parts = cg_min(recipe->split, schedule->steps);
    if (parts > 1 && traits->phases > 1) return "phases that share a launch cannot split k";
    if (parts > 1 && recipe->schedule == CG_SCHEDULE_STREAM)
        split_last_wave(parts, slots, schedule);
    if (parts > 1 && recipe->schedule != CG_SCHEDULE_STREAM) split_evenly(parts, schedule);
    schedule->groups = cg_max(schedule->whole, schedule->workers);
    if (recipe->schedule != CG_SCHEDULE_GRID) schedule->groups = cg_min(schedule->groups, slots);
    if (cg_is_split(design)) share_joining(facts, design);
    if (schedule->groups > cg_widest_grid(facts) / design->items)
        return "the grid would be too large";
    const char *reason = cg_is_split(design) ? check_finish(facts, traits, design) : NULL;
    if (!reason) reason = cg_design_chunks(traits, design);
    if (!reason) lay_out_workspace(design);
    return reason;
}
