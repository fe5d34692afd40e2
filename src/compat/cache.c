// The cache calls. They reach CLBlast too, if it is loaded, since it still serves other routines.
#include "originals.h"
#include "routines.h"
#include "sessions.h"
#include "status.h"

#include <stdio.h>

// These are the C++ functions: CLBlast's C functions call them, and would come back here.
#define CLBLAST_CLEAR_CACHE "_ZN7clblast10ClearCacheEv"
#define CLBLAST_FILL_CACHE "_ZN7clblast9FillCacheEP13_cl_device_id"

// ISO C has no cast from dlsym's result to a function.
typedef union {
    void *address;
    int (*clear)(void);
    int (*fill)(cl_device_id);
} original;

static int call_clear(void *function, cl_device_id device) {
    (void)device;
    return (original){function}.clear();
}

static int call_fill(void *function, cl_device_id device) {
    return (original){function}.fill(device);
}

int cb_clear_cache(void) {
    cb_sessions_clear();
    return cb_call_originals(CLBLAST_CLEAR_CACHE, call_clear, NULL);
}

// Making a plan leaves its kernels in the binary cache, where any later cl_context finds them.
static int compile_large_products(clgemm_context *context, clgemm_type type) {
    static const char *const transposes[] = {"nn", "nt", "tn", "tt"};
    clgemm_status status = CLGEMM_SUCCESS;
    for (size_t i = 0; !status && i < sizeof transposes / sizeof *transposes; i++) {
        char text[64];
        (void)snprintf(text, sizeof text, "gemm m=2048 n=2048 k=2048 type=%s trans=%s",
                       clgemm_type_name(type), transposes[i]);
        clgemm_problem *problem = NULL;
        clgemm_plan *plan = NULL;
        status = clgemm_problem_parse(text, &problem);
        if (!status) status = clgemm_plan_create(context, problem, NULL, &plan);
        clgemm_plan_destroy(plan);
        clgemm_problem_destroy(problem);
    }
    return status == CLGEMM_UNSUPPORTED ? CL_SUCCESS : cb_translate(status, type);
}

int cb_fill_cache(cl_device_id device) {
    cl_int code = CL_SUCCESS;
    cl_context cl = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    CB_TRY(code);
    clgemm_context *context = NULL;
    code = cb_translate(clgemm_context_create(cl, device, NULL, &context), CLGEMM_NO_TYPE);
    if (code == CL_SUCCESS) code = compile_large_products(context, CLGEMM_F32);
    if (code == CL_SUCCESS) code = compile_large_products(context, CLGEMM_F64);
    clgemm_context_destroy(context);
    clReleaseContext(cl);
    CB_TRY(code);
    return cb_call_originals(CLBLAST_FILL_CACHE, call_fill, device);
}
