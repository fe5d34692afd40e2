// An einsum's expression, such as "bij,bjk->bik". The clgemm program reads it too.
#ifndef CLGEMM_IR_EINSUM_EXPRESSION_H
#define CLGEMM_IR_EINSUM_EXPRESSION_H

#include "base/words.h"

enum { CG_MOST_SUBSCRIPTS = 2 * CLGEMM_MAX_RANK };

// The letters of A, B and D, by role, with the slowest dimension first. C has none.
typedef struct {
    char of[CLGEMM_D + 1][CG_MOST_SUBSCRIPTS + 1];
} cg_einsum_expression;

// A colon may stand for the arrow, which a shell would take. Without either, D gets the letters
// that occur once, in ASCII order, as in NumPy.
clgemm_status cg_einsum_read_expression(cg_span text, cg_einsum_expression *expression);
bool cg_is_subscript(char letter);

#endif
