#include "methods/attention_staged/layout.h"

#include "parts/mma.h"

enum { STEP = CG_ATTENTION_STEP, FMA_RUN = 4, FLOAT_BYTES = 4, MOST_REGISTERS = 255 };

// The work-items that share a row.
static int row_lanes(const cg_recipe *recipe) {
    enum { QUAD = 4 };
    switch (recipe->mma) {
    case CG_MMA_FMA: return recipe->lanes;
    case CG_MMA_SYNC: return QUAD;
    case CG_MMA_DPAS: return 1;
    default: return recipe->lanes / STEP;
    }
}

static const char *divide(const cg_contraction *scores, const cg_design *design,
                          cg_lane_share *share) {
    const cg_recipe *recipe = &design->recipe;
    bool is_plain = recipe->mma == CG_MMA_FMA;
    int lanes = row_lanes(recipe);
    int side_by_side = design->items / recipe->slices / lanes; // rows
    int key_unit = is_plain ? lanes : STEP * recipe->slices;
    *share = (cg_lane_share){
        .rows = recipe->tile[0] / side_by_side,
        .keys = recipe->tile[1] / recipe->slices / lanes,
        .cols =
            (int)cg_round_up(cg_line_length(scores, CG_V_LINE), is_plain ? FMA_RUN * lanes : STEP) /
            lanes,
        .depth = (int)cg_round_up(cg_line_length(scores, CG_K_LINE), is_plain ? CG_PIECE : STEP)};
    if (recipe->tile[0] % side_by_side || recipe->tile[1] % key_unit ||
        (recipe->mma == CG_MMA_SYNC && share->rows % 2) ||
        (recipe->mma == CG_MMA_DPAS && share->rows != 1))
        return "the sub-groups' instructions do not divide the tile";
    return NULL;
}

// Gives the tile's bytes.
static int lay_out(const cg_facts *facts, const cg_contraction *scores, const cg_design *design,
                   int line, cg_staging *staging) {
    const cg_recipe *recipe = &design->recipe;
    cg_line_tile *tile = &staging->tiles[line];
    *tile = (cg_line_tile){
        .lines = recipe->tile[line != CG_Q_LINE],
        .width = line == CG_V_LINE ? staging->share.cols * row_lanes(recipe) : staging->share.depth,
        .is_transposed =
            line == CG_V_LINE && recipe->mma != CG_MMA_FMA && recipe->mma != CG_MMA_SYNC,
        .is_async = recipe->mma == CG_MMA_SYNC && cg_can(facts, CG_HAS_ASYNC_COPY) &&
                    recipe->feed != CG_FEED_REGISTERS && cg_is_operand_line(scores, design, line) &&
                    scores->attention.form.vector[line] == CG_PIECE};
    int bytes =
        (tile->is_transposed ? tile->lines : tile->width) * cg_multiply_bits(design->multiply) / 8;
    staging->is_swizzled[line] =
        recipe->mma == CG_MMA_SYNC && (bytes % CG_BANK_BYTES == 0 || cg_is_power_of_two(bytes));
    bool is_padded = !staging->is_swizzled[line] && recipe->mma != CG_MMA_DPAS;
    staging->pitch[line] = bytes + (is_padded ? CG_DEFAULT_ALIGNMENT : 0);
    return (int)cg_round_up((int64_t)staging->pitch[line] *
                                (tile->is_transposed ? tile->width : tile->lines),
                            CG_BANK_BYTES);
}

// Plain multiply-adds have barriers between their products anyway, so K and V take turns in one
// place.
static void place_tiles(const cg_design *design, const int *bytes, cg_staging *staging) {
    const cg_recipe *recipe = &design->recipe;
    bool is_plain = recipe->mma == CG_MMA_FMA;
    staging->keys_start = staging->holds_queries ? 0 : bytes[CG_Q_LINE];
    staging->values_start = staging->keys_start + (is_plain ? 0 : bytes[CG_K_LINE]);
    staging->exchange_start = (int)cg_max(staging->keys_start + bytes[CG_K_LINE],
                                          staging->values_start + bytes[CG_V_LINE]);
    int exchange = is_plain ? recipe->tile[0] * (recipe->lanes + recipe->tile[1] + FMA_RUN) : 0;
    int merged = (design->items - design->items / recipe->slices) * staging->share.rows *
                 (staging->share.cols + 2);
    int others = (int)cg_max(bytes[CG_Q_LINE], FLOAT_BYTES * cg_max(merged, design->items));
    staging->local_bytes = (int)cg_max(staging->exchange_start + FLOAT_BYTES * exchange, others);
}

// In RDNA 3's WMMA, both halves of a wave hold all of a fragment.
static bool repeats_fragments(const cg_facts *facts, const cg_recipe *recipe) {
    enum { FIRST_WITH_HALF_FRAGMENTS = 1200 };
    return recipe->mma == CG_MMA_WMMA && facts->generation < FIRST_WITH_HALF_FRAGMENTS;
}

// Fitted to what the vendors' compilers use in tests/vendor.
static int count_registers(const cg_facts *facts, const cg_contraction *scores,
                           const cg_design *design, const cg_staging *staging) {
    enum { OTHERS = 44, FOR_PAGES = 28 };
    const cg_recipe *recipe = &design->recipe;
    const cg_lane_share *share = &staging->share;
    bool repeats = repeats_fragments(facts, recipe);
    int queries = staging->holds_queries ? share->depth / 2 / (repeats ? 1 : row_lanes(recipe)) : 0;
    int held = 0;
    for (int line = CG_K_LINE; line <= CG_V_LINE; line++)
        held = (int)cg_max(held, cg_held_registers(scores, design, line, staging->tiles[line]));
    int operands = recipe->mma == CG_MMA_FMA ? FMA_RUN * (share->keys + 1) : 0;
    int masks = cg_has(scores, CG_MASK_SLOT) ? share->keys : 0;
    int addresses = cg_has(scores, CG_PAGES_SLOT) && recipe->mma == CG_MMA_DPAS ? FOR_PAGES : 0;
    return addresses + share->rows * (masks + share->cols + share->keys * 5 / 4 + queries + 3) +
           held + operands + OTHERS;
}

const char *cg_stage_attention(const cg_facts *facts, const cg_contraction *scores,
                               const cg_design *design, cg_staging *staging) {
    enum { MOST_REPEATED_KEY_OPERANDS = 32 * 80 }; // the compiler reads many of them ahead
    const char *reason = divide(scores, design, &staging->share);
    if (reason) return reason;
    if (repeats_fragments(facts, &design->recipe) &&
        staging->share.keys * staging->share.depth > MOST_REPEATED_KEY_OPERANDS)
        return "its fragments of K would spill";
    int bytes[CG_O_LINE];
    for (int line = 0; line < CG_O_LINE; line++)
        bytes[line] = lay_out(facts, scores, design, line, staging);
    int mma = design->recipe.mma;
    staging->holds_queries = mma != CG_MMA_FMA && mma != CG_MMA_DPAS;
    if (mma == CG_MMA_SYNC && count_registers(facts, scores, design, staging) > MOST_REGISTERS)
        staging->holds_queries = false;
    place_tiles(design, bytes, staging);
    staging->registers = count_registers(facts, scores, design, staging);
    return NULL;
}
