// The grouped method is for groups of 4 or 8 channels that lie side by side. They would leave most
// of a matrix instruction idle, and most of each line of the cache unused. So the groups lie along
// n, and a work-item multiplies vectors of a group's input channels into four of its outputs.
#include "parts/channels.h"
#include "parts/epilogue.h"
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/mma.h"
#include "parts/registers.h"
#include "parts/schedule.h"

enum { RUN = 4, WIDEST_GROUP = 8 };
enum { FURTHEST_GROUP = 16 }; // elements of A from one group to the next

static const char *divide_tile(const cg_contraction *contraction, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_route *a = &design->routes[CLGEMM_A];
    int row_items = recipe->warps[0] * recipe->lanes;
    int depth = recipe->tile[2] / recipe->slices;
    if (recipe->tile[1] != recipe->warps[1] * RUN || cg_multiply_bits(design->multiply) != 32)
        return "a work-item takes four outputs, in 32 bits";
    if (contraction->axes[CG_N].dims != 2 || contraction->image.groups.size == 1 ||
        contraction->axes[CG_N].size[0] > WIDEST_GROUP)
        return "it needs several groups or a batch, each with a few columns";
    if (contraction->axes[CG_N].size[0] % RUN || a->vector == 1 ||
        contraction->operands[CLGEMM_A].stride[CG_N][1] > FURTHEST_GROUP)
        return "it needs groups that lie side by side, with outputs in fours and inputs in pairs";
    design->items = design->feed_items = row_items * recipe->warps[1] * recipe->slices;
    design->acc_rows = recipe->tile[0] / row_items;
    design->acc_runs = 1;
    design->acc_run = RUN;
    a->vector =
        cg_power_of_two_in(a->k_major ? depth : design->acc_rows, (int)cg_min(a->vector, RUN));
    a->loads = depth * design->acc_rows / a->vector;
    // `stages` counts the vectors along k whose loads are in flight together.
    design->recipe.stages =
        (int)cg_gcd(cg_max(recipe->stages, 1), depth / (a->k_major ? a->vector : 1));
    design->local_bytes = cg_slice_sum_bytes(design);
    return NULL;
}

static const char *design_grouped(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design) {
    (void)facts;
    const char *reason = cg_check_channels(traits->contraction, &design->recipe);
    if (!reason) reason = divide_tile(traits->contraction, design);
    return reason ? reason : cg_share_filter(true, design);
}

// Slices divide the pixels among them, and only in a weights pass do those lie along k.
static unsigned needs(const cg_recipe *recipe) {
    return recipe->slices > 1 ? CG_NEEDS_NO_FILTERING : CG_NEEDS_FILTERING;
}

static int count_registers(const cg_register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    enum { OTHERS = 36 };
    const cg_route *a = &design->routes[CLGEMM_A];
    int rows = design->acc_rows / (a->k_major ? 1 : a->vector);
    return OTHERS + cg_registers_for(design, cg_accumulators(design)) +
           rows * design->recipe.stages *
               (cg_load_words(traits, design, CLGEMM_A) + cg_load_overhead(file, design)) +
           rows * (1 + cg_windows_of(traits, CLGEMM_A)) +
           design->routes[CLGEMM_B].loads * (cg_load_words(traits, design, CLGEMM_B) + 2);
}

static void add_files(const cg_emitter *emitter) {
    cg_add_feeds(emitter);
    cg_add_part(emitter, "mma/tile");
    cg_add_own(emitter, "places");
    cg_add_schedule(emitter);
    cg_add_store(emitter);
    cg_add_part(emitter, "loop/slices");
    cg_define(emitter, "TURNS_TOGETHER", emitter->design->recipe.stages);
    cg_add_own(emitter, "loop");
    cg_add_part(emitter, "loop/uniform");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_grouped_method = {
    .name = "grouped",
    .can = CG_TAKES_GROUPS | CG_KEEPS_GROUPS_WHOLE | CG_TAKES_PHASES | CG_SPLITS_K,
    .design = design_grouped,
    .emit = emit,
    .needs = needs,
    .registers = count_registers,
};
