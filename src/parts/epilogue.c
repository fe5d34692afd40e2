#include "parts/epilogue.h"

#include "ir/zero_sums.h"
#include "parts/codec.h"
#include "parts/epilogue_length.h"
#include "parts/split_k.h"
#include "parts/tensor_map.h"
#include "parts/view.h"

static void write_post_ops(const cg_emitter *emitter) {
    const cg_epilogue *epilogue = &emitter->contraction->epilogue;
    cg_text *source = emitter->source;
    cg_text_add(source, "\nINLINE void apply_post_ops(const Call *call, Place place, real *x) {\n"
                        "    real operand[ACC_RUN];\n");
    for (int i = 0; i < epilogue->post_count; i++) {
        clgemm_post_op op = epilogue->post[i].op;
        if (cg_is_binary(op))
            cg_text_format(source, "    post%d_read_run(call, place, true, operand);\n", i);
        cg_text_format(source, "    FOR_EACH (i, ACC_RUN) x[i] = keep_nan(x[i], post_%s(x[i], ",
                       cg_post_op_name(op));
        if (cg_post_op_parameters(op) == 2)
            cg_text_format(source, "call->post_p[%d], call->post_q[%d]));\n", i, i);
        else if (cg_post_op_parameters(op) == 1)
            cg_text_format(source, "call->post_p[%d], 0));\n", i);
        else
            cg_text_add(source, cg_is_binary(op) ? "operand[i], 0));\n" : "0, 0));\n");
    }
    cg_text_add(source, "}\n");
}

static void add_free_zeros(const cg_emitter *emitter) {
    cg_define(emitter, "CHECKS_ZEROS", cg_checks_zeros(emitter));
    if (!cg_checks_zeros(emitter)) return;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_type_info *type = cg_type(emitter->contraction->operands[input].type);
        cg_define_for(emitter, input, "CHECKS_ZEROS",
                      cg_has_free_zeros(emitter->contraction, input));
        cg_define_for(emitter, input, "LOWEST", (int64_t)type->lowest);
        cg_define_for(emitter, input, "HIGHEST", (int64_t)type->highest);
        cg_add_part_for(emitter, input, "codec/zero_range");
    }
    cg_add_part(emitter, "epilogue/exact");
}

static void add_deferred_zeros(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    bool defers =
        cg_has(contraction, cg_total_of(CLGEMM_A)) || cg_has(contraction, cg_total_of(CLGEMM_B));
    cg_define(emitter, "DEFERS_ZEROS", defers);
    cg_define(emitter, "DEFERS_FAR_ZEROS", defers && cg_defers_far_zeros(contraction));
    if (defers) cg_add_part(emitter, "epilogue/zeros");
}

static void add_reader(const cg_emitter *emitter, int slot) {
    const cg_operand *operands = emitter->contraction->operands;
    cg_define_for(emitter, slot, "MAY_BE_D", operands[slot].extent == operands[CLGEMM_D].extent);
    if (cg_output_vectors(emitter, slot, emitter->design->acc_run).has_tails)
        cg_add_part_for(emitter, slot, "view/tails");
    cg_add_part_for(emitter, slot, "epilogue/read");
}

static void define_rounding(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_type_info *d = cg_type(contraction->operands[CLGEMM_D].type);
    bool is_stochastic = contraction->epilogue.rounding == CLGEMM_ROUND_STOCHASTIC &&
                         !cg_is_all_integer(contraction);
    cg_define(emitter, "STOCHASTIC", is_stochastic);
    if (!is_stochastic) return;
    cg_define(emitter, "D_IS_INTEGER", d->is_integer);
    cg_define(emitter, "D_MIN_EXPONENT", d->min_exponent);
    cg_define(emitter, "D_FRACTION_BITS", d->fraction_bits);
}

void cg_add_epilogue(const cg_emitter *emitter) {
    cg_add_part(emitter, "epilogue/functions");
    add_free_zeros(emitter);
    add_deferred_zeros(emitter);
    for (int slot = CLGEMM_C; slot < CG_SLOTS; slot++)
        if (cg_has(emitter->contraction, slot) && slot != CLGEMM_D && cg_owner_of(slot) == CLGEMM_D)
            add_reader(emitter, slot);
    write_post_ops(emitter);
    cg_add_part(emitter, "epilogue/scale");
    define_rounding(emitter);
    clgemm_post_op gate = emitter->contraction->epilogue.gate;
    if (gate) cg_text_format(emitter->source, "#define GATE post_%s\n", cg_post_op_name(gate));
    cg_add_part(emitter, "epilogue/value");
    cg_add_part(emitter, emitter->design->recipe.finish == CG_FINISH_ATOMIC
                             ? "epilogue/write_atomic"
                             : "epilogue/write");
}

