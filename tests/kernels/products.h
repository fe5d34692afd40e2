/* The sums of products of each operation, in f64. Arrays are dense, like a tensor's values. */
#ifndef TEST_KERNELS_PRODUCTS_H
#define TEST_KERNELS_PRODUCTS_H

#include "trial.h"

/* Matrix products come from OpenBLAS. Convolutions come from their definition, which the oneDNN
 * tests check. The caller frees the result. */
double *products_of(const trial *t, const double *a, const double *b);

/* The most products that one element of D sums. */
double products_per_sum(const trial *t);

#endif
