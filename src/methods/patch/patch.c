// The patch method is for convolutions with few channels in a group, in any layout, on NVIDIA's
// tensor cores. cl/methods/patch/patches.cl explains how it works. The groups lie along n.
//
// A recipe's `stages` is the most blocks of 8 columns in a cell, and `resident` sets the registers
// and the local memory. The tile follows from those: a patch's pixels lie along m, or along k in a
// weights pass.
#include "design/method.h"
#include "methods/patch/cost.h"
#include "methods/patch/emit.h"
#include "methods/patch/warps.h"
#include "parts/cost.h"
#include "parts/occupancy.h"
#include "parts/paths.h"
#include "parts/schedule.h"

enum { MOST_PIXELS = 4096, MOST_GROUPS = 32, WORD_BYTES = 4 };

static bool is_one_value(const cg_contraction *seen, int slot) {
    return !cg_has(seen, slot) || seen->operands[slot].extent == 1;
}

static const char *check_problem(const cg_facts *facts, const cg_traits *traits,
                                 const cg_design *design) {
    enum {
        MULTIPLIES = 1 << CG_MUL_F16 | 1 << CG_MUL_BF16 | 1 << CG_MUL_TF32 | 1 << CG_MUL_F32_IN_F64
    };
    enum { OF_FILTERS = MULTIPLIES | 1 << CG_MUL_INT8 | 1 << CG_MUL_INT9 };
    const cg_contraction *seen = traits->contraction;
    const cg_recipe *recipe = &design->recipe;
    int warps = recipe->warps[0] * recipe->warps[1];
    if (recipe->mma != CG_MMA_SYNC || !cg_can(facts, CG_HAS_ASYNC_COPY) || recipe->slices != 1 ||
        recipe->pack != CG_PACK_NONE || warps & (warps - 1))
        return "this loop uses Ampere's mma_sync, a power of two of warps, one slice and no "
               "packing";
    if (!((seen->filters ? OF_FILTERS : MULTIPLIES) >> design->multiply & 1) ||
        (recipe->promote == CG_YES && design->multiply != CG_MUL_INT9) || design->widens_sums ||
        cg_uses_f64(seen))
        return "it does not multiply these types in this pass";
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (traits->inputs[input].bits < 8 || cg_has(seen, cg_sums_of(input)) ||
            (traits->inputs[input].dequantised && design->multiply != CG_MUL_INT9))
            return "it takes no 4-bit or dequantised inputs, and no row sums";
    if (!is_one_value(seen, CLGEMM_A_SCALE) || !is_one_value(seen, CLGEMM_A_ZERO))
        return "it needs one scale and one zero point for all of A";
    return NULL;
}

// The results that a work-item stores together.
static int run_of(const cg_traits *traits, const cg_cells *cells) {
    enum { LONGEST = 8 };
    bool is_wide = cg_interleaves_results(traits->contraction) && traits->d_bits >= 32;
    if (!traits->contraction->filters) return 1;
    return (int)cg_min((int64_t)cells->groups * cells->outputs, is_wide ? LONGEST / 2 : LONGEST);
}

// A patch has a multiple of `unit` cells, and at most `most`.
typedef struct {
    int unit, most;
} cell_counts;

static cell_counts counts_of(const cg_facts *facts, const cg_contraction *seen,
                             const cg_design *design, const cg_cells *cells) {
    int warps = cg_group_warps(design, cells);
    int most = MOST_PIXELS / cells->width;
    if (seen->filters) {
        int unit = warps * CG_BLOCK_ROWS;
        int blocks = cg_most_row_blocks(facts, seen, design, cells);
        return (cell_counts){unit, (int)cg_min(blocks, most / unit) * unit};
    }
    cg_warp_share share = cg_share_gradient(facts, seen, design, cells);
    if (!share.row_blocks) return (cell_counts){1, 0};
    int slices = warps / share.row_parts;
    int sums =
        share.row_parts * share.row_blocks * CG_BLOCK_ROWS * cells->width * cells->outputs + 1;
    bool fits = slices * cells->groups * sums * cg_accumulator_bytes(design->multiply) <=
                design->local_bytes;
    int unit = slices * design->shape[2];
    return (cell_counts){unit, fits ? most / unit * unit : 0};
}

