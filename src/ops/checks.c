#include "ops/checks.h"

#include "ops/operation.h"

#include <inttypes.h>

clgemm_status cg_check_values(const char *owner, const char *what, const int64_t *values, int count,
                              int64_t min, int64_t max) {
    for (int i = 0; values && i < count; i++)
        if (values[i] < min || values[i] > max)
            return CG_INVALID("%s: the %s of dimension %d is %" PRId64 ", but must be from %" PRId64
                              " to %" PRId64,
                              owner, what, i, values[i], min, max);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_check_size(const clgemm_problem *problem, int slot, int dim, int64_t expected,
                            const char *reason) {
    int64_t size = problem->tensors[slot].sizes[dim];
    if (size == expected) return CLGEMM_SUCCESS;
    return CG_INVALID("%s has size %" PRId64 " in dimension %d, but %s is %" PRId64,
                      cg_slot_name(slot), size, dim, reason, expected);
}

clgemm_status cg_check_broadcast(const clgemm_problem *problem, int slot, int dims) {
    const cg_operation *operation = cg_operation_of(problem);
    for (int d = 0; d < dims; d++) {
        int64_t of_d = problem->tensors[CLGEMM_D].sizes[d];
        int64_t size =
            operation->broadcast_size ? operation->broadcast_size(problem, slot, d) : of_d;
        if (problem->tensors[slot].sizes[d] != 1)
            CG_TRY(cg_check_size(problem, slot, d, size,
                                 size == of_d ? "it must be 1 or the size of d, which"
                                              : "it must be 1 or the size of b, which"));
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_check_axis(const char *what, int64_t length) {
    if (length <= CG_MAX_SIZE) return CLGEMM_SUCCESS;
    return CG_INVALID("%s is more than the limit of %" PRId64, what, CG_MAX_SIZE);
}

int64_t cg_product_of_sizes(const int64_t *sizes, int first, int end) {
    int64_t product = 1;
    for (int d = first; d < end; d++) product = cg_product(product, cg_max(sizes[d], 1));
    return product;
}
