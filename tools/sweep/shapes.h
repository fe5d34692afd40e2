// The shapes and layouts that applications use, drawn at random. Each operation has a file.
#ifndef CLGEMM_TOOL_SWEEP_SHAPES_H
#define CLGEMM_TOOL_SWEEP_SHAPES_H

#include "common/chance.h"
#include "sweep/formats.h"

#include <math.h>

typedef enum {
    KIND_TILED,
    KIND_TOKENS, // a language model's layer
    KIND_SKINNY,
    KIND_TALL,    // many rows against a small matrix
    KIND_SHALLOW, // a short k
    KIND_DEEP,
    KIND_BATCHED,
    KIND_EXPERTS,
    KIND_POINTWISE,
    KIND_SPATIAL,
    KIND_FIRST, // the layer that reads an image
    KIND_DEPTHWISE,
    KIND_GROUPED,
    KIND_STRIDED, // patches, and the transposed convolutions that enlarge
    KIND_IMAGE,   // few channels on many pixels
    KIND_SIGNAL,  // in one dimension
    KIND_VOLUME,  // in three
    KIND_PREFILL,
    KIND_DECODE,
    KIND_LEVEL3,
    KINDS
} problem_kind;

typedef struct {
    problem_kind kind;
    const problem_format *format;
    const char *pass; // of a convolution; NULL for the forward one
    double scale;     // of the sizes that are free to grow; at 1 they suit a large GPU
    // Random states. Another state for the sizes leaves layouts, filters and strides the same.
    uint64_t form, sizes;
} shape_draw;

// Appends the operation, its sizes and its layout.
typedef void shape_drawer(shape_draw *draw, cg_text *text);
shape_drawer draw_gemm, draw_experts, draw_conv, draw_prefill, draw_decode, draw_level3;

#define ONE_OF(draw, values) (values)[(int)(CG_COUNT(values) * draw_fraction(&(draw)->form))]

typedef struct {
    double least, most;
} range;

static inline long any_size(shape_draw *draw, range sizes, double scale) {
    return draw_log_uniform(&draw->sizes, fmax(sizes.least * scale, 1),
                            fmax(sizes.most * scale, 1));
}

static inline long aligned_size(shape_draw *draw, range sizes, double scale) {
    return draw_aligned_size(&draw->sizes, fmax(sizes.least * scale, 1),
                             fmax(sizes.most * scale, 1));
}

#endif
