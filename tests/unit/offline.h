/* Selection and source generation for a device that is not there. Every failure fails the test. */
#ifndef TEST_UNIT_OFFLINE_H
#define TEST_UNIT_OFFLINE_H

#include "kernels/draw.h"

int profile_count(void);

/* `overlay` is the text of a catalog; "" keeps the user's own out of the test. */
clgemm_status try_open(const char *profile, const char *overlay, clgemm_context **context);
clgemm_context *open_profile(const char *profile, const char *overlay);

clgemm_problem *parse(const char *text);
/* A product or a convolution, with types, quantisation and post-ops. */
words draw_problem(int turn);

/* `recipe` may be NULL. */
clgemm_ranking *rank(const clgemm_context *context, const char *problem, const char *recipe,
                     size_t workspace_limit);
/* The recipe that ranks first. */
words best(const clgemm_context *context, const char *problem, const char *recipe);
/* The caller frees it. */
char *source_of(const clgemm_context *context, const char *problem, const char *recipe);

#endif
