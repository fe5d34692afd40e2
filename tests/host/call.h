/* A call of any small problem, on random bytes. Other suites judge its numbers; here a disturbed
 * call must give the same bits as the first. */
#ifndef TEST_HOST_CALL_H
#define TEST_HOST_CALL_H

#include "product.h"

enum { SAMPLE_PROBLEMS = 6, MOST_CALL_ARGS = 8 };

/* One of each operation and format that a plain product does not reach. */
extern const char *const sample_problems[SAMPLE_PROBLEMS];

typedef struct {
    clgemm_arg args[MOST_CALL_ARGS]; /* the tensors, and then a workspace */
    cl_mem buffers[MOST_CALL_ARGS], d;
    size_t count;
} any_call;

any_call call_create(cl_context cl, cl_command_queue queue, const char *text);
void call_destroy(any_call *call);
/* Gives a hash of D, which must have been written, and spoils it again for the next call. */
uint64_t call_take_result(const any_call *call, cl_command_queue queue);
void call_spoil(const any_call *call, cl_command_queue queue);

#endif
