// OpenBLAS's Fortran routines, which take every type through the same pointers.
#include "peers/level3.h"
#include "peers/loader.h"

#include <stdio.h>
#include <string.h>

typedef const void *in;

typedef struct {
    level3_shape shape;
    union {
        void (*gemm)(in, in, in, in, in, in, in, in, in, in, in, void *, in);
        void (*rank_k)(in, in, in, in, in, in, in, in, void *, in);
        void (*two_inputs)(in, in, in, in, in, in, in, in, in, in, void *, in);
        void (*triangular)(in, in, in, in, in, in, in, in, in, void *, in);
    } function;
} routine;

static bool accepts(peer_job *job) {
    routine *found = job->state;
    char name[16];
    if (!level3_shape_of(job->problem, &found->shape)) return false;
    snprintf(name, sizeof name, "%s_", found->shape.name);
    return load_library("libopenblas.so.0",
                        (const wanted_symbol[]){{name, &found->function}, {NULL, NULL}});
}

static bool prepare(peer_job *job) {
    (void)job;
    return true;
}

// TRMM and TRSM overwrite B, so they work on a copy, as clgemm's do.
static bool launch(const peer_job *job, size_t copy) {
    const routine *found = job->state;
    const level3_shape *shape = &found->shape;
    const clgemm_blas_call *call = &shape->call;
    const void *a = address_of(input_copy(job->operands, shape->a, copy));
    const void *b =
        cg_lacks_b(call->routine) ? a : address_of(input_copy(job->operands, shape->b, copy));
    void *c = address_of(job->operands->slots[CLGEMM_D]);
    const cg_fortran_call f = cg_fortran_call_of(call);
    if (call->routine == CLGEMM_GEMM) {
        found->function.gemm(&f.trans_a, &f.trans_b, &f.m, &f.n, &f.k, &shape->alpha, a, &f.lda, b,
                             &f.ldb, &shape->beta, c, &f.ldc);
    } else if (cg_lacks_b(call->routine)) {
        found->function.rank_k(&f.uplo, &f.trans_a, &f.n, &f.k, &shape->alpha, a, &f.lda,
                               &shape->beta, c, &f.ldc);
    } else if (cg_is_rank_update(call->routine)) {
        found->function.two_inputs(&f.uplo, &f.trans_a, &f.n, &f.k, &shape->alpha, a, &f.lda, b,
                                   &f.ldb, &shape->beta, c, &f.ldc);
    } else if (cg_has_triangular_a(call->routine)) {
        memcpy(c, b, shape->output_bytes);
        found->function.triangular(&f.side, &f.uplo, &f.trans_a, &f.diag, &f.m, &f.n, &shape->alpha,
                                   a, &f.lda, c, &f.ldc);
    } else {
        found->function.two_inputs(&f.side, &f.uplo, &f.m, &f.n, &shape->alpha, a, &f.lda, b,
                                   &f.ldb, &shape->beta, c, &f.ldc);
    }
    return true;
}

const peer openblas_level3_peer = {"openblas", SPACE_HOST, sizeof(routine), NULL,
                                   accepts,    prepare,    launch,          NULL};
