#include "parts/schedule.h"

#include "parts/chunks.h"
#include "parts/split_k.h"

// Kernels count tiles, k-steps and work-items in 32 bits.
static const int64_t most = INT32_MAX / 2;

// Split-K: every tile has the same parts.
static void split_evenly(int64_t parts, cg_schedule *schedule) {
    schedule->share = cg_ceil_div(schedule->k_steps, parts);
    schedule->parts = cg_ceil_div(schedule->k_steps, schedule->share);
    schedule->span = schedule->parts * schedule->share;
    schedule->whole = 0;
    schedule->workers = schedule->tiles * schedule->parts;
}

// Stream-K: full waves take whole tiles, and all work-groups share the k-steps of the last wave.
static void split_last_wave(int64_t parts, int64_t slots, cg_schedule *schedule) {
    int64_t left = schedule->tiles % slots;
    if (left == 0) return;
    schedule->whole = schedule->tiles - left;
    schedule->share = cg_ceil_div(left * schedule->k_steps, cg_min(slots, left * parts));
    schedule->workers = cg_ceil_div(left * schedule->k_steps, schedule->share);
    schedule->parts = cg_ceil_div(schedule->k_steps, schedule->share) +
                      (schedule->k_steps % schedule->share != 0);
}

void cg_count_tiles(const cg_traits *traits, cg_design *design) {
    const int *tile = design->recipe.tile;
    cg_schedule *schedule = &design->schedule;
    *schedule = (cg_schedule){.tiles_m = cg_ceil_div(design->covered[0], tile[0]),
                              .tiles_n = cg_ceil_div(design->covered[1], tile[1]),
                              .k_steps = cg_ceil_div(design->covered[2], tile[2]),
                              .parts = 1};
    int64_t matrices = traits->length[CG_BATCH] * traits->phases;
    int ragged = cg_ragged_axis(traits->contraction);
    if (ragged >= 0) { // see cl/parts/schedule/ragged.cl
        const cg_axis *axes = traits->contraction->axes;
        *(ragged == CG_M ? &schedule->tiles_m : &schedule->tiles_n) =
            axes[ragged].length / tile[ragged - CG_M] +
            axes[CG_BATCH].length / cg_passes(traits->contraction);
        matrices = 1;
    }
    schedule->tiles = cg_product(cg_product(schedule->tiles_m, schedule->tiles_n), matrices);
    schedule->whole = schedule->tiles;
    schedule->span = schedule->share = schedule->k_steps;
    design->workspace = (cg_workspace){0};
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        design->workspace.size =
            cg_sum(design->workspace.size, cg_sum(cg_room_for(design->routes[input].copy_bytes),
                                                  cg_room_for(traits->inputs[input].total_bytes)));
}

static bool is_ragged_or_gated(const cg_contraction *contraction) {
    return cg_ragged_axis(contraction) >= 0 || contraction->epilogue.gate;
}

// A ragged axis has more tiles than its length needs, and the kernel counts their rows in 32 bits.
static bool has_too_many_tiles(const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    return schedule->tiles > most || schedule->tiles_m * design->recipe.tile[0] > INT32_MAX ||
           schedule->tiles_n * design->recipe.tile[1] > INT32_MAX;
}

const char *cg_schedule_tiles(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_schedule *schedule = &design->schedule;
    cg_count_tiles(traits, design);
    if (has_too_many_tiles(design)) return "there are too many tiles";

    int64_t slots = (int64_t)facts->units * recipe->occupancy;
    int64_t parts = cg_min(recipe->split, schedule->k_steps);
    bool has_parts = parts > 1 || (parts == 1 && cg_has_one_part(recipe));
    if (has_parts && traits->phases > 1) return "phases that share a launch cannot split k";
    if (has_parts && is_ragged_or_gated(traits->contraction))
        return "a grouped or gated product cannot split k";
    if (parts > 1 && recipe->schedule == CG_SCHEDULE_STREAM_K)
        split_last_wave(parts, slots, schedule);
    else if (has_parts)
        split_evenly(parts, schedule);
    schedule->groups = cg_max(schedule->whole, schedule->workers);
    if (recipe->schedule != CG_SCHEDULE_GRID) schedule->groups = cg_min(schedule->groups, slots);
    if (schedule->groups > cg_widest_grid(facts) / design->items)
        return "the grid would be too large";
    if (cg_is_split(design)) {
        if (cg_product(schedule->tiles - schedule->whole, schedule->span) > most)
            return "there are too many k-steps to split";
        const char *reason = cg_design_reduction(facts, traits, design);
        if (reason) return reason;
        design->workspace.size = cg_sum(design->workspace.size, design->workspace.for_split_k);
    }
    return cg_design_chunks(traits, design);
}

