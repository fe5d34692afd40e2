#include "runtime/paths.h"

#include "methods/cpu/blocks.h"

static cg_paths along(int axis, int64_t length, int64_t unit, int64_t tiles) {
    return cg_path_if(length >= unit, CG_PATH_WHOLE + axis - CG_M) |
           cg_path_if(length % unit != 0, CG_PATH_RAGGED + axis - CG_M) |
           cg_path_if(tiles > 1, CG_PATH_SEVERAL + axis - CG_M);
}

// The packed loop sizes its tiles when it runs, so its edges are those of strips and vectors.
static cg_paths of_edges(const cg_contraction *seen, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_schedule *schedule = &design->schedule;
    const cg_strips *strips = &design->strips;
    const int in_registers[] = {recipe->warps[0], recipe->lanes, recipe->lanes};
    const int *units = recipe->loop == CG_LOOP_PACKED ? in_registers : recipe->tile;
    const int64_t tiles[] = {schedule->tiles_m, schedule->tiles_n, schedule->steps};
    cg_paths paths = 0;
    for (int axis = CG_M; axis <= CG_K; axis++) {
        bool is_cut = strips->pixels && strips->axis == axis;
        paths |= along(axis, is_cut ? strips->count * strips->pixels : seen->axes[axis].length,
                       units[axis - CG_M], tiles[axis - CG_M]);
        if (!is_cut) continue;
        int64_t height = seen->axes[axis].size[1];
        paths |= cg_path_if(height >= strips->pixels, CG_PATH_WHOLE_STRIP) |
                 cg_path_if(height % strips->pixels != 0, CG_PATH_SHORT_STRIP);
    }
    bool is_whole = cg_takes(paths, CG_PATH_WHOLE) && cg_takes(paths, CG_PATH_WHOLE + 1);
    return paths | cg_path_if(is_whole, CG_PATH_WHOLE_TILE) |
           cg_path_if(seen->axes[CG_K].length == 0, CG_PATH_NO_K);
}

static cg_paths of_splitting(const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    if (!cg_is_split(design)) return 0;
    bool joins = design->recipe.finish == CG_FINISH_STEP && design->recipe.loop != CG_LOOP_PACKED;
    bool straddles = schedule->tiles - schedule->whole > 1 && schedule->span % schedule->share != 0;
    return cg_path_if(schedule->whole > 0 || schedule->parts == 1, CG_PATH_UNSPLIT) |
           cg_path_if(schedule->parts > 1, CG_PATH_SPLIT) |
           cg_path_if(straddles, CG_PATH_STRADDLE) |
           cg_path_if(joins && schedule->join_ways > 1, CG_PATH_JOIN_WAYS) |
           cg_path_if(joins && schedule->parts > (int64_t)CG_JOIN_LOADS * schedule->join_ways,
                      CG_PATH_JOIN_ROUNDS);
}

static cg_paths of_order(const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    int order = design->recipe.order;
    bool has_bands = (order == CG_ORDER_BANDED || order == CG_ORDER_SNAKE) &&
                     schedule->tiles_m > design->recipe.band;
    return cg_path_if(cg_max(schedule->whole, schedule->workers) > schedule->groups,
                      CG_PATH_REPEATS) |
           cg_path_if(has_bands, CG_PATH_BANDS) |
           cg_path_if(has_bands && schedule->tiles_m % design->recipe.band != 0,
                      CG_PATH_SHORT_BAND);
}

// The most steps that one run of the main loop takes.
static int64_t most_steps(const cg_schedule *schedule) {
    return cg_min(cg_most_steps(schedule), schedule->chunk ? schedule->chunk : CG_HUGE);
}

static cg_paths of_pipeline(const cg_design *design) {
    int64_t stages = cg_max(design->recipe.stages, 1);
    return cg_path_if(design->schedule.share < stages, CG_PATH_SHALLOW) |
           cg_path_if(most_steps(&design->schedule) > stages, CG_PATH_DEEP);
}

