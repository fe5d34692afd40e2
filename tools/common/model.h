// A problem on the host: its description, read once through the getters, and its inputs' values.
#ifndef CLGEMM_TOOL_MODEL_H
#define CLGEMM_TOOL_MODEL_H

#include "common/status.h"
#include "ir/post_ops.h"
#include "ir/roles.h"
#include "ir/types.h"

enum { TOOL_POST_SLOT = CG_POST_SLOT, TOOL_SLOTS = CG_TENSOR_SLOTS };

typedef struct {
    clgemm_role role;
    clgemm_type type; // CLGEMM_NO_TYPE where the problem has no such tensor
    int64_t sizes[CLGEMM_MAX_RANK];
    int64_t strides[CLGEMM_MAX_RANK]; // 0 wherever the size is 1
    // The owner's elements for each scale or zero point; otherwise 1.
    int64_t block[CLGEMM_MAX_RANK];
    size_t bytes, alignment;
    bool packed;
    // An input's memory repeats, so that a huge one costs the host nothing: the element at offset
    // i is values[i % period], and byte i is pattern[i % pattern_bytes]. A complex element takes
    // two values.
    double *values;
    unsigned char *pattern;
    size_t period, pattern_bytes;
} tool_tensor;

typedef struct {
    const clgemm_problem *problem; // not owned
    clgemm_operation operation;
    int rank; // of every tensor
    tool_tensor tensors[TOOL_SLOTS];
    double alpha, beta, alpha_imag, beta_imag;
    unsigned math;
    clgemm_rounding rounding;
    int post_count;
    cg_post_op post[CLGEMM_MAX_POST_OPS];
    int64_t stride[3], dilation[3], pad_begin[3], pad_end[3], groups;
    clgemm_post_op gate;
    double scale, softcap; // of attention, as are the next two
    int64_t window;
    bool is_causal;
    clgemm_side side; // of a level 3 routine, as are the next three
    clgemm_uplo uplo;
    clgemm_diag diag;
    bool conjugates[CLGEMM_B + 1];
    const void *output; // all of D, while a reference that needs it checks it
    bool is_random;     // whether the inputs are the random ones, whose rounding errors cancel
} tool_model;

// The description alone, which needs no freeing.
tool_status tool_model_describe(const clgemm_problem *problem, tool_model *model);
// The description, and random inputs of which none is zero. A failure leaves nothing to free.
tool_status tool_model_create(const clgemm_problem *problem, uint64_t seed, tool_model *model);
void tool_model_free(tool_model *model);

// The most terms in the sum of one element of D.
int64_t tool_model_depth(const tool_model *model);
// Two for each multiply-add, counting those with padding as other libraries do.
double tool_model_flops(const tool_model *model);

// The nearest value that the type holds.
double tool_round_to(clgemm_type type, double value);

static inline clgemm_role tool_role_of(int slot) { return (clgemm_role)cg_role_of(slot); }
static inline bool tool_is_output(int slot) { return cg_is_output(slot); }
int64_t tool_tensor_elements(const tool_tensor *tensor, int rank);
int64_t tool_tensor_offset(const tool_tensor *tensor, int rank, const int64_t *index);
// Steps to the next index in row-major order; false after the last.
bool tool_next_index(const int64_t *sizes, int rank, int64_t *index);
// Rounds `count` elements to the tensor's type, and makes them its contents. Owns `values`.
tool_status tool_tensor_adopt(tool_tensor *tensor, double *values, size_t count);
// Writes all `tensor->bytes` of an input.
void tool_tensor_expand(const tool_tensor *tensor, void *memory);

// The next of a sequence of random numbers.
uint64_t tool_random(uint64_t *state);

#endif
