#include "parts/mma_ptx.h"

static const char *factor_type(const cg_emitter *emitter, int input) {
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

// Defines SUM(x), an accumulator as an operand, and gives its PTX type.
static const char *define_sum(const cg_emitter *emitter) {
    int multiply = emitter->design->multiply;
    bool is_double = cg_accumulator_bytes(multiply) == sizeof(double);
    cg_text_format(emitter->source, "#define SUM(x) \"+%c\"(x)\n",
                   multiply == CG_MUL_INT8 ? 'r' : (is_double ? 'd' : 'f'));
    return multiply == CG_MUL_INT8 ? "s32" : (is_double ? "f64" : "f32");
}

void cg_define_mma_sync(const cg_emitter *emitter) {
    const char *sum = define_sum(emitter);
    cg_text_format(emitter->source,
                   "#define MMA_INSTRUCTION \"mma.sync.aligned.m16n8k%d.row.col.%s.%s.%s.%s\"\n",
                   emitter->design->shape[2], sum, factor_type(emitter, CLGEMM_A),
                   factor_type(emitter, CLGEMM_B), sum);
}

static void define_register_change(const cg_emitter *emitter, const char *name, int count,
                                   int other_count) {
    if (count == 0)
        cg_text_format(emitter->source, "#define %s \"\"\n", name);
    else
        cg_text_format(emitter->source, "#define %s \"setmaxnreg.%s.sync.aligned.u32 %d;\"\n", name,
                       count < other_count ? "dec" : "inc", count);
}

void cg_define_wgmma(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_text *source = emitter->source;
    const char *sum = define_sum(emitter);
    int sums = 4 * design->acc_runs;
    cg_text_add(source, "#define BLOCK_OPERANDS(s) SUM((s)[0])");
    for (int i = 1; i < sums; i++) cg_text_format(source, ", SUM((s)[%d])", i);
    cg_text_format(source,
                   "\n#define MMA_INSTRUCTION \"{.reg .pred keep; setp.ne.b32 keep, %%%d, 0; "
                   "wgmma.mma_async.sync.aligned.m64n%dk%d.%s.%s.%s {%%0",
                   sums + 2, design->recipe.tile[1], design->shape[2], sum,
                   factor_type(emitter, CLGEMM_A), factor_type(emitter, CLGEMM_B));
    for (int i = 1; i < sums; i++) cg_text_format(source, ", %%%d", i);
    cg_text_format(source, "}, %%%d, %%%d, keep", sums, sums + 1);
    if (design->multiply != CG_MUL_INT8) cg_text_add(source, ", 1, 1"); // neither input is negated
    if (cg_multiply_bits(design->multiply) == 16)
        cg_text_format(source, ", %d, %d", !design->routes[CLGEMM_A].local_k_major,
                       !design->routes[CLGEMM_B].local_k_major);
    cg_text_add(source, ";}\"\n");
    define_register_change(emitter, "PRODUCER_REGISTERS", design->producer_registers,
                           design->consumer_registers);
    define_register_change(emitter, "CONSUMER_REGISTERS", design->consumer_registers,
                           design->producer_registers);
}
