// The skinny method is for products with few columns (GEMV and near it), whose speed is that of
// reading A once. A goes straight from memory to registers, and a work-group divides k among its
// slices. The tile's k follows from the inputs' vectors, and `stages` counts the loads in flight.
#include "ir/blocks.h"
#include "parts/epilogue.h"
#include "parts/extensions.h"
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/mma.h"
#include "parts/mma_ptx.h"
#include "parts/occupancy.h"
#include "parts/quantisers.h"
#include "parts/registers.h"
#include "parts/schedule.h"

enum { MAX_OPERAND_BITS = 512, LOADS_IN_FLIGHT = 4, OTHER_REGISTERS = 20, MOST_REGISTERS = 240 };
enum { USUAL_VECTOR = 8 }; // the most elements in a load, unless they are narrow weights

// Whether A has scales along k, and each aligned run of `count` elements has just one.
static bool has_one_scale_for(const cg_traits *traits, int count) {
    return cg_may_scale_sums(traits->contraction, CLGEMM_A) && traits->length[CG_K] % count == 0 &&
           traits->contraction->operands[CLGEMM_A_SCALE].block[CG_K] % count == 0;
}

// Where the recipe names a feed, B passes through two stages of local memory.
static const char *share_columns(const cg_facts *facts, const cg_traits *traits,
                                 cg_design *design) {
    cg_route *b = &design->routes[CLGEMM_B];
    int bits = cg_multiply_bits(design->multiply);
    if (design->routes[CLGEMM_A].vector * bits < 256)
        return "it suits only weights that are narrower than the multiply type";
    design->recipe.feed = (int)cg_min(design->recipe.feed, CG_FEED_ASYNC);
    b->local_k_major = true;
    b->feed = cg_fastest_feed(facts, traits, design, CLGEMM_B);
    b->pitch = design->recipe.tile[2] * bits / 8;
    b->tile_bytes = b->pitch * design->recipe.tile[1];
    design->local_bytes = (int)cg_max(design->local_bytes, 2 * (int64_t)b->tile_bytes);
    cg_fit_occupancy(facts, 0, design);
    return cg_share_tile(CLGEMM_B, design);
}

static int loaded_registers(const cg_traits *traits, const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    return route->loads * (cg_loaded_words(&traits->inputs[input], route->vector) + 1);
}

// A generous count, fitted to what ptxas reports.
static int sync_registers(const cg_traits *traits, const cg_design *design, int turns) {
    int others = design->multiply == CG_MUL_INT8 ? 20 : 12;
    const cg_input_traits *from = traits->inputs;
    int b_share = from[CLGEMM_B].bits > from[CLGEMM_A].bits ? turns : 1;
    int registers = others + 2 * cg_accumulator_registers(design) +
                    loaded_registers(traits, design, CLGEMM_A) +
                    loaded_registers(traits, design, CLGEMM_B) / b_share;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int loads = design->routes[input].loads;
        if (from[input].dequantised) registers += 4 * loads + (from[input].bits > 4 ? 32 : 4);
        if (from[input].dequantised)
            registers +=
                2 * loads * (cg_quantisers_in_load(traits->contraction, design, input) - 1);
        registers += loads * traits->contraction->operands[input].window_count;
    }
    return registers;
}

// Hopper's entries keep their occupancy and were timed with their spills, but not on block formats.
// What these spill is stored and loaded again in each k-step. The weight was fitted on an H200.
static int spills_of_blocks(const cg_traits *traits, const cg_design *design, int excess) {
    enum { GENEROSITY = 16, WEIGHT = 12 };
    if (!cg_block_of(traits->inputs[CLGEMM_A].type) || cg_multiply_bits(design->multiply) != 16)
        return 0;
    return WEIGHT * (int)cg_max(excess - GENEROSITY, 0);
}

