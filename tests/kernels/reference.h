/* What a problem should give: its formula in f64, with the error bounds of docs/types.md. */
#ifndef TEST_KERNELS_REFERENCE_H
#define TEST_KERNELS_REFERENCE_H

#include "trial.h"

/* Fails the test unless `values` could be the output `role`. `source` says who computed them. */
void reference_require(const trial *t, clgemm_role role, const double *values, const char *source);

#endif
