#include "methods/mixed/expanding.h"

enum { MMA_K = 16, FRAGMENT_PAIRS = 4, WIDE_TILE = 128, MOST_CONSUMERS = 4 };

static bool has_bytes(const cg_contraction *contraction) {
    return clgemm_type_bits(contraction->operands[CLGEMM_A].type) == 8;
}

int cg_group_k(const cg_contraction *contraction) {
    return cg_power_of_two_in(cg_quantiser_depth(contraction, CLGEMM_A), CG_SLICE_K);
}

static int consumers_on_a_unit(const cg_recipe *recipe) {
    return recipe->warps[0] * recipe->slices * recipe->occupancy;
}

// Two consumers of a narrow tile have short k-steps, and the registers to load further ahead.
int cg_held_groups(const cg_contraction *contraction, const cg_design *design) {
    bool is_short = design->recipe.tile[1] < WIDE_TILE && consumers_on_a_unit(&design->recipe) <= 2;
    return is_short ? CG_SLICE_K / cg_group_k(contraction) : 1;
}

static clgemm_type operand_type(const cg_design *design) {
    return design->multiply == CG_MUL_F16 ? CLGEMM_F16 : CLGEMM_BF16;
}

// The multiply-adds that scale a pair of weights.
static int scaling_terms(const cg_contraction *contraction, const cg_design *design) {
    if (!cg_scales_elements(contraction, CLGEMM_A)) return 0;
    return contraction->operands[CLGEMM_A_SCALE].type == operand_type(design) ? 1 : 2;
}

// The widest tile that leaves each consumer the registers for a second set of accumulators.
static int most_summed_cols(const cg_contraction *contraction, const cg_recipe *recipe) {
    int consumers = consumers_on_a_unit(recipe);
    if (consumers <= 2) return WIDE_TILE;
    return consumers > MOST_CONSUMERS ? 0 : WIDE_TILE >> (consumers - 2 + has_bytes(contraction));
}

// Scaling the sums takes an instruction for every two columns, and scaling the weights one for each
// term and every four of k.
bool cg_sums_groups(const cg_contraction *contraction, const cg_design *design) {
    if (design->multiply == CG_MUL_BF16X3) return true;
    int cols = design->recipe.tile[1];
    return cg_may_scale_sums(contraction, CLGEMM_A) &&
           2 * cols <= scaling_terms(contraction, design) * cg_group_k(contraction) &&
           cols <= most_summed_cols(contraction, &design->recipe);
}

int cg_expanding_registers(const cg_contraction *contraction, const cg_design *design) {
    enum {
        FOR_WEIGHTS = 56, // as they were read, and as fragments
        IF_CROWDED = 24,  // see cl/methods/mixed/k_step.cl
        FOR_BYTES = 8,    // more there, since each pair of them has an address of its own
        FOR_BLOCKS = 40,
    };
    if (cg_is_in_blocks(contraction, CLGEMM_A)) return FOR_BLOCKS;
    int weights = FOR_WEIGHTS;
    if (consumers_on_a_unit(&design->recipe) > 2)
        weights = IF_CROWDED + has_bytes(contraction) * FOR_BYTES;
    int kinds = cg_scales_elements(contraction, CLGEMM_A) + cg_has(contraction, CLGEMM_A_ZERO);
    int quantisers = 2 * 2 * kinds * cg_held_groups(contraction, design); // two rows, two stretches
    bool has_fresh = design->routes[CLGEMM_A].scales_accumulators;
    return weights + quantisers + (has_fresh ? design->recipe.tile[1] / 2 : 0);
}

static double instructions_for_blocks(const cg_block_format *format, const cg_design *design) {
    enum { LEAST = 34, FOR_HIGH_BITS = 15, FOR_A_TABLE = 20, FOR_MINS = 6, FOR_A_GROUP = 96 };
    bool has_low_term = format->group < format->elements || design->multiply == CG_MUL_BF16;
    return LEAST + (format->code.high.bits ? FOR_HIGH_BITS : 0) +
           (format->table ? FOR_A_TABLE : 0) + (format->min_sign ? FOR_MINS : 0) +
           (has_low_term ? FRAGMENT_PAIRS + (double)FOR_A_GROUP / format->group : 0);
}

// To decode a pair, without its scale.
static int decoding_instructions(const cg_contraction *contraction, const cg_design *design) {
    enum { IN_F16 = 3, IN_BF16 = 4, FOR_FP4 = 6, THROUGH_F32 = 7, FOR_A_TABLE = 10 };
    const cg_type_info *type = cg_type(contraction->operands[CLGEMM_A].type);
    bool is_nibble = !has_bytes(contraction);
    if (type->table) return FOR_A_TABLE;
    if (!type->is_integer)
        return is_nibble && !cg_has(contraction, CLGEMM_A_ZERO) ? FOR_FP4 : THROUGH_F32;
    if (design->multiply == CG_MUL_F16) return IN_F16 + (is_nibble == (type->lowest < 0));
    return is_nibble ? IN_BF16 + (type->lowest < 0) : THROUGH_F32;
}

// These were counted in the assembly, and those of the block formats then raised to their times.
double cg_expanding_instructions(const cg_contraction *contraction, const cg_design *design) {
    enum { AROUND = 11, FOR_A_GROUP = 4, FOR_ZEROS = 12, FOR_TWO_TERMS = 40, FOR_A_WAIT = 16 };
    const cg_block_format *format = cg_block_of(contraction->operands[CLGEMM_A].type);
    if (format) return AROUND + instructions_for_blocks(format, design);
    bool sums_groups = design->routes[CLGEMM_A].scales_accumulators;
    int terms = sums_groups ? 0 : scaling_terms(contraction, design);
    int for_a_group = FOR_A_GROUP + (cg_has(contraction, CLGEMM_A_ZERO) ? FOR_ZEROS : 0) +
                      (terms > 1 ? FOR_TWO_TERMS : 0) +
                      (sums_groups ? FOR_A_WAIT + design->recipe.tile[1] / 2 : 0);
    return AROUND + FRAGMENT_PAIRS * (decoding_instructions(contraction, design) + terms) +
           (double)for_a_group * MMA_K / cg_group_k(contraction);
}
