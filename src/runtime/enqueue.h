#ifndef CLGEMM_RUNTIME_ENQUEUE_H
#define CLGEMM_RUNTIME_ENQUEUE_H

#include "clgemm.h"

// Whether it binds a buffer or an SVM pointer that is not NULL.
static inline bool cg_binds_memory(const clgemm_arg *arg) {
    if (arg->memory == CLGEMM_MEMORY_SVM) return arg->value.pointer != NULL;
    return arg->memory == CLGEMM_MEMORY_BUFFER && arg->value.buffer != NULL;
}

// The alignment, up to `limit`, of the address that an argument stands for.
cl_int cg_address_alignment(bool shares_host_memory, cl_mem buffer, uint64_t offset, int limit,
                            size_t *alignment);

#endif
