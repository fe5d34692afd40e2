// The loop nests that turn each pass into an implicit GEMM, whose batch is the groups.
//
//              m                         n                       k
//   forward    images, output pixels     output channels         input channels, taps
//   dgrad      images, a phase's pixels  input channels          output channels, the phase's taps
//   scatter    images, output pixels     input channels, taps    output channels
//   wgrad      input channels, taps      output channels         images, output pixels
#ifndef CLGEMM_OPS_CONV_NESTS_H
#define CLGEMM_OPS_CONV_NESTS_H

#include "ops/nest.h"

cg_nest cg_forward_nest(const clgemm_problem *normal);
cg_nest cg_wgrad_nest(const clgemm_problem *normal);
// A wide phase is several neighbouring ones that read the same pixels of dy. They lie along n.
int64_t cg_dgrad_phase_count(const clgemm_problem *normal, bool is_wide);
cg_nest cg_dgrad_nest(const clgemm_problem *normal, int64_t phase, bool is_wide);
// Dgrad as col2im: each pixel of dy times the whole filter gives a patch, which is added to dx.
cg_nest cg_scatter_nest(const clgemm_problem *normal);

// A fill is a contraction with no k over the whole of dx. It applies the epilogue to zero, which
// leaves beta * C + bias there.
void cg_make_fill(const clgemm_problem *normal, cg_contraction *fill);

#endif
