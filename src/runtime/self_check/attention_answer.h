// The inputs of attention's self-check, and the host's answer for them.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_ATTENTION_ANSWER_H
#define CLGEMM_RUNTIME_SELF_CHECK_ATTENTION_ANSWER_H

#include "design/design.h"
#include "ops/problem.h"

// A miniature has this many sequences and key heads. The first sequence is full.
enum { CG_KNOWN_SEQUENCES = 2, CG_KNOWN_HEADS = 2 };

typedef struct {
    const clgemm_problem *normal;
    const cg_contraction *scores;
    double *values[CG_TENSOR_SLOTS]; // of each tensor, by offset
} cg_known_attention;

// Writes an input to `data`, and keeps its values. What no kernel may read is NaN. Free the values
// whatever the status.
clgemm_status cg_fill_attention(cg_known_attention *known, int slot, unsigned char *data);
// Keeps the values of an output.
clgemm_status cg_keep_attention(cg_known_attention *known, int slot, const unsigned char *data);
// Compares the outputs with the answer. A wrong element sets the error message.
clgemm_status cg_judge_attention(const cg_known_attention *known, const cg_design *design,
                                 bool *is_right);
void cg_known_attention_free(cg_known_attention *known);

#endif
