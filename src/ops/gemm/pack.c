// Packing an input is one copy. So is importing one from a checkpoint, whose order of 4-bit
// elements is a matter of dimensions and strides.
#include "ops/gemm/gemm.h"
#include "ops/gemm/indices.h"
#include "ops/nest.h"

#include <inttypes.h>

enum { IN_A_WORD = 8 }; // elements of 4 bits

// A dense copy of `from` to `to`, whose lines run along `line_dim`.
static cg_contraction *begin_copy(const cg_tensor *from, const cg_tensor *to, int line_dim,
                                  cg_task_list *tasks) {
    cg_contraction *copy = cg_tasks_memory(tasks, sizeof *copy);
    if (!copy) return NULL;
    clgemm_problem pack;
    cg_problem_init(&pack, CLGEMM_GEMM);
    pack.tensors[CLGEMM_A] = *from;
    pack.tensors[CLGEMM_D] = *to;
    pack.tensors[CLGEMM_A].packed = pack.tensors[CLGEMM_D].packed = false;
    pack.tensors[CLGEMM_D].alignment = CG_DEFAULT_ALIGNMENT;
    cg_nest nest = {0};
    for (int d = 0; d < to->rank; d++) {
        int matrix_axis = d == line_dim ? CG_K : CG_M;
        cg_nest_add_loop(&nest, d < to->rank - 2 ? CG_BATCH : matrix_axis, to->sizes[d],
                         cg_along(d, 1), cg_stays(), cg_along(d, 1));
    }
    cg_nest_to_contraction(&pack, &nest, copy);
    copy->operands[CLGEMM_D].stride[CG_K][0] = 1;
    return copy;
}

// Blocks are copied as the bytes that they are.
static cg_tensor as_bytes(cg_tensor tensor, int line_dim) {
    for (int d = 0; d < tensor.rank; d++) {
        int64_t *count = d == line_dim ? &tensor.sizes[d] : &tensor.strides[d];
        *count = cg_bytes_of(tensor.type, *count);
    }
    tensor.type = CLGEMM_U8;
    return tensor;
}

// The copy's elements have the type `to`. NULL if there is no memory.
static cg_contraction *begin_packing(const cg_tensor *from, clgemm_type to, int input,
                                     cg_task_list *tasks) {
    int k = from->rank - 1 - input;
    cg_tensor source = *from;
    cg_tensor packed = *from;
    packed.type = to;
    int64_t elements = cg_packed_elements(&packed, input);
    cg_gemm_substitute_packed(&packed, input);
    if (cg_block_of(from->type)) {
        source = as_bytes(source, k);
        packed = as_bytes(packed, k);
    }
    cg_contraction *copy = begin_copy(&source, &packed, k, tasks);
    if (!copy) return NULL;
    copy->operands[CLGEMM_A].role = input;
    copy->operands[CLGEMM_D].padded = !cg_block_of(from->type);
    if (copy->operands[CLGEMM_D].padded) copy->operands[CLGEMM_D].extent = elements;
    return copy;
}

static clgemm_status add_copy(cg_contraction *copy, cg_task_list *tasks) {
    return copy ? cg_tasks_add(tasks, cg_task_of(CG_TASK_COPY, copy)) : CG_NO_MEMORY();
}

static clgemm_status lower_pack(const clgemm_problem *normal, int input, int type_of,
                                cg_task_list *tasks) {
    const cg_tensor *from = &normal->tensors[input];
    if (cg_packed_elements(from, input) == 0) return CLGEMM_SUCCESS;
    return add_copy(begin_packing(from, normal->tensors[type_of].type, input, tasks), tasks);
}

clgemm_status cg_gemm_pack_a(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower_pack(normal, CLGEMM_A, CLGEMM_A, tasks);
}

clgemm_status cg_gemm_convert_a(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower_pack(normal, CLGEMM_A, CLGEMM_D, tasks);
}

