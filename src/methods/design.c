#include "methods/design.h"

#include "ir/zero_sums.h"
#include "parts/chunks.h"
#include "parts/expansion.h"
#include "parts/mma.h"
#include "parts/mma_vendor.h"
#include "parts/registers.h"
#include "parts/row_sums.h"
#include "parts/schedule.h"

// The types that need no matrix unit. NVIDIA's driver has no cl_khr_fp16, and Intel's GPU
// compiler takes pairs of f16 apart, so that they gain nothing.
static int plain_multiplies(const cg_facts *facts, int mma) {
    if (mma == CG_MMA_DOT) return 1 << CG_MUL_INT8 | 1 << CG_MUL_SCALED_INT8;
    bool is_intel_gpu = facts->vendor == CG_VENDOR_INTEL && facts->kind == CG_KIND_GPU;
    bool has_f16 = cg_can(facts, CG_HAS_F16) && !cg_can(facts, CG_HAS_PTX) && !is_intel_gpu;
    return 1 << CG_MUL_F32 | 1 << CG_MUL_INT32 | 1 << CG_MUL_F64 | has_f16 << CG_MUL_F16;
}

static bool device_multiplies(const cg_facts *facts, int multiply, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (multiply == CG_MUL_F64 && !cg_can(facts, CG_HAS_F64)) return false;
    if (recipe->mma == CG_MMA_FMA || recipe->mma == CG_MMA_DOT) {
        design->shape[0] = design->shape[1] = 1;
        design->shape[2] = recipe->mma == CG_MMA_DOT ? 8 : 1;
        return plain_multiplies(facts, recipe->mma) >> multiply & 1;
    }
    if (multiply == CG_MUL_BF16X3 && cg_method_can(recipe, CG_SPLITS_F32)) multiply = CG_MUL_BF16;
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

int cg_multiply_for(const cg_facts *facts, const cg_traits *traits, const cg_recipe *recipe) {
    cg_design design;
    design.recipe = *recipe;
    if (!recipe->mma) design.recipe.mma = CG_MMA_FMA;
    return choose_multiply(facts, traits, &design) ? 0 : design.multiply;
}

// f16 is too narrow for the products of two inputs of 8 bits, or for weights that are raised.
static const char *check_f16_sums(const cg_traits *traits, const cg_design *design) {
    const cg_contraction *contraction = traits->contraction;
    if (!(contraction->math & CLGEMM_MATH_RELAXED)) return "its sums in f16 need math=relaxed";
    if (!cg_method_can(&design->recipe, CG_SUMS_IN_F16)) return "this loop has no sums in f16";
    if (traits->inputs[CLGEMM_A].bits <= 8 && traits->inputs[CLGEMM_B].bits <= 8)
        return "sums in f16 need an input of f16 or f32";
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (cg_expansion_of(contraction, design, input).raise)
            return "sums in f16 need integer weights, with scales in f16";
        if (traits->inputs[input].bits == 8 && !cg_scales_elements(contraction, input) &&
            !cg_is_in_blocks(contraction, input))
            return "sums in f16 would often overflow on 8-bit weights that are scaled only later";
    }
    return NULL;
}

// Tensor cores keep fewer bits of a long sum than fp8, tf32x3 and integers promise. So those types
// promote: each k-step starts from zero, and its result is added to full accumulators.
static const char *choose_promotion(const cg_traits *traits, cg_design *design) {
    if (design->multiply == CG_MUL_INT9 || design->multiply == CG_MUL_BF16X3 ||
        cg_scales_blocks(design->multiply) || cg_sums_in_f16(design)) {
        design->recipe.promote = CG_YES;
        return cg_sums_in_f16(design) ? check_f16_sums(traits, design) : NULL;
    }
    bool needed = (design->multiply == CG_MUL_FP8 || design->multiply == CG_MUL_TF32X3) &&
                  !cg_is_amds(design->recipe.mma) &&
                  !(traits->contraction->math & CLGEMM_MATH_RELAXED);
    if (!design->recipe.promote) design->recipe.promote = needed ? CG_YES : CG_NO;
    return needed && design->recipe.promote == CG_NO ? "its narrow accumulators need math=relaxed"
                                                     : NULL;
}

static void set_default(int *field, int value) {
    if (*field == 0) *field = value;
}

