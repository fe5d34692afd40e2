#include "call.h"

#include "support/random.h"

#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 18, SPOILED = 0xFF };

const char *const sample_problems[SAMPLE_PROBLEMS] = {
    "attention batch=2 heads=2 kv_heads=1 queries=3 keys=40 dim=16 causal=yes",
    "gemm m=6 n=8 k=256 trans=nt b_type=q4_k row_ends=2 gate=silu",
    "einsum expr=abc,cdb:da sizes=a:5,b:3,c:4,d:6",
    "gemm m=6 n=8 k=12 type=c64",
    "syrk n=20 k=12",
    "trsm m=40 n=6 diag=unit"};

/* Such bytes make modest positive numbers in any floating-point type, and indices past any end. */
static cl_mem random_buffer(cl_context cl, uint64_t seed) {
    test_random random = {seed};
    unsigned char *bytes = test_alloc(BUFFER_BYTES, 1);
    for (int i = 0; i < BUFFER_BYTES; i++)
        bytes[i] = (unsigned char)test_random_int(&random, 0x3A, 0x3E);
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(cl, CL_MEM_COPY_HOST_PTR, BUFFER_BYTES, bytes, &code);
    ASSERT_CL(code);
    free(bytes);
    return buffer;
}

static void add_buffer(any_call *call, clgemm_role role, cl_mem buffer) {
    ck_assert_uint_lt(call->count, MOST_CALL_ARGS);
    call->buffers[call->count] = buffer;
    call->args[call->count++] = clgemm_arg_buffer(role, buffer, 0);
    if (role == CLGEMM_D) call->d = buffer;
}

any_call call_create(cl_context cl, cl_command_queue queue, const char *text) {
    static const clgemm_role roles[] = {CLGEMM_A, CLGEMM_B, CLGEMM_D, CLGEMM_V, CLGEMM_ROW_ENDS};
    any_call call = {.count = 0};
    clgemm_problem *problem = problem_of(text);
    for (int i = 0; i < LENGTH(roles); i++) {
        clgemm_type type = CLGEMM_NO_TYPE;
        ASSERT_OK(clgemm_problem_get_tensor(problem, roles[i], &type, NULL, NULL, NULL));
        if (type != CLGEMM_NO_TYPE) add_buffer(&call, roles[i], random_buffer(cl, roles[i]));
    }
    add_buffer(&call, CLGEMM_WORKSPACE, buffer_with(cl, 0, BUFFER_BYTES));
    clgemm_problem_destroy(problem);
    call_spoil(&call, queue);
    return call;
}

void call_destroy(any_call *call) {
    for (size_t i = 0; i < call->count; i++) clReleaseMemObject(call->buffers[i]);
}

void call_spoil(const any_call *call, cl_command_queue queue) {
    const unsigned char byte = SPOILED;
    ASSERT_CL(clEnqueueFillBuffer(queue, call->d, &byte, 1, 0, BUFFER_BYTES, 0, NULL, NULL));
    ASSERT_CL(clFinish(queue));
}

uint64_t call_take_result(const any_call *call, cl_command_queue queue) {
    enum { HASHED_BYTES = 4096, FACTOR = 1000003 };
    unsigned char bytes[HASHED_BYTES];
    ASSERT_CL(clEnqueueReadBuffer(queue, call->d, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL));
    float first = 0;
    memcpy(&first, bytes, sizeof first);
    ck_assert_msg(first > 0, "D starts with %g", (double)first);
    uint64_t hash = 0;
    for (int i = 0; i < HASHED_BYTES; i++) hash = hash * FACTOR + bytes[i];
    call_spoil(call, queue);
    return hash;
}
