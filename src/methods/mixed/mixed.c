// The mixed-input method, for weights of 4 and 8 bits and in block formats on Hopper. They reach
// local memory as they are stored, whichever axis is adjacent. The consumers expand them in their
// registers, from where wgmma takes A. The activations are B, and are fed as in the specialised
// method.
#include "methods/mixed/expanding.h"
#include "parts/blocks.h"
#include "parts/cost.h"
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/mma_ptx.h"
#include "parts/warpgroups.h"

enum {
    CONSUMER_ROWS = 64,
    TURN_K = 32,       // that a lane expands at once, with one scale and one zero point
    TURN_ELEMENTS = 8, // its share of a row in that
    BLOCKS_K_STEP = 64,
    BLOCKS_SLOTS = 2, // of each warp
    MOST_BOX_LINES = 256,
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
    if (!has_narrow_weights(traits) || cg_multiply_bits(design->multiply) != 16 ||
        design->multiply == CG_MUL_INT9 || cg_scales_blocks(design->multiply))
        return "it suits only weights of 4 or 8 bits, times wider activations";
    if ((design->multiply == CG_MUL_BF16X3) != (recipe->promote == CG_YES))
        return "this loop promotes only in bf16x3";
    if (recipe->pack != CG_PACK_NONE) return "this loop does not pack its inputs";
    if (recipe->tile[0] != CONSUMER_ROWS * recipe->warps[0] || recipe->warps[1] != 1)
        return "this loop has one warpgroup for each 64 rows";
    return NULL;
}

// The stages hold only B, and the warps' slots are the method's own local memory.
static const char *design_blocks(const cg_traits *traits, cg_design *design) {
    const cg_block_format *format = cg_block_of(traits->inputs[CLGEMM_A].type);
    if (design->recipe.slices > 1) return "with a block format, this loop has one slice";
    if (format->scale_is_power && design->multiply == CG_MUL_F16)
        return "it does not bring the scales of mxfp4 into the range of f16";
    cg_route *route = &design->routes[CLGEMM_A];
    design->recipe.tile[2] = BLOCKS_K_STEP;
    route->feed = CG_FEED_ASYNC;
    route->pitch = cg_pitch_in_slot(traits->contraction);
    design->local_bytes = BLOCKS_SLOTS * design->recipe.tile[0] * route->pitch;
    return NULL;
}

// The slices' sums meet in the method's own local memory.
static const char *design_vectors(const cg_traits *traits, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_input_traits *weights = &traits->inputs[CLGEMM_A];
    if (recipe->tile[2] != CG_SLICE_K * recipe->slices)
        return "this loop takes 128 of k for each slice";
    if (!weights->fits_boxes || recipe->feed != CG_FEED_TMA) return "its weights must come by TMA";
    if (!weights->k_major && recipe->tile[0] % CG_STORED_BOX_LENGTH)
        return "weights that lie along their rows need tiles of 128 or 256 rows";
    if (!(weights->k_major && traits->inputs[CLGEMM_B].k_major) && recipe->tile[2] > MOST_BOX_LINES)
        return "unless k is adjacent, TMA moves at most 256 of it";
    if (!cg_can_stage_quantisers(traits->contraction, CLGEMM_A, TURN_K))
        return "it needs one scale and one zero point for each 32 of k, and none in f64";
    cg_route *route = &design->routes[CLGEMM_A];
    route->feed = CG_FEED_TMA;
    route->tile_bytes = recipe->tile[0] * recipe->tile[2] * weights->bits / 8;
    route->scales_accumulators = cg_sums_groups(traits->contraction, design);
    design->local_bytes =
        (recipe->slices - 1) * recipe->tile[0] * recipe->tile[1] * (int)sizeof(float);
    return NULL;
}

static const char *design_weights(const cg_traits *traits, cg_design *design) {
    cg_route *route = &design->routes[CLGEMM_A];
    route->stays_stored = true;
    route->local_k_major = route->k_major;
    route->vector = TURN_ELEMENTS;
    // The stores through local memory expect wgmma's own order of rows.
    if (!route->k_major) design->recipe.store = CG_STORE_DIRECT;
    return cg_is_in_blocks(traits->contraction, CLGEMM_A) ? design_blocks(traits, design)
                                                          : design_vectors(traits, design);
}

typedef struct {
    int own_bytes; // of local memory
} own_memory;

CG_STATE(own_memory);

