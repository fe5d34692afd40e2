// The batch is the one size of a convolution that a plan for ranges may change.
#include "ops/conv/conv.h"

// The filters are B, except in wgrad, where they are D.
static bool has_batch(const clgemm_problem *normal, int slot) {
    return cg_owner_of(slot) != (normal->operation == CLGEMM_CONV_WEIGHTS ? CLGEMM_D : CLGEMM_B);
}

int64_t cg_conv_size_of(const clgemm_problem *normal, clgemm_role size) {
    return size == CLGEMM_SIZE_BATCH ? normal->tensors[CLGEMM_A].sizes[0] : 0;
}

// A tensor that broadcasts over the batch stays as it is.
clgemm_status cg_conv_resize(clgemm_problem *normal, clgemm_role size, int64_t value) {
    (void)size;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        cg_tensor *tensor = &normal->tensors[slot];
        if (tensor->type && has_batch(normal, slot) && tensor->sizes[0] > 1)
            tensor->sizes[0] = value;
    }
    return CLGEMM_SUCCESS;
}
