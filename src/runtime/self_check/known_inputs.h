// The inputs of a self-check. They are small whole numbers, at most scaled by one power of two, so
// their products add up exactly in every multiply type and in every order.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_KNOWN_INPUTS_H
#define CLGEMM_RUNTIME_SELF_CHECK_KNOWN_INPUTS_H

#include "design/design.h"

// Twice a prime: an even count of 4-bit values fills whole bytes, and no likely stride is a
// multiple of it.
enum { CG_PATTERN_LENGTH = 2 * 2039 };

// A block format's pattern is whole blocks.
static inline int cg_pattern_length(clgemm_type type) {
    return cg_block_of(type) ? CG_PATTERN_LENGTH - CG_PATTERN_LENGTH % CG_LONGEST_BLOCK
                             : CG_PATTERN_LENGTH;
}

typedef enum {
    CG_ORDINARY,
    CG_SUBNORMAL_A,
    CG_SUBNORMAL_B,
    CG_LARGE_SCALES, // dequantised weights overflow f16
    CG_FAR_ZEROS,    // zero points lie outside their owners' range
    CG_WITHOUT_C,    // a call may set beta to 0
    CG_VARIATIONS
} cg_variation;

typedef struct {
    const cg_contraction *contraction;
    cg_variation variation;
    double alpha, beta;
    bool is_exact;                                 // D is computed in integers alone
    double units[CG_SLOTS];                        // an element is its pattern times this
    int16_t patterns[CG_SLOTS][CG_PATTERN_LENGTH]; // each tensor repeats its own
} cg_known_inputs;

// Whether a correct kernel of this design must pass this variation. A copy has no design.
bool cg_variation_applies(const cg_facts *facts, const cg_contraction *contraction,
                          const cg_design *design, cg_variation variation);
void cg_known_inputs_init(const cg_contraction *contraction, cg_variation variation,
                          cg_known_inputs *inputs);
// Writes the `bytes` of the contraction's input in `slot`. A scatter reads D too.
void cg_known_inputs_fill(const cg_known_inputs *inputs, int slot, unsigned char *data,
                          size_t bytes);

static inline bool cg_has_subnormals(const cg_known_inputs *inputs) {
    return inputs->variation == CG_SUBNORMAL_A || inputs->variation == CG_SUBNORMAL_B;
}

// Each dequantised element of the input is a whole multiple of this.
static inline double cg_operand_unit(const cg_known_inputs *inputs, int input) {
    return inputs->units[input] * inputs->units[cg_scale_of(input)];
}

static inline double cg_rounded(clgemm_type type, double value) {
    uint64_t stored = 0;
    clgemm_encode(type, &value, 1, &stored, 0);
    clgemm_decode(type, &stored, 0, 1, &value);
    return value;
}

#endif