clgemm_status cg_gemm_pack_b(const clgemm_problem *normal, cg_task_list *tasks) {
    return lower_pack(normal, CLGEMM_B, CLGEMM_B, tasks);
}

// ---- Checkpoints

// Takes the `size` fastest indices of the axis's last dimension apart from the rest, and gives the
// source new strides for both.
static void split(cg_contraction *copy, int axis, int64_t size, int64_t fast, int64_t slow) {
    cg_axis *along = &copy->axes[axis];
    int last = along->dims++ - 1;
    along->size[last + 1] = along->size[last] / size;
    along->size[last] = size;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        int64_t *stride = copy->operands[slot].stride[axis];
        stride[last + 1] = stride[last] * size;
    }
    copy->operands[CLGEMM_A].stride[axis][last] = fast;
    copy->operands[CLGEMM_A].stride[axis][last + 1] = slow;
}

// AWQ's words hold the columns 0, 2, 4, 6, 1, 3, 5, 7.
static void interleave_as_awq(cg_contraction *copy, int axis) {
    split(copy, axis, 2, IN_A_WORD / 2, 1);
    split(copy, axis, IN_A_WORD / 2, 1, IN_A_WORD);
}

static void reorder_rows(const clgemm_problem *normal, cg_contraction *copy) {
    const cg_tensor *order = &normal->tensors[CLGEMM_K_ORDER];
    copy->operands[CLGEMM_K_ORDER] =
        (cg_operand){.type = order->type,
                     .role = CLGEMM_K_ORDER,
                     .alignment = order->alignment,
                     .extent = cg_tensor_extent(order),
                     .stride = {[CG_K] = {order->strides[order->rank - 1]}},
                     .block = {1, 1, 1, 1},
                     .lookup = {[CG_K] = CLGEMM_K_ORDER},
                     .limit = copy->axes[CG_K].length};
    copy->operands[CLGEMM_A].lookup[CG_K] = CLGEMM_K_ORDER;
}

static clgemm_status import_weights(const clgemm_problem *normal, clgemm_checkpoint checkpoint,
                                    cg_task_list *tasks) {
    const cg_tensor *b = &normal->tensors[CLGEMM_B];
    if (cg_tensor_extent(b) == 0) return CLGEMM_SUCCESS;
    cg_contraction *copy = begin_packing(b, b->type, CLGEMM_B, tasks);
    if (!copy) return CG_NO_MEMORY();
    cg_operand *source = &copy->operands[CLGEMM_A];
    if (cg_gemm_has(normal, CLGEMM_K_ORDER)) reorder_rows(normal, copy);
    if (checkpoint == CLGEMM_AWQ) {
        interleave_as_awq(copy, CG_M);
    } else if (checkpoint == CLGEMM_BITSANDBYTES) {
        source->stride[CG_M][0] = copy->axes[CG_K].length;
        source->origin = 1;
        split(copy, CG_K, 2, -1, 2);
    } else {
        source->stride[CG_M][0] = IN_A_WORD;
        split(copy, CG_K, IN_A_WORD, 1, IN_A_WORD * copy->axes[CG_M].length);
    }
    return add_copy(copy, tasks);
}

static clgemm_status import_zeros(const clgemm_problem *normal, clgemm_checkpoint checkpoint,
                                  cg_task_list *tasks) {
    const cg_tensor *zeros = &normal->tensors[CLGEMM_B_ZERO];
    if (cg_tensor_extent(zeros) == 0) return CLGEMM_SUCCESS;
    cg_contraction *copy = begin_copy(zeros, zeros, zeros->rank - 1, tasks);
    if (!copy) return CG_NO_MEMORY();
    copy->operands[CLGEMM_A].role = CLGEMM_B_ZERO;
    copy->adds_one = checkpoint == CLGEMM_GPTQ;
    if (checkpoint == CLGEMM_AWQ) interleave_as_awq(copy, CG_K);
    return add_copy(copy, tasks);
}