static void add_direct_store(const cg_emitter *emitter) {
    cg_add_part(emitter, "epilogue/result_row");
    if (emitter->design->widens_sums) {
        cg_add_part(emitter, "epilogue/store_rolled");
    } else if (cg_stores_in_rounds(emitter)) {
        cg_add_part(emitter, "epilogue/rounds");
        cg_add_part(emitter, "epilogue/store_rounds");
    } else {
        cg_add_part(emitter, "epilogue/store_direct");
    }
}

static void add_box_store(const cg_emitter *emitter) {
    cg_define(emitter, "BOX_ROWS", CG_STORE_BOX_ROWS);
    cg_define(emitter, "BUFFER_BYTES", CG_STORE_BUFFER_BYTES);
    cg_define(emitter, "STORE_BUFFERS", emitter->design->store_buffers);
    bool in_rounds = cg_stores_in_rounds(emitter);
    cg_define(emitter, "STORES_IN_ROUNDS", in_rounds);
    if (in_rounds) cg_add_part(emitter, "epilogue/rounds");
    cg_add_part(emitter, "epilogue/box");
    if (emitter->design->recipe.store == CG_STORE_TMA) {
        cg_add_part(emitter, "epilogue/send_tma");
    } else {
        cg_vectors widest = cg_output_vectors(emitter, CLGEMM_D, CG_DEFAULT_ALIGNMENT * 2);
        cg_define(emitter, "D_WIDEST_VECTOR", widest.width);
        cg_define(emitter, "D_WIDEST_TAILS", widest.has_tails);
        cg_add_part(emitter, "epilogue/send_rows");
    }
    cg_add_part(emitter, "epilogue/store_boxes");
}

void cg_add_store(const cg_emitter *emitter) {
    const cg_recipe *recipe = &emitter->design->recipe;
    cg_add_epilogue(emitter);
    cg_add_part(emitter, "schedule/chunks");
    cg_define(emitter, "MENDS_SUMS", cg_mends_sums(emitter));
    cg_add_part(emitter, "epilogue/mend");
    if (emitter->kernel->own_store) {
        cg_add_own(emitter, emitter->kernel->own_store);
    } else if (recipe->store == CG_STORE_DIRECT) {
        add_direct_store(emitter);
    } else {
        add_box_store(emitter);
    }
    cg_add_reduction(emitter);
    cg_add_part(emitter, "epilogue/finish");
}

void cg_bind_epilogue(cg_binder *binder) {
    const cg_contraction *contraction = binder->emitter->contraction;
    const cg_epilogue *epilogue = &contraction->epilogue;
    int *scalar_at = binder->emitter->step->arguments.scalar_at;
    if (cg_is_all_integer(contraction)) {
        cg_bind_literal(cg_at(binder, "alpha"), (int64_t)epilogue->alpha);
        cg_bind_literal(cg_at(binder, "beta"), (int64_t)epilogue->beta);
    } else {
        scalar_at[CG_ALPHA] = cg_bind_real(cg_at(binder, "alpha"), epilogue->alpha);
        scalar_at[CG_BETA] = cg_bind_real(cg_at(binder, "beta"), epilogue->beta);
    }
    if (epilogue->rounding == CLGEMM_ROUND_STOCHASTIC) {
        const cg_operand *d = &contraction->operands[CLGEMM_D];
        scalar_at[CG_SEED] = cg_bind_long(cg_at(binder, "seed"), (int64_t)epilogue->seed);
        cg_bind_long(cg_at(binder, "d_start"), d->base * 8 / clgemm_type_bits(d->type));
    }
    for (int i = 0; i < epilogue->post_count; i++) {
        int used = cg_post_op_parameters(epilogue->post[i].op);
        if (used > 0) cg_bind_real(cg_at(binder, "post_p[%d]", i), epilogue->post[i].p);
        if (used > 1) cg_bind_real(cg_at(binder, "post_q[%d]", i), epilogue->post[i].q);
    }
}
