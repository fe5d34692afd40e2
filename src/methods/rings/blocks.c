#include "methods/rings/blocks.h"

#include "methods/rings/instruction.h"
#include "parts/blocks.h"

enum { LANE_RUN = 4 };

const char *cg_check_block_rings(const cg_traits *traits) {
    const cg_input_traits *b = &traits->inputs[CLGEMM_B];
    if (b->bits < 16 || b->dequantised || b->vector < LANE_RUN)
        return "against a block format, it needs plain floats in aligned vectors of four";
    return NULL;
}

void cg_route_blocks(const cg_traits *traits, cg_design *design) {
    cg_route *a = &design->routes[CLGEMM_A];
    cg_route *b = &design->routes[CLGEMM_B];
    a->pitch = cg_pitch_in_slot(traits->contraction);
    a->tile_bytes = BLOCK_ROWS * a->pitch;
    a->stays_stored = a->scales_accumulators = true;
    *b = (cg_route){.k_major = true, .planes = 1, .vector = LANE_RUN};
    b->loads = design->recipe.tile[1] * CG_LONGEST_BLOCK / LANE_RUN / CG_WARP;
}

int cg_registers_beside_blocks(const cg_design *design) {
    enum { FRAGMENTS = 32, SUMS = 12 };
    return design->recipe.tile[1] / BLOCK_COLS * (FRAGMENTS + SUMS);
}

int cg_registers_of_loads(const cg_traits *traits, const cg_design *design) {
    return design->routes[CLGEMM_B].loads * LANE_RUN * traits->inputs[CLGEMM_B].bits / 32;
}

// Each warp that has a share of k reads a line of B for each column in use. The cycles for such a
// line were fitted on an H200.
static double lines_of_b(const cg_traits *traits, const cg_design *design) {
    int64_t warps =
        cg_min(design->items / CG_WARP, cg_ceil_div(traits->length[CG_K], CG_LONGEST_BLOCK));
    return (double)(warps * cg_min(design->recipe.tile[1], traits->length[CG_N]));
}

double cg_cycles_before_blocks(const cg_traits *traits, const cg_design *design) {
    enum { FOR_FIRST_LOADS = 16 }; // nothing hides them
    return FOR_FIRST_LOADS * lines_of_b(traits, design);
}

// A row longer than q4_k's takes more copies and more reads of local memory. The price was fitted,
// not counted.
static int instructions_for_length(const cg_design *design) {
    enum { USUAL_PITCH = 144 };
    static const double for_a_byte = 0.75;
    return (int)(for_a_byte * (double)cg_max(design->routes[CLGEMM_A].pitch - USUAL_PITCH, 0));
}

// The loop is bound by its instructions, which were counted in the assembly for Hopper.
double cg_cycles_for_blocks(const cg_traits *traits, const cg_design *design) {
    enum {
        FOR_A_SLOT = 220,
        FOR_A_GROUP = 4,
        FOR_HIGH_BITS = 100,
        FOR_A_TABLE = 250,
        FOR_SKEW = 100
    };
    enum { FOR_MINS = 40, FOR_PRODUCTS = 40, FOR_LOADS_OF_B = 150 }; // the last two, for 8 columns
    enum { CYCLES_FOR_A_LINE = 3 };
    static const double cycles_for_each = 0.5;
    const cg_block_format *format = cg_block_of(traits->inputs[CLGEMM_A].type);
    int groups = CG_LONGEST_BLOCK / format->group;
    int col_blocks = design->recipe.tile[1] / BLOCK_COLS;
    int row_blocks = design->recipe.tile[0] / BLOCK_ROWS;
    int slot = FOR_A_SLOT + groups * FOR_A_GROUP + (format->code.high.bits ? FOR_HIGH_BITS : 0) +
               (format->table ? FOR_A_TABLE : 0) +
               (cg_row_alignment(traits->contraction) < LANE_RUN ? FOR_SKEW : 0) +
               (format->min_sign ? FOR_MINS : 0) + instructions_for_length(design) +
               col_blocks * (FOR_PRODUCTS + groups * FOR_A_GROUP);
    int warps = design->items / CG_WARP;
    return cycles_for_each * warps * (row_blocks * slot + col_blocks * FOR_LOADS_OF_B) +
           CYCLES_FOR_A_LINE * lines_of_b(traits, design);
}
