// The shapes and layouts that applications use, drawn at random.
#ifndef CLGEMM_TOOL_KINDS_H
#define CLGEMM_TOOL_KINDS_H

#include "sweep/formats.h"

typedef enum {
    KIND_TILED,
    KIND_TOKENS, // a language model's layer
    KIND_SKINNY,
    KIND_TALL,    // many rows against a small matrix
    KIND_SHALLOW, // a short k
    KIND_DEEP,
    KIND_BATCHED,
    KIND_POINTWISE,
    KIND_SPATIAL,
    KIND_FIRST, // the layer that reads an image
    KIND_DEPTHWISE,
    KIND_GROUPED,
    KIND_STRIDED, // patches, and the transposed convolutions that enlarge
    KIND_IMAGE,   // few channels on many pixels
    KIND_SIGNAL,  // in one dimension
    KIND_VOLUME,  // in three
    KINDS,
    FIRST_CONV_KIND = KIND_POINTWISE
} problem_kind;

typedef struct {
    problem_kind kind;
    const problem_format *format;
    const char *pass; // NULL for the forward one
    double scale;     // of the sizes that are free to grow; at 1 they suit a large GPU
    // Random states. Another state for the sizes leaves layouts, filters and strides the same.
    uint64_t form, sizes;
} shape_draw;

// Appends the operation, its sizes and its layout.
void draw_shape(shape_draw *draw, cg_text *text);

#endif
