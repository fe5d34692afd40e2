// The element-wise operations that an epilogue can apply.
#ifndef CLGEMM_IR_POST_OPS_H
#define CLGEMM_IR_POST_OPS_H

#include "base/words.h"

typedef struct {
    clgemm_post_op op;
    double p, q;
} cg_post_op;

extern const cg_name cg_post_op_names[];

static inline bool cg_is_binary(clgemm_post_op op) { return op >= CLGEMM_ADD; }
int cg_post_op_parameters(clgemm_post_op op);

#endif
