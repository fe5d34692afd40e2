#include "ops/shrink.h"

// Blocks of scales that agree modulo this have the same program.
enum { LONGEST_BLOCK = 256 };

int64_t cg_resized(int64_t size, cg_size_rule rule) {
    if (size <= 1) return size; // such a dimension is not in the program at all
    int64_t changed = rule.least + (size + rule.modulus - rule.least % rule.modulus) % rule.modulus;
    return rule.may_grow ? changed : cg_min(size, changed);
}

// The dimension with the smallest stride that is not yet `done`, or -1.
static int next_in_memory(const cg_tensor *tensor, const bool *done) {
    int next = -1;
    for (int d = 0; d < tensor->rank; d++)
        if (!done[d] && tensor->strides[d] &&
            (next < 0 || tensor->strides[d] < tensor->strides[next]))
            next = d;
    return next;
}

// Dimensions keep their order. Those that nested still do, and the others still do not.
static void follow_strides(const cg_tensor *old, cg_tensor *tensor) {
    bool done[CLGEMM_MAX_RANK] = {false};
    int64_t old_span = 1;
    int64_t span = 1;
    for (int d = next_in_memory(old, done); d >= 0; d = next_in_memory(old, done)) {
        cg_size_rule past_a_gap = {span + 1, cg_max(CG_WIDEST_VECTOR, cg_block_length(old->type)),
                                   true};
        tensor->strides[d] =
            old->strides[d] == old_span ? span : cg_resized(old->strides[d], past_a_gap);
        old_span = cg_product(old->strides[d], old->sizes[d]);
        span = cg_product(tensor->strides[d], cg_max(tensor->sizes[d], 1));
        done[d] = true;
    }
}

static void follow_owner(const int64_t *owner_sizes, bool has_blocks, cg_tensor *tensor) {
    const cg_tensor old = *tensor;
    for (int d = 0; d < tensor->rank; d++) {
        int64_t block = has_blocks ? old.block[d] : 1;
        if (block >= owner_sizes[d])
            block = cg_resized(block, (cg_size_rule){2, LONGEST_BLOCK, false});
        if (block >= owner_sizes[d])
            block = cg_resized(block, (cg_size_rule){2, CG_WIDEST_VECTOR, false});
        if (old.sizes[d] > 1) tensor->sizes[d] = cg_ceil_div(owner_sizes[d], block);
        if (has_blocks) tensor->block[d] = old.sizes[d] > 1 ? block : cg_max(owner_sizes[d], 1);
    }
    follow_strides(&old, tensor);
}

void cg_shrink(clgemm_problem *problem, cg_resizing resizing) {
    cg_operation_of(problem)->shrink(problem, &resizing);
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (problem->tensors[slot].type)
            follow_owner(resizing.sizes[cg_owner_of(slot)], cg_is_quantiser(slot),
                         &problem->tensors[slot]);
}