// A k-step of a whole cache line is faster than half of one. It needs room in local memory, and
// inputs that reach it without passing through registers.
static int usual_k_step_bytes(const cg_facts *facts, const cg_traits *traits,
                              const cg_design *design) {
    enum { ROOMY = 128 << 10 };
    const cg_recipe *recipe = &design->recipe;
    if (recipe->method->usual.k_step_bytes) return recipe->method->usual.k_step_bytes;
    bool is_long = recipe->mma == CG_MMA_SYNC && recipe->slices <= 1 && facts->local_bytes > ROOMY;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        is_long = is_long && cg_is_stored_as(from, design->multiply) &&
                  (cg_packs(recipe, input) || (from->vector_with_tails * from->bits == 128 &&
                                               cg_mma_reads(design, input, from->k_major)));
    }
    return is_long ? CG_LINE_BYTES : CG_LINE_BYTES / 2;
}

// A band that spans two large groups reads both their matrices at once.
static int64_t rows_in_a_band(const cg_traits *traits) {
    enum { USUAL = 2048 };
    bool has_large_groups =
        cg_ragged_axis(traits->contraction) == CG_M && traits->length[CG_M] >= USUAL / 2;
    return has_large_groups ? cg_min(traits->length[CG_M], USUAL) : USUAL;
}

static void set_defaults(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    const cg_habits *usual = &recipe->method->usual;
    int k_step_bytes = usual_k_step_bytes(facts, traits, design);
    set_default(&recipe->tile[0], 1);
    set_default(&recipe->tile[1], 1);
    set_default(&recipe->slices, 1);
    set_default(&recipe->tile[2],
                recipe->slices * k_step_bytes * 8 / cg_multiply_bits(design->multiply));
    set_default(&recipe->warps[0], 1);
    set_default(&recipe->warps[1], 1);
    set_default(&recipe->lanes, CG_WARP);
    set_default(&recipe->occupancy, 1);
    set_default(&recipe->feed, usual->feed);
    set_default(&recipe->store, usual->store);
    if (!usual->store || design->widens_sums) recipe->store = CG_STORE_DIRECT;
    set_default(&recipe->order, facts->kind == CG_KIND_CPU ? CG_ORDER_LINEAR : CG_ORDER_BANDED);
    set_default(&recipe->band, (int)cg_max(rows_in_a_band(traits) / recipe->tile[0], 1));
}

bool cg_can_open_geometry(const cg_recipe *recipe, const cg_contraction *contraction) {
    return contraction->filters && !contraction->phase_count && recipe->swap != CG_SWAP_GROUPS &&
           cg_method_can(recipe, CG_OPENS_GEOMETRY);
}

bool cg_has_gemm_features(const cg_contraction *contraction) {
    if (cg_has_indices(contraction) || contraction->epilogue.gate) return true;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_is_in_blocks(contraction, input) || cg_has_min(contraction, input)) return true;
    return false;
}

static const char *check_abilities(const cg_traits *traits, const cg_recipe *recipe) {
    bool by_groups = recipe->swap == CG_SWAP_GROUPS;
    if (!cg_method_can(recipe, by_groups ? CG_TAKES_GROUPS : CG_TAKES_MATRICES))
        return by_groups ? "this loop does not take swap=groups" : "this loop needs swap=groups";
    if (by_groups && cg_has_gemm_features(traits->contraction))
        return "swap=groups takes no block formats, mins, indices or gate";
    if (!cg_method_can(recipe, CG_TAKES_EMPTY) && traits->length[CG_M] * traits->length[CG_N] == 0)
        return "this loop cannot add up an input of an empty product";
    if (!cg_method_can(recipe, CG_TAKES_PHASES) && traits->contraction->phase_count)
        return "this loop takes one phase at a time";
    if (recipe->geometry == CG_GEOMETRY_OPEN && !cg_can_open_geometry(recipe, traits->contraction))
        return "geometry=open needs a forward or data pass, and a loop that can leave it open";
    return NULL;
}

static bool is_matrix(const cg_contraction *contraction, int input) {
    const cg_operand *operand = &contraction->operands[input];
    return !operand->window_count && !operand->lookup[cg_outer_axis(input)] &&
           !operand->lookup[CG_K] &&
           cg_strides_needed(contraction, input, cg_outer_axis(input)) <= 1 &&
           cg_strides_needed(contraction, input, CG_K) <= 1;
}

