/* One call of a level 3 routine on random data, against OpenBLAS in c128. Whatever the routine must
 * not read is NaN, and whatever it must not write has to keep its bits. */
#ifndef TEST_LEVEL3_TRIAL_H
#define TEST_LEVEL3_TRIAL_H

#include "support/buffer.h"
#include "support/test.h"

#include <complex.h>

enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRICES };

typedef struct {
    int64_t rows, cols; /* as it is stored */
    size_t count;       /* of the elements in `values`, gaps included */
    double complex *values;
} host_matrix;

typedef struct {
    clgemm_blas_call call;
    int64_t batch;
    host_matrix matrices[MATRICES];
} level3_trial;

/* `call` needs no matrices. Each line is followed by a gap of `gap` elements. A triangle is well
 * conditioned. */
level3_trial level3_create(clgemm_blas_call call, int64_t batch, int gap);
void level3_destroy(level3_trial *trial);

double complex *level3_at(const level3_trial *trial, int matrix, int64_t batch, int64_t row,
                          int64_t col);
/* MATRIX_B or MATRIX_C. */
int level3_output(const level3_trial *trial);
/* Each gives all the output's values, for the caller to free. The second calls OpenBLAS, in c128 or
 * in the trial's own type. */
double complex *level3_run(const level3_trial *trial, clgemm_context *context);
double complex *level3_reference(const level3_trial *trial, bool in_own_type);
/* Runs it, and compares. */
void level3_check(const level3_trial *trial, clgemm_context *context);

bool is_complex(clgemm_type type);
double unit_roundoff(clgemm_type type);
double complex rounded(clgemm_type type, double complex value);

#endif