static const char *design_with_mma_sync(const cg_facts *facts, const cg_traits *traits,
                                        cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    cg_route *a = &design->routes[CLGEMM_A];
    cg_route *b = &design->routes[CLGEMM_B];
    int bits = cg_multiply_bits(design->multiply);
    if (recipe->promote == CG_YES || design->planes > 1)
        return "this loop neither promotes its accumulators nor splits its operands";
    a->vector = (int)cg_min(a->vector, MAX_OPERAND_BITS / bits);
    b->vector = (int)cg_min(b->vector, MAX_OPERAND_BITS / 2 / bits);
    int lane_k = (int)cg_max(a->vector, b->vector);
    if (cg_min(a->vector, b->vector) * 8 < design->shape[2] || lane_k * 4 < design->shape[2])
        return "an input is too finely strided to fill a fragment";
    int turns = (int)cg_max(recipe->stages * a->vector / lane_k, 1);
    recipe->tile[2] = recipe->slices * turns * 4 * lane_k;
    const char *reason = cg_design_accumulators(design);
    if (reason) return reason;
    a->scales_accumulators = bits == 16 && has_one_scale_for(traits, 4 * lane_k);
    a->loads = turns * design->acc_rows * lane_k / a->vector;
    b->loads = turns * design->acc_runs * lane_k / b->vector;
    design->local_bytes = cg_slice_sum_bytes(design);
    if (recipe->feed) reason = share_columns(facts, traits, design);
    if (reason) return reason;
    if (a->loads + b->loads > 64) return "an input is too finely strided for this tile";
    int registers = sync_registers(traits, design, turns);
    reason = cg_forbid_spills(facts, registers, design);
    design->spills = spills_of_blocks(traits, design, registers - cg_register_limit(facts, design));
    return reason;
}

// The work-items that share a row of A leave their accumulators in local memory, a tile for each.
// One more element between the tiles puts them in different banks.
static int sharer_pitch(const cg_recipe *recipe) { return recipe->tile[0] * recipe->tile[1] + 1; }

// Dot products take the stored words as they are.
static const char *check_dot_products(const cg_facts *facts, const cg_traits *traits) {
    const cg_input_traits *from = traits->inputs;
    if (facts->kind == CG_KIND_GPU && !cg_can(facts, CG_HAS_DOT))
        return "the device has no dot products";
    if (from[CLGEMM_B].bits != 8 || cg_has(traits->contraction, CLGEMM_A_ZERO) ||
        cg_has(traits->contraction, CLGEMM_B_ZERO))
        return "its dot products need columns of 8 bits, and no zero points";
    return NULL;
}

// A load of narrow weights brings as many as have room in registers once they are decoded.
static int longest_vector(const cg_traits *traits, const cg_design *design) {
    const cg_input_traits *from = &traits->inputs[CLGEMM_A];
    if (!from->k_major) return (int)cg_min(design->recipe.tile[0], USUAL_VECTOR);
    if (from->bits > 8 || design->multiply == CG_MUL_F64 || design->recipe.tile[1] > 1)
        return design->recipe.mma == CG_MMA_DOT ? from->vector : USUAL_VECTOR;
    return MAX_OPERAND_BITS / cg_multiply_bits(design->multiply);
}

// The work-items that share a row of A in which k is adjacent. Beside narrow weights, reading and
// widening B would cost as much as the products, so each work-item uses its B for several rows.
static int sharers_along_k(const cg_design *design) {
    enum { ROWS_OF_WEIGHTS = 4 };
    int rows = design->recipe.tile[0];
    int own_rows = design->routes[CLGEMM_A].vector > USUAL_VECTOR ? ROWS_OF_WEIGHTS : 1;
    return (int)cg_max(CG_WARP, design->recipe.slices * cg_min(own_rows, rows));
}

static bool takes_runs_of_blocks(const cg_contraction *contraction, const cg_design *design) {
    return cg_block_of(contraction->operands[CLGEMM_A].type) && design->recipe.mma == CG_MMA_FMA &&
           design->multiply == CG_MUL_F32 && design->routes[CLGEMM_A].vector > USUAL_VECTOR;
}