static void add_whole_tiles(const cg_emitter *emitter) {
    bool persists = emitter->design->recipe.schedule != CG_SCHEDULE_GRID;
    if (is_ragged_or_gated(emitter->contraction)) {
        cg_define(emitter, "IS_PERSISTENT", persists);
        cg_add_part(emitter, "schedule/ragged");
    } else if (emitter->contraction->phase_count && cg_pitch_of_phase(emitter->contraction)) {
        cg_define(emitter, "IS_PERSISTENT", persists);
        cg_add_part(emitter, "schedule/phase_rounds");
    } else {
        cg_add_part(emitter, persists ? "schedule/persistent" : "schedule/grid");
    }
}

void cg_add_schedule(const cg_emitter *emitter) {
    static const char *const orders[] = {[CG_ORDER_LINEAR] = "schedule/order_linear",
                                         [CG_ORDER_BANDED] = "schedule/order_banded",
                                         [CG_ORDER_SNAKE] = "schedule/order_banded",
                                         [CG_ORDER_HILBERT] = "schedule/order_hilbert"};
    const cg_design *design = emitter->design;
    cg_define(emitter, "SNAKE", design->recipe.order == CG_ORDER_SNAKE);
    cg_add_part(emitter, orders[design->recipe.order]);
    cg_add_part(emitter, "schedule/work");
    if (cg_is_split(design))
        cg_add_part(emitter, "schedule/split");
    else
        add_whole_tiles(emitter);
}

void cg_bind_schedule(cg_binder *binder) {
    const cg_design *design = binder->emitter->design;
    const cg_schedule *schedule = &design->schedule;
    int64_t band = cg_min(design->recipe.band, schedule->tiles_m);
    cg_bind_int(cg_at(binder, "schedule.tiles_m"), schedule->tiles_m);
    cg_bind_divisor(cg_at(binder, "schedule.tiles_n"), schedule->tiles_n);
    cg_bind_divisor(cg_at(binder, "schedule.per_batch"), schedule->tiles_m * schedule->tiles_n);
    cg_bind_int(cg_at(binder, "schedule.tiles"), schedule->tiles);
    cg_bind_int(cg_at(binder, "schedule.k_steps"), schedule->k_steps);
    if (design->recipe.order == CG_ORDER_BANDED || design->recipe.order == CG_ORDER_SNAKE) {
        cg_bind_divisor(cg_at(binder, "schedule.band"), band);
        cg_bind_divisor(cg_at(binder, "schedule.last_band"), schedule->tiles_m % band);
        cg_bind_divisor(cg_at(binder, "schedule.per_band"), band * schedule->tiles_n);
    }
    int ragged = cg_ragged_axis(binder->emitter->contraction);
    if (ragged >= 0)
        cg_bind_divisor(cg_at(binder, "schedule.ragged_tile"), design->recipe.tile[ragged - CG_M]);
    int phases = binder->emitter->contraction->phase_count;
    if (phases) cg_bind_divisor(cg_at(binder, "schedule.per_phase"), schedule->tiles / phases);
    if (!cg_is_split(design)) return;
    cg_bind_int(cg_at(binder, "schedule.whole"), schedule->whole);
    cg_bind_int(cg_at(binder, "schedule.workers"), schedule->workers);
    cg_bind_int(cg_at(binder, "schedule.slot_skew"),
                design->recipe.schedule == CG_SCHEDULE_STREAM_K);
    if (design->recipe.finish == CG_FINISH_STEP)
        cg_bind_int(cg_at(binder, "schedule.reduce_ways"), schedule->reduction.ways);
    cg_bind_divisor(cg_at(binder, "schedule.span"), schedule->span);
    cg_bind_divisor(cg_at(binder, "schedule.share"), schedule->share);
}
