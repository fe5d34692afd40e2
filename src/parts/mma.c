// What each multiplying instruction asks of a tile.
#include "catalog/loops.h"

enum { FMA_LANE_COLUMNS = 8, MAX_ACCUMULATOR_WORDS = 256, BANK_BYTES = 128 };

static const char *divide_among_lanes(cg_design *design, int rows, int cols) {
    int lanes = design->recipe.lanes;
    if (lanes < 2 * FMA_LANE_COLUMNS || !cg_is_power_of_two(lanes))
        return "lanes must be a power of two, 16 or more";
    if (rows % (lanes / FMA_LANE_COLUMNS) || cols % FMA_LANE_COLUMNS)
        return "the lanes do not divide a sub-group's tile";
    design->acc_rows = rows / (lanes / FMA_LANE_COLUMNS);
    design->acc_run =
        cg_power_of_two_in(cols / FMA_LANE_COLUMNS, 16 / cg_accumulator_bytes(design->multiply));
    design->acc_runs = cols / FMA_LANE_COLUMNS / design->acc_run;
    return NULL;
}

// In each 16 x 8 block, a lane of mma.sync or wgmma holds two columns of two rows.
static const char *divide_into_blocks(cg_design *design, int rows, int cols) {
    design->acc_rows = 2 * rows / design->shape[0];
    design->acc_runs = cols / design->shape[1];
    design->acc_run = 2;
    if (design->recipe.mma != CG_MMA_WGMMA)
        return cols % 16 && design->recipe.loop == CG_LOOP_STAGED
                   ? "a warp reads B 16 columns at a time"
                   : NULL;
    if (cols > 256 || design->recipe.warps[1] != 1)
        return "wgmma spans the tile's n, of at most 256";
    return design->multiply == CG_MUL_INT8 && cols > 24 && cols % 16
               ? "integer wgmma needs n in sixteens"
               : NULL;
}

const char *cg_design_accumulators(cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    if (recipe->tile[0] % (recipe->warps[0] * design->shape[0]) ||
        recipe->tile[1] % (recipe->warps[1] * design->shape[1]) ||
        recipe->tile[2] % (recipe->slices * design->shape[2]))
        return "the sub-groups' instructions do not divide the tile";
    int rows = recipe->tile[0] / recipe->warps[0];
    int cols = recipe->tile[1] / recipe->warps[1];
    const char *reason = NULL;
    switch (recipe->mma) {
    case CG_MMA_FMA:
    case CG_MMA_DOT: reason = divide_among_lanes(design, rows, cols); break;
    case CG_MMA_SYNC:
    case CG_MMA_WGMMA: reason = divide_into_blocks(design, rows, cols); break;
    default: reason = cg_vendor_accumulators(design, rows, cols);
    }
    if (reason) return reason;
    if (cg_accumulators(design) * cg_accumulator_bytes(design->multiply) / 4 >
        MAX_ACCUMULATOR_WORDS)
        return "a work-item would have too many accumulators";
    return NULL;
}

bool cg_mma_reads(const cg_design *design, int input, bool k_major) {
    int bits = cg_multiply_bits(design->multiply);
    switch (design->recipe.mma) {
    case CG_MMA_FMA: return !k_major;
    case CG_MMA_SYNC: return k_major || bits >= 16;
    case CG_MMA_WGMMA:
        return k_major || (bits == 16 && design->recipe.tile[input] * 2 % CG_SWIZZLE_BYTES == 0);
    default: return k_major;
    }
}

// Whether a sub-group's part of a line, of `bytes`, starts where adding to an offset cannot carry.
static bool suits_shuffling(int bytes) {
    return bytes % BANK_BYTES == 0 || cg_is_power_of_two(bytes);
}

void cg_mma_lay_out(cg_design *design, int input, int line_bytes) {
    const cg_recipe *recipe = &design->recipe;
    cg_route *route = &design->routes[input];
    int bits = cg_multiply_bits(design->multiply);
    route->pitch = line_bytes;
    // These two have layouts of their own, and outer products read one line at a time.
    if (recipe->mma == CG_MMA_WGMMA || recipe->mma == CG_MMA_DPAS ||
        (recipe->mma == CG_MMA_FMA && route->feed == CG_FEED_ASYNC))
        return;
    // Some fragments are read element by element, four lines at a time.
    bool by_element =
        recipe->mma == CG_MMA_SYNC && (bits == 64 || (bits == 32 && !route->local_k_major));
    int apart = by_element ? 32 : 16;
    int parts = route->local_k_major ? recipe->slices : recipe->warps[input];
    if (recipe->mma == CG_MMA_SYNC && route->k_major == route->local_k_major &&
        line_bytes >= apart && suits_shuffling(line_bytes) && suits_shuffling(line_bytes / parts))
        route->shuffle = apart;
    else
        route->pitch += apart;
}