// Two vectors of a group share the work of its scales. But the neighbours' runs of a B of 32 bits
// would then lie so far apart that the cache limits the speed.
static int vectors_in_run(const cg_contraction *contraction, const cg_design *design) {
    if (!takes_runs_of_blocks(contraction, design)) return 1;
    int group = cg_block_of(contraction->operands[CLGEMM_A].type)->group;
    bool is_b_narrow = clgemm_type_bits(contraction->operands[CLGEMM_B].type) <= 16;
    return is_b_narrow && group >= 2 * design->routes[CLGEMM_A].vector ? 2 : 1;
}

static const char *design_in_plain_c(const cg_facts *facts, const cg_traits *traits,
                                     cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    cg_route *a = &design->routes[CLGEMM_A];
    cg_route *b = &design->routes[CLGEMM_B];
    int rows = recipe->tile[0];
    if (rows != recipe->lanes || recipe->warps[0] * recipe->warps[1] != 1 || recipe->tile[1] > 16 ||
        !cg_is_power_of_two(design->items) || design->items < CG_WARP)
        return "this loop has one lane for each row, at most 16 columns, and a power of two of "
               "work-items";
    a->vector = (int)cg_min(a->vector, longest_vector(traits, design));
    a->scales_accumulators = design->multiply == CG_MUL_F32 && a->k_major &&
                             a->vector > USUAL_VECTOR && has_one_scale_for(traits, a->vector);
    int along_k = a->k_major ? sharers_along_k(design)
                             : design->items / (int)cg_min(rows / a->vector, CG_WARP);
    int row_loads =
        (int)cg_max(a->k_major ? rows * along_k / design->items : rows / a->vector / CG_WARP, 1);
    int k_loads = (int)cg_max(recipe->stages * (a->vector < 4 ? 2 : 1) / row_loads, 1);
    k_loads = (int)cg_round_up(k_loads, vectors_in_run(traits->contraction, design));
    recipe->tile[2] = along_k * k_loads * (a->k_major ? a->vector : 1);
    a->fast_items = a->k_major ? along_k : design->items / along_k;
    a->loads = row_loads * k_loads;
    design->chains = along_k;
    b->vector = a->k_major && b->k_major ? (int)cg_min(a->vector, b->vector) : 1;
    b->loads = k_loads * recipe->tile[1] * (a->k_major ? a->vector : 1) / b->vector;
    design->acc_rows = design->acc_run = 1;
    design->acc_runs = recipe->tile[1];
    design->local_bytes = along_k * sharer_pitch(recipe) * cg_accumulator_bytes(design->multiply);
    int accumulators = row_loads * (a->k_major ? 1 : a->vector) * recipe->tile[1];
    int registers = accumulators * cg_accumulator_bytes(design->multiply) / 4 + OTHER_REGISTERS +
                    loaded_registers(traits, design, CLGEMM_A) +
                    loaded_registers(traits, design, CLGEMM_B) * 2 / 3;
    cg_fit_occupancy(facts, registers, design);
    return registers > MOST_REGISTERS ? "there are too few registers for this tile and these inputs"
                                      : NULL;
}

// Each lane loads its own fragments of mma.sync or its own words for a dot product, which run along
// k.
static unsigned needs(const cg_recipe *recipe) {
    if (recipe->mma == CG_MMA_DOT) return CG_NEEDS_K_ADJACENT | CG_NEEDS_WHOLE_VECTORS;
    return recipe->mma == CG_MMA_SYNC ? CG_NEEDS_K_ADJACENT : 0;
}

static const char *design_skinny(const cg_facts *facts, const cg_traits *traits,
                                 cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (!recipe->stages) recipe->stages = LOADS_IN_FLIGHT;
    if (recipe->pack != CG_PACK_NONE)
        return "this loop reads its inputs once, so it does not pack them";
    design->items = design->feed_items =
        recipe->warps[0] * recipe->warps[1] * recipe->slices * recipe->lanes;
    if (recipe->mma == CG_MMA_SYNC) return design_with_mma_sync(facts, traits, design);
    if (recipe->mma > CG_MMA_DOT) return "this loop cannot use that instruction";
    const char *reason = recipe->mma == CG_MMA_DOT ? check_dot_products(facts, traits) : NULL;
    return reason ? reason : design_in_plain_c(facts, traits, design);
}

