// Checks a problem's parts against each other, and brings it into normal form.
#include "ops/problem.h"

#include <inttypes.h>

enum { LEAST_USUAL_GROUP = 16 };

static bool is_conv(const clgemm_problem *problem) { return problem->operation != CLGEMM_GEMM; }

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
    if (is_conv(problem) && tensor->rank == 1)
        first = cg_owner_of(slot) == cg_conv_slots_of(problem->operation).w ? 0 : 1;
    if (slot == CLGEMM_A_SUMS && tensor->rank == 1) first = rank - 2;
    spread(tensor->sizes, tensor->rank, first, rank, 1);
    spread(tensor->strides, tensor->rank, first, rank, 0);
    spread(tensor->block, tensor->block_rank, rank - tensor->block_rank, rank, 0);
    tensor->rank = rank;
    for (int d = 0; d < rank; d++)
        if (tensor->sizes[d] <= 1) tensor->strides[d] = 0;
    return CLGEMM_SUCCESS;
}

static clgemm_status check_size(const clgemm_problem *problem, int slot, int dim, int64_t expected,
                                const char *reason) {
    int64_t size = problem->tensors[slot].sizes[dim];
    if (size == expected) return CLGEMM_SUCCESS;
    return CG_INVALID("%s has size %" PRId64 " in dimension %d, but %s is %" PRId64,
                      cg_slot_name(slot), size, dim, reason, expected);
}

static clgemm_status check_broadcast(const clgemm_problem *problem, int slot, int dims) {
    for (int d = 0; d < dims; d++)
        if (problem->tensors[slot].sizes[d] != 1)
            CG_TRY(check_size(problem, slot, d, problem->tensors[CLGEMM_D].sizes[d],
                              "it must be 1 or the size of d, which"));
    return CLGEMM_SUCCESS;
}

static clgemm_status check_axis(const char *what, int64_t length) {
    if (length <= CG_MAX_SIZE) return CLGEMM_SUCCESS;
    return CG_INVALID("%s is more than the limit of %" PRId64, what, CG_MAX_SIZE);
}

// Limits take a size of 0 as 1, since lowering multiplies an empty problem's other sizes too.
static int64_t product_of(const int64_t *sizes, int first, int end) {
    int64_t product = 1;
    for (int d = first; d < end; d++) product = cg_product(product, cg_max(sizes[d], 1));
    return product;
}

static int64_t limited_extent(cg_tensor tensor) {
    for (int d = 0; d < tensor.rank; d++) tensor.sizes[d] = cg_max(tensor.sizes[d], 1);
    return cg_tensor_extent(&tensor);
}

static clgemm_status check_gemm(const clgemm_problem *problem) {
    const cg_tensor *d = &problem->tensors[CLGEMM_D];
    int row = d->rank - 2;
    int col = d->rank - 1;
    CG_TRY(check_size(problem, CLGEMM_A, row, d->sizes[row], "m, the rows of d,"));
    CG_TRY(check_size(problem, CLGEMM_B, col, d->sizes[col], "n, the columns of d,"));
    CG_TRY(check_size(problem, CLGEMM_B, row, problem->tensors[CLGEMM_A].sizes[col],
                      "k, the columns of a,"));
    CG_TRY(check_broadcast(problem, CLGEMM_A, row));
    CG_TRY(check_broadcast(problem, CLGEMM_B, row));
    return check_axis("the product of the batch sizes", product_of(d->sizes, 0, row));
}

// As a transposed convolution, the data pass may add to the end of dx what no element of dy
// reaches. Like PyTorch's output padding, that is less than the stride or less than the dilation.
static bool has_output_padding(const clgemm_problem *problem, int dim, int64_t padded) {
    const cg_geometry *geometry = &problem->geometry;
    int64_t outputs = problem->tensors[CLGEMM_A].sizes[2 + dim];
    int64_t taps = problem->tensors[CLGEMM_B].sizes[2 + dim];
    int64_t reached =
        (outputs - 1) * geometry->stride[dim] + (taps - 1) * geometry->dilation[dim] + 1;
    return outputs > 0 && reached < padded && padded - reached < geometry->dilation[dim];
}

static clgemm_status check_spatial(const clgemm_problem *problem, int dim) {
    const cg_geometry *geometry = &problem->geometry;
    cg_conv_slots slots = cg_conv_slots_of(problem->operation);
    int64_t input = problem->tensors[slots.x].sizes[2 + dim];
    int64_t filter = problem->tensors[slots.w].sizes[2 + dim];
    int64_t padded = input + geometry->pad_begin[dim] + geometry->pad_end[dim];
    if (input < 1 || filter < 1)
        return CG_INVALID("spatial dimension %d has size %" PRId64 " and filter %" PRId64
                          ", but both must be at least 1",
                          dim, input, filter);
    CG_TRY(check_axis("the padded size", padded));
    int64_t output = cg_conv_output_size(geometry, dim, input, filter);
    if (output < 1)
        return CG_INVALID("the output is empty in spatial dimension %d: filter %" PRId64
                          " with dilation %" PRId64 " does not fit in size %" PRId64
                          ", which is %" PRId64 " when padded",
                          dim, filter, geometry->dilation[dim], input, padded);
    if (problem->operation == CLGEMM_CONV_DATA && has_output_padding(problem, dim, padded))
        return CLGEMM_SUCCESS;
    return check_size(problem, slots.y, 2 + dim, output, "the convolution's output size");
}

