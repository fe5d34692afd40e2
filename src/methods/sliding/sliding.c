// The rules of the two loops that take narrow groups along n. `warps` counts work-items here: lanes
// times the first along m, and the second along n.
#include "catalog/loops.h"

#include <stdlib.h>

enum { RUN_BYTES = 32, MOST_TAPS = 81, MOST_LOADED_WORDS = 96 };

static bool is_one_value(const cg_contraction *contraction, int slot) {
    return !cg_has(contraction, slot) || contraction->operands[slot].extent == 1;
}

static int factor_bytes(const cg_design *design) { return cg_multiply_bits(design->multiply) / 8; }

// A run of a work-item's channels is one load of A, and no longer than `widest`.
static const char *divide_channels(const cg_contraction *contraction, int widest,
                                   cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_route *a = &design->routes[CLGEMM_A];
    int row_items = recipe->warps[0] * recipe->lanes;
    int cols = recipe->tile[1] / recipe->warps[1];
    if (recipe->mma != CG_MMA_FMA || recipe->pack != CG_PACK_NONE)
        return "this loop uses fma, and packs nothing";
    if (!is_one_value(contraction, CLGEMM_A_SCALE) || !is_one_value(contraction, CLGEMM_A_ZERO))
        return "it needs one scale and one zero point for all of A";
    if (recipe->tile[0] % row_items || recipe->tile[1] % recipe->warps[1] || cols % 4 ||
        recipe->tile[2] % recipe->slices)
        return "the work-items do not divide the tile";
    design->items = design->feed_items = row_items * recipe->warps[1] * recipe->slices;
    design->acc_rows = recipe->tile[0] / row_items;
    widest = (int)cg_min(widest, cg_vector_width(contraction, CLGEMM_A, CG_N));
    a->vector = design->acc_run = cg_power_of_two_in(cols, widest);
    design->acc_runs = cols / design->acc_run;
    design->local_bytes = cg_slice_sum_bytes(design);
    // The cost of A's loads depends on whether neighbours go the way that A lies.
    if ((contraction->operands[CLGEMM_A].stride[CG_N][0] == 1) != (recipe->warps[1] > 1))
        a->k_major = !a->k_major;
    return design->acc_rows * design->acc_runs > 32 ? "A is too finely strided for this tile"
                                                    : NULL;
}

// B, which all rows share, passes through local memory.
static const char *share_filter(cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_route *b = &design->routes[CLGEMM_B];
    b->feed = CG_FEED_REGISTERS;
    if (b->k_major && (recipe->tile[2] < CG_WARP || recipe->loop == CG_LOOP_SLIDING))
        *b = (cg_route){.feed = CG_FEED_REGISTERS, .vector = 1};
    b->vector = (int)cg_min(b->vector, RUN_BYTES / factor_bytes(design));
    b->pitch = recipe->tile[1] * factor_bytes(design) + 16;
    b->tile_bytes = b->pitch * recipe->tile[2];
    design->local_bytes = (int)cg_max(b->tile_bytes, design->local_bytes);
    return cg_share_tile(CLGEMM_B, design);
}

const char *cg_design_channelwise(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design) {
    (void)facts;
    const char *reason =
        divide_channels(traits->contraction, RUN_BYTES / factor_bytes(design), design);
    if (reason) return reason;
    design->routes[CLGEMM_A].loads =
        design->recipe.tile[2] / design->recipe.slices * design->acc_rows * design->acc_runs;
    return share_filter(design);
}

// How many taps of the last dimension a step down the image is worth, or 0 if it is none that
// helps.
static int slide_of(const cg_contraction *contraction, int pixels, int taps) {
    const cg_operand *a = &contraction->operands[CLGEMM_A];
    int last = contraction->axes[taps].dims - 1;
    int64_t tap = a->stride[taps][last];
    if (contraction->axes[pixels].dims < 2 || cg_strides_needed(contraction, CLGEMM_A, taps) < 2 ||
        tap == 0 || a->stride[pixels][1] % tap)
        return 0;
    int64_t slide = a->stride[pixels][1] / tap;
    int side = taps == CG_K;
    for (const cg_window *window = a->windows; window < a->windows + a->window_count; window++)
        if ((window->dim[!side] == 1 ? window->step[!side] : 0) !=
            (window->dim[side] == last ? window->step[side] : 0) * slide)
            return 0;
    return llabs(slide) <= 2 && llabs(slide) < contraction->axes[taps].size[last] ? (int)slide : 0;
}

