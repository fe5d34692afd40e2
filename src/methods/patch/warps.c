#include "methods/patch/warps.h"

#include "parts/occupancy.h"

enum { BANK_BYTES = 128, WORD_BYTES = 4, OTHER_REGISTERS = 44 };

// For a block of rows in each of a warp's groups. A weights pass also keeps where the rows lie.
static int block_registers(const cg_contraction *seen, const cg_design *design,
                           const cg_cells *cells) {
    int sums =
        cg_warp_groups(design, cells) * cells->col_blocks * cg_accumulator_bytes(design->multiply);
    return sums + (seen->filters ? 0 : cells->operand_bytes / 2);
}

int cg_most_row_blocks(const cg_facts *facts, const cg_contraction *seen, const cg_design *design,
                       const cg_cells *cells) {
    enum { FEW = 32, MANY = 64, MOST_OF_GRADIENT = 176 };
    int limit = cg_register_limit(facts, design);
    int64_t spare = seen->filters
                        ? cg_min(limit - FEW - limit % FEW, MANY)
                        : cg_min(limit - OTHER_REGISTERS - 2 * cells->col_blocks, MOST_OF_GRADIENT);
    return (int)spare / block_registers(seen, design, cells);
}

cg_warp_share cg_share_gradient(const cg_facts *facts, const cg_contraction *seen,
                                const cg_design *design, const cg_cells *cells) {
    int most = cg_most_row_blocks(facts, seen, design, cells);
    int blocks = cg_gradient_blocks(cells);
    for (int parts = 1; parts <= cg_group_warps(design, cells); parts *= 2)
        if (cg_ceil_div(blocks, parts) <= most)
            return (cg_warp_share){cg_warp_groups(design, cells), (int)cg_ceil_div(blocks, parts),
                                   parts};
    return (cg_warp_share){0};
}

int cg_visits_ahead(const cg_facts *facts, const cg_contraction *seen, const cg_design *design,
                    const cg_cells *cells, int input) {
    enum { MOST_RUNS = 12, MOST_VISITS = 6, LEAST_WORDS = 16, MOST_WORDS = 64, PLACE_WORDS = 2 };
    const cg_staging *staging = &cells->inputs[input];
    int spare = cg_register_limit(facts, design) - OTHER_REGISTERS;
    // Only a weights pass holds its accumulators while it loads a patch.
    if (!seen->filters)
        spare -= cg_share_gradient(facts, seen, design, cells).row_blocks *
                 block_registers(seen, design, cells);
    int64_t load_words =
        cg_ceil_div(cg_bytes_of(seen->operands[input].type, staging->vector), WORD_BYTES) +
        cg_has(seen, cg_zero_of(input));
    int runs = staging->is_along_x ? 1 : cg_turns_of(staging);
    int loads = staging->run / (staging->is_along_x ? 1 : staging->vector);
    int64_t fitting = cg_min(cg_max(spare, LEAST_WORDS), MOST_WORDS) /
                      (runs * (loads * load_words + PLACE_WORDS));
    return (int)cg_max(cg_min(fitting, cg_min(MOST_RUNS / runs, MOST_VISITS)), 1);
}

int cg_b_patch_start(int count) {
    return (int)cg_round_up((int64_t)count * WORD_BYTES, BANK_BYTES);
}

int cg_b_plane_bytes(const cg_cells *cells, int count) {
    return (int)cg_round_up((int64_t)count * cg_cell_bytes(cells, CLGEMM_B), BANK_BYTES);
}

int cg_a_patch_start(const cg_contraction *seen, const cg_cells *cells, int count) {
    enum { FILTER_BLOCK_BYTES = 2 * CG_PIECE_BYTES * CG_BLOCK_COLS };
    int64_t end =
        seen->filters
            ? (int64_t)cg_window_blocks(cells) *
                      (cells->groups * cells->col_blocks * FILTER_BLOCK_BYTES + 2 * WORD_BYTES) +
                  WORD_BYTES
            : cg_b_patch_start(count) +
                  (int64_t)cells->groups * (cg_b_plane_bytes(cells, count) + CG_PLANE_SKEW);
    return (int)cg_round_up(end, BANK_BYTES);
}
