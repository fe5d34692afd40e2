#include "parts/mma_vendor.h"

enum {
    AMD_BLOCK = 16,
    AMD_READ_BYTES = 16,
    WMMA_MANY_ACCUMULATORS = 64,
    MAX_ITEMS_WITH_256_REGISTERS = 512,
    MANY_PIECES = 16,
    TOO_MANY_LOADS = 64
};

static const char unknown_shape[] = "the library has no kernel for an instruction of that shape";

// Every GPU with DPAS has large GRF mode. So has every GPU whose least sub-group is 16.
static bool can_use_256_registers(const cg_design *design) {
    return (design->recipe.mma == CG_MMA_DPAS || design->recipe.lanes == 16) &&
           design->items <= MAX_ITEMS_WITH_256_REGISTERS;
}

// Each piece that is moved on its own needs an address.
static int pieces_moved(const cg_route *route) {
    return route->loads *
           (route->feed && route->k_major != route->local_k_major ? route->vector : 1);
}

bool cg_uses_256_registers(const cg_design *design) {
    int pieces = pieces_moved(&design->routes[CLGEMM_A]) + pieces_moved(&design->routes[CLGEMM_B]);
    return can_use_256_registers(design) &&
           (cg_accumulators(design) >= CG_XE_MANY_ACCUMULATORS || pieces >= MANY_PIECES);
}

const char *cg_check_vendor_feeds(const cg_facts *facts, const cg_traits *traits,
                                  const cg_design *design) {
    enum { FIRST_XE2 = 2000 };
    bool is_dpas = design->recipe.mma == CG_MMA_DPAS;
    bool is_large_wmma =
        design->recipe.mma == CG_MMA_WMMA && cg_accumulators(design) >= WMMA_MANY_ACCUMULATORS;
    int loads = design->routes[CLGEMM_A].loads + design->routes[CLGEMM_B].loads;
    if ((is_dpas && loads >= TOO_MANY_LOADS) || (is_large_wmma && loads >= TOO_MANY_LOADS / 2))
        return "the inputs are too finely strided for this tile's registers";
    for (int input = CLGEMM_A; input <= CLGEMM_B && is_large_wmma; input++)
        if (traits->inputs[input].dequantised && !design->routes[input].k_major)
            return "this tile leaves no registers to dequantise an input as it is transposed";
    if (!is_dpas) return NULL;
    for (int input = CLGEMM_A; input <= CLGEMM_B && cg_has_large_tile(design); input++) {
        // With 8 lanes, fragments take twice the registers. The compilers that are older than Xe2
        // spill a dequantising kernel with 16 lanes too.
        bool is_crowded =
            (design->recipe.lanes == 8 && traits->contraction->operands[input].window_count) ||
            (facts->generation < FIRST_XE2 && traits->inputs[input].dequantised);
        if (is_crowded || !design->routes[input].k_major)
            return "this tile leaves no registers to transpose, pad or dequantise an input";
    }
    return NULL;
}

const char *cg_check_vendor_limits(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design) {
    enum { FIRST_WITH_OCP_FP8 = 950 };
    (void)traits;
    design->takes_fnuz = design->recipe.mma == CG_MMA_MFMA && design->multiply == CG_MUL_FP8 &&
                         facts->generation < FIRST_WITH_OCP_FP8;
    // Every other target multiplies the four bytes in plain OpenCL C, which needs no instruction.
    if (design->recipe.mma == CG_MMA_DOT && cg_can(facts, CG_HAS_PTX) && !cg_can(facts, CG_HAS_DOT))
        return "dp4a needs sm_61 or later";
    return NULL;
}

static const char *check_large_tile(const cg_design *design) {
    if (!can_use_256_registers(design))
        return "this tile needs 256 registers, which need DPAS and at most 512 work-items";
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (design->routes[input].vector * cg_multiply_bits(design->multiply) < 128)
            return "this tile leaves no registers to align an input";
    return NULL;
}

int cg_xe_unit_operands(const cg_design *design, int input) {
    int bits = cg_multiply_bits(design->multiply);
    if (bits >= 32) return 1;
    return (input == CLGEMM_A && design->recipe.lanes == 16 ? 16 : 32) / bits;
}