static clgemm_status check_conv(clgemm_problem *problem) {
    cg_conv_slots slots = cg_conv_slots_of(problem->operation);
    const cg_tensor *x = &problem->tensors[slots.x];
    const cg_tensor *w = &problem->tensors[slots.w];
    const cg_tensor *y = &problem->tensors[slots.y];
    if (problem->geometry.dims == 0)
        CG_TRY(clgemm_problem_set_convolution(problem, x->rank - 2, NULL, NULL, NULL, NULL, 1));
    if (problem->geometry.dims != x->rank - 2)
        return CG_INVALID("the geometry has %d spatial dimensions, but the tensors have %d",
                          problem->geometry.dims, x->rank - 2);
    int64_t groups = problem->geometry.groups;
    if (x->sizes[1] % groups || w->sizes[0] % groups)
        return CG_INVALID("%" PRId64 " groups do not divide %" PRId64 " input and %" PRId64
                          " output channels",
                          groups, x->sizes[1], w->sizes[0]);
    CG_TRY(check_size(problem, slots.w, 1, x->sizes[1] / groups, "input channels / groups"));
    CG_TRY(check_size(problem, slots.y, 0, x->sizes[0], "the batch of the input"));
    CG_TRY(check_size(problem, slots.y, 1, w->sizes[0], "the filter's count of output channels"));
    for (int d = 0; d < problem->geometry.dims; d++) CG_TRY(check_spatial(problem, d));
    int64_t pixels = cg_max(product_of(x->sizes, 2, x->rank), product_of(y->sizes, 2, y->rank));
    int64_t channels = cg_max(w->sizes[0] / groups, product_of(w->sizes, 1, 2));
    CG_TRY(check_axis("batch times pixels", cg_product(product_of(x->sizes, 0, 1), pixels)));
    return check_axis("channels times filter taps",
                      cg_product(channels, product_of(w->sizes, 2, w->rank)));
}

// Quantisers take groups of a power of two, and leave the last one short. Where such groups give
// the same count as equal blocks do, the count does not tell which was meant.
static clgemm_status check_only_reading(int slot, int dim, int64_t covered, int64_t count) {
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
    if (is_conv(problem) && dim >= 2 && count > 1)
        return CG_INVALID("%s varies along spatial dimension %d, which it cannot", name, dim - 2);
    if ((is_conv(problem) || dim < tensor->rank - 2) && count > 1 && block > 1)
        return CG_INVALID("%s has blocks of %" PRId64 " in dimension %d; outside the rows and "
                          "columns of a gemm, a block is 1 or the whole dimension",
                          name, block, dim);
    if (tensor->block[dim] == 0) CG_TRY(check_only_reading(slot, dim, covered, count));
    tensor->block[dim] = block;
    return CLGEMM_SUCCESS;
}

static clgemm_status check_sums(const clgemm_problem *problem, int slot) {
    const cg_tensor *owner = &problem->tensors[cg_owner_of(slot)];
    if (is_conv(problem) && (problem->operation != CLGEMM_CONV_WEIGHTS || slot != CLGEMM_B_SUMS))
        return CG_INVALID("%s: of the convolutions, only the weights pass has sums, in b_sums",
                          cg_slot_name(slot));
    int k = owner->rank - (slot == CLGEMM_A_SUMS ? 1 : 2);
    for (int d = 0; d < owner->rank; d++) {
        bool summed = is_conv(problem) ? d != 1 : d == k;
        CG_TRY(check_size(problem, slot, d, summed ? 1 : owner->sizes[d], "the size of the sums"));
    }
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
    if (limited_extent(*tensor) >= CG_HUGE ||
        (uint64_t)cg_bytes_of(tensor->type, cg_tensor_extent(tensor)) > SIZE_MAX / 2)
        return CG_INVALID("%s is too large: its sizes and strides overflow an address", name);
    int element = (int)cg_bytes_of(tensor->type, 1);
    tensor->alignment = (int)cg_max(tensor->alignment, element);
    if (cg_is_output(slot)) CG_TRY(check_no_overlap(tensor, name));
    if (slot == CLGEMM_A_SUMS || slot == CLGEMM_B_SUMS) return check_sums(problem, slot);
    if (cg_is_quantiser(slot)) {
        for (int d = 0; d < tensor->rank; d++) CG_TRY(resolve_block(problem, slot, d));
        tensor->block_rank = tensor->rank;
    } else if (cg_owner_of(slot) == CLGEMM_D) {
        return check_broadcast(problem, slot, tensor->rank);
    } else if (tensor->type == CLGEMM_S32) {
        return CG_INVALID("%s has type s32, which is for outputs and addends only", name);
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status check_presence(const clgemm_problem *problem) {
    static const int required[] = {CLGEMM_D, CLGEMM_A, CLGEMM_B};
    int rank = problem->tensors[CLGEMM_D].rank;
    for (int i = 0; i < CG_COUNT(required); i++) {
        const cg_tensor *tensor = &problem->tensors[required[i]];
        const char *name = cg_slot_name(required[i]);
        if (!tensor->type) return CG_INVALID("the problem has no tensor %s", name);
        if (!is_conv(problem) && tensor->rank < 2)
            return CG_INVALID("%s has rank %d, but a matrix has at least 2", name, tensor->rank);
        if (is_conv(problem) && (tensor->rank != rank || rank < 3 || rank > 2 + CG_MAX_SPATIAL))
            return CG_INVALID("%s has rank %d, but a, b and d of a convolution have one rank, "
                              "from 3 to 5",
                              name, tensor->rank);
    }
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
    *normal = *problem;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        if (normal->tensors[slot].type)
            CG_TRY(raise_rank(normal, slot, problem->tensors[CLGEMM_D].rank));
        else
            normal->tensors[slot] = (cg_tensor){.alignment = CG_DEFAULT_ALIGNMENT};
    }
    CG_TRY(is_conv(normal) ? check_conv(normal) : check_gemm(normal));
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (normal->tensors[slot].type) CG_TRY(resolve_tensor(normal, slot));
    return CLGEMM_SUCCESS;
}
