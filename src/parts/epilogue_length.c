#include "parts/epilogue_length.h"

#include "parts/view.h"

enum { PLAIN = 4, ACCESS = 6, FURTHER_DIMENSION = 8, CURVE_IN_F64 = 130 };

int cg_epilogue_instructions(const cg_contraction *contraction) {
    enum { SIMPLE = 2, SCALE = 3, TO_INTEGER = 5, DIVISION = 12, CURVE = 16, STOCHASTIC = 44 };
    const cg_epilogue *epilogue = &contraction->epilogue;
    int count = (epilogue->rounding == CLGEMM_ROUND_STOCHASTIC) * STOCHASTIC;
    for (int i = 0; i < epilogue->post_count; i++)
        count += cg_post_op_is(epilogue->post[i].op, CG_POST_CURVED) ? CURVE : SIMPLE;
    if (cg_has(contraction, CLGEMM_D_SCALE)) count += DIVISION + TO_INTEGER;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        count += SCALE * cg_has(contraction, cg_total_of(input));
    return count;
}

static int access_length(const cg_emitter *emitter, int slot) {
    int further = (int)cg_max(cg_strides_needed(emitter->contraction, slot, CG_N) - 1, 0);
    return (ACCESS + further * FURTHER_DIMENSION) /
           cg_output_vectors(emitter, slot, emitter->design->acc_run).width;
}

// All the code for one result, with its addresses.
static int result_length(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_epilogue *epilogue = &contraction->epilogue;
    int length = PLAIN + cg_epilogue_instructions(contraction);
    for (int i = 0; i < epilogue->post_count && cg_uses_f64(contraction); i++)
        length += CURVE_IN_F64 * cg_post_op_is(epilogue->post[i].op, CG_POST_CURVED);
    for (int slot = CLGEMM_C; slot < CG_SLOTS; slot++)
        if (cg_has(contraction, slot) && cg_owner_of(slot) == CLGEMM_D && slot != CLGEMM_D)
            length += access_length(emitter, slot);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        length += ACCESS * (cg_has(contraction, cg_scale_of(input)) &&
                            !cg_scales_elements(contraction, input));
    // Each direct write is a branch too. A box is written at once.
    bool is_direct = emitter->design->recipe.store == CG_STORE_DIRECT;
    return length + (is_direct ? 2 * access_length(emitter, CLGEMM_D) : 0);
}

bool cg_stores_in_rounds(const cg_emitter *emitter) {
    enum { LEAST_SUMS = 32, MOST_UNROLLED = 4000 };
    const cg_design *design = emitter->design;
    int sums = design->acc_rows * design->acc_runs * design->acc_run;
    return emitter->facts->vendor == CG_VENDOR_NVIDIA && sums >= LEAST_SUMS &&
           sums * result_length(emitter) > MOST_UNROLLED;
}
