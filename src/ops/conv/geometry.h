// A convolution's attributes, and where its tensors are.
#ifndef CLGEMM_OPS_CONV_GEOMETRY_H
#define CLGEMM_OPS_CONV_GEOMETRY_H

#include "ops/problem.h"

// x and y are (image, channel, spatial...), and w is (output channel, input channel, spatial...).
enum { CG_CHANNEL_DIM = 1, CG_SPATIAL_DIM = 2 };

// Every field is 64 bits wide, so that it has no padding.
typedef struct {
    int64_t dims; // 0 until it is set
    int64_t stride[CG_MAX_SPATIAL], dilation[CG_MAX_SPATIAL];
    int64_t pad_begin[CG_MAX_SPATIAL], pad_end[CG_MAX_SPATIAL];
    int64_t groups;
} cg_geometry;

cg_geometry cg_geometry_of(const clgemm_problem *problem);
void cg_set_geometry(clgemm_problem *problem, const cg_geometry *geometry);
// The output's size in one spatial dimension; less than 1 where the filter does not fit.
int64_t cg_conv_output_size(const cg_geometry *geometry, int dim, int64_t input, int64_t filter);

// Which of A, B and D are the input, the filter and the output of the forward convolution.
typedef struct {
    int x, w, y;
} cg_conv_slots;
cg_conv_slots cg_conv_slots_of(const clgemm_problem *problem);

#endif
