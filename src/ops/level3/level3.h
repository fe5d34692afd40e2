// The routines of level 3 BLAS, but for the real GEMM. Each has a row, and they share its members.
#ifndef CLGEMM_OPS_LEVEL3_LEVEL3_H
#define CLGEMM_OPS_LEVEL3_LEVEL3_H

#include "ir/level3.h"
#include "ops/settings.h"

#include <string.h>

extern const cg_operation cg_complex_gemm, cg_gemmt, cg_syrk, cg_herk, cg_syr2k, cg_her2k, cg_symm,
    cg_hemm, cg_trmm, cg_trsm;

typedef struct {
    bool is_right, is_upper, is_unit;
    bool conjugates[CLGEMM_B + 1];
} cg_level3_attributes;

static inline cg_level3_attributes cg_level3_attributes_of(const clgemm_problem *problem) {
    cg_level3_attributes attributes;
    memcpy(&attributes, problem->attributes, sizeof attributes);
    return attributes;
}

static inline void cg_level3_keep(clgemm_problem *problem, cg_level3_attributes attributes) {
    memcpy(problem->attributes, &attributes, sizeof attributes);
}

// The members, which cg_operation describes. The lists of words are for GEMM, the routines that
// write a triangle, SYMM and HEMM, and TRMM and TRSM.
extern const char *const cg_complex_gemm_words[],
    *const cg_update_words[], *const cg_symmetric_words[], *const cg_triangular_words[];
clgemm_status cg_level3_parse(const cg_settings *settings, clgemm_problem *problem);
void cg_level3_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied);
cg_form cg_level3_lower;
// The form that takes k a panel at a time, so that its copies of the inputs stay small.
cg_form cg_level3_lower_in_panels;
bool cg_level3_has_panels(const clgemm_problem *normal);

#endif
