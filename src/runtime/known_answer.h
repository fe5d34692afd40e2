// Inputs for a contraction, and the host's judgement of its result. The inputs are small whole
// numbers, so their sums are exact in every multiply type and in every order.
#ifndef CLGEMM_RUNTIME_KNOWN_ANSWER_H
#define CLGEMM_RUNTIME_KNOWN_ANSWER_H

#include "problem/contraction.h"

// Twice a prime: it fills whole bytes, and no likely stride is a multiple of it.
enum { CG_PATTERN_LENGTH = 2 * 2039 };

typedef struct {
    const cg_contraction *contraction;           // while comparing, each of its phases in turn
    float patterns[CG_SLOTS][CG_PATTERN_LENGTH]; // each tensor repeats its own
} cg_known_answer;

void cg_known_answer_init(const cg_contraction *contraction, cg_known_answer *answer);
// Writes the `bytes` of the contraction's input in `slot`. A scatter reads D too.
void cg_known_answer_fill(const cg_known_answer *answer, int slot, unsigned char *data,
                          size_t bytes);
// Compares D, or rows spread over it if it is large. A wrong element sets the error message.
clgemm_status cg_known_answer_compare(cg_known_answer *answer, const void *d, bool *is_right);

#endif
