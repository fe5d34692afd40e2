// The table of post-ops, the element-wise operations that an epilogue can apply. The library and
// the clgemm program share it. The kernels' side is cl/parts/epilogue/functions.cl.
#ifndef CLGEMM_IR_POST_OPS_H
#define CLGEMM_IR_POST_OPS_H

#include "base/words.h"

typedef struct {
    clgemm_post_op op;
    double p, q;
} cg_post_op;

typedef enum {
    CG_POST_BINARY = 1,    // takes an operand, y
    CG_POST_WHOLE = 2,     // gives a whole number from whole numbers
    CG_POST_PRODUCT = 4,   // multiplies or divides x by y
    CG_POST_CURVED = 8,    // kernels approximate it, to a few roundings of 1 + |x|
    CG_POST_GATED = 16,    // is x times a gate that closes as x falls, so minus infinity gives 0
    CG_POST_VANISHES = 32, // that gate is exactly 0 in kernels, below CG_VANISHING_POINT
} cg_post_op_trait;

enum { CG_VANISHING_POINT = -99 };

// As in kernels, the functions get a binary post-op's operand as p.
typedef struct {
    cg_spellings names;
    double (*formula)(double x, double p, double q);
    int parameters;  // none, p, or p and q
    unsigned traits; // of cg_post_op_trait
    // The steepest slope in x, which bounds how much an error in x grows: a constant, or a function
    // of p.
    double slope, (*slope_for)(double p);
} cg_post_op_info;

// Every post-op's number is below this, but not every such number is a post-op.
extern const int cg_post_op_end;

// Both are NULL for a value that is no post-op.
const cg_post_op_info *cg_post_op_of(clgemm_post_op op);
const char *cg_post_op_name(clgemm_post_op op);
clgemm_status cg_parse_post_op(cg_span text, clgemm_post_op *op);

// The result in double precision, and the steepest slope. Only a binary post-op uses `y`.
double cg_post_op_apply(const cg_post_op *post, double x, double y);
double cg_post_op_slope(const cg_post_op *post, double y);

static inline bool cg_post_op_is(clgemm_post_op op, cg_post_op_trait trait) {
    return cg_post_op_of(op)->traits & trait;
}
static inline bool cg_is_binary(clgemm_post_op op) { return cg_post_op_is(op, CG_POST_BINARY); }
static inline int cg_post_op_parameters(clgemm_post_op op) { return cg_post_op_of(op)->parameters; }

// Whether kernels can apply it in integer arithmetic. They form products in floating point.
static inline bool cg_post_op_takes_integers(clgemm_post_op op) {
    return cg_post_op_is(op, CG_POST_WHOLE) && !cg_post_op_is(op, CG_POST_PRODUCT);
}

#endif
