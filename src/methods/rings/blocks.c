#include "methods/rings/blocks.h"

enum { BLOCK_ROWS = 16, BLOCK_COLS = 8, PIECE_BYTES = 16, LANE_RUN = 4 };

const char *cg_check_block_rings(const cg_traits *traits) {
    const cg_input_traits *b = &traits->inputs[CLGEMM_B];
    if (b->bits < 16 || b->dequantised || b->vector < LANE_RUN)
        return "against a block format, it needs plain floats in aligned vectors of four";
    return NULL;
}

// There are only two cases, so that pitches share programs: that of a dense matrix whose k is a
// multiple of the longest block, and that of any block.
static int row_alignment(const cg_contraction *contraction) {
    const cg_operand *a = &contraction->operands[CLGEMM_A];
    int64_t steps = a->origin | a->matrix_stride;
    for (int axis = CG_BATCH; axis <= CG_M; axis++)
        for (int d = 0; d < contraction->axes[axis].dims; d++) steps |= a->stride[axis][d];
    int64_t grain = steps % CG_LONGEST_BLOCK ? cg_block_of(a->type)->elements : CG_LONGEST_BLOCK;
    return cg_power_of_two_in(cg_bytes_of(a->type, grain), (int)cg_min(a->alignment, PIECE_BYTES));
}

int cg_route_blocks(const cg_traits *traits, cg_design *design) {
    cg_route *a = &design->routes[CLGEMM_A];
    cg_route *b = &design->routes[CLGEMM_B];
    int alignment = row_alignment(traits->contraction);
    int64_t bytes = cg_bytes_of(traits->inputs[CLGEMM_A].type, CG_LONGEST_BLOCK);
    int pieces = (int)cg_ceil_div(bytes + PIECE_BYTES - alignment, PIECE_BYTES);
    a->pitch = (pieces | 1) * PIECE_BYTES; // eight rows then lie in different banks
    a->tile_bytes = BLOCK_ROWS * a->pitch;
    a->stays_stored = a->scales_accumulators = true;
    *b = (cg_route){.k_major = true, .planes = 1, .vector = LANE_RUN};
    b->loads = design->recipe.tile[1] * CG_LONGEST_BLOCK / LANE_RUN / CG_WARP;
    return alignment;
}

int cg_registers_beside_blocks(const cg_design *design) {
    enum { FRAGMENTS = 32, SUMS = 12 };
    return design->recipe.tile[1] / BLOCK_COLS * (FRAGMENTS + SUMS);
}
