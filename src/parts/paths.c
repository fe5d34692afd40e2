#include "parts/paths.h"

#include "parts/split_k.h"

cg_paths cg_paths_along(int axis, int64_t length, int64_t unit, int64_t tiles) {
    return cg_path_if(length >= unit, CG_PATH_WHOLE + axis - CG_M) |
           cg_path_if(length % unit != 0, CG_PATH_RAGGED + axis - CG_M) |
           cg_path_if(tiles > 1, CG_PATH_SEVERAL + axis - CG_M);
}

cg_paths cg_paths_of_edges(const cg_design *design, const int *units) {
    const cg_schedule *schedule = &design->schedule;
    const int64_t tiles[] = {schedule->tiles_m, schedule->tiles_n, schedule->k_steps};
    cg_paths paths = 0;
    for (int i = 0; i < CG_COUNT(tiles); i++)
        paths |= cg_paths_along(CG_M + i, design->covered[i], units[i], tiles[i]);
    bool is_whole = cg_takes(paths, CG_PATH_WHOLE) && cg_takes(paths, CG_PATH_WHOLE + 1);
    return paths | cg_path_if(is_whole, CG_PATH_WHOLE_TILE) |
           cg_path_if(schedule->k_steps == 0, CG_PATH_NO_K);
}

static cg_paths of_splitting(const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    if (!cg_is_split(design)) return 0;
    bool reduces = design->recipe.finish == CG_FINISH_STEP &&
                   !cg_method_can(&design->recipe, CG_REDUCES_BY_VECTORS);
    bool straddles = schedule->tiles - schedule->whole > 1 && schedule->span % schedule->share != 0;
    return cg_path_if(schedule->whole > 0 || schedule->parts == 1, CG_PATH_UNSPLIT) |
           cg_path_if(schedule->parts > 1, CG_PATH_SPLIT) |
           cg_path_if(straddles, CG_PATH_STRADDLE) |
           cg_path_if(reduces && schedule->reduction.ways > 1, CG_PATH_REDUCTION_WAYS) |
           cg_path_if(reduces &&
                          schedule->parts > (int64_t)CG_REDUCTION_LOADS * schedule->reduction.ways,
                      CG_PATH_REDUCTION_ROUNDS);
}

static cg_paths of_order(const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    int order = design->recipe.order;
    bool has_bands = (order == CG_ORDER_BANDED || order == CG_ORDER_SNAKE) &&
                     schedule->tiles_m > design->recipe.band;
    return cg_path_if(cg_max(schedule->whole, schedule->workers) > cg_whole_grid(design),
                      CG_PATH_REPEATS) |
           cg_path_if(has_bands, CG_PATH_BANDS) |
           cg_path_if(has_bands && schedule->tiles_m % design->recipe.band != 0,
                      CG_PATH_SHORT_BAND);
}

cg_paths cg_paths_of_schedule(const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    return of_splitting(design) | of_order(design) |
           cg_path_if(cg_longest_main_loop(schedule) < cg_most_k_steps(schedule), CG_PATH_CHUNKS);
}

static cg_paths of_pipeline(const cg_design *design) {
    int64_t stages = cg_max(design->recipe.stages, 1);
    return cg_path_if(design->schedule.share < stages, CG_PATH_SHALLOW) |
           cg_path_if(cg_longest_main_loop(&design->schedule) > stages, CG_PATH_DEEP);
}

cg_paths cg_usual_paths(const cg_contraction *seen, const cg_design *design) {
    (void)seen;
    return cg_paths_of_edges(design, design->recipe.tile) | cg_paths_of_schedule(design) |
           of_pipeline(design);
}