static int count_registers(const cg_register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    enum { OTHERS = 28 };
    const int *tile = design->recipe.tile;
    const cg_route *a = &design->routes[CLGEMM_A];
    int along_k = a->k_major ? a->fast_items : design->items / a->fast_items;
    int rows = (int)cg_max(tile[0] * along_k / design->items, 1);
    int registers = OTHERS + cg_registers_for(design, rows * tile[1]) + tile[1];
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        registers += design->routes[input].loads *
                     (cg_load_words(traits, design, input) + traits->inputs[input].dequantised);
    // Where B is not read along k, each of its loads has an address of its own.
    if (design->routes[CLGEMM_B].vector == 1 && !design->routes[CLGEMM_B].k_major)
        registers += design->routes[CLGEMM_B].loads * file->for_float_load;
    return registers + design->routes[CLGEMM_A].loads * (1 + cg_windows_of(traits, CLGEMM_A));
}

static void add_mma_sync(const cg_emitter *emitter) {
    bool feeds_b = emitter->design->routes[CLGEMM_B].feed != 0;
    cg_add_part(emitter, "mma/blocks");
    cg_add_mma_sync(emitter);
    cg_add_part(emitter, "loop/slices");
    if (feeds_b) cg_add_feed(emitter, CLGEMM_B, "layout/quads");
    cg_add_own(emitter, "mma_sync");
    cg_add_own(emitter, feeds_b ? "b_from_local" : "b_from_cache");
}

// A compiler may put off the loads that a k-step itself uses, which then wait for memory one after
// another. PTX can forbid that. Elsewhere they are issued a k-step ahead, unless the device is
// known to be short of registers.
static bool loads_early(const cg_emitter *emitter) {
    const cg_facts *facts = emitter->facts;
    return !cg_can(facts, CG_HAS_PTX) && !cg_can(facts, CG_HAS_SLOW_LOCAL) &&
           !cg_register_file_of(facts, emitter->design);
}

static void add_plain_c(const cg_emitter *emitter) {
    cg_add_share(emitter, CLGEMM_A);
    // Along k, a row's sharers are neighbours. Each accumulator takes five shuffles, so they pay
    // only for one column.
    cg_add_sub_group_sums(emitter, emitter->design->routes[CLGEMM_A].k_major &&
                                       emitter->design->recipe.tile[1] == 1);
    cg_define(emitter, "SHARER_PITCH", sharer_pitch(&emitter->design->recipe));
    if (emitter->design->recipe.mma == CG_MMA_DOT) {
        for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
            cg_add_own_for(emitter, input, "block_scale");
        cg_define(emitter, "A_STORED_SIGNED",
                  cg_type(emitter->contraction->operands[CLGEMM_A].type)->lowest < 0);
    }
    cg_define(emitter, "LOADS_EARLY", loads_early(emitter));
    cg_define(emitter, "RUN_VECTORS", vectors_in_run(emitter->contraction, emitter->design));
    if (takes_runs_of_blocks(emitter->contraction, emitter->design))
        cg_add_own(emitter, "blocks");
    else
        cg_add_own(emitter, emitter->design->recipe.mma == CG_MMA_DOT ? "dot" : "fma");
    cg_add_own(emitter, "shares");
}

static void add_files(const cg_emitter *emitter) {
    cg_add_part(emitter, "mma/tile");
    cg_add_schedule(emitter);
    cg_add_pins(emitter);
    (emitter->design->recipe.mma == CG_MMA_SYNC ? add_mma_sync : add_plain_c)(emitter);
    cg_add_store(emitter);
    cg_add_own(emitter, "loop");
    cg_add_part(emitter, "loop/uniform");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {
        .add_files = add_files, .reads_a_once = true, .decodes_in_loop = true};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_skinny_method = {
    .name = "skinny",
    .can = CG_TAKES_MATRICES | CG_TAKES_PHASES | CG_TAKES_TAILS | CG_SPLITS_K,
    .design = design_skinny,
    .emit = emit,
    .needs = needs,
    .registers = count_registers,
};
