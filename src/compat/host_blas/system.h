// The BLAS that the program would have used without this library.
#ifndef CLGEMM_COMPAT_HOST_BLAS_SYSTEM_H
#define CLGEMM_COMPAT_HOST_BLAS_SYSTEM_H

#include "compat/host_blas/call.h"

typedef void (*hb_function)(void);
typedef enum { HB_FORTRAN, HB_CBLAS, HB_INTERFACES } hb_interface;

// BLAS cannot report a failure, so this ends the process if there is no such function.
hb_function hb_system_function(hb_interface interface, clgemm_type type, clgemm_operation routine);
// Runs a column-major call there.
void hb_run_on_system(const hb_call *call);

// Fortran passes everything by address, and then the length of each string.
typedef const void *hb_in;
typedef void hb_gemm(hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in,
                     void *, hb_in, size_t, size_t);
typedef void hb_rank_k(hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, void *, hb_in,
                       size_t, size_t);
typedef void hb_two_inputs(hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in,
                           void *, hb_in, size_t, size_t);
typedef void hb_triangular(hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, hb_in, void *,
                           hb_in, size_t, size_t, size_t, size_t);

#endif