static const char *divide_for_intel(cg_design *design, int rows, int cols) {
    int lanes = design->recipe.lanes;
    int bits = cg_multiply_bits(design->multiply);
    if ((lanes != 8 && lanes != 16) || design->shape[0] != CG_XE_BLOCK_ROWS ||
        design->shape[1] != lanes || design->shape[2] * bits != 8 * CG_XE_BLOCK_BYTES)
        return unknown_shape;
    design->acc_rows = rows;
    design->acc_runs = cols / lanes;
    design->acc_run = 1;
    return cg_has_large_tile(design) ? check_large_tile(design) : NULL;
}

static const char *divide_for_amd(cg_design *design, int rows, int cols) {
    const cg_recipe *recipe = &design->recipe;
    if (recipe->lanes != (recipe->mma == CG_MMA_MFMA ? 64 : 32) || design->shape[0] != AMD_BLOCK ||
        design->shape[1] != AMD_BLOCK)
        return unknown_shape;
    int lane_groups = recipe->lanes / AMD_BLOCK;
    // One read of local memory serves several instructions, which the kernel treats as one.
    design->shape[2] = lane_groups * AMD_READ_BYTES * 8 / cg_multiply_bits(design->multiply);
    if (recipe->tile[2] % (recipe->slices * design->shape[2]))
        return "each lane reads k 16 bytes at a time, which does not divide the tile";
    design->acc_rows = rows / AMD_BLOCK;
    design->acc_runs = cols / AMD_BLOCK;
    design->acc_run = AMD_BLOCK / lane_groups;
    return NULL;
}

const char *cg_vendor_accumulators(cg_design *design, int rows, int cols) {
    if (design->planes > 1) return "this instruction has no kernel for tf32x3";
    return (cg_is_amds(design->recipe.mma) ? divide_for_amd : divide_for_intel)(design, rows, cols);
}

static const char *dpas_type(const cg_emitter *emitter, int input) {
    int multiply = emitter->design->multiply;
    if (multiply != CG_MUL_INT8) return cg_name_of(cg_multiply_names, multiply);
    return emitter->contraction->operands[input].type == CLGEMM_U8 ? "u8" : "i8";
}

static void add_dpas(const cg_emitter *emitter) {
    // Older compilers declare the built-ins only where the extension's macro is given.
    cg_add_build_option(emitter->step, "-Dcl_intel_subgroup_matrix_multiply_accumulate");
    cg_text_format(emitter->source, "#define DPAS intel_sub_group_%s_%s_matrix_mad_k%d\n",
                   dpas_type(emitter, CLGEMM_A), dpas_type(emitter, CLGEMM_B),
                   emitter->design->shape[2]);
    cg_add_part(emitter, "mma/dpas");
}

void cg_add_xe_blocks(const cg_emitter *emitter) {
    if (cg_uses_256_registers(emitter->design))
        cg_add_build_option(emitter->step, "-cl-intel-256-GRF-per-thread");
    cg_define(emitter, "XE_BLOCK_ROWS", CG_XE_BLOCK_ROWS);
    cg_define(emitter, "XE_BLOCK_BYTES", CG_XE_BLOCK_BYTES);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        cg_define_for(emitter, input, "UNIT_OPERANDS", cg_xe_unit_operands(emitter->design, input));
    cg_add_part(emitter, "mma/xe");
    if (emitter->design->recipe.mma == CG_MMA_DPAS)
        add_dpas(emitter);
    else
        cg_add_part(emitter, "mma/xe_fma");
    cg_add_part(emitter, "mma/xe_tile");
}

static const char *amd_fp8_name(const cg_emitter *emitter, int input) {
    return emitter->contraction->operands[input].type == CLGEMM_E5M2 ? "bf8" : "fp8";
}

void cg_add_vendor_mma(const cg_emitter *emitter) {
    int mma = emitter->design->recipe.mma;
    if (mma == CG_MMA_DPAS) {
        cg_add_xe_blocks(emitter);
        // Every driver with DPAS has this extension too, and the same holds for its macro.
        cg_add_build_option(emitter->step, "-Dcl_intel_subgroup_local_block_io");
        cg_add_part(emitter, "mma/xe_staged");
    } else {
        cg_define(emitter, "AMD_BLOCK", AMD_BLOCK);
        if (emitter->design->multiply == CG_MUL_FP8)
            cg_text_format(emitter->source, "#define FP8_TYPES %s_%s\n",
                           amd_fp8_name(emitter, CLGEMM_B), amd_fp8_name(emitter, CLGEMM_A));
        cg_add_part(emitter, mma == CG_MMA_MFMA ? "mma/mfma" : "mma/wmma");
        cg_add_part(emitter, "mma/amd");
    }
}
