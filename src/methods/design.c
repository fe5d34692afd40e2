// The one legality function, and the rules that hold for every loop.
#include "catalog/loops.h"
#include "parts/chunks.h"
#include "parts/mma_vendor.h"

static const char *design_plain(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    (void)traits;
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma != CG_MMA_FMA) return "this loop cannot use that instruction";
    if (recipe->tile[0] != 1 || recipe->tile[1] != 1) return "this loop has a tile of 1x1";
    design->items = (int)cg_min(facts->max_group, 64);
    design->acc_rows = design->acc_runs = design->acc_run = 1;
    design->routes[CLGEMM_A].vector = design->routes[CLGEMM_B].vector = 1;
    return NULL;
}

static cg_loop_rules *const rules_of[CG_LOOP_END] = {
    [CG_LOOP_PLAIN] = design_plain,
    [CG_LOOP_STAGED] = cg_design_staged,
    [CG_LOOP_SPECIALISED] = cg_design_specialised,
    [CG_LOOP_SKINNY] = cg_design_skinny,
    [CG_LOOP_RINGS] = cg_design_rings,
    [CG_LOOP_CHANNELWISE] = cg_design_channelwise,
    [CG_LOOP_SLIDING] = cg_design_sliding,
    [CG_LOOP_DIRECT] = cg_design_direct,
    [CG_LOOP_PACKED] = cg_design_packed,
};

static bool device_multiplies(const cg_facts *facts, int multiply, cg_design *design) {
    static const int scalar_types = 1 << CG_MUL_F32 | 1 << CG_MUL_INT32 | 1 << CG_MUL_F64;
    cg_recipe *recipe = &design->recipe;
    if (multiply == CG_MUL_F64 && !cg_can(facts, CG_HAS_F64)) return false;
    if (recipe->mma == CG_MMA_FMA || recipe->mma == CG_MMA_DOT) {
        design->shape[0] = design->shape[1] = 1;
        design->shape[2] = recipe->mma == CG_MMA_DOT ? 8 : 1;
        return recipe->mma == CG_MMA_DOT ? multiply == CG_MUL_INT8 : scalar_types >> multiply & 1;
    }
    const cg_instruction *instruction =
        cg_find_instruction(facts, recipe->mma, multiply, recipe->lanes);
    if (!instruction) return false;
    for (int i = 0; i < 3; i++) design->shape[i] = instruction->shape[i];
    recipe->lanes = instruction->sub_group;
    return true;
}

// Takes the fastest multiply type that the entry lists, the problem allows and the device has.
static const char *choose_multiply(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design) {
    int allowed = design->recipe.multiply & traits->multiplies;
    if (!allowed) return "its multiply types do not suit the problem's types and math mode";
    for (int multiply = 1; multiply < CG_MUL_END; multiply++) {
        if (!(allowed >> multiply & 1) || !device_multiplies(facts, multiply, design)) continue;
        design->multiply = multiply;
        design->recipe.multiply = 1 << multiply;
        design->planes = multiply == CG_MUL_TF32X3 ? 2 : 1;
        return NULL;
    }
    return "the device lacks its instruction for these types";
}

// The matrix units keep fewer bits of a long sum than fp8, tf32x3 and integers promise.
static const char *choose_promotion(const cg_traits *traits, cg_design *design) {
    if (design->multiply == CG_MUL_INT9) {
        design->recipe.promote = CG_YES;
        return NULL;
    }
    bool needed = (design->multiply == CG_MUL_FP8 || design->multiply == CG_MUL_TF32X3) &&
                  !(traits->contraction->math & CLGEMM_MATH_RELAXED);
    if (!design->recipe.promote) design->recipe.promote = needed ? CG_YES : CG_NO;
    return needed && design->recipe.promote == CG_NO ? "its narrow sums need math=relaxed" : NULL;
}

static void set_default(int *field, int value) {
    if (*field == 0) *field = value;
}

// Whole lines of the cache are faster, where local memory has room and no register has to hold
// them.
static int usual_step_bytes(const cg_facts *facts, const cg_traits *traits,
                            const cg_design *design) {
    enum { ROOMY = 128 << 10 };
    const cg_recipe *recipe = &design->recipe;
    if (recipe->loop == CG_LOOP_SPECIALISED) return CG_SWIZZLE_BYTES;
    bool is_long = recipe->mma == CG_MMA_SYNC && recipe->slices <= 1 && facts->local_bytes > ROOMY;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        is_long = is_long && cg_is_stored_as(from, design->multiply) &&
                  (cg_packs(recipe, input) || (from->vector * from->bits == 128 &&
                                               cg_mma_reads(design, input, from->k_major)));
    }
    return is_long ? CG_LINE_BYTES : CG_LINE_BYTES / 2;
}

