// A small problem that is likely to need the same program as a given one. Programs depend on types,
// layouts and the low bits of sizes and strides, so a miniature keeps those.
#ifndef CLGEMM_RUNTIME_MINIATURE_H
#define CLGEMM_RUNTIME_MINIATURE_H

#include "catalog/design.h"

// From the one that tests a kernel best to the one that it is surest to accept.
typedef enum {
    CG_FEW_TILES, // a few ragged tiles, and enough steps along k to go round the pipeline
    CG_SHRUNK,    // no size grows, and each keeps its remainder by the tile
    CG_BARE_GEMM, // only the types and the math mode are kept
    CG_LIKENESSES
} cg_likeness;

typedef struct {
    clgemm_problem normal;
    cg_contraction contraction, phases[CG_MAX_PHASES];
    cg_design design;
} cg_miniature;

// A design at work on one of a problem's contractions.
typedef struct {
    const clgemm_problem *normal;
    const cg_lowering *lowering;
    int index;
    const cg_design *design;
} cg_original;

// Any failure but CLGEMM_OUT_OF_MEMORY means that there is no miniature of this likeness.
clgemm_status cg_miniature_make(const cg_facts *facts, const cg_original *original,
                                cg_likeness likeness, cg_miniature *miniature);

#endif
