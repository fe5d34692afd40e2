#include "parts/mma.h"

#include "parts/mma_ptx.h"
#include "parts/mma_vendor.h"

enum { FMA_LANE_COLUMNS = 8, MAX_ACCUMULATOR_WORDS = 256 };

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
    return cg_sums_in_f16(design) && design->acc_run < 2 ? "sums in f16 take columns in pairs"
                                                         : NULL;
}

// In each 16 x 8 block, a lane of mma.sync or wgmma holds two columns of two rows.
static const char *divide_into_blocks(cg_design *design, int rows, int cols) {
    design->acc_rows = 2 * rows / design->shape[0];
    design->acc_runs = cols / design->shape[1];
    design->acc_run = 2;
    if (design->recipe.mma != CG_MMA_WGMMA) return NULL;
    if (cols > 256 || design->recipe.warps[1] != 1)
        return "wgmma spans the tile's n, of at most 256";
    return cg_operand_multiply(design->multiply) == CG_MUL_INT8 && cols > 24 && cols % 16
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
    if (cg_accumulator_registers(design) > MAX_ACCUMULATOR_WORDS)
        return "a work-item would have too many accumulators";
    return NULL;
}

bool cg_mma_reads(const cg_design *design, int input, bool k_major) {
    int bits = cg_multiply_bits(design->multiply);
    switch (design->recipe.mma) {
    case CG_MMA_FMA: return !k_major;
    case CG_MMA_SYNC: return k_major || bits >= 16;
    case CG_MMA_WGMMA: return k_major || (bits == 16 && design->recipe.tile[input] % 16 == 0);
    default: return k_major;
    }
}

// A swizzle is an exclusive or. A kernel can add a constant to a swizzled offset only if that
// causes no carry, which holds for pieces of a line of these sizes.
static bool suits_swizzle(int bytes) {
    return bytes % CG_BANK_BYTES == 0 || cg_is_power_of_two(bytes);
}

// Where ldmatrix does not serve, mma.sync's fragments are read element by element.
static bool reads_elements(const cg_design *design, int input) {
    int bits = cg_multiply_bits(design->multiply);
    return design->recipe.mma == CG_MMA_SYNC &&
           (bits == 64 || (bits == 32 && !design->routes[input].local_k_major));
}

void cg_mma_lay_out(cg_design *design, int input, int line_bytes) {
    const cg_recipe *recipe = &design->recipe;
    cg_route *route = &design->routes[input];
    route->pitch = line_bytes;
    if (cg_has_producer(design)) route->pitch = (int)cg_round_up(line_bytes, CG_TMA_LINE_BYTES);
    // Warpgroups and DPAS have layouts of their own. fma reads one line at a time, so it needs
    // padding only against the conflicts of a feed through registers.
    if (cg_has_producer(design) || recipe->mma == CG_MMA_DPAS ||
        (recipe->mma == CG_MMA_FMA && route->feed == CG_FEED_ASYNC))
        return;
    // The lines that are read together must spread over one row of the banks.
    enum { ELEMENT_LINES = 4, MATRIX_LINES = 8 };
    int apart = CG_BANK_BYTES / (reads_elements(design, input) ? ELEMENT_LINES : MATRIX_LINES);
    int parts = route->local_k_major ? recipe->slices : recipe->warps[input];
    if (recipe->mma == CG_MMA_SYNC && route->k_major == route->local_k_major &&
        line_bytes >= apart && suits_swizzle(line_bytes) && suits_swizzle(line_bytes / parts))
        route->swizzle = apart;
    else
        route->pitch += apart;
}

void cg_add_lanes(const cg_emitter *emitter) {
    cg_define(emitter, "LANE_COLS", FMA_LANE_COLUMNS);
    cg_define(emitter, "ROW_RUN", cg_row_run(emitter->design));
    cg_add_part(emitter, "mma/lanes");
}

void cg_add_outer_products(const cg_emitter *emitter) {
    bool in_f16 = cg_sums_in_f16(emitter->design);
    if (in_f16) cg_define(emitter, "F16_SUM_DEPTH", CG_F16_SUM_DEPTH);
    cg_add_lanes(emitter);
    cg_add_part(emitter, in_f16 ? "mma/outer_f16" : "mma/outer");
}

static void add_plain_mma(const cg_emitter *emitter) {
    if (cg_sums_in_f16(emitter->design)) {
        cg_add_outer_products(emitter);
        cg_add_part(emitter, "mma/fma_f16");
        return;
    }
    cg_add_lanes(emitter);
    cg_add_part(emitter, emitter->design->recipe.mma == CG_MMA_DOT ? "mma/dot" : "mma/fma");
}

void cg_add_mma(const cg_emitter *emitter) {
    cg_add_part(emitter, "mma/tile");
    switch (emitter->design->recipe.mma) {
    case CG_MMA_SYNC:
        cg_add_part(emitter, "mma/blocks");
        cg_add_part(emitter, "mma/ldmatrix");
        cg_add_mma_sync(emitter);
        for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
            cg_define_for(emitter, input, "READS_ELEMENTS", reads_elements(emitter->design, input));
            cg_add_part_for(emitter, input, "mma/sync_fragments");
        }
        cg_add_part(emitter, "mma/sync");
        if (emitter->design->acc_run > 2) cg_add_part(emitter, "mma/long_runs");
        break;
    case CG_MMA_WGMMA:
        cg_define_wgmma(emitter);
        cg_add_part(emitter, "mma/blocks");
        cg_add_part(emitter, "mma/wgmma");
        break;
    case CG_MMA_FMA:
    case CG_MMA_DOT: add_plain_mma(emitter); break;
    default: cg_add_vendor_mma(emitter);
    }
}
