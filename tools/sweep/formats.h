// The types, quantisations, math modes and epilogues that applications use, drawn at random.
#ifndef CLGEMM_TOOL_FORMATS_H
#define CLGEMM_TOOL_FORMATS_H

#include "common/status.h"

typedef enum {
    FAMILY_F16,
    FAMILY_BF16,
    FAMILY_F32,
    FAMILY_F64,
    FAMILY_MATH,  // f32 with leave to round its inputs
    FAMILY_MIXED, // floating-point types that differ
    FAMILY_C64,
    FAMILY_C128,
    FAMILY_INT8, // this and those after it are quantised
    FAMILY_FP8,
    FAMILY_WEIGHTS, // narrow weights against wide activations
    FAMILY_BLOCKS,  // likewise, in GGUF's block formats
    FAMILIES
} format_family;

extern const char *const family_names[FAMILIES];

// What a format can be drawn for. Gradients are the data and weights passes.
typedef enum {
    FOR_GEMM = 1,
    FOR_FORWARD = 2,
    FOR_GRADIENTS = 4,
    FOR_EXPERTS = 8,
    FOR_ATTENTION = 16,
    FOR_LEVEL3 = 32
} format_use;

typedef struct {
    format_family family;
    unsigned uses;
    double share;
    const char *words; // {a|b} stands for one of a and b
    int block;         // k must be a multiple of this, if scales change along it
    bool is_bare;      // it takes no epilogue, as an integer sum or a complex type does not
} problem_format;

static inline bool format_is_quantised(const problem_format *format) {
    return format->family >= FAMILY_INT8;
}

// The format at `position` in [0, 1) among those of `families` that have the use; NULL if none has.
const problem_format *format_at(unsigned families, format_use use, double position);
// Appends the format's words, and perhaps those of an epilogue.
void format_add_words(const problem_format *format, format_use use, uint64_t *state, cg_text *text);

#endif
