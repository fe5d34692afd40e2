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
    FAMILY_INT8,
    FAMILY_FP8,
    FAMILY_WEIGHTS, // narrow weights against wide activations
    FAMILIES
} format_family;

extern const char *const family_names[FAMILIES];

// What a format can be drawn for. Gradients are the data and weights passes.
typedef enum { FOR_GEMM = 1, FOR_FORWARD = 2, FOR_GRADIENTS = 4 } format_use;

enum { LONGEST_BLOCK = 128 };

typedef struct {
    format_family family;
    unsigned uses;
    double share;
    const char *words; // {a|b} stands for one of a and b
    bool has_blocks;   // of scales along k, so that k should be a multiple of LONGEST_BLOCK
    bool is_bare;      // the result is the integer sum itself, and takes no epilogue
} problem_format;

// The format at `position` in [0, 1) among those of `families` that have the use; NULL if none has.
const problem_format *format_at(unsigned families, format_use use, double position);
// Appends the format's words, and perhaps those of an epilogue.
void format_add_words(const problem_format *format, format_use use, uint64_t *state, cg_text *text);

#endif