static const char *cut_strips(const cg_contraction *contraction, int length, cg_strips *strips) {
    const cg_axis *pixels = &contraction->axes[strips->axis];
    const cg_axis *taps = &contraction->axes[CG_M + CG_K - strips->axis];
    strips->slide = slide_of(contraction, strips->axis, CG_M + CG_K - strips->axis);
    if (!strips->slide || contraction->is_phase || taps->length == 0 || taps->length > MOST_TAPS ||
        pixels->length == 0)
        return "it needs a small filter whose windows overlap down the image";
    strips->pixels = length;
    strips->taps = (int)taps->size[taps->dims - 1];
    strips->span = strips->taps + (length - 1) * abs(strips->slide);
    strips->count = pixels->length / pixels->size[1] * cg_ceil_div(pixels->size[1], length);
    return strips->count * length > INT32_MAX / 2 ? "the images are too large for it" : NULL;
}

// The registers that `count` loads of each of a work-item's runs fill.
static int loaded_words(const cg_traits *traits, const cg_design *design, int input, int count) {
    const cg_input_traits *from = &traits->inputs[input];
    return count * design->acc_runs *
           ((design->acc_run * from->bits + 31) / 32 + (input == CLGEMM_B) * 2 * from->dequantised);
}

static const char *design_sliding_filter(const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    cg_strips *strips = &design->strips;
    const char *reason =
        divide_channels(traits->contraction, RUN_BYTES / factor_bytes(design), design);
    strips->axis = CG_M;
    if (!reason) reason = cut_strips(traits->contraction, design->acc_rows, strips);
    if (reason) return reason;
    recipe->tile[2] = (int)traits->length[CG_K];
    int columns = recipe->tile[2] / strips->taps;
    design->routes[CLGEMM_A].loads = columns * strips->span * design->acc_runs;
    strips->words = loaded_words(traits, design, CLGEMM_A, strips->span);
    return share_filter(design);
}

static const char *design_sliding_gradient(const cg_traits *traits, cg_design *design) {
    const cg_contraction *contraction = traits->contraction;
    cg_recipe *recipe = &design->recipe;
    cg_strips *strips = &design->strips;
    if (recipe->tile[2] < recipe->slices) return "the work-items do not divide the tile";
    strips->axis = CG_K;
    const char *reason = cut_strips(contraction, recipe->tile[2] / recipe->slices, strips);
    if (reason) return reason;
    recipe->tile[0] = (int)traits->length[CG_M];
    recipe->warps[0] = 1;
    recipe->lanes = recipe->tile[0] / strips->taps;
    reason = divide_channels(
        contraction,
        (int)cg_min(cg_vector_width(contraction, CLGEMM_B, CG_N), RUN_BYTES / factor_bytes(design)),
        design);
    if (reason) return reason;
    design->routes[CLGEMM_A].loads = strips->span * design->acc_runs;
    design->routes[CLGEMM_B] =
        (cg_route){.vector = design->acc_run, .loads = strips->pixels * design->acc_runs};
    strips->words = loaded_words(traits, design, CLGEMM_A, strips->span) +
                    loaded_words(traits, design, CLGEMM_B, strips->pixels);
    return NULL;
}

const char *cg_design_sliding(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    enum { OTHER_REGISTERS = 44 };
    bool filters = traits->contraction->filters;
    if (filters != (design->recipe.slices == 1))
        return "it takes a weights pass with several slices, and other passes with one";
    const char *reason =
        (filters ? design_sliding_filter : design_sliding_gradient)(traits, design);
    if (reason) return reason;
    if (design->strips.words > MOST_LOADED_WORDS) return "a strip is too large for its registers";
    design->recipe.stages = 1;
    int sums = cg_accumulators(design) * cg_accumulator_bytes(design->multiply) / 4;
    cg_fit_resident(facts, sums + design->strips.words + OTHER_REGISTERS, design);
    return NULL;
}
