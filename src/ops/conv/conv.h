// Convolution, in three passes: forward, the data gradient (dgrad, pass=data) and the weight
// gradient (wgrad, pass=weights). Each lowers to implicit GEMMs.
#ifndef CLGEMM_OPS_CONV_CONV_H
#define CLGEMM_OPS_CONV_CONV_H

#include "ops/conv/geometry.h"
#include "ops/settings.h"

extern const cg_operation cg_conv;

// Its members, which cg_operation describes.
extern const char *const cg_conv_words[];
clgemm_status cg_conv_check_rank(const clgemm_problem *problem, int slot);
clgemm_status cg_conv_check_sizes(clgemm_problem *problem);
clgemm_status cg_conv_parse(const cg_settings *settings, clgemm_problem *problem);
void cg_conv_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied);
cg_form cg_conv_lower, cg_conv_lower_unjoined;
clgemm_status cg_conv_resize(clgemm_problem *normal, clgemm_role size, int64_t value);
int64_t cg_conv_size_of(const clgemm_problem *normal, clgemm_role size);
void cg_conv_shrink(clgemm_problem *problem, cg_resizing *resizing);

// Dgrad in wide phases, which are few however long the stride: see cg_dgrad_nest().
bool cg_conv_has_wide_phases(const clgemm_problem *normal);
bool cg_conv_has_several_wide_phases(const clgemm_problem *normal);
cg_form cg_conv_lower_wide, cg_conv_lower_wide_unjoined;

// Wgrad, strided dgrad, or any pass in groups or with a zero point, on channels-last copies of
// images that are channels-first. Also any pass whose copies are in a narrower type that the math
// mode allows.
bool cg_conv_can_relayout(const clgemm_problem *normal);
cg_form cg_conv_lower_relaid;

// Dgrad as one product, whose results are added atomically to an f32 D.
bool cg_can_scatter(const clgemm_problem *normal);
cg_form cg_lower_scatter;
// The same into an f32 temporary, for a D of another type or with post-ops.
bool cg_can_scatter_to_temporary(const clgemm_problem *normal);
cg_form cg_lower_scatter_to_temporary;

#endif
