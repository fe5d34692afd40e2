#include "parts/row_sums.h"

enum { MOST_WAYS = 32, LEAST_LOADS = 8, MOST_PARTS = 64, BYTES_FOR_AN_ITEM = 16 };

// Of a vector across k, a work-item takes only as many rows as have room for their sums.
static int rows_of_item(const cg_design *design, int vector) {
    enum { MOST_ROWS = 8, SUM_BYTES = 8 };
    int most = (int)cg_min(design->local_bytes / design->items / SUM_BYTES, MOST_ROWS);
    while (vector > most) vector /= 2;
    return vector;
}

int64_t cg_least_loads_for_row_sum(int64_t depth, int vector) {
    return cg_ceil_div(depth, (int64_t)vector * MOST_WAYS);
}

void cg_design_row_sums(const cg_traits *traits, cg_design *design) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (!cg_has(traits->contraction, cg_sums_of(input))) continue;
        const cg_input_traits *from = &traits->inputs[input];
        cg_row_sums *sums = &design->row_sums[input];
        design->local_bytes =
            (int)cg_max(design->local_bytes, (int64_t)design->items * BYTES_FOR_AN_ITEM);
        int64_t turns = cg_ceil_div(traits->length[CG_K], from->k_major ? from->vector : 1);
        sums->ways = 1;
        int64_t most_ways = cg_min(cg_min(design->items, MOST_WAYS), turns / LEAST_LOADS);
        while (sums->ways <= most_ways / 2) sums->ways *= 2;
        int64_t rows = traits->length[cg_outer_axis(input)];
        int64_t block = (int64_t)(design->items / sums->ways) *
                        (from->k_major ? 1 : rows_of_item(design, from->vector));
        sums->rows = cg_product(rows, traits->length[CG_BATCH]);
        sums->blocks = cg_ceil_div(rows, block) * traits->length[CG_BATCH];
        sums->loads = cg_ceil_div(turns, sums->ways);
    }
}

// They can be split only where split-K's usual reduction kernel is there to add up their parts.
int cg_parts_of_row_sums(const cg_design *design, int input) {
    const cg_row_sums *sums = &design->row_sums[input];
    if (sums->blocks == 0 || !cg_is_split(design) || design->recipe.finish != CG_FINISH_STEP ||
        cg_method_can(&design->recipe, CG_REDUCES_BY_VECTORS) ||
        sums->rows > INT32_MAX / 2 / MOST_PARTS)
        return 1;
    int64_t useful = cg_min(design->schedule.groups / sums->blocks, sums->loads / LEAST_LOADS);
    return (int)cg_max(cg_min(useful, MOST_PARTS), 1);
}

int64_t cg_row_sum_bytes(const cg_design *design, int input) {
    int64_t parts = cg_parts_of_row_sums(design, input);
    return parts > 1 ? parts * design->row_sums[input].rows * (int64_t)sizeof(int64_t) : 0;
}

static bool are_whole(const cg_contraction *contraction, int input) {
    const cg_operand *operands = contraction->operands;
    clgemm_type zero = operands[cg_zero_of(input)].type;
    return cg_type(operands[input].type)->is_integer && !cg_has(contraction, cg_scale_of(input)) &&
           (!zero || cg_type(zero)->is_integer);
}

static const char *sum_type(const cg_contraction *contraction, int input) {
    if (are_whole(contraction, input)) return "long";
    return cg_uses_f64(contraction) ? "double" : "float";
}

// A vector must have one scale and one zero point.
static int vector_of(const cg_emitter *emitter, int input, int axis) {
    const cg_contraction *contraction = emitter->contraction;
    int vector = cg_vector_width(contraction, input, axis);
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        if (cg_has(contraction, slot) && cg_strides_needed(contraction, slot, axis))
            vector = cg_power_of_two_in(contraction->operands[slot].block[axis], vector);
    return axis == CG_K ? vector : rows_of_item(emitter->design, vector);
}

void cg_add_row_sums(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        int slot = cg_sums_of(input);
        if (!cg_has(contraction, slot)) continue;
        bool k_major = cg_is_k_major(contraction, input);
        cg_define_for(emitter, slot, "READ_ALONG_K", k_major);
        cg_define_for(emitter, slot, "READ_LENGTH",
                      vector_of(emitter, input, k_major ? CG_K : cg_outer_axis(input)));
        cg_define_for(emitter, slot, "ARE_S32", contraction->operands[slot].type == CLGEMM_S32);
        cg_define_for(emitter, slot, "ARE_INTEGERS", are_whole(contraction, input));
        cg_define_word(emitter, slot, "ACC_TYPE", sum_type(contraction, input));
        cg_add_part_for(emitter, input, "row_sums/lines");
    }
    cg_add_part(emitter, "row_sums/inputs");
}

void cg_bind_row_sums(cg_binder *binder, int input) {
    enum { WIDEST_VECTOR = 32 };
    const cg_design *design = binder->emitter->design;
    const char *name = cg_slot_name(input);
    int parts = cg_parts_of_row_sums(design, input);
    int64_t depth = cg_ceil_div(binder->emitter->contraction->axes[CG_K].length, parts);
    cg_bind_int(cg_at(binder, "%s_row_sums.ways", name), design->row_sums[input].ways);
    cg_bind_int(cg_at(binder, "%s_row_sums.depth", name), cg_round_up(depth, WIDEST_VECTOR));
    if (design->recipe.finish != CG_FINISH_STEP) {
        cg_bind_literal(cg_at(binder, "%s_row_sums.parts", name), 1);
        return;
    }
    cg_bind_int(cg_at(binder, "%s_row_sums.parts", name), parts);
    int64_t offset =
        cg_ask_for_temporary(binder->emitter->builder, cg_row_sum_bytes(design, input));
    cg_bind_buffer(cg_at(binder, "%s_row_sums.partials", name),
                   input == CLGEMM_A ? "a_partials" : "b_partials", CLGEMM_WORKSPACE, offset);
}
