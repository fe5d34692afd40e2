#include "methods/direct/rules.h"

#include "parts/mma_vendor.h"

enum {
    MIN_SURFACE_BYTES = 64, // in a line of a 2D block load's matrix
    MAX_SURFACE = 1 << 24,  // its bytes in a line, and its lines
    OTHER_REGISTERS = 12,
    DEFAULT_STAGES = 3,
};

typedef struct {
    int of[2]; // a cg_reader for A and for B
} readers;

CG_STATE(readers);

int cg_direct_reader(const cg_design *design, int input) { return state_of(design).of[input]; }

// With 16 lanes and operands of 32 bits, a lane holds every other row of A.
static bool interleaves_rows(const cg_design *design) {
    return design->recipe.lanes == 16 && cg_multiply_bits(design->multiply) == 32;
}

static int outer_blocks(const cg_design *design, int input) {
    return input == CLGEMM_A ? design->acc_rows / CG_XE_BLOCK_ROWS : design->acc_runs;
}

static int k_step_blocks(const cg_design *design) {
    return design->recipe.tile[2] / design->shape[2];
}

// The elements that lie together both in memory and in one lane.
static int widest_vector(const cg_design *design, int input) {
    bool k_major = design->routes[input].k_major;
    if (input == CLGEMM_B) return k_major ? design->shape[2] : 1;
    if (k_major) return cg_xe_unit_operands(design, input);
    return interleaves_rows(design) ? 1 : CG_XE_BLOCK_ROWS;
}

// Whether the matrix is one that 2D block loads are defined for.
static bool is_surface(const cg_traits *traits, const cg_design *design, int input) {
    const cg_contraction *contraction = traits->contraction;
    bool k_major = design->routes[input].k_major;
    bool packs = cg_packs(&design->recipe, input);
    if (!packs && !traits->inputs[input].is_matrix) return false;
    cg_operand operand =
        packs ? cg_packed_operand(contraction, input, k_major) : contraction->operands[input];
    int fast = k_major ? CG_K : cg_outer_axis(input);
    int slow = k_major ? cg_outer_axis(input) : CG_K;
    int64_t width = cg_bytes_of(operand.type, contraction->axes[fast].length);
    int64_t pitch = cg_bytes_of(operand.type, operand.stride[slow][0]);
    return width >= MIN_SURFACE_BYTES && (width % 4 == 0 || operand.padded) && width <= pitch &&
           pitch <= MAX_SURFACE && contraction->axes[slow].length > 1 &&
           contraction->axes[slow].length <= MAX_SURFACE &&
           cg_bytes_of(operand.type, operand.stride[CG_BATCH][0]) % CG_SURFACE_ALIGNMENT == 0;
}

static bool can_load_2d(const cg_facts *facts, const cg_traits *traits, const cg_design *design,
                        int input) {
    if (!cg_can(facts, CG_HAS_BLOCK_2D) || design->recipe.lanes != 16 ||
        !cg_is_stored_as(&traits->inputs[input], design->multiply))
        return false;
    // A transposing load gives each lane one k of 32 bytes of rows: two fragments of 16-bit A.
    if (input == CLGEMM_A && !design->routes[input].k_major &&
        (traits->inputs[input].bits != 16 || outer_blocks(design, input) % 2))
        return false;
    return is_surface(traits, design, input);
}

static bool can_read_blocks(const cg_traits *traits, const cg_design *design, int input) {
    const cg_input_traits *from = &traits->inputs[input];
    const cg_route *route = &design->routes[input];
    int lane_bits = route->vector * from->bits;
    return (from->is_matrix || cg_packs(&design->recipe, input)) && !from->dequantised &&
           route->k_major == (input == CLGEMM_A) && !(route->k_major && interleaves_rows(design)) &&
           route->vector == widest_vector(design, input) && lane_bits >= 8 && lane_bits <= 32;
}

static cg_load_shape largest_load(const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    int bits = cg_multiply_bits(design->multiply);
    if (cg_direct_reader(design, input) == CG_READER_BLOCK) return (cg_load_shape){4, 1};
    if (input == CLGEMM_A) return (cg_load_shape){2, route->k_major ? 4 : 1};
    if (route->k_major) return (cg_load_shape){1, 1};
    return (cg_load_shape){32 / bits, bits / 8}; // 64 bytes by 32 lines
}

cg_load_shape cg_direct_load_shape(const cg_design *design, int input) {
    cg_load_shape largest = largest_load(design, input);
    int blocks[2] = {outer_blocks(design, input), k_step_blocks(design)};
    bool k_major = design->routes[input].k_major;
    return (cg_load_shape){cg_power_of_two_in(blocks[k_major], largest.across),
                           cg_power_of_two_in(blocks[!k_major], largest.down)};
}