// As multiply_patch() in cl/methods/cpu/patch.cl chooses among its copies, for a tile of this size.
static cg_paths of_patches(const cg_recipe *recipe, int64_t rows, int64_t cols) {
    int64_t strip = recipe->warps[0];
    int64_t panel = recipe->warps[1];
    int64_t vectors = cg_ceil_div(cols, recipe->lanes);
    int64_t last_rows = (rows - 1) % strip + 1;
    int64_t last_vectors = (vectors - 1) % panel + 1;
    bool is_wide = vectors >= panel;
    return cg_path_if(!is_wide, CG_PATH_NARROW_TILE) |
           cg_path_if(true, CG_PATH_PATCH_COLS + (int)((4 * last_vectors - 1) / panel)) |
           cg_path_if(is_wide, CG_PATH_PATCH_COLS + 3) |
           cg_path_if(is_wide, CG_PATH_PATCH_ROWS + (int)((3 * last_rows - 1) / strip)) |
           cg_path_if(is_wide && rows >= strip, CG_PATH_PATCH_ROWS + 2);
}

// As tile_of() and block_depth() in cl/methods/cpu.
static cg_paths of_cpu_tiles(const cg_contraction *seen, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    int64_t m = seen->axes[CG_M].length;
    int64_t n = seen->axes[CG_N].length;
    int64_t height = cg_round_up(cg_ceil_div(m, design->schedule.tiles_m), recipe->warps[0]);
    int64_t width = cg_round_up(cg_ceil_div(n, design->schedule.tiles_n), recipe->lanes);
    int64_t deepest = cg_cpu_block_depth(seen, design);
    cg_paths paths = 0;
    if (cg_cpu_form_of(seen, recipe) == CG_CPU_PANELS) {
        int64_t line_bytes = cg_round_up(width, (int64_t)recipe->warps[1] * recipe->lanes) *
                             cg_accumulator_bytes(design->multiply);
        if (cg_cpu_a_is_in_place(seen, design))
            deepest = cg_min(4 * deepest, CG_PACKED_B_BYTES / line_bytes);
        const int64_t rows[] = {cg_min(height, m), (m - 1) % height + 1};
        const int64_t cols[] = {cg_min(width, n), (n - 1) % width + 1};
        for (int i = 0; i < 4; i++) paths |= of_patches(recipe, rows[i / 2], cols[i % 2]);
        paths |= cg_path_if(rows[0] > cg_cpu_block_rows(recipe), CG_PATH_ROW_BLOCKS);
    }
    int64_t k = seen->axes[CG_K].length;
    return paths |
           cg_path_if(cg_min(design->schedule.share * recipe->tile[2], k) <= deepest,
                      CG_PATH_SHALLOW) |
           cg_path_if(cg_min(most_steps(&design->schedule) * recipe->tile[2], k) > deepest,
                      CG_PATH_DEEP);
}

static cg_paths of_totals(const cg_contraction *seen, const cg_design *design) {
    cg_paths paths = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (!cg_has(seen, cg_sums_of(input))) continue;
        bool has_parts = cg_parts_of_totals(design, input) > 1;
        paths |= cg_path_if(design->totals[input].ways > 1, CG_PATH_TOTAL_WAYS + input) |
                 cg_path_if(true, (has_parts ? CG_PATH_TOTAL_PARTS : CG_PATH_TOTAL_WHOLE) + input);
    }
    return paths;
}

cg_paths cg_paths_of_product(const cg_contraction *seen, const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    cg_paths paths =
        cg_path_if(true, CG_PATH_ANY) | of_edges(seen, design) | of_totals(seen, design);
    if (design->recipe.loop == CG_LOOP_PLAIN)
        return paths |
               cg_path_if(schedule->tiles > schedule->groups * design->items, CG_PATH_REPEATS);
    paths |= of_splitting(design) | of_order(design) |
             cg_path_if(most_steps(schedule) < cg_most_steps(schedule), CG_PATH_CHUNKS);
    return paths | (design->recipe.loop == CG_LOOP_PACKED ? of_cpu_tiles(seen, design)
                                                          : of_pipeline(design));
}

// A work-item gathers vectors of a line.
static cg_paths of_copy(const cg_copy *copy) {
    const cg_contraction *contraction = &copy->contraction;
    int vector = CG_DEFAULT_ALIGNMENT * 8 / clgemm_type_bits(contraction->operands[CLGEMM_A].type);
    return along(CG_K, contraction->axes[copy->to_k_major ? CG_K : CG_M].length, vector, 1);
}

cg_paths cg_paths_of_step(const cg_steps *steps, int index, cg_paths product) {
    if (index < steps->copy_count)
        return cg_path_if(true, CG_PATH_ANY) | of_copy(&steps->copies[index]);
    return index == steps->product ? product : cg_path_if(index < steps->product, CG_PATH_ANY);
}