// The self-check lowers a smaller problem by the same form, so each checkpoint needs one.
#define FORM(name, import, checkpoint)                                                             \
    static clgemm_status name(const clgemm_problem *normal, cg_task_list *tasks) {                 \
        return import(normal, checkpoint, tasks);                                                  \
    }
FORM(gptq_weights, import_weights, CLGEMM_GPTQ)
FORM(awq_weights, import_weights, CLGEMM_AWQ)
FORM(bitsandbytes_weights, import_weights, CLGEMM_BITSANDBYTES)
FORM(gptq_zeros, import_zeros, CLGEMM_GPTQ)
FORM(gptq_v2_zeros, import_zeros, CLGEMM_GPTQ_V2)
FORM(awq_zeros, import_zeros, CLGEMM_AWQ)

typedef struct {
    const char *name;
    cg_form *weights, *zeros;
    int k_grain, n_grain; // the weights that share a word or a byte
} checkpoint_info;

static const checkpoint_info checkpoints[] = {
    [CLGEMM_GPTQ] = {"GPTQ", gptq_weights, gptq_zeros, IN_A_WORD, 1},
    [CLGEMM_GPTQ_V2] = {"GPTQ", gptq_weights, gptq_v2_zeros, IN_A_WORD, 1},
    [CLGEMM_AWQ] = {"AWQ", awq_weights, awq_zeros, 1, IN_A_WORD},
    [CLGEMM_BITSANDBYTES] = {"bitsandbytes", bitsandbytes_weights, NULL, 2, 1},
};

static clgemm_status check_grain(const checkpoint_info *info, const char *what, int64_t size,
                                 int grain) {
    if (size % grain == 0) return CLGEMM_SUCCESS;
    return CG_INVALID("%s is %" PRId64 ", but %s packs it in multiples of %d", what, size,
                      info->name, grain);
}

clgemm_status cg_gemm_prepare_import(clgemm_problem *normal, clgemm_role role,
                                     clgemm_checkpoint checkpoint, cg_form **form) {
    if (checkpoint < CLGEMM_GPTQ || checkpoint > CLGEMM_BITSANDBYTES)
        return CG_INVALID("%d is no clgemm_checkpoint", (int)checkpoint);
    const checkpoint_info *info = &checkpoints[checkpoint];
    *form = role == CLGEMM_B ? info->weights : (role == CLGEMM_B_ZERO ? info->zeros : NULL);
    if (!*form)
        return CG_INVALID("%s has nothing to import but b%s", info->name,
                          info->zeros ? " and b_zero" : "");
    cg_tensor *tensor = &normal->tensors[role];
    const char *name = cg_slot_name((int)role);
    if (!tensor->type) return CG_INVALID("the problem has no tensor %s", name);
    if (cg_bits_of(tensor->type, 1) != 4)
        return CG_INVALID("%s has type %s, but only types of 4 bits are imported", name,
                          clgemm_type_name(tensor->type));
    if (checkpoint == CLGEMM_BITSANDBYTES && tensor->type != CLGEMM_NF4)
        return CG_INVALID(
            "b has type %s, but only nf4 is imported from bitsandbytes, whose fp4 is not e2m1",
            clgemm_type_name(tensor->type));
    const int64_t *sizes = tensor->sizes + tensor->rank - 2;
    if (role == CLGEMM_B) CG_TRY(check_grain(info, "k", sizes[0], info->k_grain));
    CG_TRY(check_grain(info, "n", sizes[1], role == CLGEMM_B ? info->n_grain : IN_A_WORD));
    const cg_tensor stated = *tensor;
    cg_tensor_make_dense(tensor, NULL);
    tensor->packed = false;
    for (int d = 0; d < tensor->rank; d++) {
        if (tensor->sizes[d] <= 1) tensor->strides[d] = 0;
        if (role == CLGEMM_B_ZERO && tensor->strides[d] != stated.strides[d])
            return CG_INVALID("b_zero has stride %" PRId64
                              " in dimension %d, but is imported dense, with n adjacent",
                              stated.strides[d], d);
    }
    return CLGEMM_SUCCESS;
}
