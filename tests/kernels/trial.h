/* One problem with its data, run on the test device between guard zones, with poison in all
 * padding, in the outputs and in the workspace, and with fallbacks forbidden. */
#ifndef TEST_KERNELS_TRIAL_H
#define TEST_KERNELS_TRIAL_H

#include "support/test.h"
#include "tensor.h"

enum { ROLES = CLGEMM_POST_OPERAND + CLGEMM_MAX_POST_OPS, TEXT_BYTES = 1024 };

typedef struct {
    char text[TEXT_BYTES];
    clgemm_problem *problem;
    tensor of[ROLES];
    clgemm_post_op gate;
    double alpha, beta;     /* passed with each call */
    uint64_t seed;          /* likewise */
    bool in_place;          /* C is bound to D's memory */
    size_t workspace_limit; /* none, at first */
    /* Of the last run: */
    char recipe[TEXT_BYTES];
    size_t workspace_bytes;
    int launches;
} trial;

/* The inputs are random, follow from the text, and are not zero in any floating-point type. */
trial *trial_create(const char *format, ...) __attribute__((format(printf, 1, 2)));
void trial_destroy(trial *t);

/* Whether the device can run the problem with `recipe` forced. */
bool trial_accepts(const trial *t, const char *recipe);
/* The same, and if so its recipe's word for the type that is multiplied, with a space after. */
bool trial_multiplier(const trial *t, const char *recipe, char *word, size_t capacity);
/* Runs the problem and reads the outputs. `recipe` may be NULL. */
void trial_run(trial *t, const char *recipe);
/* Runs it, and fails unless each output is within the documented bound of the reference. */
void trial_check(trial *t, const char *recipe);
/* Creates, checks and destroys. */
void check_problem(const char *text, const char *recipe);

/* Fail unless D holds exactly these values, or this one throughout. */
void trial_expect(const trial *t, const double *values);
void trial_expect_all(const trial *t, double value);

#endif
