#include "methods/plain/plain.h"

#include "parts/chunks.h"
#include "parts/epilogue.h"
#include "parts/kernel.h"
#include "parts/paths.h"
#include "parts/schedule.h"

enum { ITEMS = 64 };

static const char *design_plain(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    (void)traits;
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma != CG_MMA_FMA) return "this loop cannot use that instruction";
    if (recipe->tile[0] != 1 || recipe->tile[1] != 1) return "this loop has a tile of 1x1";
    design->items = (int)cg_min(facts->max_group, ITEMS);
    design->acc_rows = design->acc_runs = design->acc_run = 1;
    design->routes[CLGEMM_A].vector = design->routes[CLGEMM_B].vector = 1;
    return NULL;
}

// Work-groups stride over the results, and over the blocks of rows whose sums are wanted.
static const char *schedule(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_count_tiles(traits, design);
    int64_t blocks = design->row_sums[CLGEMM_A].blocks + design->row_sums[CLGEMM_B].blocks;
    int64_t wanted = cg_max(cg_ceil_div(design->schedule.tiles, design->items), blocks);
    design->schedule.groups = cg_min(wanted, cg_widest_grid(facts) / design->items);
    return cg_design_chunks(traits, design);
}

static void add_files(const cg_emitter *emitter) {
    cg_add_epilogue(emitter);
    cg_add_own(emitter, "loop");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {
        .add_files = add_files, .is_portable = true, .takes_any_grid = true};
    return cg_append_product(builder, seen, design, &kernel);
}

static cg_paths paths(const cg_contraction *seen, const cg_design *design) {
    (void)seen;
    const cg_schedule *schedule = &design->schedule;
    return cg_paths_of_edges(design, design->recipe.tile) |
           cg_path_if(schedule->tiles > schedule->groups * design->items, CG_PATH_REPEATS);
}

const cg_method cg_plain_method = {
    .name = "plain",
    .can = CG_TAKES_MATRICES | CG_TAKES_PHASES | CG_TAKES_EMPTY | CG_OPENS_GEOMETRY |
           CG_HAS_NO_TILES | CG_SETS_OCCUPANCY | CG_STORES_IN_A_LOOP,
    .design = design_plain,
    .emit = emit,
    .schedule = schedule,
    .paths = paths,
};