static cg_patch_grid grid_for(const cg_contraction *seen, const cg_design *design,
                              const cg_cells *cells, int count) {
    cg_patch_room room = {count, design->local_bytes - cg_a_patch_start(seen, cells, count)};
    int sum_bytes = cells->groups * cg_sum_plane_words(cells, count * cells->width) * WORD_BYTES;
    if (seen->filters && sum_bytes > room.bytes) return (cg_patch_grid){0};
    const cg_patch_prices prices = cg_price_patch(seen, design, cells, count);
    return cg_cut_patches(&seen->image, cells, &prices, room);
}

// Larger patches load less twice, but may leave units idle.
static double rough_cycles(const cg_facts *facts, const cg_design *design, int64_t tiles_n,
                           const cg_patch_grid *grid) {
    enum { WAITING_CYCLES = 4000 };
    int at_once = design->recipe.occupancy;
    return (double)cg_ceil_div(grid->count * tiles_n, (int64_t)facts->units * at_once) *
           (WAITING_CYCLES + at_once * (double)grid->cycles);
}

// Gives the cells that a patch has room for; 0 if none fits. `given` is the recipe's, or 0.
static int choose_patch(const cg_facts *facts, const cg_contraction *seen, const cg_cells *cells,
                        int given, cg_design *design) {
    cell_counts counts = counts_of(facts, seen, design, cells);
    int64_t tiles_n = cg_ceil_div(seen->axes[CG_N].length, (int64_t)cells->groups * cells->outputs);
    double least = HUGE_VAL;
    int best = 0;
    if (given % counts.unit || given > counts.most) return 0;
    for (int units = (given ? given : counts.most) / counts.unit; units > 0;
         units = given ? 0 : units * 3 / 4) {
        cg_patch_grid grid = grid_for(seen, design, cells, units * counts.unit);
        if (!grid.count) continue;
        double cycles = rough_cycles(facts, design, tiles_n, &grid);
        if (cycles > least * 5 / 4) break;
        if (cycles > least) continue;
        least = cycles;
        best = units * counts.unit;
        keep_state(design, grid);
    }
    return best;
}

static bool fit_tile(const cg_facts *facts, const cg_traits *traits, int groups, int pixels,
                     cg_cells *cells, cg_design *design) {
    const cg_contraction *seen = traits->contraction;
    cg_take_groups(seen, design, groups, cells);
    design->acc_run = run_of(traits, cells);
    int count =
        pixels % cells->width ? 0 : choose_patch(facts, seen, cells, pixels / cells->width, design);
    if (!count) return false;
    int *tile = design->recipe.tile;
    tile[0] = seen->filters ? count * cells->width : (int)traits->length[CG_M];
    tile[1] = groups * cells->outputs;
    tile[2] = seen->filters ? (int)traits->length[CG_K] : count * cells->width;
    return true;
}

static const char *choose_tile(const cg_facts *facts, const cg_traits *traits, cg_cells *cells,
                               cg_design *design) {
    const cg_contraction *seen = traits->contraction;
    const int *tile = design->recipe.tile;
    if (tile[0] > 1) {
        int groups = tile[1] / cells->outputs;
        bool is_legal =
            groups * cells->outputs == tile[1] && !(groups & (groups - 1)) &&
            groups <= MOST_GROUPS &&
            (groups == 1 || traits->length[CG_N] == seen->image.groups.size * cells->outputs);
        return is_legal &&
                       fit_tile(facts, traits, groups, tile[seen->filters ? 0 : 2], cells, design)
                   ? NULL
                   : "that tile does not suit its cells";
    }
    for (int groups = cg_usual_groups(seen, cells); groups > 0; groups /= 2)
        if (fit_tile(facts, traits, groups, 0, cells, design)) return NULL;
    return "the filter and a patch do not fit in its registers and local memory";
}

