#ifndef CLGEMM_RUNTIME_ENQUEUE_H
#define CLGEMM_RUNTIME_ENQUEUE_H

#include "clgemm.h"

// The alignment, up to `limit`, of the address that an argument stands for.
cl_int cg_address_alignment(bool shares_host_memory, cl_mem buffer, uint64_t offset, int limit,
                            size_t *alignment);

#endif
