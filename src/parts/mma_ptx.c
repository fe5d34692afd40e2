#include "parts/mma_ptx.h"

static const char *operand_type(const cg_emitter *emitter, int input) {
    clgemm_type stored = emitter->contraction->operands[input].type;
    switch (emitter->design->multiply) {
    case CG_MUL_INT8:
    case CG_MUL_SCALED_INT8: return stored == CLGEMM_U8 ? "u8" : "s8";
    case CG_MUL_FP8:
    case CG_MUL_SCALED_FP8: return clgemm_type_name(stored);
    case CG_MUL_INT9:
    case CG_MUL_SCALED_F16: return "f16";
    case CG_MUL_BF16X3: return "bf16";
    case CG_MUL_TF32X3: return "tf32";
    case CG_MUL_F32_IN_F64: return "f64";
    default: return cg_name_of(cg_multiply_names, emitter->design->multiply);
    }
}

// Defines PTX_ACC(x), which passes an accumulator to inline PTX, and gives the accumulators' PTX
// type.
static const char *define_accumulator(const cg_emitter *emitter) {
    int multiply = emitter->design->multiply;
    bool is_integer = cg_operand_multiply(multiply) == CG_MUL_INT8;
    bool is_double = cg_accumulator_bytes(multiply) == sizeof(double);
    cg_text_format(emitter->source, "#define PTX_ACC(x) \"+%c\"(x)\n",
                   is_integer ? 'r' : (is_double ? 'd' : 'f'));
    return is_integer ? "s32" : (is_double ? "f64" : "f32");
}

void cg_add_mma_sync(const cg_emitter *emitter) {
    if (emitter->facts->generation < 80) {
        cg_add_part(emitter, "mma/turing_instruction");
        cg_add_part(emitter, "mma/turing");
        return;
    }
    const char *sum = define_accumulator(emitter);
    cg_text_format(emitter->source,
                   "#define MMA_INSTRUCTION \"mma.sync.aligned.m16n8k%d.row.col.%s.%s.%s.%s\"\n",
                   emitter->design->shape[2], sum, operand_type(emitter, CLGEMM_A),
                   operand_type(emitter, CLGEMM_B), sum);
    cg_add_part(emitter, "mma/sync_instruction");
}

// The operands after the accumulators are A, B's descriptor, and whether to keep the accumulators.
// A is a descriptor too, or else four registers.
void cg_define_wgmma(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_text *source = emitter->source;
    const char *sum = define_accumulator(emitter);
    bool a_is_fragments = design->routes[CLGEMM_A].stays_stored;
    int a = 4 * design->acc_runs;
    int b = a + (a_is_fragments ? 4 : 1);
    cg_text_add(source, "#define PTX_BLOCK(s) PTX_ACC((s)[0])");
    for (int i = 1; i < a; i++) cg_text_format(source, ", PTX_ACC((s)[%d])", i);
    cg_text_format(source,
                   "\n#define MMA_INSTRUCTION \"{.reg .pred keep; setp.ne.b32 keep, %%%d, 0; "
                   "wgmma.mma_async.sync.aligned.m64n%dk%d.%s.%s.%s {%%0",
                   b + 1, design->recipe.tile[1], design->shape[2], sum,
                   operand_type(emitter, CLGEMM_A), operand_type(emitter, CLGEMM_B));
    for (int i = 1; i < a; i++) cg_text_format(source, ", %%%d", i);
    if (a_is_fragments)
        cg_text_format(source, "}, {%%%d, %%%d, %%%d, %%%d}", a, a + 1, a + 2, a + 3);
    else
        cg_text_format(source, "}, %%%d", a);
    cg_text_format(source, ", %%%d, keep", b);
    if (cg_operand_multiply(design->multiply) != CG_MUL_INT8)
        cg_text_add(source, ", 1, 1"); // neither input is negated
    for (int input = a_is_fragments ? CLGEMM_B : CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_multiply_bits(design->multiply) == 16)
            cg_text_format(source, ", %d", !design->routes[input].local_k_major);
    cg_text_add(source, ";}\"\n");
}
