// The two tasks that level 3 BLAS needs beside contractions. Each works on real or complex matrices
// along the batch, m and n of a contraction that has no B.
//
//   a scaled copy   D = alpha * A + beta * C, with a real beta. A is not read if alpha is 0
//   a solve         overwrites D with the X of A X = D, by substitution, unless alpha is 0. A is a
//                   triangle of order m, at most cg_solve_order(). C is D itself
#ifndef CLGEMM_IR_TRIANGLES_H
#define CLGEMM_IR_TRIANGLES_H

#include "ir/types.h"

// What the half that is not stored holds. cl/methods/level3/call.cl has the same list.
typedef enum {
    CG_GENERAL,
    CG_SYMMETRIC,
    CG_HERMITIAN,
    CG_TRIANGULAR,
    CG_UNIT_TRIANGULAR
} cg_structure;

// A half of a matrix, with its diagonal: the sign that row - column has there.
typedef enum { CG_UPPER = -1, CG_WHOLE = 0, CG_LOWER = 1 } cg_half;

typedef struct {
    cg_structure structure; // of A
    cg_half stored;         // of A, unless it is general
    int64_t shift;          // A's diagonal lies where row + shift is the column
    bool conjugates;        // A

    // Of a scaled copy alone.
    cg_half written;        // of D
    bool has_real_diagonal; // D's imaginary parts are set to 0 there
    int64_t turned_at; // unless this is 0, i times each result is written so many elements after it
} cg_triangles;

// A panel of the triangle, 16 columns wide, must fit in the 32 KiB of local memory that all GPUs
// have.
static inline int cg_solve_order(clgemm_type type) { return type == CLGEMM_C128 ? 64 : 128; }

#endif
