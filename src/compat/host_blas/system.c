#define _GNU_SOURCE // NOLINT: the C library's name for asking for RTLD_NEXT and dladdr()
#include "compat/host_blas/system.h"

#include "compat/loaded.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { TYPES = 4 };

static _Atomic(void *) found[HB_INTERFACES][TYPES][CLGEMM_TRSM + 1];

// NULL if the library lacks the symbol, or would get it from this one. Otherwise the library stays
// loaded for good.
static void *symbol_in(const char *path, int flags, const char *name) {
    void *library = dlopen(path, RTLD_LAZY | flags);
    void *address = library ? dlsym(library, name) : NULL;
    Dl_info theirs;
    Dl_info ours;
    if (address && dladdr(address, &theirs) && dladdr((void *)found, &ours) &&
        theirs.dli_fbase != ours.dli_fbase)
        return address;
    if (library) dlclose(library);
    return NULL;
}

// Python loads its BLAS with RTLD_LOCAL, where RTLD_NEXT does not look. A program that was linked
// with this library may have loaded none.
static void *find(const char *name) {
    void *address = dlsym(RTLD_NEXT, name);
    cb_loaded object;
    for (int index = 1; !address && cb_find_loaded(index, &object); index++)
        address = symbol_in(object.path, RTLD_NOLOAD, name);
    return address ? address : symbol_in("libblas.so.3", 0, name);
}

hb_function hb_system_function(hb_interface interface, clgemm_type type, clgemm_operation routine) {
    _Atomic(void *) *kept =
        &found[interface][2 * cg_is_complex(type) + (cg_real_type(type) == CLGEMM_F64)][routine];
    union {
        void *address;
        hb_function function;
    } symbol = {atomic_load(kept)};
    if (symbol.address) return symbol.function;
    char name[32];
    bool is_fortran = interface == HB_FORTRAN;
    snprintf(name, sizeof name, "%s%c%s%s", is_fortran ? "" : "cblas_", cg_blas_letter(type),
             cg_routine_name(routine), is_fortran ? "_" : "");
    symbol.address = find(name);
    if (!symbol.address) {
        fprintf(stderr,
                "clgemm_blas: no other library has %s; link a BLAS, or install libblas.so.3\n",
                name);
        abort();
    }
    atomic_store(kept, symbol.address);
    return symbol.function;
}

// A routine whose scalar is real reads only the first part.
void hb_run_on_system(const hb_call *call) {
    const clgemm_blas_call *blas = &call->blas;
    const cg_fortran_call f = cg_fortran_call_of(blas);
    hb_function function = hb_system_function(HB_FORTRAN, blas->type, blas->routine);
    char *a = call->data[HB_A];
    char *b = call->data[HB_B];
    char *c = call->data[HB_C];
    double alpha[2];
    double beta[2];
    clgemm_encode(blas->type, blas->alpha, 1, alpha, 0);
    clgemm_encode(blas->type, blas->beta, 1, beta, 0);
    if (blas->routine == CLGEMM_GEMM)
        ((hb_gemm *)function)(&f.trans_a, &f.trans_b, &f.m, &f.n, &f.k, alpha, a, &f.lda, b, &f.ldb,
                              beta, c, &f.ldc, 1, 1);
    else if (cg_lacks_b(blas->routine))
        ((hb_rank_k *)function)(&f.uplo, &f.trans_a, &f.n, &f.k, alpha, a, &f.lda, beta, c, &f.ldc,
                                1, 1);
    else if (cg_is_rank_update(blas->routine))
        ((hb_two_inputs *)function)(&f.uplo, &f.trans_a, &f.n, &f.k, alpha, a, &f.lda, b, &f.ldb,
                                    beta, c, &f.ldc, 1, 1);
    else if (cg_has_triangular_a(blas->routine))
        ((hb_triangular *)function)(&f.side, &f.uplo, &f.trans_a, &f.diag, &f.m, &f.n, alpha, a,
                                    &f.lda, b, &f.ldb, 1, 1, 1, 1);
    else
        ((hb_two_inputs *)function)(&f.side, &f.uplo, &f.m, &f.n, alpha, a, &f.lda, b, &f.ldb, beta,
                                    c, &f.ldc, 1, 1);
}
