// Convolution, in three passes: forward, the data gradient (dgrad, pass=data) and the weight
// gradient (wgrad, pass=weights). Each lowers to implicit GEMMs.
#ifndef CLGEMM_OPS_CONV_CONV_H
#define CLGEMM_OPS_CONV_CONV_H

#include "ops/conv/geometry.h"
#include "ops/operation.h"

extern const cg_operation cg_conv;

// Its members, which cg_operation describes.
extern const char *const cg_conv_words[];
clgemm_status cg_conv_check_rank(const clgemm_problem *problem, int slot);
clgemm_status cg_conv_check_sizes(clgemm_problem *problem);
clgemm_status cg_conv_parse(const cg_settings *settings, clgemm_problem *problem);
void cg_conv_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied);
cg_form cg_conv_lower, cg_conv_lower_unjoined;
void cg_conv_shrink(clgemm_problem *problem, cg_resizing *resizing);

// Dgrad as one product, whose results are added atomically to an f32 D.
bool cg_can_scatter(const clgemm_problem *normal);
cg_form cg_lower_scatter;
// The same into an f32 temporary, for a D of another type or with post-ops.
bool cg_can_scatter_to_temporary(const clgemm_problem *normal);
cg_form cg_lower_scatter_to_temporary;

#endif
