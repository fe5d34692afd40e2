#include "methods/cpu/checking.h"

#include "methods/cpu/blocks.h"
#include "parts/paths.h"

enum {
    ROW_BLOCKS = CG_PATH_OWN,
    NARROW_TILE,
    PATCH_COLS,                                    // a bit for each quarter of a panel
    PATCH_ROWS = PATCH_COLS + CG_CPU_PATCH_WIDTHS, // and for each third of a strip
};

// Follows multiply_patch() in patch.cl, which has a copy of the microkernel for each size of edge.
static cg_paths of_patches(const cg_recipe *recipe, int64_t rows, int64_t cols) {
    int64_t strip = recipe->warps[0];
    int64_t panel = recipe->warps[1];
    int64_t vectors = cg_ceil_div(cols, recipe->lanes);
    int64_t last_rows = (rows - 1) % strip + 1;
    int64_t last_vectors = (vectors - 1) % panel + 1;
    bool is_wide = vectors >= panel;
    return cg_path_if(!is_wide, NARROW_TILE) |
           cg_path_if(true, PATCH_COLS + (int)((CG_CPU_PATCH_WIDTHS * last_vectors - 1) / panel)) |
           cg_path_if(is_wide, PATCH_COLS + CG_CPU_PATCH_WIDTHS - 1) |
           cg_path_if(is_wide, PATCH_ROWS + (int)((CG_CPU_PATCH_HEIGHTS * last_rows - 1) / strip)) |
           cg_path_if(is_wide && rows >= strip, PATCH_ROWS + CG_CPU_PATCH_HEIGHTS - 1);
}

// Follows tile_of() in tile.cl, and block_depth() in panels.cl.
static cg_paths of_blocks(const cg_contraction *seen, const cg_design *design) {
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
            deepest = cg_min(CG_CPU_IN_PLACE_DEEPENING * deepest, CG_CPU_B_BYTES / line_bytes);
        const int64_t rows[] = {cg_min(height, m), (m - 1) % height + 1};
        const int64_t cols[] = {cg_min(width, n), (n - 1) % width + 1};
        for (int i = 0; i < 4; i++) paths |= of_patches(recipe, rows[i / 2], cols[i % 2]);
        paths |= cg_path_if(rows[0] > cg_cpu_block_rows(recipe), ROW_BLOCKS);
    }
    int64_t k = seen->axes[CG_K].length;
    return paths |
           cg_path_if(cg_min(design->schedule.share * recipe->tile[2], k) <= deepest,
                      CG_PATH_SHALLOW) |
           cg_path_if(cg_min(cg_longest_main_loop(&design->schedule) * recipe->tile[2], k) >
                          deepest,
                      CG_PATH_DEEP);
}

// Tiles are sized when the kernel runs, so the edges that matter are those of strips and vectors.
cg_paths cg_cpu_paths(const cg_contraction *seen, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const int units[] = {recipe->warps[0], recipe->lanes, cg_cpu_turn_depth(seen, design)};
    return cg_paths_of_edges(design, units) | cg_paths_of_schedule(design) |
           of_blocks(seen, design);
}

int64_t cg_cpu_pipeline_depth(const cg_contraction *seen, const cg_design *design) {
    bool is_in_place = design->recipe.stages > 1 && cg_cpu_a_is_in_place(seen, design);
    return (int64_t)cg_cpu_block_depth(seen, design) *
           (is_in_place ? CG_CPU_IN_PLACE_DEEPENING : 1);
}

// With few tiles, each has two blocks of rows; with many, two strips. The shift adds part of a
// panel.
void cg_cpu_shrink_tile(int tiles_m, int shift, cg_recipe *recipe) {
    int rows = 2 * (tiles_m > 2 ? recipe->warps[0] : cg_cpu_block_rows(recipe));
    int panels = tiles_m == 2 ? 1 : 2;
    int vectors = panels * recipe->warps[1] + shift % recipe->warps[1];
    recipe->tile[0] = (int)cg_min(recipe->tile[0], rows);
    recipe->tile[1] = (int)cg_min(recipe->tile[1], (int64_t)vectors * recipe->lanes);
}