static const char *design_patch(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const cg_contraction *seen = traits->contraction;
    cg_recipe *recipe = &design->recipe;
    cg_cells cells;
    const char *reason = check_problem(facts, traits, design);
    if (!reason) reason = cg_shape_cells(seen, design, &cells);
    if (reason) return reason;
    design->items = design->feed_items = recipe->warps[0] * recipe->warps[1] * CG_WARP;
    design->local_bytes = cg_local_budget(facts, recipe->occupancy) / CG_LINE_BYTES * CG_LINE_BYTES;
    design->acc_rows = design->acc_runs = 1;
    reason = choose_tile(facts, traits, &cells, design);
    if (reason) return reason;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        design->routes[input].vector = (int)cg_max(cells.inputs[input].vector, 1);
        design->routes[input].feed = cells.inputs[input].copies_runs ? CG_FEED_ASYNC : 0;
    }
    if (seen->filters) return NULL;
    design->covered[2] = (int64_t)state_of(design).count * recipe->tile[2];
    design->chains = cells.width * cg_group_warps(design, &cells) /
                     cg_share_gradient(facts, seen, design, &cells).row_parts;
    return NULL;
}

// A work-group keeps one tile's filter, and takes every so many patches. They count as its k-steps.
static const char *schedule_filter(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design) {
    enum { MOST_WAVES = 4 };
    const double setup_in_patches = 0.7;
    cg_schedule *schedule = &design->schedule;
    int64_t slots = (int64_t)facts->units * design->recipe.occupancy;
    int64_t patches = state_of(design).count;
    if (design->recipe.split > 1 || design->recipe.finish) return "only its weights pass splits k";
    cg_count_tiles(traits, design);
    double least = HUGE_VAL;
    for (int waves = 1; waves <= MOST_WAVES; waves++) {
        int64_t share = cg_ceil_div(patches, cg_max(waves * slots / schedule->tiles_n, 1));
        int64_t parts = cg_ceil_div(patches, share);
        double time = (double)cg_ceil_div(parts * schedule->tiles_n, slots) *
                      ((double)share + setup_in_patches);
        if (time >= least) continue;
        least = time;
        schedule->tiles_m = parts;
        schedule->k_steps = schedule->span = schedule->share = share;
    }
    schedule->groups = schedule->whole = schedule->tiles = schedule->tiles_m * schedule->tiles_n;
    if (design->recipe.schedule != CG_SCHEDULE_GRID)
        schedule->groups = cg_min(schedule->groups, slots);
    return schedule->tiles > cg_widest_grid(facts) / design->items ? "the grid would be too large"
                                                                   : NULL;
}

// Its accumulators never start afresh, so a sum that is too long for them is split further.
static const char *schedule_gradient(const cg_facts *facts, const cg_traits *traits,
                                     cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (recipe->finish && recipe->finish != CG_FINISH_STEP && recipe->finish != CG_FINISH_ATOMIC)
        return "this loop takes finish=step or finish=atomic";
    const char *reason = cg_schedule_tiles(facts, traits, design);
    while (!reason && design->schedule.chunk) {
        if (recipe->split < 2 || recipe->split > CG_MAX_SPLIT / 2 ||
            recipe->schedule == CG_SCHEDULE_STREAM_K)
            return "its sums would be too long";
        recipe->split *= 2;
        reason = cg_schedule_tiles(facts, traits, design);
    }
    return reason;
}

static const char *schedule_patch(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design) {
    return (traits->contraction->filters ? schedule_filter : schedule_gradient)(facts, traits,
                                                                                design);
}

static cg_paths paths(const cg_contraction *seen, const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    return cg_paths_along(CG_N, seen->axes[CG_N].length, design->recipe.tile[1],
                          schedule->tiles_n) |
           cg_paths_of_schedule(design) | cg_path_if(schedule->share > 1, CG_PATH_DEEP);
}

static int64_t pipeline_depth(const cg_contraction *seen, const cg_design *design) {
    (void)seen;
    return design->recipe.tile[2];
}

const cg_method cg_patch_method = {
    .name = "patch",
    .can = CG_TAKES_GROUPS | CG_KEEPS_GROUPS_WHOLE | CG_SPLITS_K | CG_STORES_EACH_K_STEP,
    .design = design_patch,
    .emit = cg_emit_patches,
    .schedule = schedule_patch,
    .costs = cg_patch_costs,
    .paths = paths,
    .pipeline_depth = pipeline_depth,
};
