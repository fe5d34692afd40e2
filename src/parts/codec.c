#include "parts/codec.h"

#include "ir/zero_sums.h"
#include "parts/expansion.h"
#include "parts/feed.h"
#include "parts/quantisers.h"
#include "parts/view.h"

static bool is_small_integer(clgemm_type type) {
    return cg_type(type)->is_integer && clgemm_type_bits(type) <= 8;
}

static bool decodes_in_pairs(const cg_contraction *contraction, int input, int multiply) {
    clgemm_type type = contraction->operands[input].type;
    if ((multiply != CG_MUL_F16 && multiply != CG_MUL_BF16) || cg_block_of(type)) return false;
    if (clgemm_type_bits(type) != 4) return is_small_integer(type) && multiply == CG_MUL_F16;
    return cg_type(type)->is_integer || cg_type(type)->table ||
           !cg_has(contraction, cg_zero_of(input));
}

static bool has_table(const cg_emitter *emitter, int input) {
    return cg_type(emitter->contraction->operands[input].type)->table != NULL;
}

// NVIDIA's GPUs can expand two narrow elements at once, with bit operations and one multiply-add.
static bool expands_in_pairs(const cg_emitter *emitter, int input) {
    enum { SHARERS_OF_A_TABLE = 8 }; // fewer would not repay scaling it
    int multiply = cg_operand_multiply(emitter->design->multiply);
    int least_sharers = has_table(emitter, input) ? SHARERS_OF_A_TABLE : 2;
    return cg_can(emitter->facts, CG_HAS_PTX) &&
           decodes_in_pairs(emitter->contraction, input, multiply) &&
           least_sharers * cg_quantisers_in_load(emitter->contraction, emitter->design, input) <=
               emitter->design->routes[input].vector;
}

// codec/pairs.cl needs a further term for a scale, and for a zero point, that is not exact in the
// operands' type.
static void define_terms(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    bool is_f16 = cg_operand_multiply(emitter->design->multiply) == CG_MUL_F16;
    clgemm_type zero = contraction->operands[cg_zero_of(input)].type;
    bool exact_zero = !zero || (is_small_integer(zero) && (is_f16 || clgemm_type_bits(zero) == 4));
    bool exact_scale =
        !cg_scales_elements(contraction, input) ||
        emitter->design->routes[input].scales_accumulators ||
        contraction->operands[cg_scale_of(input)].type == (is_f16 ? CLGEMM_F16 : CLGEMM_BF16);
    cg_define_for(emitter, input, "EXACT_SCALE", exact_scale);
    cg_define_for(emitter, input, "ONE_TERM", exact_scale && exact_zero);
}

static void define_quantisation(const cg_emitter *emitter, int input) {
    bool interleaves = expands_in_pairs(emitter, input) && emitter->kernel->interleaves_nibbles &&
                       !has_table(emitter, input) &&
                       clgemm_type_bits(emitter->contraction->operands[input].type) == 4;
    cg_define_for(emitter, input, "SCALES_OPERANDS",
                  cg_scales_elements(emitter->contraction, input) &&
                      !emitter->design->routes[input].scales_accumulators);
    cg_define_for(emitter, input, "QUANTISERS",
                  cg_quantisers_in_load(emitter->contraction, emitter->design, input));
    cg_define_for(emitter, input, "INTERLEAVES", interleaves);
}

static void add_pair_decoder(const cg_emitter *emitter, int input) {
    const cg_type_info *type = cg_type(emitter->contraction->operands[input].type);
    if (type->is_integer) {
        cg_define_for(emitter, input, "STORED_SIGNED", type->lowest < 0);
        cg_add_part_for(emitter, input, "codec/pairs_of_integers");
        return;
    }
    bool is_f16 = cg_operand_multiply(emitter->design->multiply) == CG_MUL_F16;
    const cg_type_info *operand = cg_type(is_f16 ? CLGEMM_F16 : CLGEMM_BF16);
    cg_define_for(emitter, input, "MAGNITUDE_AT", operand->fraction_bits - type->fraction_bits);
    cg_define_for(emitter, input, "EXPONENT_GAP", type->min_exponent - operand->min_exponent);
    cg_add_part_for(emitter, input, "codec/pairs_of_fp4");
}

static void add_paired_codec(const cg_emitter *emitter, int input) {
    cg_add_part_for(emitter, input, "codec/quantised");
    if (has_table(emitter, input)) {
        cg_add_part_for(emitter, input, "codec/pairs_of_table");
    } else {
        define_terms(emitter, input);
        add_pair_decoder(emitter, input);
        cg_add_part_for(emitter, input, "codec/pairs");
    }
    cg_add_part_for(emitter, input, "codec/paired");
}

