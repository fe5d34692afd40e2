// The operation's row, its validation, and its lowering to one contraction.
#include "ops/einsum/einsum.h"

#include "ops/checks.h"
#include "ops/gemm/gemm.h"
#include "ops/nest.h"

#include <inttypes.h>

const int cg_einsum_slots[CG_EINSUM_TENSORS] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};

int64_t cg_einsum_length(const clgemm_problem *problem, int index) {
    for (int i = 0; i < CG_EINSUM_TENSORS; i++)
        if (cg_einsum_has(problem, cg_einsum_slots[i], index))
            return problem->tensors[cg_einsum_slots[i]].sizes[index];
    return 1;
}

int cg_einsum_axis(const clgemm_problem *problem, int index) {
    bool is_in_a = cg_einsum_has(problem, CLGEMM_A, index);
    if (!cg_einsum_has(problem, CLGEMM_D, index)) return CG_K;
    if (is_in_a == cg_einsum_has(problem, CLGEMM_B, index)) return CG_BATCH;
    return is_in_a ? CG_M : CG_N;
}

// A vector runs along the last index that its owner has.
static int vector_dim(const clgemm_problem *problem, int slot) {
    int index = problem->tensors[CLGEMM_D].rank - 1;
    while (index > 0 && !cg_einsum_has(problem, cg_owner_of(slot), index)) index--;
    return index;
}

// It needs no outputs for row sums: an index that one input alone has is summed.
static bool takes(int slot) { return !cg_is_special(cg_owner_of(slot)) && !cg_is_sums(slot); }

static clgemm_status check_rank(const clgemm_problem *problem, int slot) {
    int rank = problem->tensors[slot].rank;
    int indices = problem->tensors[CLGEMM_D].rank;
    if (indices == 0) return CG_INVALID("d has rank 0, but an einsum has at least one index");
    if (rank == indices) return CLGEMM_SUCCESS;
    return CG_INVALID("%s has rank %d, but d has %d; each has a dimension for every index, of size "
                      "1 where it lacks that index",
                      cg_slot_name(slot), rank, indices);
}

static clgemm_status check_axis(const clgemm_problem *problem, int axis) {
    static const char *const kinds[CG_AXES] = {"batch indices", "indices of a and d alone",
                                               "indices of b and d alone", "summed indices"};
    int64_t lengths[CLGEMM_MAX_RANK];
    int count = 0;
    for (int index = 0; index < problem->tensors[CLGEMM_D].rank; index++)
        if (cg_einsum_axis(problem, index) == axis && cg_einsum_length(problem, index) != 1)
            lengths[count++] = cg_einsum_length(problem, index);
    if (count > CG_AXIS_DIMS)
        return CG_INVALID("there are %d %s, but the limit is %d; join those that are adjacent",
                          count, kinds[axis], CG_AXIS_DIMS);
    if (cg_product_of_sizes(lengths, 0, count) <= CG_MAX_SIZE) return CLGEMM_SUCCESS;
    return CG_INVALID("the sizes of the %s multiply to more than the limit of %" PRId64,
                      kinds[axis], CG_MAX_SIZE);
}

static clgemm_status check_sizes(clgemm_problem *problem) {
    for (int i = 0; i < CG_EINSUM_TENSORS; i++)
        for (int index = 0; index < problem->tensors[CLGEMM_D].rank; index++)
            if (cg_einsum_has(problem, cg_einsum_slots[i], index))
                CG_TRY(cg_check_size(problem, cg_einsum_slots[i], index,
                                     cg_einsum_length(problem, index),
                                     "it must be 1 or the size of that index, which"));
    for (int axis = 0; axis < CG_AXES; axis++) CG_TRY(check_axis(problem, axis));
    return CLGEMM_SUCCESS;
}

static cg_move move_of(const clgemm_problem *normal, int slot, int index) {
    return cg_einsum_has(normal, slot, index) ? cg_along(index, 1) : cg_stays();
}

static clgemm_status lower(const clgemm_problem *normal, cg_task_list *tasks) {
    cg_nest nest = {0};
    for (int index = 0; index < normal->tensors[CLGEMM_D].rank; index++)
        cg_nest_add_loop(&nest, cg_einsum_axis(normal, index), cg_einsum_length(normal, index),
                         move_of(normal, CLGEMM_A, index), move_of(normal, CLGEMM_B, index),
                         move_of(normal, CLGEMM_D, index));
    return cg_lower_nest(normal, &nest, tasks);
}

const cg_operation cg_einsum = {
    .name = "einsum",
    .noun = "tensor contraction",
    .first = CLGEMM_EINSUM,
    .last = CLGEMM_EINSUM,
    .vector_dim = vector_dim,
    .takes = takes,
    .check_rank = check_rank,
    .check_sizes = check_sizes,
    .words = cg_einsum_words,
    .parse = cg_einsum_parse,
    .print = cg_einsum_print,
    .lower = lower,
    .shrink = cg_einsum_shrink,
    .make_bare = cg_make_bare_gemm,
};
