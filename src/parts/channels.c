#include "parts/channels.h"

#include "parts/feed.h"
#include "parts/mma.h"

enum { MOST_RUNS = 32, PADDING_BYTES = 16 };

static bool is_one_value(const cg_contraction *contraction, int slot) {
    return !cg_has(contraction, slot) || contraction->operands[slot].extent == 1;
}

const char *cg_check_channels(const cg_contraction *contraction, const cg_recipe *recipe) {
    if (recipe->mma != CG_MMA_FMA || recipe->pack != CG_PACK_NONE)
        return "this loop uses fma, and packs nothing";
    if (!is_one_value(contraction, CLGEMM_A_SCALE) || !is_one_value(contraction, CLGEMM_A_ZERO))
        return "it needs one scale and one zero point for all of A";
    if (recipe->tile[0] % (recipe->warps[0] * recipe->lanes) ||
        recipe->tile[1] % recipe->warps[1] || recipe->tile[2] % recipe->slices)
        return "the work-items do not divide the tile";
    return NULL;
}

const char *cg_divide_channels(const cg_contraction *contraction, int widest, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_route *a = &design->routes[CLGEMM_A];
    int row_items = recipe->warps[0] * recipe->lanes;
    int cols = recipe->tile[1] / recipe->warps[1];
    const char *reason = cg_check_channels(contraction, recipe);
    if (reason) return reason;
    design->items = design->feed_items = row_items * recipe->warps[1] * recipe->slices;
    design->acc_rows = recipe->tile[0] / row_items;
    widest = (int)cg_min(widest, cg_vector_width(contraction, CLGEMM_A, CG_N));
    a->vector = design->acc_run = cg_power_of_two_in(cols, widest);
    design->acc_runs = cols / design->acc_run;
    design->local_bytes = cg_slice_sum_bytes(design);
    // Loads are scattered unless neighbouring work-items follow A's adjacent elements. The cost
    // model sees that as a route which disagrees with A about its major axis.
    if ((contraction->operands[CLGEMM_A].stride[CG_N][0] == 1) != (recipe->warps[1] > 1))
        a->k_major = !a->k_major;
    return design->acc_rows * design->acc_runs > MOST_RUNS ? "A is too finely strided for this tile"
                                                           : NULL;
}

const char *cg_share_filter(bool allowed, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_route *b = &design->routes[CLGEMM_B];
    b->feed = CG_FEED_REGISTERS;
    if (b->k_major && !allowed)
        *b = (cg_route){.feed = CG_FEED_REGISTERS, .vector = 1, .planes = 1};
    b->vector = (int)cg_min(b->vector, cg_widest_run(design));
    b->pitch = recipe->tile[1] * cg_multiply_bits(design->multiply) / 8 + PADDING_BYTES;
    b->tile_bytes = b->pitch * recipe->tile[2];
    design->local_bytes = (int)cg_max(b->tile_bytes, design->local_bytes);
    return cg_share_tile(CLGEMM_B, design);
}
