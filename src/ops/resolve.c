// Checks a problem's parts against each other, and brings it into normal form.
#include "ops/checks.h"
#include "ops/complex.h"
#include "ops/defaults.h"
#include "ops/formats.h"

#include <inttypes.h>

enum { LEAST_USUAL_GROUP = 16 };

// Moves `count` values to start at `first` of `rank`, and fills the rest.
static void spread(int64_t *values, int count, int first, int rank, int64_t fill) {
    for (int d = rank - 1; d >= 0; d--)
        values[d] = d >= first && d < first + count ? values[d - first] : fill;
}

static clgemm_status raise_rank(clgemm_problem *problem, int slot, int rank) {
    cg_tensor *tensor = &problem->tensors[slot];
    if (tensor->rank > rank || tensor->block_rank > rank)
        return CG_INVALID("%s has rank %d, more than the %d of d", cg_slot_name(slot),
                          (int)cg_max(tensor->rank, tensor->block_rank), rank);
    int first = rank - tensor->rank;
    // An index tensor's last dimension lies where a vector of them would.
    if (tensor->rank == 1 || (cg_is_index(slot) && first > 0))
        first = cg_operation_of(problem)->vector_dim(problem, slot) + 1 - tensor->rank;
    if (first < 0)
        return CG_INVALID("%s has rank %d, but d and b have too few batch dimensions for it",
                          cg_slot_name(slot), tensor->rank);
    spread(tensor->sizes, tensor->rank, first, rank, 1);
    spread(tensor->strides, tensor->rank, first, rank, 0);
    spread(tensor->block, tensor->block_rank, rank - tensor->block_rank, rank, 0);
    tensor->rank = rank;
    for (int d = 0; d < rank; d++)
        if (tensor->sizes[d] <= 1) tensor->strides[d] = 0;
    return CLGEMM_SUCCESS;
}

// A size of 0 counts as 1, because lowering multiplies the other sizes of an empty tensor too.
static int64_t limited_extent(cg_tensor tensor) {
    for (int d = 0; d < tensor.rank; d++) tensor.sizes[d] = cg_max(tensor.sizes[d], 1);
    return cg_tensor_extent(&tensor);
}

// Quantisation tools use groups of a power of two, and leave the last one short. Where such groups
// give as many scales as equal blocks do, the caller must say which was meant.
static clgemm_status check_unambiguous(int slot, int dim, int64_t covered, int64_t count) {
    int64_t equal = covered / count;
    int64_t usual = LEAST_USUAL_GROUP;
    while (usual < equal) usual *= 2;
    if (count == 1 || usual == equal || cg_ceil_div(covered, usual) != count) return CLGEMM_SUCCESS;
    return CG_INVALID("%s has %" PRId64 " values in dimension %d for the %" PRId64
                      " of %s, which fits blocks of %" PRId64 ", and blocks of %" PRId64
                      " with a short last one; give its block",
                      cg_slot_name(slot), count, dim, covered, cg_slot_name(cg_owner_of(slot)),
                      equal, usual);
}

static clgemm_status resolve_block(clgemm_problem *problem, int slot, int dim) {
    cg_tensor *tensor = &problem->tensors[slot];
    const char *name = cg_slot_name(slot);
    const char *owner = cg_slot_name(cg_owner_of(slot));
    int64_t covered = cg_max(problem->tensors[cg_owner_of(slot)].sizes[dim], 1);
    int64_t count = cg_max(tensor->sizes[dim], 1);
    if (tensor->block[dim] == 0 && covered % count != 0)
        return CG_INVALID("%s has %" PRId64
                          " values in dimension %d, which do not divide the %" PRId64
                          " of %s; give its block",
                          name, count, dim, covered, owner);
    int64_t block = tensor->block[dim] ? cg_min(tensor->block[dim], covered) : covered / count;
    if (cg_ceil_div(covered, block) != count ||
        (tensor->sizes[dim] == 0 && problem->tensors[cg_owner_of(slot)].sizes[dim] != 0))
        return CG_INVALID("%s has %" PRId64 " values in dimension %d, but blocks of %" PRId64
                          " over the %" PRId64 " of %s need %" PRId64,
                          name, tensor->sizes[dim], dim, block, covered, owner,
                          cg_ceil_div(covered, block));
    bool is_in_matrix = cg_operation_of(problem)->has_matrices && dim >= tensor->rank - 2;
    if (!is_in_matrix && count > 1 && block > 1)
        return CG_INVALID("%s has blocks of %" PRId64 " in dimension %d; outside the rows and "
                          "columns of a gemm, a block is 1 or the whole dimension",
                          name, block, dim);
    if (tensor->block[dim] == 0) CG_TRY(check_unambiguous(slot, dim, covered, count));
    tensor->block[dim] = block;
    return CLGEMM_SUCCESS;
}

