#include "parts/codec.h"

#include "parts/expansion.h"
#include "parts/feed.h"
#include "parts/view.h"

// How many different scales or zero points one vector of an input can meet.
static int quantisers_in_vector(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_route *route = &emitter->design->routes[input];
    int axis = route->k_major ? CG_K : cg_outer_axis(input);
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        if (cg_has(contraction, slot) && cg_strides_needed(contraction, slot, axis) &&
            contraction->operands[slot].block[axis] % route->vector != 0)
            return route->vector;
    return 1;
}

static bool is_small_integer(clgemm_type type) {
    return cg_type(type)->is_integer && clgemm_type_bits(type) <= 8;
}

// NVIDIA's GPUs can expand two small integers at once, with bit operations and one multiply-add.
static bool expands_in_pairs(const cg_emitter *emitter, int input) {
    clgemm_type type = emitter->contraction->operands[input].type;
    int multiply = cg_operand_multiply(emitter->design->multiply);
    return cg_can(emitter->facts, CG_HAS_PTX) && is_small_integer(type) &&
           (multiply == CG_MUL_F16 || (multiply == CG_MUL_BF16 && clgemm_type_bits(type) == 4)) &&
           emitter->design->routes[input].vector > 1 && quantisers_in_vector(emitter, input) == 1;
}

// Whether the scale and the zero point are exact in the operands' type. Otherwise
// codec/integer_pairs.cl needs more terms.
static bool expands_in_one_term(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    bool is_f16 = cg_operand_multiply(emitter->design->multiply) == CG_MUL_F16;
    clgemm_type zero = contraction->operands[cg_zero_of(input)].type;
    return (!zero || (is_small_integer(zero) && (is_f16 || clgemm_type_bits(zero) == 4))) &&
           (!cg_scales_elements(contraction, input) ||
            emitter->design->routes[input].scales_accumulators ||
            contraction->operands[cg_scale_of(input)].type == (is_f16 ? CLGEMM_F16 : CLGEMM_BF16));
}

static void define_quantisation(const cg_emitter *emitter, int input) {
    bool interleaves = expands_in_pairs(emitter, input) && emitter->kernel->interleaves_nibbles &&
                       clgemm_type_bits(emitter->contraction->operands[input].type) == 4;
    cg_define_for(emitter, input, "SCALES_OPERANDS",
                  cg_scales_elements(emitter->contraction, input) &&
                      !emitter->design->routes[input].scales_accumulators);
    cg_define_for(emitter, input, "QUANTISERS", quantisers_in_vector(emitter, input));
    cg_define_for(emitter, input, "INTERLEAVES", interleaves);
}

static void add_codec(const cg_emitter *emitter, int input) {
    const cg_operand *operand = &emitter->contraction->operands[input];
    cg_input_traits stored = {.type = operand->type, .bits = clgemm_type_bits(operand->type)};
    define_quantisation(emitter, input);
    if (expands_in_pairs(emitter, input)) {
        cg_define_for(emitter, input, "ONE_TERM", expands_in_one_term(emitter, input));
        cg_define_for(emitter, input, "STORED_SIGNED", cg_type(operand->type)->lowest < 0);
        cg_add_part_for(emitter, input, "codec/quantised");
        cg_add_part_for(emitter, input, "codec/integer_pairs");
    } else if (cg_is_dequantised(emitter->contraction, input)) {
        cg_add_part_for(emitter, input, "codec/quantised");
        cg_add_part_for(emitter, input, "codec/scaled");
    } else {
        bool is_ready = cg_is_stored_as(&stored, emitter->design->multiply) &&
                        !cg_feed_must_round(emitter->design);
        cg_add_part_for(emitter, input, is_ready ? "codec/same" : "codec/converted");
    }
}

static cg_expansion expansion_of(const cg_emitter *emitter, int input) {
    return cg_expansion_of(emitter->contraction, emitter->design, input);
}

bool cg_mends_sums(const cg_emitter *emitter) {
    return expansion_of(emitter, CLGEMM_A).may_fail || expansion_of(emitter, CLGEMM_B).may_fail;
}

bool cg_checks_zeros(const cg_emitter *emitter) {
    return cg_has_free_zeros(emitter->contraction, CLGEMM_A) ||
           cg_has_free_zeros(emitter->contraction, CLGEMM_B);
}

// For the sums that the epilogue may have to work out again, element by element.
static void add_elements(const cg_emitter *emitter) {
    cg_text_format(emitter->source, "#define element_t %s\n",
                   cg_checks_zeros(emitter) ? "long" : "float");
    cg_add_part_for_inputs(emitter, "codec/element");
    cg_add_part(emitter, "codec/product");
}

void cg_add_inputs(const cg_emitter *emitter) {
    if (expands_in_pairs(emitter, CLGEMM_A) || expands_in_pairs(emitter, CLGEMM_B))
        cg_add_part(emitter, "target/nvidia_pairs");
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_add_view(emitter, input);
        cg_expansion expansion = expansion_of(emitter, input);
        cg_define_for(emitter, input, "RAISE", expansion.raise);
        cg_define_for(emitter, input, "LEAST_SCALE", expansion.least_scale);
        add_codec(emitter, input);
        cg_add_part_for(emitter, input, "view/fetch");
    }
    if (cg_mends_sums(emitter) || cg_checks_zeros(emitter)) add_elements(emitter);
}