static void add_biased_codec(const cg_emitter *emitter, int input) {
    const cg_operand *operands = emitter->contraction->operands;
    clgemm_type zero = operands[cg_zero_of(input)].type;
    cg_define_for(emitter, input, "STORED_SIGNED", cg_type(operands[input].type)->lowest < 0);
    cg_define_for(emitter, input, "ZERO_IS_SMALL", zero && is_small_integer(zero));
    cg_add_part_for(emitter, input, "codec/quantised");
    cg_add_part_for(emitter, input, "codec/biased");
}

static void add_codec(const cg_emitter *emitter, int input) {
    const cg_operand *operand = &emitter->contraction->operands[input];
    cg_input_traits stored = {.type = operand->type, .bits = clgemm_type_bits(operand->type)};
    define_quantisation(emitter, input);
    if (cg_block_of(operand->type)) {
        cg_add_part_for(emitter, input, "codec/blocks");
    } else if (cg_pads_with_zero_point(emitter->contraction, input)) {
        cg_add_part_for(emitter, input, "codec/zero_padded");
    } else if (expands_in_pairs(emitter, input)) {
        add_paired_codec(emitter, input);
    } else if (emitter->kernel->decodes_in_loop && emitter->design->multiply == CG_MUL_F32 &&
               is_small_integer(operand->type)) {
        add_biased_codec(emitter, input);
    } else if (emitter->design->takes_fnuz) {
        enum { E4M3_NAN = 0x7F, E5M2_INFINITY = 0x7C };
        cg_define_for(emitter, input, "FINITE_CODES",
                      operand->type == CLGEMM_E4M3 ? E4M3_NAN : E5M2_INFINITY);
        cg_add_part_for(emitter, input, "codec/fnuz");
    } else if (cg_is_dequantised(emitter->contraction, input) &&
               !cg_scales_blocks(emitter->design->multiply)) {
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
    return cg_sums_in_f16(emitter->design) || expansion_of(emitter, CLGEMM_A).may_fail ||
           expansion_of(emitter, CLGEMM_B).may_fail;
}

bool cg_checks_zeros(const cg_emitter *emitter) {
    return cg_has_free_zeros(emitter->contraction, CLGEMM_A) ||
           cg_has_free_zeros(emitter->contraction, CLGEMM_B);
}

static const char *element_part(const cg_contraction *contraction, int slot) {
    return cg_is_in_blocks(contraction, slot) ? "codec/block_element" : "codec/element";
}

// The elements of a converted input come from the tensors that it was made of.
static void add_element(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    int source = cg_source_of(input);
    if (!cg_has(contraction, source)) {
        cg_add_part_for(emitter, input, element_part(contraction, input));
        return;
    }
    cg_define_for(emitter, source, "SCALES_ELEMENTS",
                  cg_has(contraction, cg_source_scale_of(input)));
    cg_define_for(emitter, source, "HAS_MIN",
                  contraction->operands[cg_source_zero_of(input)].is_min);
    cg_add_view(emitter, source);
    cg_add_part_for(emitter, source, element_part(contraction, source));
    cg_add_part_for(emitter, input, "codec/source_element");
}

// For the sums that the epilogue may have to work out again, element by element.
static void add_elements(const cg_emitter *emitter) {
    cg_text_format(emitter->source, "#define element_t %s\n",
                   cg_checks_zeros(emitter) ? "long" : "float");
    add_element(emitter, CLGEMM_A);
    add_element(emitter, CLGEMM_B);
    cg_add_part(emitter, "codec/product");
}

void cg_add_inputs(const cg_emitter *emitter) {
    if (expands_in_pairs(emitter, CLGEMM_A) || expands_in_pairs(emitter, CLGEMM_B) ||
        emitter->design->routes[CLGEMM_A].stays_stored)
        cg_add_part(emitter, "target/nvidia_pairs");
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        cg_add_view(emitter, input);
        cg_expansion expansion = expansion_of(emitter, input);
        cg_define_for(emitter, input, "RAISE", expansion.raise);
        cg_define_for(emitter, input, "LEAST_SCALE", expansion.least_scale);
        add_codec(emitter, input);
        if (cg_input_vectors(emitter, input).has_tails)
            cg_add_part_for(emitter, input, "view/tails");
        cg_add_part_for(emitter, input, "view/fetch");
    }
    if (cg_mends_sums(emitter) || cg_checks_zeros(emitter)) add_elements(emitter);
}
