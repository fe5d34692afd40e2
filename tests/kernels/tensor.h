/* One tensor of a problem, with its values on the host. */
#ifndef TEST_KERNELS_TENSOR_H
#define TEST_KERNELS_TENSOR_H

#include "support/buffer.h"

typedef struct {
    clgemm_type type; /* CLGEMM_NO_TYPE if the problem has no such tensor */
    int rank;
    int64_t sizes[CLGEMM_MAX_RANK], strides[CLGEMM_MAX_RANK];
    int64_t block[CLGEMM_MAX_RANK]; /* elements of its owner that one value covers */
    size_t bytes, alignment;
    bool packed;
    size_t count;
    double *values;     /* dense, the last dimension adjacent, whatever the strides */
    const void *stored; /* if set, these bytes are uploaded in place of the values */
} tensor;

tensor tensor_create(const clgemm_problem *problem, clgemm_role role);
void tensor_destroy(tensor *t);
void tensor_fill(tensor *t, double value);
void tensor_set(tensor *t, const double *values);

/* Which value of `t` covers value `index` of `owner`, by broadcast or by block. */
size_t tensor_covering(const tensor *t, const tensor *owner, size_t index);

/* Lays the values out with poison between them, no better aligned than the problem promises.
 * Afterwards the values are as the type rounded them. */
test_buffer tensor_upload(tensor *t);
/* A place for `t` that holds only poison. */
test_buffer tensor_reserve(const tensor *t);
/* Reads the values; false if something between them is no longer poison. */
bool tensor_download(tensor *t, const test_buffer *buffer);

double rounded_to(clgemm_type type, double value);
bool is_integer(clgemm_type type);
bool is_in_blocks(clgemm_type type);

#endif
