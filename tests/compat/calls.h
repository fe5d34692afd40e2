// Calls a routine through CLBlast's own headers, in any of its six spellings.
#ifndef TEST_COMPAT_CALLS_H
#define TEST_COMPAT_CALLS_H

#include "clgemm.h"

#include <clblast_c.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_BATCH = 5 };

// A spelling below TYPES names a C function, and the others a C++ template.
enum { TYPES = 3, SPELLINGS = 6 };
clgemm_type type_of_spelling(int spelling);

enum routine { GEMM, GEMM_WITH_TEMP, GEMM_BATCHED, GEMM_STRIDED, GEMV };

struct operand {
    cl_mem buffer;
    size_t offsets[MAX_BATCH]; // evenly spaced, for GEMM_STRIDED
    size_t ld;
};

// GEMV has x in b and y in c, and its A is m by k once transposed.
struct product_call {
    int spelling;
    enum routine routine;
    CLBlastLayout layout;
    CLBlastTranspose trans_a, trans_b;
    size_t m, n, k, batch;
    double alphas[MAX_BATCH], betas[MAX_BATCH];
    struct operand a, b, c;
    cl_mem temp;
    cl_command_queue queue;
};

struct conv_axis {
    size_t size, filter, pad, stride, dilation;
};

struct conv_call {
    int spelling;
    CLBlastKernelMode mode;
    size_t channels, filters, batch;
    struct conv_axis h, w;
    struct operand image, filter, result;
    cl_command_queue queue;
};

int call_product(const struct product_call *call, cl_event *event);
int call_temp_size(const struct product_call *call, size_t *bytes);
int call_conv(const struct conv_call *call, cl_event *event);
int call_clear_cache(int spelling);

#ifdef __cplusplus
}
#endif
#endif
