// The rings method is for weights of 4 and 8 bits, times a few columns. Each warp copies its share
// of A through its own ring of `stages` slots in local memory, and keeps B in registers.
#include "methods/rings/blocks.h"
#include "methods/rings/instruction.h"
#include "methods/rings/quantisers.h"
#include "parts/blocks.h"
#include "parts/cost.h"
#include "parts/epilogue.h"
#include "parts/kernel.h"
#include "parts/mma_ptx.h"
#include "parts/occupancy.h"
#include "parts/schedule.h"

enum {
    MOST_COLS = 32, // a k-step of B must fit in registers
    PIECE_BITS = 128,
    PLANES = 3,       // in bf16x3
    USUAL_STAGES = 6, // deeper rings are no faster
    USUAL_STAGES_OF_BLOCKS = 3,
    LEAST_STAGES = 2,
    REGISTERS_FOR_A = 64, // and for everything else but B
    REGISTERS_FOR_FP4 =
        32 // more for nf4's table, or for 4-bit floats with zero points, which go through f32
};

static bool has_narrow_weights(const cg_traits *traits) {
    return traits->inputs[CLGEMM_A].bits <= 8;
}

// cp.async brings whole lines of both inputs, 16 bytes at a time.
static unsigned needs(const cg_recipe *recipe) {
    (void)recipe;
    return CG_NEEDS_K_ADJACENT | CG_NEEDS_MATRICES | CG_NEEDS_WHOLE_VECTORS;
}

static const char *check_inputs(const cg_facts *facts, const cg_traits *traits,
                                const cg_design *design) {
    const cg_input_traits *from = traits->inputs;
    if (design->recipe.mma != CG_MMA_SYNC || !cg_can(facts, CG_HAS_ASYNC_COPY) ||
        design->recipe.feed == CG_FEED_REGISTERS)
        return "this loop needs Ampere's mma.sync and cp.async";
    bool splits = design->multiply == CG_MUL_BF16X3;
    if (splits != (design->recipe.promote == CG_YES)) return "this loop promotes only in bf16x3";
    if (splits && design->recipe.tile[1] != BLOCK_COLS) return "in bf16x3, this loop has 8 columns";
    bool has_blocks = cg_block_of(from[CLGEMM_A].type);
    if (cg_multiply_bits(design->multiply) != 16 || !has_narrow_weights(traits) ||
        !(has_blocks || splits || cg_is_stored_as(&from[CLGEMM_B], design->multiply)))
        return "it suits only weights of 4 or 8 bits, times f16, bf16 or f32";
    if (design->recipe.pack != CG_PACK_NONE)
        return "this loop reads its inputs once, so it does not pack them";
    if (has_blocks) return cg_check_block_rings(traits);
    for (int slot = CLGEMM_A_SCALE; slot <= CLGEMM_A_ZERO; slot++)
        if (cg_quantises_elements(traits->contraction, slot) &&
            clgemm_type_bits(traits->contraction->operands[slot].type) > 32)
            return "it takes no scales or zero points in f64";
    return cg_has_one_quantiser_for(traits->contraction, from[CLGEMM_A].vector)
               ? NULL
               : "it needs one scale and one zero point for each 16 bytes of weights";
}

// Every warp of every slice takes a part of k. The first slice's warps then store the results, each
// two columns at a time.
static const char *divide_tile(cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    int cols_at_once = recipe->warps[1] * CG_WARP / BLOCK_ROWS;
    if (recipe->tile[0] % BLOCK_ROWS || recipe->tile[1] % BLOCK_COLS || recipe->tile[1] > MOST_COLS)
        return "this loop has rows in sixteens, and 8, 16, 24 or 32 columns";
    if (recipe->warps[0] != 1 || recipe->tile[1] % cols_at_once)
        return "this loop has one warp along m, and along n at most one for each two columns";
    design->items = design->feed_items = recipe->warps[1] * recipe->slices * CG_WARP;
    design->acc_rows = recipe->tile[0] / BLOCK_ROWS;
    design->acc_runs = recipe->tile[1] / cols_at_once;
    design->acc_run = 1;
    return NULL;
}

// Local memory holds each warp's ring, then each warp's accumulators.
static int rings_bytes(const cg_design *design) {
    return design->items / CG_WARP * design->recipe.stages * design->routes[CLGEMM_A].tile_bytes;
}

// A slot of a warp's ring holds a block of A, and then that block's scales and zero points.
static void lay_out_slot(const cg_traits *traits, cg_design *design) {
    const cg_contraction *contraction = traits->contraction;
    cg_route *a = &design->routes[CLGEMM_A];
    a->scales_accumulators =
        design->multiply == CG_MUL_BF16X3 || (cg_lanes_share_quantisers(contraction, design) &&
                                              cg_may_scale_sums(contraction, CLGEMM_A));
    int bytes = BLOCK_ROWS * CG_LINE_BYTES + cg_quantiser_bytes_in_slot(contraction, design);
    a->tile_bytes = (int)cg_round_up(bytes, CG_LINE_BYTES);
    a->pitch = CG_LINE_BYTES;
    design->routes[CLGEMM_B].pitch = BLOCK_ROWS * CG_LINE_BYTES / BLOCK_COLS;
}

