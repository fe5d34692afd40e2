// The sizes of a miniature einsum. On each axis, the index that kernels count first makes up the
// axis's length, and the others become as short as they can.
#include "ops/shrink.h"

#include "ops/einsum/einsum.h"

// -1 for an axis with no index. As in lowering, an input's layout decides before D's.
static int fastest_index(const clgemm_problem *problem, int axis) {
    static const int leaders[CG_AXES] = {CLGEMM_D, CLGEMM_A, CLGEMM_B, CLGEMM_A};
    int fastest = -1;
    int64_t least = INT64_MAX;
    for (int index = 0; index < problem->tensors[CLGEMM_D].rank; index++) {
        if (cg_einsum_axis(problem, index) != axis || cg_einsum_length(problem, index) == 1)
            continue;
        int64_t stride = problem->tensors[leaders[axis]].strides[index];
        if (stride == 0) stride = problem->tensors[CLGEMM_B].strides[index];
        if (stride == 0) stride = CG_HUGE;
        if (stride >= least) continue;
        least = stride;
        fastest = index;
    }
    return fastest;
}

// Vectors run along an index whose elements are adjacent in some tensor, so it keeps its low bits.
static cg_size_rule shortest_rule(const clgemm_problem *problem, const cg_resizing *resizing,
                                  int index) {
    bool is_adjacent = false;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        is_adjacent |= problem->tensors[slot].type && problem->tensors[slot].strides[index] == 1;
    return (cg_size_rule){2, is_adjacent ? resizing->pixels.modulus : resizing->groups.modulus,
                          false};
}

static void shrink_axis(const clgemm_problem *problem, const cg_resizing *resizing, int axis,
                        int64_t *lengths) {
    int fastest = fastest_index(problem, axis);
    if (fastest < 0) return;
    cg_size_rule rule = resizing->axes[axis];
    for (int index = 0; index < problem->tensors[CLGEMM_D].rank; index++) {
        if (index == fastest || cg_einsum_axis(problem, index) != axis) continue;
        lengths[index] = cg_resized(lengths[index], shortest_rule(problem, resizing, index));
        rule.least = cg_max(cg_ceil_div(rule.least, cg_max(lengths[index], 1)), 2);
    }
    rule.modulus = cg_max(rule.modulus, shortest_rule(problem, resizing, fastest).modulus);
    lengths[fastest] = cg_resized(lengths[fastest], rule);
}

void cg_einsum_shrink(clgemm_problem *problem, cg_resizing *resizing) {
    int rank = problem->tensors[CLGEMM_D].rank;
    int64_t lengths[CLGEMM_MAX_RANK] = {0};
    for (int index = 0; index < rank; index++) lengths[index] = cg_einsum_length(problem, index);
    for (int axis = 0; axis < CG_AXES; axis++) shrink_axis(problem, resizing, axis, lengths);
    for (int i = 0; i < CG_EINSUM_TENSORS; i++) {
        int slot = cg_einsum_slots[i];
        for (int index = 0; index < rank; index++)
            resizing->sizes[slot][index] = cg_einsum_has(problem, slot, index) ? lengths[index] : 1;
    }
}
