#include "methods/cpu/blocks.h"

#include <stdlib.h>

cg_cpu_form cg_cpu_form_of(const cg_contraction *contraction, const cg_recipe *recipe) {
    if (recipe->swap != CG_SWAP_GROUPS) return recipe->stages == 1 ? CG_CPU_ROWS : CG_CPU_PANELS;
    const cg_operand *a = &contraction->operands[CLGEMM_A];
    int64_t pixel = llabs(a->stride[CG_M][0]);
    return pixel && pixel < llabs(a->stride[CG_N][0]) ? CG_CPU_PIXELS : CG_CPU_CHANNELS;
}

int cg_cpu_block_depth(const cg_contraction *contraction, const cg_design *design) {
    enum { PANEL_DEPTH = 256, LISTED_RUNS = 32 }; // that fit in the first cache
    const cg_recipe *recipe = &design->recipe;
    if (recipe->stages > 1) return PANEL_DEPTH;
    int fitting = CG_CPU_STREAMED_BYTES / cg_accumulator_bytes(design->multiply) / recipe->warps[0];
    int runs = fitting / recipe->lanes;
    runs -= runs % (int)cg_max(cg_cpu_runs_together(contraction, design), 1);
    bool even = cg_cpu_runs_are_even(contraction, design, CLGEMM_B);
    return recipe->lanes * (even ? runs : (int)cg_min(runs, LISTED_RUNS));
}

int cg_cpu_block_rows(const cg_recipe *recipe) {
    if (recipe->stages == 1) return recipe->warps[0];
    return (int)cg_round_up(CG_CPU_BLOCK_ROWS, recipe->warps[0] /
                                                   cg_gcd(recipe->warps[0], recipe->lanes) *
                                                   recipe->lanes);
}

bool cg_cpu_runs_are_even(const cg_contraction *contraction, const cg_design *design, int input) {
    if (input == CLGEMM_A && design->recipe.swap == CG_SWAP_GROUPS) return false;
    return contraction->operands[input].window_count == 0 &&
           cg_strides_needed(contraction, input, cg_cpu_run_axis(design, input)) <= 1;
}

bool cg_is_adjacent(const cg_contraction *contraction, int slot, int axis) {
    return cg_strides_needed(contraction, slot, axis) == 1 &&
           !contraction->operands[slot].lookup[axis] &&
           contraction->operands[slot].stride[axis][0] == 1;
}

static bool quantiser_suits(const cg_contraction *contraction, int slot, int axis, int lanes) {
    if (!cg_has(contraction, slot) || cg_strides_needed(contraction, slot, axis) == 0) return true;
    int64_t block = contraction->operands[slot].block[axis];
    if (block == 1) return cg_is_adjacent(contraction, slot, axis);
    // A tile's rows start at a strip, so a run along m may start anywhere in a block.
    return axis != CG_M && block % lanes == 0;
}

bool cg_cpu_reads_vectors(const cg_contraction *contraction, const cg_design *design, int input) {
    int axis = cg_cpu_run_axis(design, input);
    int lanes = design->recipe.lanes;
    if (cg_cpu_runs_are_even(contraction, design, input) &&
        !cg_is_adjacent(contraction, input, axis))
        return false;
    return quantiser_suits(contraction, cg_zero_of(input), axis, lanes) &&
           (!cg_scales_elements(contraction, input) ||
            quantiser_suits(contraction, cg_scale_of(input), axis, lanes));
}

bool cg_cpu_a_is_in_place(const cg_contraction *contraction, const cg_design *design) {
    const cg_operand *a = &contraction->operands[CLGEMM_A];
    cg_input_traits stored = {.type = a->type,
                              .bits = clgemm_type_bits(a->type),
                              .dequantised = cg_is_dequantised(contraction, CLGEMM_A)};
    return cg_is_stored_as(&stored, design->multiply) && a->window_count == 0 &&
           cg_is_adjacent(contraction, CLGEMM_A, CG_K);
}

int cg_cpu_sharing_length(const cg_contraction *contraction, int input, int axis) {
    enum { LONGEST_BLOCK = 256 }; // a bound keeps the programs few
    int length = CG_CPU_WHOLE_AXIS;
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++) {
        bool applies = slot == cg_zero_of(input) || cg_scales_elements(contraction, input);
        if (applies && cg_has(contraction, slot) && cg_strides_needed(contraction, slot, axis))
            length = cg_power_of_two_in(contraction->operands[slot].block[axis],
                                        (int)cg_min(length, LONGEST_BLOCK));
    }
    return length;
}

int cg_cpu_runs_together(const cg_contraction *contraction, const cg_design *design) {
    enum { MOST_RUNS = 8 };
    const cg_recipe *recipe = &design->recipe;
    if (cg_cpu_form_of(contraction, recipe) != CG_CPU_ROWS || !design->routes[CLGEMM_B].k_major)
        return 0;
    if (cg_is_in_blocks(contraction, CLGEMM_B))
        return cg_block_length(contraction->operands[CLGEMM_B].type) / recipe->lanes;
    int sharing = cg_cpu_sharing_length(contraction, CLGEMM_B, CG_K);
    bool suits = sharing >= recipe->lanes && sharing < CG_CPU_WHOLE_AXIS &&
                 cg_cpu_runs_are_even(contraction, design, CLGEMM_B) &&
                 cg_cpu_reads_vectors(contraction, design, CLGEMM_B) &&
                 cg_cpu_starts_on_bytes(contraction, CLGEMM_B, CG_K);
    return suits ? (int)cg_min(sharing / recipe->lanes, MOST_RUNS) : 0;
}

bool cg_cpu_starts_on_bytes(const cg_contraction *contraction, int input, int axis) {
    return clgemm_type_bits(contraction->operands[input].type) > 4 ||
           cg_vector_width(contraction, input, axis) > 1;
}