static const char *design_rings(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    const char *reason = check_inputs(facts, traits, design);
    if (!reason) reason = divide_tile(design);
    if (reason) return reason;
    int warps = design->chains = design->items / CG_WARP;
    const cg_input_traits *weights = &traits->inputs[CLGEMM_A];
    bool has_blocks = cg_block_of(weights->type);
    recipe->tile[2] = warps * (has_blocks ? CG_LONGEST_BLOCK : CG_LINE_BYTES * 8 / weights->bits);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_route *route = &design->routes[input];
        route->feed = CG_FEED_ASYNC;
        route->local_k_major = true;
        route->loads = recipe->tile[input] * recipe->tile[2] / route->vector / design->items;
    }
    int registers = REGISTERS_FOR_A + design->routes[CLGEMM_B].loads * PIECE_BITS / 32;
    if (has_blocks) {
        cg_route_blocks(traits, design);
        registers = REGISTERS_FOR_A + cg_registers_beside_blocks(design);
    } else {
        lay_out_slot(traits, design);
    }
    if (design->multiply == CG_MUL_BF16X3) { // B is held as it was loaded, and as planes of halves
        cg_route *b = &design->routes[CLGEMM_B];
        b->planes = PLANES;
        registers += b->loads * PLANES * b->vector / 2;
    }
    bool is_fp4 = weights->bits == 4 && !cg_type(weights->type)->is_integer &&
                  (cg_has(traits->contraction, CLGEMM_A_ZERO) || cg_type(weights->type)->table);
    cg_fit_occupancy(facts, registers + (is_fp4 ? REGISTERS_FOR_FP4 : 0), design);
    int sum_bytes = warps * recipe->tile[0] * recipe->tile[1] * (int)sizeof(float);
    int stage_bytes = warps * design->routes[CLGEMM_A].tile_bytes;
    int room = (cg_local_budget(facts, recipe->occupancy) - sum_bytes) / stage_bytes;
    int usual = has_blocks ? USUAL_STAGES_OF_BLOCKS : USUAL_STAGES;
    recipe->stages =
        (int)cg_min(recipe->stages ? recipe->stages : usual, cg_max(room, LEAST_STAGES));
    design->local_bytes = rings_bytes(design) + sum_bytes;
    cg_fit_occupancy(facts, 0, design);
    if (has_blocks)
        design->loads_ahead =
            registers + cg_registers_of_loads(traits, design) <= cg_register_limit(facts, design);
    return registers > cg_register_limit(facts, design) ? "its registers would spill" : NULL;
}

// The loop is bound by its instructions, and the split of B takes about as many as a slot.
// They were counted in the assembly, and priced as those of the other narrow weights were timed.
static double cycles_for_planes(const cg_design *design) {
    enum { FOR_A_SLOT = 205, FOR_B = FOR_A_SLOT };
    int row_blocks = design->recipe.tile[0] / BLOCK_ROWS;
    int warps = design->items / CG_WARP;
    return (double)warps * (row_blocks * FOR_A_SLOT + FOR_B);
}

static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    cg_costs costs = cg_usual_costs(model, traits, design);
    double cycle = model->constants->cycle_ns;
    bool has_blocks = cg_is_in_blocks(traits->contraction, CLGEMM_A);
    if (!has_blocks && design->multiply != CG_MUL_BF16X3) return costs;
    costs.k_step = costs.arithmetic =
        cycle * (has_blocks ? cg_cycles_for_blocks(traits, design) : cycles_for_planes(design));
    if (has_blocks) costs.tile += cycle * cg_cycles_before_blocks(traits, design);
    bool waits_for_b = has_blocks && !design->loads_ahead;
    // So many warps keep a unit busy by themselves, even where it has room for more.
    enum { ENOUGH_WARPS = 8 };
    int sharers = design->items / CG_WARP >= ENOUGH_WARPS ? design->recipe.occupancy : 1;
    costs.lone_k_step = costs.k_step / sharers + (waits_for_b ? model->constants->miss_ns : 0);
    return costs;
}

static void add_files_for_vectors(const cg_emitter *emitter) {
    cg_add_ring_quantisers(emitter, BLOCK_ROWS * CG_LINE_BYTES);
    cg_add_part_for(emitter, CLGEMM_B, "layout/quads");
    cg_add_own(emitter, "copy_vectors");
    cg_add_own(emitter, "ring");
    if (emitter->design->multiply != CG_MUL_BF16X3) {
        cg_add_own(emitter, "multiply_vectors");
        return;
    }
    cg_add_part(emitter, "mma/ldmatrix");
    cg_add_part(emitter, "codec/quads");
    cg_add_own(emitter, "multiply_planes");
}

static void add_files_for_blocks(const cg_emitter *emitter) {
    cg_define(emitter, "HOLDS_TWO_STEPS", emitter->design->loads_ahead);
    cg_add_block_slots(emitter);
    cg_add_own(emitter, "ring");
    cg_add_own(emitter, "read_blocks");
    cg_add_own(emitter, "multiply_blocks");
}

static void add_files(const cg_emitter *emitter) {
    cg_define(emitter, "RING_SLOTS", emitter->design->recipe.stages);
    cg_define(emitter, "RINGS_BYTES", rings_bytes(emitter->design));
    cg_add_part(emitter, "mma/tile");
    cg_add_own(emitter, "places");
    cg_add_mma_sync(emitter);
    cg_add_schedule(emitter);
    cg_add_store(emitter);
    cg_add_own(emitter, "corner");
    if (cg_is_in_blocks(emitter->contraction, CLGEMM_A))
        add_files_for_blocks(emitter);
    else
        add_files_for_vectors(emitter);
    cg_add_own(emitter, "loop");
    cg_add_part(emitter, "loop/uniform");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files, .interleaves_nibbles = true};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_rings_method = {
    .name = "rings",
    .can = CG_TAKES_MATRICES | CG_TAKES_PHASES | CG_SPLITS_K | CG_SPLITS_F32,
    .design = design_rings,
    .emit = emit,
    .needs = needs,
    .might_take = has_narrow_weights,
    .costs = costs,
};
