// The parts for the matrix instructions of Intel and AMD, and for the direct loop.
#include "emit/parts.h"
#include "parts/mma_vendor.h"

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
    cg_add_part(emitter, "parts/mma/dpas");
}

static void add_xe_blocks(const cg_emitter *emitter) {
    if (cg_uses_256_registers(emitter->design))
        cg_add_build_option(emitter->step, "-cl-intel-256-GRF-per-thread");
    cg_add_part(emitter, "parts/mma/xe");
    if (emitter->design->recipe.mma == CG_MMA_DPAS)
        add_dpas(emitter);
    else
        cg_add_part(emitter, "parts/mma/xe_fma");
    cg_add_part(emitter, "parts/mma/xe_tile");
}

void cg_add_vendor_mma(const cg_emitter *emitter) {
    int mma = emitter->design->recipe.mma;
    if (mma == CG_MMA_DPAS) {
        add_xe_blocks(emitter);
        // Every driver with DPAS has this extension too, and the same holds for its macro.
        cg_add_build_option(emitter->step, "-Dcl_intel_subgroup_local_block_io");
        cg_add_part(emitter, "parts/mma/xe_staged");
    } else {
        cg_add_part(emitter, mma == CG_MMA_MFMA ? "parts/mma/mfma" : "parts/mma/wmma");
        cg_add_part(emitter, "parts/mma/amd");
    }
}

static void define_block_read(const cg_emitter *emitter, int input, char name,
                              cg_load_shape shape) {
    static const char *const counts[] = {[1] = "", [2] = "2", [4] = "4"};
    static const char *const suffixes[] = {[1] = "_uc", [2] = "_us", [4] = ""};
    static const char *const types[] = {[1] = "uchar", [2] = "ushort", [4] = "uint"};
    int64_t bytes = cg_bytes_of(emitter->contraction->operands[input].type,
                                emitter->design->routes[input].vector);
    cg_text_format(emitter->source, "#define %c_LOAD intel_sub_group_block_read%s%s\n", name,
                   suffixes[bytes], counts[shape.across]);
    cg_text_format(emitter->source, "#define %c_LOAD_TYPE %s\n", name, types[bytes]);
    cg_text_format(emitter->source, "#define %c_LOAD_VECTOR %s%s\n", name, types[bytes],
                   counts[shape.across]);
}

// A load is plain where the lanes follow the lines. For B, narrow factors are then also packed
// along k into words, which Intel calls the VNNI transform.
static void define_2d_load(const cg_emitter *emitter, int input, char name, cg_load_shape shape) {
    const cg_design *design = emitter->design;
    int bits = cg_multiply_bits(design->multiply);
    bool is_a = input == CLGEMM_A;
    cg_text_format(emitter->source, "#define %c_LOAD intel_sub_group_2d_block_read_", name);
    if (design->routes[input].k_major != is_a)
        cg_text_add(emitter->source, "transpose_32b_16r8x1c\n");
    else
        cg_text_format(emitter->source, "%s%db_%dr%dx%dc\n", !is_a && bits < 32 ? "transform_" : "",
                       bits, shape.down * design->shape[is_a ? 0 : 2], design->shape[is_a ? 2 : 1],
                       shape.across);
}

static void add_reader(const cg_emitter *emitter, int input) {
    int reader = emitter->design->routes[input].reader;
    cg_add_part_for(emitter, input, "methods/direct/gather");
    if (reader == CG_READER_LANES) {
        cg_add_part_for(emitter, input, "methods/direct/read_lanes");
        return;
    }
    char name = input == CLGEMM_A ? 'A' : 'B';
    cg_load_shape shape = cg_direct_load_shape(emitter->design, input);
    cg_text_format(emitter->source, "#define %c_LOAD_ACROSS %d\n#define %c_LOAD_DOWN %d\n", name,
                   shape.across, name, shape.down);
    (reader == CG_READER_BLOCK ? define_block_read : define_2d_load)(emitter, input, name, shape);
    cg_add_part_for(emitter, input,
                    reader == CG_READER_BLOCK ? "methods/direct/read_block"
                                              : "methods/direct/read_block_2d");
}

void cg_add_direct(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_define(emitter, "HAS_BLOCK_READS",
              design->routes[CLGEMM_A].reader != CG_READER_LANES ||
                  design->routes[CLGEMM_B].reader != CG_READER_LANES);
    cg_add_part(emitter, "parts/mma/tile");
    add_xe_blocks(emitter);
    add_reader(emitter, CLGEMM_A);
    add_reader(emitter, CLGEMM_B);
    cg_add_tile_output(emitter);
    cg_add_part(emitter, "methods/direct/loop");
}
