#include "parts/quantisers.h"

#include "parts/feed.h"

enum { WORD_BYTES = 4 };

// A large tile leaves its producer few registers, but has long k-steps. With a scale for each of
// many rows, a long queue has too many loads for the producer to keep in flight.
static int queued_groups(const cg_design *design) {
    enum { LARGE_TILE = 128 * 128, MANY_ROWS = 256 };
    int bytes = design->routes[CLGEMM_A].quantiser_bytes + design->routes[CLGEMM_B].quantiser_bytes;
    bool has_many_rows = cg_scales_blocks(design->multiply) && bytes >= MANY_ROWS * WORD_BYTES;
    return has_many_rows || design->recipe.tile[0] * design->recipe.tile[1] > LARGE_TILE ? 4 : 8;
}

// The words that a stage holds for each group: one for each row of the tile, or one for all.
static int staged_rows(const cg_contraction *contraction, const cg_design *design, int slot) {
    int input = cg_owner_of(slot);
    int axis = cg_outer_axis(input);
    int tile = design->recipe.tile[input];
    if (!cg_quantises_elements(contraction, slot)) return 0;
    bool is_shared = cg_strides_needed(contraction, slot, axis) == 0 ||
                     contraction->operands[slot].block[axis] % tile == 0;
    return is_shared ? 1 : tile;
}

void cg_stage_quantisers(const cg_traits *traits, int input, cg_design *design) {
    const cg_contraction *contraction = traits->contraction;
    int k_step = design->recipe.tile[2];
    int rows = staged_rows(contraction, design, cg_scale_of(input)) +
               staged_rows(contraction, design, cg_zero_of(input));
    if (rows == 0) return;
    int groups = k_step / (int)cg_gcd(k_step, cg_quantiser_depth(contraction, input));
    design->quantiser_groups = (int)cg_max(design->quantiser_groups, groups);
    design->routes[input].quantiser_bytes = rows * WORD_BYTES;
    design->routes[input].scales_accumulators = design->recipe.promote == CG_YES;
}

int cg_queued_registers(const cg_design *design) {
    enum { FOR_ADDRESSES = 2 };
    int registers = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int words = design->routes[input].quantiser_bytes / WORD_BYTES * queued_groups(design);
        if (words) registers += FOR_ADDRESSES + (int)cg_ceil_div(words, design->feed_items);
    }
    return registers;
}

// A multiply-add; a conversion for integers; and a product of scales where each result has its own.
int cg_promotion_instructions(const cg_traits *traits, const cg_design *design) {
    if (!design->quantiser_groups) return 1;
    bool has_own_scale = design->routes[CLGEMM_A].quantiser_bytes &&
                         staged_rows(traits->contraction, design, CLGEMM_B_SCALE) > 1;
    return design->quantiser_groups *
           (1 + (design->multiply == CG_MUL_SCALED_INT8) + has_own_scale);
}

void cg_add_quantisers(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_design *design = emitter->design;
    int groups = design->quantiser_groups;
    int start = cg_tiles_bytes(design);
    cg_define(emitter, "QUANTISER_GROUPS", groups);
    cg_define(emitter, "QUEUED_K_STEPS", groups ? queued_groups(design) / groups : 1);
    cg_define(emitter, "STAGES_FLOATS", cg_scales_blocks(design->multiply));
    for (int slot = CLGEMM_A_SCALE; slot <= CLGEMM_B_SCALE; slot++) {
        int input = cg_owner_of(slot);
        const cg_operand *operand = &contraction->operands[slot];
        int rows =
            design->routes[input].quantiser_bytes ? staged_rows(contraction, design, slot) : 0;
        cg_define_for(emitter, slot, "STAGED_ROWS", rows);
        cg_define_for(emitter, slot, "WORDS_AT", start);
        cg_define_for(emitter, slot, "ALONG_K", operand->stride[CG_K][0] == 1);
        cg_add_part_for(emitter, slot, "feed/quantisers");
        start += groups * rows * WORD_BYTES;
    }
}

int cg_quantisers_in_load(const cg_contraction *contraction, const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    return cg_quantisers_in_vector(
        contraction, input, route->k_major || route->stays_stored ? CG_K : cg_outer_axis(input),
        route->vector);
}
