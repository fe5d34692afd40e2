// The parts of the loop for CPU devices.
#include "emit/parts.h"

#include "catalog/packed.h"

static void define_for(const cg_emitter *emitter, int slot, const char *name, int value) {
    cg_text_format(emitter->source, "#define %s_%s %d\n", cg_in_capitals(cg_slot_name(slot)).text,
                   name, value);
}

static void add_quantiser(const cg_emitter *emitter, int slot, int axis) {
    const cg_contraction *contraction = emitter->contraction;
    define_for(emitter, slot, "VARIES",
               cg_strides_needed(contraction, slot, axis) > 0 &&
                   contraction->operands[slot].block[axis] == 1);
    cg_add_part_for(emitter, slot, "cpu/quantiser");
}

static void add_input(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_design *design = emitter->design;
    int axis = cg_run_axis(design, input);
    define_for(emitter, input, "READS_VECTORS", cg_reads_vectors(contraction, design, input));
    define_for(emitter, input, "IS_DEQUANTISED", cg_is_dequantised(contraction, input));
    if (cg_scales_elements(contraction, input)) add_quantiser(emitter, cg_scale_of(input), axis);
    if (cg_has(contraction, cg_zero_of(input))) add_quantiser(emitter, cg_zero_of(input), axis);
    cg_add_part_for(emitter, input, "cpu/input");
    cg_add_part_for(emitter, input,
                    cg_runs_are_even(contraction, design, input) ? "cpu/run_even"
                                                                 : "cpu/run_listed");
}

// Whether a run of finished values can be stored as it is.
static bool d_takes_vectors(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_operand *d = &contraction->operands[CLGEMM_D];
    return d->type == (cg_uses_f64(contraction) ? CLGEMM_F64 : CLGEMM_F32) &&
           cg_strides_needed(contraction, CLGEMM_D, CG_N) == 1 && d->stride[CG_N][0] == 1 &&
           emitter->design->recipe.finish != CG_FINISH_ATOMIC;
}

static void add_output(const cg_emitter *emitter) {
    bool joins = emitter->design->recipe.finish == CG_FINISH_STEP;
    cg_add_schedule(emitter);
    cg_add_epilogue(emitter);
    cg_define(emitter, "JOINS", joins);
    cg_define(emitter, "D_TAKES_VECTORS", d_takes_vectors(emitter));
    cg_add_part(emitter, "cpu/tile");
    if (joins) cg_add_part(emitter, "cpu/join");
}

static void add_panels(const cg_emitter *emitter) {
    const cg_recipe *recipe = &emitter->design->recipe;
    int vector_bytes = recipe->lanes * cg_accumulator_bytes(emitter->design->multiply);
    cg_define(emitter, "SUM_VECTORS", CG_PACKED_SUM_BYTES / vector_bytes);
    cg_define(emitter, "B_BLOCK_VECTORS", CG_PACKED_B_BYTES / vector_bytes);
    cg_define(emitter, "A_BLOCK_ROWS", cg_packed_a_rows(recipe));
    // The extra vectors keep the rows in different sets of the cache.
    cg_define(emitter, "A_BLOCK_PITCH", recipe->tile[2] / recipe->lanes + 2);
    cg_define(emitter, "A_IN_PLACE", cg_a_is_in_place(emitter->contraction, emitter->design));
    cg_add_part_for_inputs(emitter, "cpu/pack");
    cg_add_part(emitter, "cpu/panels");
}

void cg_add_packed(const cg_emitter *emitter) {
    cg_add_part(emitter, "cpu/vector");
    cg_add_part(emitter, "cpu/formats");
    add_input(emitter, CLGEMM_A);
    add_input(emitter, CLGEMM_B);
    add_output(emitter);
    add_panels(emitter);
    cg_add_part(emitter, "loop/packed");
}
