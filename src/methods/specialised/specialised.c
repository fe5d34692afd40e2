// The warp-specialised method, for Hopper. The producer leaves operands in the stages, and the
// consumers' wgmma reads both inputs there.
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/mma.h"
#include "parts/quantisers.h"
#include "parts/warpgroups.h"

static const char *design_feeds(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const char *reason = cg_design_feeds(facts, traits, design);
    // For tf32x3 the producer either splits what TMA has brought, or loads. It cannot do both.
    if (reason || design->planes == 1 || !cg_uses_feed(design, CG_FEED_TMA) ||
        !cg_uses_feed(design, CG_FEED_REGISTERS))
        return reason;
    design->recipe.feed = CG_FEED_REGISTERS;
    return cg_design_feeds(facts, traits, design);
}

static const char *design_specialised(const cg_facts *facts, const cg_traits *traits,
                                      cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    if (recipe->slices != 1) return "this loop has one slice";
    const char *reason = cg_begin_warpgroups(facts, traits, design);
    if (reason) return reason;
    if (design->multiply == CG_MUL_BF16X3) return "this loop does not split into three planes";
    if (recipe->tile[2] * cg_multiply_bits(design->multiply) != CG_TMA_LINE_BYTES * 8)
        return "this loop takes k in k-steps of 128 bytes";
    for (int input = CLGEMM_A; cg_scales_blocks(design->multiply) && input <= CLGEMM_B; input++)
        cg_stage_quantisers(traits, input, design);
    reason = design_feeds(facts, traits, design);
    // To promote, a consumer needs a second set of accumulators for one wgmma.
    int fresh = recipe->promote == CG_YES ? design->acc_runs * 4 : 0;
    return reason ? reason : cg_finish_warpgroups(facts, traits, fresh, design);
}

static void add_files(const cg_emitter *emitter) {
    cg_add_stages(emitter);
    cg_add_mma(emitter);
    cg_add_own(emitter, "instruction");
    cg_add_own(emitter, cg_scales_blocks(emitter->design->multiply) ? "k_step_scaled" : "k_step");
    cg_add_warpgroups(emitter);
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files, .needs_sm90a = true};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_specialised_method = {
    .name = "specialised",
    .can = CG_TAKES_MATRICES | CG_TAKES_PHASES | CG_TAKES_TAILS | CG_TAKES_COPIES | CG_SPLITS_K,
    .usual = {.feed = CG_FEED_TMA,
              .schedule = CG_SCHEDULE_PERSISTENT,
              .store = CG_STORE_TMA,
              .k_step_bytes = CG_TMA_LINE_BYTES},
    .design = design_specialised,
    .emit = emit,
};