static clgemm_status check_sums(const clgemm_problem *problem, int slot) {
    const cg_tensor *owner = &problem->tensors[cg_owner_of(slot)];
    for (int d = 0; d < owner->rank; d++)
        CG_TRY(cg_check_size(problem, slot, d, cg_is_summed(problem, slot, d) ? 1 : owner->sizes[d],
                             "the size of the sums"));
    return CLGEMM_SUCCESS;
}

// Accepts layouts whose dimensions nest, which those of every array library do.
static clgemm_status check_no_overlap(const cg_tensor *tensor, const char *name) {
    if (cg_tensor_extent(tensor) == 0) return CLGEMM_SUCCESS;
    for (int d = 0; d < tensor->rank; d++) {
        int64_t inside = 1;
        for (int e = 0; e < tensor->rank; e++)
            if (e != d && tensor->strides[e] <= tensor->strides[d])
                inside += (tensor->sizes[e] - 1) * tensor->strides[e];
        if (tensor->sizes[d] > 1 && tensor->strides[d] < inside)
            return CG_INVALID("%s overlaps itself: dimension %d has stride %" PRId64
                              ", but needs at least %" PRId64,
                              name, d, tensor->strides[d], inside);
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status resolve_tensor(clgemm_problem *problem, int slot) {
    cg_tensor *tensor = &problem->tensors[slot];
    const char *name = cg_slot_name(slot);
    if (limited_extent(*tensor) >= CG_HUGE || (uint64_t)cg_tensor_bytes(tensor) > SIZE_MAX / 2)
        return CG_INVALID("%s is too large: its sizes and strides overflow an address", name);
    CG_TRY(cg_check_format(problem, slot));
    // A block needs only the alignment of its f16 scales.
    int element = cg_power_of_two_in(cg_bytes_of(tensor->type, 1),
                                     cg_block_of(tensor->type) ? 2 : CG_DEFAULT_ALIGNMENT);
    tensor->alignment = (int)cg_max(tensor->alignment, element);
    if (cg_is_output(slot)) CG_TRY(check_no_overlap(tensor, name));
    if (cg_is_sums(slot)) return check_sums(problem, slot);
    if (cg_is_quantiser(slot)) {
        for (int d = 0; d < tensor->rank; d++) CG_TRY(resolve_block(problem, slot, d));
        tensor->block_rank = tensor->rank;
    } else if (cg_owner_of(slot) == CLGEMM_D) {
        return cg_check_broadcast(problem, slot, tensor->rank);
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status check_presence(const clgemm_problem *problem) {
    static const int required[] = {CLGEMM_D, CLGEMM_A, CLGEMM_B};
    for (int i = 0; i < CG_COUNT(required); i++) {
        if (!cg_operation_takes(cg_operation_of(problem), required[i])) continue;
        if (!problem->tensors[required[i]].type)
            return CG_INVALID("the problem has no tensor %s", cg_slot_name(required[i]));
        CG_TRY(cg_operation_of(problem)->check_rank(problem, required[i]));
    }
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (problem->tensors[slot].type && !cg_operation_takes(cg_operation_of(problem), slot))
            return CG_INVALID("%s takes no tensor %s", cg_operation_of(problem)->name,
                              cg_slot_name(slot));
    if (problem->epilogue.beta != 0 && !problem->tensors[CLGEMM_C].type)
        return CG_INVALID("beta is not 0, but the problem has no tensor c");
    for (int i = 0; i < CLGEMM_MAX_POST_OPS; i++) {
        bool wanted =
            i < problem->epilogue.post_count && cg_is_binary(problem->epilogue.post[i].op);
        if (wanted != (problem->tensors[CG_POST_SLOT + i].type != CLGEMM_NO_TYPE))
            return CG_INVALID(wanted ? "post-op %d is binary, but has no operand"
                                     : "there is an operand for post-op %d, which is not binary",
                              i);
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_problem_resolve(const clgemm_problem *problem, clgemm_problem *normal) {
    CG_TRY(check_presence(problem));
    CG_TRY(cg_check_complex(problem));
    *normal = *problem;
    const cg_operation *operation = cg_operation_of(problem);
    int rank = operation->rank_of ? operation->rank_of(problem) : problem->tensors[CLGEMM_D].rank;
    for (int turn = 0; turn < CG_TENSOR_SLOTS; turn++) {
        int slot = cg_slot_in_turn(turn); // a vector finds its place by D's rank
        if (normal->tensors[slot].type)
            CG_TRY(raise_rank(normal, slot, rank));
        else
            normal->tensors[slot] = cg_no_tensor();
    }
    CG_TRY(operation->check_sizes(normal));
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (normal->tensors[slot].type) CG_TRY(resolve_tensor(normal, slot));
    return CLGEMM_SUCCESS;
}
