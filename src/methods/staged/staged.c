// The staged method is the classic multistage GEMM. All work-items load tiles into a ring of
// `stages` in local memory, and all of them multiply.
#include "parts/epilogue.h"
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/mma.h"
#include "parts/mma_vendor.h"
#include "parts/occupancy.h"
#include "parts/registers.h"
#include "parts/schedule.h"
#include "parts/zink.h"

enum { OTHER_REGISTERS = 32, FOR_SINGLE_LOADS = 12, MOST_REGISTERS = 255 };

// The fragments that are being multiplied, and half of the next ones, which are being read.
static int fragment_registers(const cg_design *design) {
    int words = design->acc_rows + design->acc_runs * design->acc_run;
    if (design->recipe.mma == CG_MMA_SYNC)
        words = 2 * (design->acc_rows + design->acc_runs * design->acc_run / 2) * design->planes;
    return words * cg_accumulator_bytes(design->multiply) / 4 * 3 / 2;
}

// What ptxas needs beyond the other estimates here. Those were fitted to timings, not to its
// counts.
static int crowding_registers(const cg_traits *traits, const cg_design *design) {
    enum { FOR_PROMOTION = 16, FOR_SCALES_ACROSS = 24, FOR_ROW_SUMS = 16 };
    int registers = design->recipe.promote == CG_YES ? FOR_PROMOTION : 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_route *route = &design->routes[input];
        bool is_relayed = route->feed == CG_FEED_REGISTERS;
        if (route->vector == 1) registers += FOR_SINGLE_LOADS + (is_relayed ? route->loads : 0);
        if (traits->inputs[input].dequantised && !route->k_major) registers += FOR_SCALES_ACROSS;
        if (is_relayed && design->recipe.promote == CG_YES) registers += route->vector;
        if (cg_has(traits->contraction, cg_sums_of(input))) registers += FOR_ROW_SUMS;
    }
    return registers;
}

// See mma/long_runs.cl. Hopper's entries were timed without it, and wgmma serves most of its
// shapes.
static void lengthen_runs(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    enum { LONGEST_RUN = 8, STORE_BITS = 128 };
    if (cg_can(facts, CG_HAS_TMA) || cg_accumulator_bytes(design->multiply) != 4) return;
    int longest = (int)cg_min(cg_min(traits->d_vector, STORE_BITS / traits->d_bits), LONGEST_RUN);
    for (; design->acc_run < longest && design->acc_runs % 2 == 0; design->acc_runs /= 2)
        design->acc_run *= 2;
}

static const char *design_tile(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const char *reason = cg_design_accumulators(design);
    if (reason) return reason;
    if (recipe->mma == CG_MMA_SYNC && recipe->tile[1] / recipe->warps[1] % 16)
        return "a warp reads B 16 columns at a time";
    if (recipe->mma == CG_MMA_SYNC) lengthen_runs(facts, traits, design);
    cg_shorten_vectors(facts, traits, design);
    reason = cg_design_feeds(facts, traits, design);
    return reason ? reason : cg_check_vendor_feeds(facts, traits, design);
}

// Registers hold one tile at a time, so more than two stages help only cp.async.
static void choose_stages(const cg_facts *facts, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (!cg_uses_feed(design, CG_FEED_ASYNC) || recipe->stages < 2) recipe->stages = 2;
    while (recipe->stages > 2 &&
           recipe->stages * cg_stage_bytes(design) > cg_local_budget(facts, recipe->occupancy))
        recipe->stages--;
    design->local_bytes =
        (int)cg_max((int64_t)recipe->stages * cg_stage_bytes(design), cg_slice_sum_bytes(design));
}

// Where the accumulators leave no registers over, a single load with padding works out its address
// and its bounds in spilled ones. The price was fitted on an H200.
static int spills_of_gathers(const cg_traits *traits, const cg_design *design, int registers) {
    enum { SPILLS_FOR_A_GATHER = 12 };
    if (design->recipe.mma != CG_MMA_SYNC || cg_multiplies_in_f64(design->multiply) ||
        registers + FOR_SINGLE_LOADS <= MOST_REGISTERS)
        return 0;
    int gathers = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (design->routes[input].vector == 1 && cg_windows_of(traits, input))
            gathers += design->routes[input].loads;
    return gathers * SPILLS_FOR_A_GATHER;
}