static void set_defaults(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    bool specialised = recipe->loop == CG_LOOP_SPECIALISED;
    int step_bytes = usual_step_bytes(facts, traits, design);
    set_default(&recipe->tile[0], 1);
    set_default(&recipe->tile[1], 1);
    set_default(&recipe->slices, 1);
    set_default(&recipe->tile[2],
                recipe->slices * step_bytes * 8 / cg_multiply_bits(design->multiply));
    set_default(&recipe->warps[0], 1);
    set_default(&recipe->warps[1], 1);
    set_default(&recipe->lanes, CG_WARP);
    set_default(&recipe->resident, 1);
    if (specialised || recipe->loop == CG_LOOP_STAGED) set_default(&recipe->feed, CG_FEED_TMA);
    set_default(&recipe->store, CG_STORE_TMA);
    if (!specialised || design->widens_sums) recipe->store = CG_STORE_DIRECT;
    set_default(&recipe->order, facts->kind == CG_KIND_CPU ? CG_ORDER_LINEAR : CG_ORDER_BANDED);
    set_default(&recipe->band, (int)cg_max(2048 / recipe->tile[0], 1));
}

bool cg_see_as(const cg_recipe *recipe, cg_contraction *contraction) {
    if (recipe->channels == CG_CHANNELS_LAST && !cg_put_channels_last(contraction)) return false;
    if (recipe->swap == CG_YES) cg_contraction_swap(contraction);
    if (recipe->swap == CG_SWAP_GROUPS) cg_contraction_swap_groups(contraction);
    return true;
}

bool cg_can_open_geometry(const cg_recipe *recipe, const cg_contraction *contraction) {
    return contraction->filters && !contraction->phase_count && recipe->swap != CG_SWAP_GROUPS &&
           (recipe->loop == CG_LOOP_PLAIN || recipe->loop == CG_LOOP_PACKED);
}

const char *cg_design_kernel(const cg_facts *facts, const cg_traits *traits,
                             const cg_recipe *recipe, cg_design *design) {
    *design = (cg_design){.recipe = *recipe};
    set_default(&design->recipe.mma, CG_MMA_FMA);
    bool needs_groups = recipe->loop == CG_LOOP_CHANNELWISE || recipe->loop == CG_LOOP_SLIDING;
    if (recipe->loop != CG_LOOP_PACKED && needs_groups != (recipe->swap == CG_SWAP_GROUPS))
        return "the channelwise and sliding loops need swap=groups, which only the packed loop "
               "takes too";
    if (recipe->loop != CG_LOOP_PLAIN && traits->length[CG_M] * traits->length[CG_N] == 0)
        return "only the plain loop adds up an input of an empty product";
    if (recipe->loop == CG_LOOP_PACKED && traits->contraction->phase_count)
        return "this loop takes one phase at a time";
    if (recipe->geometry == CG_GEOMETRY_OPEN && !cg_can_open_geometry(recipe, traits->contraction))
        return "geometry=open needs a forward or data pass, and the plain or packed loop";
    const char *reason = choose_multiply(facts, traits, design);
    if (!reason) reason = choose_promotion(traits, design);
    if (reason) return reason;
    design->widens_sums = cg_must_widen_sums(traits, design);
    set_defaults(facts, traits, design);
    design->chains = design->recipe.slices;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        bool packs = cg_packs(recipe, input);
        if (packs && (!from->can_pack || from->dequantised)) return "that input cannot be packed";
        design->routes[input].k_major = from->k_major;
        design->routes[input].vector = packs ? CG_DEFAULT_ALIGNMENT * 8 / from->bits : from->vector;
    }
    reason = rules_of[recipe->loop](facts, traits, design);
    if (!reason) reason = cg_check_vendor_limits(facts, traits, design);
    if (reason) return reason;
    cg_design_totals(traits, design);
    if (design->items > facts->max_group) return "its work-group is larger than the device allows";
    if (design->local_bytes > facts->local_bytes)
        return "it needs more local memory than the device has";
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        cg_route *route = &design->routes[input];
        route->packed_bytes =
            cg_packs(recipe, input) ? from->packed_bytes[route->k_major] : from->copy_bytes;
    }
    return NULL;
}
