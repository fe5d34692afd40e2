// The mixed-input method, for weights of 4 and 8 bits on Hopper. TMA brings them into the stages as
// they are stored, whichever axis is adjacent. The consumers expand them in their registers, from
// where wgmma takes A. The activations are B, and are fed as in the specialised method.
#include "design/rewrite.h"
#include "parts/cost.h"
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/mma_ptx.h"
#include "parts/quantisers.h"
#include "parts/warpgroups.h"

enum {
    K_STEP = 128,
    TURN_K = 32,        // that a lane expands at once, with one scale and one zero point
    TURN_ELEMENTS = 8,  // its share of a row in that
    BOX_FRAGMENTS = 16, // registers that hold one block's weights for half a k-step
    QUAD = 4,           // lanes that share a row
};

static bool has_narrow_weights(const cg_traits *traits) {
    return traits->inputs[CLGEMM_A].bits <= 8 && traits->inputs[CLGEMM_B].bits >= 16;
}

static unsigned needs(const cg_recipe *recipe) {
    (void)recipe;
    return CG_NEEDS_MATRICES | CG_NEEDS_WHOLE_VECTORS;
}

static const char *check_inputs(const cg_traits *traits, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_input_traits *weights = &traits->inputs[CLGEMM_A];
    bool splits = design->multiply == CG_MUL_BF16X3;
    if (!has_narrow_weights(traits) || cg_multiply_bits(design->multiply) != 16 ||
        design->multiply == CG_MUL_INT9 || cg_scales_blocks(design->multiply))
        return "it suits only weights of 4 or 8 bits, times wider activations";
    if (recipe->tile[2] != K_STEP) return "this loop takes k in k-steps of 128";
    if (splits != (recipe->promote == CG_YES)) return "this loop promotes only in bf16x3";
    if (recipe->pack != CG_PACK_NONE) return "this loop does not pack its inputs";
    if (!weights->fits_boxes || recipe->feed != CG_FEED_TMA) return "its weights must come by TMA";
    if (!weights->k_major && recipe->tile[0] % CG_STORED_BOX_LENGTH)
        return "weights that lie along their rows need tiles of 128 or 256 rows";
    if (!cg_can_stage_quantisers(traits->contraction, CLGEMM_A, TURN_K))
        return "it needs one scale and one zero point for each 32 of k, and none in f64";
    return NULL;
}

static void design_weights(const cg_traits *traits, cg_design *design) {
    cg_route *route = &design->routes[CLGEMM_A];
    int bits = traits->inputs[CLGEMM_A].bits;
    route->feed = CG_FEED_TMA;
    route->stays_stored = true;
    route->local_k_major = route->k_major;
    route->vector = TURN_ELEMENTS;
    route->tile_bytes = design->recipe.tile[0] * K_STEP * bits / 8;
    cg_stage_quantisers(traits, CLGEMM_A, design);
}

// For each block: its weights as they were read, and the fragments in flight. bf16x3 takes one
// block at a time, into fresh accumulators.
static int working_registers(const cg_traits *traits, const cg_design *design) {
    int read =
        2 * K_STEP / QUAD * traits->inputs[CLGEMM_A].bits / 32 + 2 * design->quantiser_groups;
    if (design->multiply == CG_MUL_BF16X3) return read + BOX_FRAGMENTS + design->acc_runs * 4;
    return (read + BOX_FRAGMENTS) * design->acc_rows / 2;
}

static const char *design_mixed(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const char *reason = check_inputs(traits, design);
    if (!reason) reason = cg_begin_warpgroups(facts, traits, design);
    if (reason) return reason;
    design_weights(traits, design);
    if (design->multiply == CG_MUL_BF16X3) design->routes[CLGEMM_B].planes = 3;
    // The stores through local memory expect wgmma's own order of rows.
    if (!design->routes[CLGEMM_A].k_major) design->recipe.store = CG_STORE_DIRECT;
    reason = cg_design_feed(facts, traits, CLGEMM_B, design);
    if (!reason)
        reason = cg_finish_warpgroups(facts, traits, working_registers(traits, design), design);
    // The consumers hold two stages at a time, so the producer needs a third.
    return !reason && design->recipe.stages < 3 ? "three stages do not fit in local memory"
                                                : reason;
}

// The work of expanding a row's k-step, in the weights of the model's `expand_cycles`. A scale that
// is not of the operands' type takes a second multiply-add.
static double expanding_work(const cg_traits *traits, const cg_design *design) {
    enum { FOR_A_GROUP = 16 };
    static const double to_decode = 0.6, to_multiply = 0.4;
    const cg_contraction *contraction = traits->contraction;
    clgemm_type operands = cg_operand_type(design->multiply, CLGEMM_NO_TYPE);
    int terms = 0;
    if (cg_scales_elements(contraction, CLGEMM_A) && !design->routes[CLGEMM_A].scales_accumulators)
        terms = contraction->operands[CLGEMM_A_SCALE].type == operands ? 1 : 2;
    return K_STEP * (to_decode + terms * to_multiply) + design->quantiser_groups * FOR_A_GROUP;
}

// With so few warps, little of the expanding hides behind the tensor cores.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    cg_costs costs = cg_usual_costs(model, traits, design);
    double expanding = model->constants->cycle_ns * model->constants->expand_cycles *
                       design->recipe.tile[0] * expanding_work(traits, design);
    costs.k_step = cg_overlapped(costs.arithmetic + expanding, costs.k_step - costs.arithmetic, 0);
    costs.lone_k_step += expanding;
    return costs;
}

static void add_files(const cg_emitter *emitter) {
    cg_add_stages(emitter);
    cg_define_wgmma(emitter);
    cg_add_part(emitter, "mma/tile");
    cg_add_own(emitter, "places");
    cg_add_part(emitter, "mma/wgmma");
    cg_add_part(emitter, "mma/ldmatrix");
    cg_add_own(emitter, "fragments");
    cg_add_own(emitter, emitter->design->multiply == CG_MUL_BF16X3 ? "k_step_split" : "k_step");
    cg_add_warpgroups(emitter);
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    const cg_kernel kernel = {.add_files = add_files,
                              .needs_sm90a = true,
                              .interleaves_nibbles = !design->routes[CLGEMM_A].k_major};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_mixed_method = {
    .name = "mixed",
    .can = CG_TAKES_MATRICES | CG_SPLITS_K,
    .usual = {.feed = CG_FEED_TMA,
              .schedule = CG_SCHEDULE_PERSISTENT,
              .store = CG_STORE_TMA,
              .k_step_bytes = 2 * K_STEP},
    .design = design_mixed,
    .emit = emit,
    .needs = needs,
    .might_take = has_narrow_weights,
    .costs = costs,
};