static const char *check_needs(const cg_traits *traits, unsigned needs) {
    if (!needs) return NULL;
    if (cg_is_in_blocks(traits->contraction, CLGEMM_A)) needs &= ~(unsigned)CG_NEEDS_WHOLE_VECTORS;
    if (needs & (traits->contraction->filters ? CG_NEEDS_NO_FILTERING : CG_NEEDS_FILTERING))
        return needs & CG_NEEDS_FILTERING ? "it takes only a forward or data pass"
                                          : "it takes no forward or data pass";
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        if (needs & CG_NEEDS_K_ADJACENT && !from->k_major)
            return "it needs k adjacent in both inputs";
        if (needs & CG_NEEDS_WHOLE_VECTORS && cg_block_of(from->type))
            return "it takes block formats only for its weights";
        if (needs & CG_NEEDS_WHOLE_VECTORS && from->vector * from->bits != CG_DEFAULT_ALIGNMENT * 8)
            return "it needs inputs that lie in aligned vectors of 16 bytes";
        if (needs & CG_NEEDS_MATRICES && !is_matrix(traits->contraction, input))
            return "it needs two matrices, with no padding and no gathering";
    }
    return NULL;
}

// Each input starts with the layout that it has, and the widest vector that it or its copy allows.
static const char *begin_routes(const cg_traits *traits, cg_design *design) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        bool packs = cg_packs(&design->recipe, input);
        if (packs && (!from->can_pack || from->dequantised)) return "that input cannot be packed";
        if (cg_pads_with_zero_point(traits->contraction, input) && design->multiply != CG_MUL_INT8)
            return "padding with the zero point needs a multiply of 8-bit integers";
        design->routes[input].k_major = from->k_major;
        design->routes[input].planes = design->planes;
        int vector =
            cg_method_can(&design->recipe, CG_TAKES_TAILS) ? from->vector_with_tails : from->vector;
        design->routes[input].vector = packs ? CG_DEFAULT_ALIGNMENT * 8 / from->bits : vector;
    }
    return NULL;
}

// What follows from the method's own choices.
static const char *complete(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_design_row_sums(traits, design);
    cg_fit_amd_occupancy(facts, traits, design);
    if (design->items > facts->max_group) return "its work-group is larger than the device allows";
    if (design->local_bytes > facts->local_bytes)
        return "it needs more local memory than the device has";
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        cg_route *route = &design->routes[input];
        bool packs = cg_packs(&design->recipe, input);
        // A packed input is read in aligned vectors, but a group may start at any row.
        if (packs && !route->k_major && cg_ragged_axis(traits->contraction) == cg_outer_axis(input))
            return "grouped rows can be packed only with k adjacent";
        route->copy_bytes = packs ? from->packed_bytes[route->k_major] : from->copy_bytes;
    }
    return NULL;
}

const char *cg_design_kernel(const cg_facts *facts, const cg_traits *traits,
                             const cg_recipe *recipe, cg_design *design) {
    const int64_t *length = traits->length;
    *design = (cg_design){.recipe = *recipe, .covered = {length[CG_M], length[CG_N], length[CG_K]}};
    set_default(&design->recipe.mma, CG_MMA_FMA);
    const char *reason = check_abilities(traits, recipe);
    if (!reason) reason = choose_multiply(facts, traits, design);
    if (!reason) reason = choose_promotion(traits, design);
    if (!reason) reason = check_needs(traits, cg_needs_of(recipe));
    if (reason) return reason;
    design->widens_sums = cg_must_widen_sums(traits, design);
    set_defaults(facts, traits, design);
    design->chains = design->recipe.slices;
    reason = begin_routes(traits, design);
    if (!reason) reason = recipe->method->design(facts, traits, design);
    if (!reason) reason = cg_check_vendor_limits(facts, traits, design);
    return reason ? reason : complete(facts, traits, design);
}

const char *cg_design_schedule(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const cg_method *method = design->recipe.method;
    if (design->recipe.split > 1 && !(method->can & CG_SPLITS_K)) return "this loop cannot split k";
    return (method->schedule ? method->schedule : cg_schedule_tiles)(facts, traits, design);
}