static const char *fit_registers(const cg_facts *facts, const cg_traits *traits,
                                 cg_design *design) {
    int registers = cg_accumulator_registers(design) + cg_feed_registers(traits, design);
    if (registers > MOST_REGISTERS)
        return "the inputs are too finely strided for this tile's registers";
    registers += OTHER_REGISTERS;
    cg_fit_occupancy(facts, registers, design);
    registers += fragment_registers(design);
    const char *reason =
        cg_forbid_spills(facts, registers + crowding_registers(traits, design), design);
    int room = (int)cg_min(facts->unit_registers / (design->items * design->recipe.occupancy),
                           MOST_REGISTERS);
    design->spills =
        (int)cg_max(registers - room, 0) + spills_of_gathers(traits, design, registers);
    return reason;
}

static const char *design_staged(const cg_facts *facts, const cg_traits *traits,
                                 cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma == CG_MMA_WGMMA) return "wgmma needs the specialised loop";
    if (cg_scales_blocks(design->multiply)) return "this loop does not scale blocks of its sums";
    if (cg_sums_in_f16(design)) design->shape[2] = CG_F16_SUM_DEPTH; // see mma/fma_f16.cl
    recipe->feed = (int)cg_min(recipe->feed, CG_FEED_ASYNC);
    design->items = design->feed_items =
        recipe->warps[0] * recipe->warps[1] * recipe->slices * recipe->lanes;
    const char *reason = design_tile(facts, traits, design);
    if (reason) return reason;
    choose_stages(facts, design);
    return fit_registers(facts, traits, design);
}

// An input on its way to local memory: each load's data, its address, and what it takes to widen
// it.
static int for_feed(const cg_traits *traits, const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    const cg_input_traits *from = &traits->inputs[input];
    bool is_awkward =
        from->dequantised || design->multiply == CG_MUL_INT32 || route->vector * from->bits < 32;
    int each = cg_load_words(traits, design, input) + 2 + cg_windows_of(traits, input) / 2 +
               2 * is_awkward;
    bool moves_bytes = design->recipe.mma == CG_MMA_DOT && !route->k_major;
    if (design->recipe.slices > 1) each += 2; // a long k-step spreads its loads along k
    // Without this margin, Intel's compiler spills such a tile.
    if (design->recipe.slices > 1 && from->dequantised) each += 2 * route->vector;
    return route->loads * (each + (moves_bytes ? route->vector : 0));
}

// A lane's operands for one turn of the loop within a k-step.
static int operand_registers(const cg_design *design) {
    enum { AMD_WORDS = 4, GFX11_WORDS = 8 };
    int mma = design->recipe.mma;
    if (cg_is_amds(mma))
        return (design->acc_rows + design->acc_runs) *
               (mma == CG_MMA_WMMA ? GFX11_WORDS : AMD_WORDS);
    int each = mma == CG_MMA_DOT ? design->shape[2] / 4 : cg_accumulator_words(design);
    return (design->acc_rows + design->acc_runs * design->acc_run) * each;
}

static int count_registers(const cg_register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    enum { OTHERS = 30 };
    (void)file;
    bool has_unsigned =
        traits->inputs[CLGEMM_A].type == CLGEMM_U8 || traits->inputs[CLGEMM_B].type == CLGEMM_U8;
    int helpers = design->recipe.mma == CG_MMA_MFMA && has_unsigned // see mma/amd.cl
                      ? (design->acc_rows + design->acc_runs) * design->acc_run
                      : 0;
    return OTHERS + helpers + cg_registers_for(design, cg_accumulators(design)) +
           operand_registers(design) + for_feed(traits, design, CLGEMM_A) +
           for_feed(traits, design, CLGEMM_B);
}

static void add_files(const cg_emitter *emitter) {
    cg_add_feeds(emitter);
    cg_add_mma(emitter);
    cg_add_schedule(emitter);
    cg_add_store(emitter);
    cg_add_part(emitter, "loop/slices");
    // Given an unrolled k-step, Intel's and AMD's compilers read all of its operands first. A tile
    // of 16 accumulators then takes 200 registers.
    cg_define(emitter, "ROLLS_K", cg_register_file_of(emitter->facts, emitter->design) != NULL);
    cg_define_stages(emitter);
    cg_add_pins(emitter);
    cg_add_own(emitter, "loop");
    cg_add_part(emitter, "loop/uniform");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_staged_method = {
    .name = "staged",
    .can = CG_TAKES_MATRICES | CG_TAKES_PHASES | CG_TAKES_TAILS | CG_TAKES_COPIES | CG_SPLITS_K |
           CG_SUMS_IN_F16,
    .usual = {.feed = CG_FEED_ASYNC},
    .design = design_staged,
    .emit = emit,
    .registers = count_registers,
};