static const char *design_mixed(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const char *reason = check_inputs(traits, design);
    if (!reason) reason = design_weights(traits, design);
    if (!reason) reason = cg_begin_warpgroups(facts, traits, design);
    if (reason) return reason;
    keep_state(design, (own_memory){design->local_bytes});
    if (design->multiply == CG_MUL_BF16X3) design->routes[CLGEMM_B].planes = 3;
    reason = cg_design_feed(facts, traits, CLGEMM_B, design);
    if (reason) return reason;
    reason = cg_finish_warpgroups(facts, traits,
                                  cg_expanding_registers(traits->contraction, design), design);
    // The consumers hold two stages at a time, so the producer needs a third.
    return !reason && design->recipe.stages < 3 ? "three stages do not fit in local memory"
                                                : reason;
}

static bool stores_pairs(const cg_contraction *seen, const cg_design *design) {
    return design->recipe.store == CG_STORE_DIRECT && design->recipe.finish != CG_FINISH_ATOMIC &&
           cg_vector_width(seen, CLGEMM_D, CG_M) > 1 && !seen->operands[CLGEMM_D].lookup[CG_N];
}

// A wgmma keeps other instructions from issuing for about half of its own time. The factors were
// fitted on an H100.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    static const double share_blocked = 0.6, cycles_for_each = 1.25, share_for_pairs = 0.6;
    enum { FRAGMENT_ELEMENTS = CONSUMER_ROWS * 16 };
    const int *tile = design->recipe.tile;
    cg_costs costs = cg_usual_costs(model, traits, design);
    double fragments = (double)tile[0] * tile[2] / FRAGMENT_ELEMENTS;
    double issuing = share_blocked * costs.arithmetic +
                     fragments * cg_expanding_instructions(traits->contraction, design) *
                         cycles_for_each * model->constants->cycle_ns / model->measured->efficiency;
    double working = cg_most(costs.arithmetic, issuing);
    costs.k_step = cg_overlapped(working, costs.k_step - costs.arithmetic, 0);
    costs.lone_k_step += working - costs.arithmetic;
    if (stores_pairs(traits->contraction, design)) costs.store *= share_for_pairs;
    return costs;
}

static void add_consumers(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_define(emitter, "OWN_START", design->local_bytes - state_of(design).own_bytes);
    cg_define(emitter, "STORES_PAIRS", emitter->kernel->own_store != NULL);
    cg_define_wgmma(emitter);
    cg_add_part(emitter, "mma/tile");
    cg_add_own(emitter, "places");
    cg_add_part(emitter, "mma/wgmma");
    cg_add_part(emitter, "codec/quads");
    cg_add_own(emitter, "instruction");
}

static void add_files_for_vectors(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_add_stages(emitter);
    add_consumers(emitter);
    cg_add_warpgroups(emitter);
    cg_define(emitter, "QUANTISER_K", cg_group_k(emitter->contraction));
    cg_define(emitter, "HELD_GROUPS", cg_held_groups(emitter->contraction, design));
    cg_define(emitter, "SUMS_GROUPS", design->routes[CLGEMM_A].scales_accumulators);
    cg_add_part(emitter, "mma/ldmatrix");
    cg_add_own(emitter, "fragments");
    cg_add_own(emitter, "quantisers");
    cg_add_own(emitter, "k_step");
    cg_add_own(emitter, "loop");
}

static void add_files_for_blocks(const cg_emitter *emitter) {
    cg_design only_b = *emitter->design; // as the producer sees it
    only_b.routes[CLGEMM_A].feed = 0;
    cg_emitter producer = *emitter;
    producer.design = &only_b;
    cg_add_stages(&producer);
    cg_add_own(emitter, "no_feed");
    add_consumers(emitter);
    cg_add_warpgroups(emitter);
    cg_add_own(emitter, "corner");
    cg_add_block_slots(emitter);
    cg_add_own(emitter, "blocks");
    cg_add_own(emitter, "loop_blocks");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    bool has_blocks = cg_is_in_blocks(seen, CLGEMM_A);
    const cg_kernel kernel = {.add_files =
                                  has_blocks ? add_files_for_blocks : add_files_for_vectors,
                              .own_store = stores_pairs(seen, design) ? "store_pairs" : NULL,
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
              .k_step_bytes = 2 * CG_SLICE_K},
    .design = design_mixed,
    .emit = emit,
    .needs = needs,
    .might_take = has_narrow_weights,
    .costs = costs,
};
