#include "parts/split_k.h"

#include "parts/row_sums.h"

static const char *check_finish(const cg_facts *facts, const cg_traits *traits,
                                const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    if (recipe->finish == CG_FINISH_LAST && (!cg_can(facts, CG_HAS_PTX) || facts->generation < 70 ||
                                             design->items / recipe->slices % CG_WARP))
        return "finish=last needs NVIDIA's warps and memory model";
    if (recipe->finish == CG_FINISH_ALL && !cg_has_producer(design))
        return "finish=all needs one of Hopper's warp-specialised loops";
    if (recipe->finish == CG_FINISH_ATOMIC &&
        (!traits->contraction->can_add_atomically || recipe->store != CG_STORE_DIRECT))
        return "finish=atomic needs math=atomic, store=direct, an f32 output, no post-ops, and "
               "sums that are neither integers nor f64";

    return NULL;
}

// More work-items for each piece shorten its chain of loads, until they fill the device.
static void share_pieces(const cg_facts *facts, cg_design *design) {
    enum { MOST_ITEMS = 256, MOST_WAYS = 32, PIECE_BYTES = 16 };
    cg_schedule *schedule = &design->schedule;
    const int *tile = design->recipe.tile;
    int run_bytes = design->acc_run * cg_sum_bytes(design);
    int row_runs = tile[1] / design->acc_run;
    schedule->reduction.items = cg_power_of_two_in(facts->max_group, MOST_ITEMS);
    bool by_vectors = cg_method_can(&design->recipe, CG_REDUCES_BY_VECTORS);
    schedule->reduction.runs =
        by_vectors ? 1 : cg_power_of_two_in(row_runs, (int)cg_max(PIECE_BYTES / run_bytes, 1));
    schedule->reduction.pieces =
        (schedule->tiles - schedule->whole) * tile[0] * (row_runs / schedule->reduction.runs);
    int64_t room = by_vectors ? 0 : (int64_t)facts->units * facts->unit_items;
    int ways = 1;
    while (ways < cg_min(MOST_WAYS, schedule->reduction.items) &&
           (int64_t)ways * CG_REDUCTION_LOADS < schedule->parts &&
           2 * schedule->reduction.pieces * ways <= room)
        ways *= 2;
    schedule->reduction.ways = ways;
}

// Where the parts meet, there is a counter for each warp of each split tile.
static int counters_of_tile(const cg_design *design) { return design->items / CG_WARP; }

static int64_t counter_bytes(const cg_design *design) {
    if (!cg_parts_meet(design->recipe.finish) || cg_has_one_part(&design->recipe)) return 0;
    int64_t split_tiles = design->schedule.tiles - design->schedule.whole;
    return split_tiles * counters_of_tile(design) * (int64_t)sizeof(uint64_t);
}

static int64_t partial_tile_bytes(const cg_design *design) {
    return (int64_t)design->recipe.tile[0] * design->recipe.tile[1] * cg_sum_bytes(design);
}

// A tile for each worker. With stream-K, a worker whose share lies in two tiles needs another.
static int64_t partial_bytes(const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_schedule *schedule = &design->schedule;
    if (cg_has_one_part(recipe)) return 0;
    int64_t more = recipe->schedule == CG_SCHEDULE_STREAM_K ? schedule->tiles - schedule->whole : 0;
    return cg_product(schedule->workers + more, partial_tile_bytes(design));
}

const char *cg_design_reduction(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const char *reason = check_finish(facts, traits, design);
    if (reason) return reason;
    share_pieces(facts, design);
    if (design->recipe.finish == CG_FINISH_ATOMIC) return NULL;
    int64_t bytes = cg_sum(cg_room_for(counter_bytes(design)), cg_room_for(partial_bytes(design)));
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        bytes = cg_sum(bytes, cg_room_for(cg_row_sum_bytes(design, input)));
    design->workspace.for_split_k = bytes;
    return NULL;
}

bool cg_reduces_many_parts(const cg_design *design) {
    return design->recipe.finish == CG_FINISH_STEP &&
           !cg_method_can(&design->recipe, CG_REDUCES_BY_VECTORS) &&
           design->schedule.parts > CG_REDUCTION_LOADS;
}

