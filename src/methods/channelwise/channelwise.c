// The channelwise method is for depthwise convolutions and narrow groups, whose sums are too short
// to tile. The groups lie along n, and a work-item takes a vector of adjacent channels.
#include "parts/channels.h"
#include "parts/epilogue.h"
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/occupancy.h"
#include "parts/registers.h"
#include "parts/schedule.h"

static const char *design_channelwise(const cg_facts *facts, const cg_traits *traits,
                                      cg_design *design) {
    enum { MOST_REGISTERS = 255 };
    if (design->recipe.tile[1] % (4 * design->recipe.warps[1]))
        return "a work-item takes channels in fours";
    const char *reason = cg_divide_channels(traits->contraction, cg_widest_run(design), design);
    if (reason) return reason;
    design->routes[CLGEMM_A].loads =
        design->recipe.tile[2] / design->recipe.slices * design->acc_rows * design->acc_runs;
    // Single elements that each have a zero point to take off need all the registers that there
    // are.
    if (design->routes[CLGEMM_A].vector == 1 && traits->inputs[CLGEMM_A].dequantised)
        cg_fit_occupancy(facts, MOST_REGISTERS, design);
    return cg_share_filter(design->recipe.tile[2] >= CG_WARP, design);
}

// The values of k whose loads are in flight together. Three are a row of the commonest filter.
static int taps_together(const cg_design *design) {
    int depth = design->recipe.tile[2] / design->recipe.slices;
    if (design->multiply == CG_MUL_F64) return 1; // more of those would spill
    return depth % 3 == 0 ? 3 : (depth % 4 == 0 ? 4 : 1);
}

static int count_registers(const cg_register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    enum { OTHERS = 36 };
    enum { HOISTED_TAPS = 3 }; // a compiler loads several even if they are not asked for together
    int loads =
        (int)cg_max(taps_together(design), HOISTED_TAPS) * design->acc_rows * design->acc_runs;
    return OTHERS + cg_registers_for(design, cg_accumulators(design)) +
           loads * (cg_load_words(traits, design, CLGEMM_A) + cg_load_overhead(file, design)) +
           design->acc_runs * design->acc_run * cg_accumulator_words(design) +
           design->acc_rows * (1 + cg_windows_of(traits, CLGEMM_A)) +
           design->routes[CLGEMM_B].loads * (cg_load_words(traits, design, CLGEMM_B) + 2);
}

static void add_files(const cg_emitter *emitter) {
    cg_add_feeds(emitter);
    cg_add_part(emitter, "mma/tile");
    cg_add_part(emitter, "mma/channels");
    cg_add_schedule(emitter);
    cg_add_store(emitter);
    cg_add_part(emitter, "loop/slices");
    cg_define(emitter, "TAPS_TOGETHER", taps_together(emitter->design));
    cg_add_own(emitter, "loop");
    cg_add_part(emitter, "loop/uniform");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_channelwise_method = {
    .name = "channelwise",
    .can = CG_TAKES_GROUPS | CG_TAKES_PHASES | CG_SPLITS_K,
    .design = design_channelwise,
    .emit = emit,
    .registers = count_registers,
};
