/* The index tensors and the gate of a GEMM, followed one element of D at a time. */
#ifndef TEST_KERNELS_ROUTES_H
#define TEST_KERNELS_ROUTES_H

#include "support/random.h"
#include "trial.h"

typedef struct {
    bool is_written;
    double sum, magnitudes; /* of the products */
    double bias;
} routed;

bool is_routed(const trial *t);
/* Uneven groups, some of them empty, and indices of which some are out of range. */
void draw_indices(trial *t, test_random *random);
/* `a` and `b` are the dequantised inputs. Pass 1 is a gate's up projection. */
routed route(const trial *t, const double *a, const double *b, size_t index, int pass);

#endif
