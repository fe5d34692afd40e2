#include "ir/complex_scalars.h"

static void apply(cg_scalar_rule rule, cg_scalars call, double *real, double *imag) {
    bool is_beta_complex = call.beta_imag != 0;
    if (rule.source == CG_AS_CALLED) return;
    *imag = rule.source == CG_CONJUGATE ? -*imag : 0;
    switch (rule.source) {
    case CG_OWN: *real = rule.own; break;
    case CG_OWN_IF_ALPHA: *real = cg_has_alpha(call) ? rule.own : 0; break;
    case CG_COMPLEX_FACTOR_OF_BETA:
        *real = is_beta_complex ? call.beta : call.beta != 0;
        *imag = call.beta_imag;
        break;
    case CG_REAL_FACTOR_OF_BETA: *real = is_beta_complex ? 1 : call.beta; break;
    default: break;
    }
}

cg_scalars cg_task_scalars(cg_scalar_rule alpha, cg_scalar_rule beta, cg_scalars call) {
    cg_scalars own = call;
    apply(alpha, call, &own.alpha, &own.alpha_imag);
    apply(beta, call, &own.beta, &own.beta_imag);
    return own;
}
