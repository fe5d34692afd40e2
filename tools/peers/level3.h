// Complex products and the other level 3 routines, which peers serve through their classic BLAS
// calls.
#ifndef CLGEMM_TOOL_PEERS_LEVEL3_H
#define CLGEMM_TOOL_PEERS_LEVEL3_H

#include "ir/level3.h"
#include "peers/peer.h"

extern const peer cublas_level3_peer, clblast_level3_peer, openblas_level3_peer;

// A column-major call with a beta of 0. It has no buffers.
typedef struct {
    clgemm_blas_call call;
    clgemm_role a, b; // the problem's tensors that it takes as these two
    size_t output_bytes;
    char name[8]; // such as "zherk"
    union {
        float single[2];
        double twice[2];
    } alpha, beta; // in the call's type
} level3_shape;

bool level3_shape_of(const clgemm_problem *problem, level3_shape *shape);

#endif
