// A call's alpha and beta, and what each task makes of them. Contractions take only real scalars,
// so an operation on complex numbers shares each scalar out among several tasks.
#ifndef CLGEMM_IR_COMPLEX_SCALARS_H
#define CLGEMM_IR_COMPLEX_SCALARS_H

#include <stdbool.h>

typedef struct {
    double alpha, beta, alpha_imag, beta_imag;
} cg_scalars;

typedef enum {
    CG_AS_CALLED,
    CG_OWN,
    CG_OWN_IF_ALPHA, // but 0 where the call's alpha is, so that the inputs are still not read
    CG_CONJUGATE,
    // The product of these two is the call's beta. The second is real, and the first is 1 or 0
    // unless beta is complex.
    CG_COMPLEX_FACTOR_OF_BETA,
    CG_REAL_FACTOR_OF_BETA
} cg_scalar_source;

typedef struct {
    cg_scalar_source source;
    double own;
} cg_scalar_rule;

static inline bool cg_has_alpha(cg_scalars s) { return s.alpha != 0 || s.alpha_imag != 0; }
static inline bool cg_has_beta(cg_scalars s) { return s.beta != 0 || s.beta_imag != 0; }

// The scalars of a task that has these rules.
cg_scalars cg_task_scalars(cg_scalar_rule alpha, cg_scalar_rule beta, cg_scalars call);

#endif