// Only a CPU's grid can be too narrow to give each piece its own work-items.
static bool repeats(const cg_facts *facts) { return facts->kind == CG_KIND_CPU; }

static void add_reduction_kernel(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_define(emitter, "PARTIAL_TILE_BYTES", partial_tile_bytes(design));
    cg_define(emitter, "REDUCE_ITEMS", design->schedule.reduction.items);
    cg_define(emitter, "REDUCE_RUNS", design->schedule.reduction.runs);
    cg_define(emitter, "REDUCE_LOADS", CG_REDUCTION_LOADS);
    cg_define(emitter, "REDUCE_REPEATS", repeats(emitter->facts));
    cg_define(emitter, "REDUCE_SHARES", cg_reduces_many_parts(design));
    cg_add_part(emitter, "epilogue/reduce_kernel");
}

static void add_meeting(const cg_emitter *emitter, const char *part) {
    enum { COUNT_BITS = 16 };
    cg_define(emitter, "PARTIAL_TILE_BYTES", partial_tile_bytes(emitter->design));
    cg_define(emitter, "TILE_COUNTERS", counters_of_tile(emitter->design));
    cg_define(emitter, "COUNT_BITS", COUNT_BITS);
    cg_add_part(emitter, "target/nvidia_counters");
    cg_add_part(emitter, "epilogue/meeting");
    cg_add_part(emitter, part);
}

void cg_add_reduction(const cg_emitter *emitter) {
    switch (emitter->design->recipe.finish) {
    case CG_FINISH_STEP: add_reduction_kernel(emitter); break;
    case CG_FINISH_LAST: add_meeting(emitter, "epilogue/reduce_last"); break;
    case CG_FINISH_ALL: add_meeting(emitter, "epilogue/reduce_all"); break;
    default: cg_add_part(emitter, "epilogue/reduce_none");
    }
}

void cg_bind_reduction(cg_binder *binder) {
    const cg_emitter *emitter = binder->emitter;
    const cg_design *design = emitter->design;
    if (!cg_is_split(design) || design->recipe.finish == CG_FINISH_ATOMIC) return;
    int64_t counters = cg_ask_for_temporary(emitter->builder, counter_bytes(design));
    int64_t partials = cg_ask_for_temporary(emitter->builder, partial_bytes(design));
    cg_bind_buffer(cg_at(binder, "partials"), "partials", CLGEMM_WORKSPACE, partials);
    if (!cg_parts_meet(design->recipe.finish)) return;
    cg_bind_buffer(cg_at(binder, "counters"), "counters", CLGEMM_WORKSPACE, counters);
    emitter->step->arguments.scalar_at[CG_TOKEN] = cg_bind_long(cg_at(binder, "token"), 0);
}

// Row sums may have parts where the product has only one.
static bool has_parts_to_add(const cg_design *design) {
    return !cg_has_one_part(&design->recipe) || cg_parts_of_row_sums(design, CLGEMM_A) > 1 ||
           cg_parts_of_row_sums(design, CLGEMM_B) > 1;
}

clgemm_status cg_append_reduction(cg_builder *builder, const cg_design *design) {
    static const char kernel[] = "clgemm_reduce";
    if (design->recipe.finish != CG_FINISH_STEP) return CLGEMM_SUCCESS;
    const cg_reduction *reduction = &design->schedule.reduction;
    cg_step *step = &builder->steps->steps[builder->steps->count - 1];
    if (!has_parts_to_add(design)) {
        step->spare_kernel = kernel;
        step->spare_items = (size_t)reduction->items;
        return CLGEMM_SUCCESS;
    }
    CG_TRY(cg_append_sibling(builder, kernel, &step));
    step->items = (size_t)reduction->items;
    step->groups =
        (size_t)cg_min(cg_ceil_div(reduction->pieces * reduction->ways, reduction->items),
                       cg_widest_grid(builder->facts) / reduction->items);
    step->takes_any_grid = repeats(builder->facts);
    return CLGEMM_SUCCESS;
}
