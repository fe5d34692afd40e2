/* Random problems and recipes, as text. */
#ifndef TEST_KERNELS_DRAW_H
#define TEST_KERNELS_DRAW_H

#include "support/random.h"
#include "trial.h"

typedef struct {
    char text[TEXT_BYTES];
} words;

void words_add(words *w, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The seed of a loop test's turn. CLGEMM_TEST_SEED moves all turns on to fresh seeds. */
test_random draw_start(int turn);

/* Shapes and layouts in f32, of any pass where `pass` is NULL. */
words draw_gemm(test_random *random);
words draw_conv(test_random *random, const char *pass);
/* Adds types, alignments, quantisation and post-ops to either. */
void draw_features(test_random *random, words *problem);
/* A recipe that the device accepts for the problem. Needs entries_load(). */
words draw_recipe(test_random *random, const trial *t);

#endif
