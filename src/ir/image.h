// A convolution's own loops. A contraction joins and reorders them, which hides where neighbouring
// windows overlap.
#ifndef CLGEMM_IR_IMAGE_H
#define CLGEMM_IR_IMAGE_H

#include <stdint.h>

enum { CG_MAX_SPATIAL = 3, CG_IMAGE_DIMS = CG_MAX_SPATIAL + 1 };

typedef struct {
    int64_t size;
    int64_t index;    // what a turn adds to the index of its axis
    int64_t pitch[2]; // and to the offsets in A and B
    int64_t d_pitch;  // and in D
} cg_image_loop;

// An output pixel and a tap meet A at origin + pixel * stride + tap * dilation, if that is in
// [0, limit). In a data pass the dilation is negative.
typedef struct {
    cg_image_loop pixels, taps;
    int64_t stride, dilation, origin, limit;
    int64_t pitch; // of A, from one coordinate to the next
} cg_image_dim;

// It describes the inputs as they were lowered, and no copy or exchange of them.
typedef struct {
    int dims; // x, any y and z, and last the images; 0 unless A is a convolution's image
    cg_image_dim along[CG_IMAGE_DIMS];
    cg_image_loop groups, channels, outputs; // the last two are within a group
} cg_image;

#endif
