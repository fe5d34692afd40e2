#include "parts/mma_ptx.h"

static const char *operand_type(const cg_emitter *emitter, int input) {
    clgemm_type stored = emitter->contraction->operands[input].type;
    switch (emitter->design->multiply) {
    case CG_MUL_INT8: return stored == CLGEMM_U8 ? "u8" : "s8";
    case CG_MUL_FP8: return clgemm_type_name(stored);
    case CG_MUL_INT9: return "f16";
    case CG_MUL_TF32X3: return "tf32";
    case CG_MUL_F32_IN_F64: return "f64";
    default: return cg_name_of(cg_multiply_names, emitter->design->multiply);
    }
}

// Defines PTX_ACC(x), which passes an accumulator to inline PTX, and gives the accumulators' PTX
// type.
static const char *define_accumulator(const cg_emitter *emitter) {
    int multiply = emitter->design->multiply;
    bool is_double = cg_accumulator_bytes(multiply) == sizeof(double);
    cg_text_format(emitter->source, "#define PTX_ACC(x) \"+%c\"(x)\n",
                   multiply == CG_MUL_INT8 ? 'r' : (is_double ? 'd' : 'f'));
    return multiply == CG_MUL_INT8 ? "s32" : (is_double ? "f64" : "f32");
}

void cg_define_mma_sync(const cg_emitter *emitter) {
    const char *sum = define_accumulator(emitter);
    cg_text_format(emitter->source,
                   "#define MMA_INSTRUCTION \"mma.sync.aligned.m16n8k%d.row.col.%s.%s.%s.%s\"\n",
                   emitter->design->shape[2], sum, operand_type(emitter, CLGEMM_A),
                   operand_type(emitter, CLGEMM_B), sum);
}

void cg_define_wgmma(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_text *source = emitter->source;
    const char *sum = define_accumulator(emitter);
    int accumulators = 4 * design->acc_runs;
    cg_text_add(source, "#define PTX_BLOCK(s) PTX_ACC((s)[0])");
    for (int i = 1; i < accumulators; i++) cg_text_format(source, ", PTX_ACC((s)[%d])", i);
    cg_text_format(source,
                   "\n#define MMA_INSTRUCTION \"{.reg .pred keep; setp.ne.b32 keep, %%%d, 0; "
                   "wgmma.mma_async.sync.aligned.m64n%dk%d.%s.%s.%s {%%0",
                   accumulators + 2, design->recipe.tile[1], design->shape[2], sum,
                   operand_type(emitter, CLGEMM_A), operand_type(emitter, CLGEMM_B));
    for (int i = 1; i < accumulators; i++) cg_text_format(source, ", %%%d", i);
    cg_text_format(source, "}, %%%d, %%%d, keep", accumulators, accumulators + 1);
    if (design->multiply != CG_MUL_INT8) cg_text_add(source, ", 1, 1"); // neither input is negated
    if (cg_multiply_bits(design->multiply) == 16)
        cg_text_format(source, ", %d, %d", !design->routes[CLGEMM_A].local_k_major,
                       !design->routes[CLGEMM_B].local_k_major);
    cg_text_add(source, ";}\"\n");
}