// The loads of one k-step. A block read has one address for the sub-group, and counts as a quarter.
static int count_loads(const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    int fragments = outer_blocks(design, input) * k_step_blocks(design);
    int lane_operands = design->shape[input] * design->shape[2] / design->recipe.lanes;
    if (cg_direct_reader(design, input) == CG_READER_LANES)
        return fragments * lane_operands / route->vector;
    cg_load_shape shape = cg_direct_load_shape(design, input);
    int each =
        cg_direct_reader(design, input) == CG_READER_BLOCK ? lane_operands / route->vector : 1;
    return (int)cg_ceil_div(fragments * each / (shape.across * shape.down), 4);
}

static void design_route(const cg_facts *facts, const cg_traits *traits, int input,
                         cg_design *design) {
    cg_route *route = &design->routes[input];
    // There is no local tile, so this only says how the input should lie if it is packed.
    route->local_k_major = input == CLGEMM_A || route->k_major || design->multiply == CG_MUL_INT8 ||
                           (cg_has_large_tile(design) && !cg_can(facts, CG_HAS_BLOCK_2D));
    if (cg_packs(&design->recipe, input)) route->k_major = route->local_k_major;
    route->vector = (int)cg_min(route->vector, widest_vector(design, input));
    readers chosen = state_of(design);
    if (can_load_2d(facts, traits, design, input))
        chosen.of[input] = CG_READER_BLOCK_2D;
    else
        chosen.of[input] =
            can_read_blocks(traits, design, input) ? CG_READER_BLOCK : CG_READER_LANES;
    keep_state(design, chosen);
    route->loads = count_loads(design, input);
}

static const char *check_instruction(const cg_facts *facts, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    if (!cg_can(facts, CG_HAS_BLOCK_IO)) return "this loop needs the sub-groups of an Intel GPU";
    if ((recipe->mma != CG_MMA_DPAS && recipe->mma != CG_MMA_FMA) || design->multiply == CG_MUL_F64)
        return "this loop cannot use that instruction";
    if (recipe->mma == CG_MMA_DPAS) return NULL;
    if ((recipe->lanes != 8 && recipe->lanes != 16) || !(facts->sub_groups & recipe->lanes))
        return "this loop needs sub-groups of 8 or 16 that the device has";
    design->shape[0] = CG_XE_BLOCK_ROWS;
    design->shape[1] = recipe->lanes;
    design->shape[2] = CG_XE_BLOCK_BYTES / 4;
    return NULL;
}

static const char *divide_tile(cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    if (recipe->slices != 1) return "this loop has no slices";
    if (recipe->tile[0] % (recipe->warps[0] * design->shape[0]) ||
        recipe->tile[1] % (recipe->warps[1] * design->shape[1]) ||
        recipe->tile[2] % design->shape[2])
        return "the sub-groups' instructions do not divide the tile";
    design->items = design->feed_items = recipe->warps[0] * recipe->warps[1] * recipe->lanes;
    return cg_vendor_accumulators(design, recipe->tile[0] / recipe->warps[0],
                                  recipe->tile[1] / recipe->warps[1]);
}

// Converting and padding take registers. So does reading an input in which k is not adjacent: only
// a 2D load does that without an address for each line.
static bool needs_own_registers(const cg_traits *traits, const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    return !cg_is_stored_as(&traits->inputs[input], design->multiply) ||
           traits->contraction->operands[input].window_count ||
           (!route->k_major && (cg_direct_reader(design, input) != CG_READER_BLOCK_2D ||
                                design->multiply == CG_MUL_INT8));
}

static const char *check_registers(const cg_traits *traits, const cg_design *design,
                                   int registers) {
    int lanes = design->recipe.lanes;
    // All of A is held for a k-step, but the first blocks of B are spent before the last arrive.
    int lines = design->acc_rows + (design->acc_runs + 1) / 2 * lanes;
    int fragments = k_step_blocks(design) * lines * CG_XE_BLOCK_BYTES / 4 / lanes;
    if (cg_accumulators(design) + fragments + OTHER_REGISTERS > registers)
        return "a k-step's fragments and the accumulators do not fit in the registers";
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_has_large_tile(design) && needs_own_registers(traits, design, input))
            return "this tile leaves no registers to transpose, pad or convert an input";
    return NULL;
}

const char *cg_design_direct(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    const char *reason = check_instruction(facts, design);
    if (!reason) reason = divide_tile(design);
    if (reason) return reason;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        design_route(facts, traits, input, design);
    int registers = cg_uses_256_registers(design) ? 256 : 128;
    recipe->feed = CG_FEED_REGISTERS;
    if (!recipe->stages) recipe->stages = DEFAULT_STAGES;
    recipe->occupancy =
        (int)cg_max(cg_min(facts->unit_registers / registers / design->items, 32), 1);
    return check_registers(traits, design, registers);
}
