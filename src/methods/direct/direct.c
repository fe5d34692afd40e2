// The direct method's kernel, and its row in the table of methods.
#include "methods/direct/rules.h"
#include "parts/epilogue.h"
#include "parts/kernel.h"
#include "parts/mma_vendor.h"
#include "parts/schedule.h"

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

// A with k adjacent, and B with n adjacent, need no transposing. Narrow operands of B are also
// paired along k into words, which Intel calls the VNNI transform.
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
    int reader = cg_direct_reader(emitter->design, input);
    cg_add_own_for(emitter, input, "gather");
    if (reader == CG_READER_LANES) {
        cg_add_own_for(emitter, input, "read_lanes");
        return;
    }
    char name = input == CLGEMM_A ? 'A' : 'B';
    cg_load_shape shape = cg_direct_load_shape(emitter->design, input);
    cg_text_format(emitter->source, "#define %c_LOAD_ACROSS %d\n#define %c_LOAD_DOWN %d\n", name,
                   shape.across, name, shape.down);
    (reader == CG_READER_BLOCK ? define_block_read : define_2d_load)(emitter, input, name, shape);
    cg_add_own_for(emitter, input, reader == CG_READER_BLOCK ? "read_block" : "read_block_2d");
}

static void add_files(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_define(emitter, "HAS_BLOCK_READS",
              cg_direct_reader(design, CLGEMM_A) != CG_READER_LANES ||
                  cg_direct_reader(design, CLGEMM_B) != CG_READER_LANES);
    cg_define(emitter, "PREFETCH_DISTANCE", design->recipe.stages - 1);
    cg_define(emitter, "SURFACE_ALIGNMENT", CG_SURFACE_ALIGNMENT);
    cg_add_part(emitter, "mma/tile");
    cg_add_xe_blocks(emitter);
    add_reader(emitter, CLGEMM_A);
    add_reader(emitter, CLGEMM_B);
    cg_add_schedule(emitter);
    cg_add_store(emitter);
    cg_add_own(emitter, "loop");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_direct_method = {
    .name = "direct",
    .can = CG_TAKES_MATRICES | CG_TAKES_PHASES | CG_TAKES_COPIES | CG_SPLITS_K | CG_SETS_OCCUPANCY |
           CG_LOADS_LIKE_A_VENDOR,
    .design = cg_design_direct,
    .emit = emit,
};
