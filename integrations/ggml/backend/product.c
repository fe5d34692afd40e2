#include "backend/product.h"

#include "ggml-impl.h"

enum { BEST_ALIGNMENT = 16 };

clgemm_type library_type(enum ggml_type type) {
    static const clgemm_type types[GGML_TYPE_COUNT] = {
        [GGML_TYPE_F32] = CLGEMM_F32,       [GGML_TYPE_F16] = CLGEMM_F16,
        [GGML_TYPE_BF16] = CLGEMM_BF16,     [GGML_TYPE_F8_E4M3] = CLGEMM_E4M3,
        [GGML_TYPE_I32] = CLGEMM_S32,       [GGML_TYPE_Q4_0] = CLGEMM_Q4_0,
        [GGML_TYPE_Q4_1] = CLGEMM_Q4_1,     [GGML_TYPE_Q5_0] = CLGEMM_Q5_0,
        [GGML_TYPE_Q5_1] = CLGEMM_Q5_1,     [GGML_TYPE_Q8_0] = CLGEMM_Q8_0,
        [GGML_TYPE_Q2_K] = CLGEMM_Q2_K,     [GGML_TYPE_Q3_K] = CLGEMM_Q3_K,
        [GGML_TYPE_Q4_K] = CLGEMM_Q4_K,     [GGML_TYPE_Q5_K] = CLGEMM_Q5_K,
        [GGML_TYPE_Q6_K] = CLGEMM_Q6_K,     [GGML_TYPE_IQ4_NL] = CLGEMM_IQ4_NL,
        [GGML_TYPE_IQ4_XS] = CLGEMM_IQ4_XS, [GGML_TYPE_MXFP4] = CLGEMM_MXFP4,
    };
    return types[type];
}

bool library_can_address(const Tensor *tensor) {
    if (!tensor) return true;
    return has_whole_strides(tensor) && library_type(tensor->type) != CLGEMM_NO_TYPE;
}

Axis axis_of(const View *view, int dim) {
    bool is_along_blocks = dim == 0 && ggml_is_quantized(view->type);
    int64_t stride = (int64_t)(view->nb[dim] / ggml_type_size(view->type));
    return (Axis){view->ne[dim], is_along_blocks ? 1 : stride * ggml_blck_size(view->type)};
}

void add_operand(Product *product, int role, const View *view, int rank, const Axis *axes) {
    int index = product->problem.operand_count++;
    Operand *operand = &product->problem.operands[index];
    size_t offset = view->at.offset | BEST_ALIGNMENT;
    *operand =
        (Operand){library_type(view->type), role, rank, (int32_t)(offset & -offset), {0}, {0}};
    for (int i = 0; i < rank; i++) {
        operand->sizes[i] = axes[i].size;
        operand->strides[i] = axes[i].size == 1 ? 0 : axes[i].stride;
    }
    product->binding.operands[index] = view->at;
}

void add_view(Product *product, int role, const View *view, int rank) {
    Axis axes[GGML_MAX_DIMS];
    for (int i = 0; i < rank; i++) axes[i] = axis_of(view, rank - 1 - i);
    add_operand(product, role, view, rank, axes);
}

void add_rows(Product *product, int role, View view, int64_t rows, int rank) {
    view.ne[1] = rows;
    view.ne[2] = 1;
    add_view(product, role, &view, rank);
}

void add_range(Product *product, clgemm_role role, int64_t size) {
    int index = product->problem.range_count++;
    product->problem.ranges[index] = (clgemm_range){role, 1};
    product->binding.sizes[index] = size;
}

static clgemm_status set_operands(clgemm_problem *stated, const Problem *problem) {
    clgemm_status status = CLGEMM_SUCCESS;
    for (int i = 0; i < problem->post_op_count && !status; i++) {
        const PostOp *post_op = &problem->post_ops[i];
        status =
            clgemm_problem_add_post_op(stated, post_op->op, (double)post_op->p, (double)post_op->q);
    }
    for (int i = 0; i < problem->operand_count && !status; i++) {
        const Operand *operand = &problem->operands[i];
        clgemm_role role = (clgemm_role)operand->role;
        status = clgemm_problem_set_tensor(stated, role, operand->type, operand->rank,
                                           operand->sizes, operand->strides);
        if (!status)
            status = clgemm_problem_set_alignment(stated, role, (size_t)operand->alignment);
    }
    return status;
}

static clgemm_status set_operation(clgemm_problem *stated, const Problem *problem) {
    if (problem->gate) return clgemm_problem_set_gate(stated, problem->gate);
    if (problem->operation == CLGEMM_ATTENTION)
        return clgemm_problem_set_attention(stated, (double)problem->scale, false, 0,
                                            (double)problem->softcap);
    if (!problem->convolution.dims) return CLGEMM_SUCCESS;
    return clgemm_problem_set_convolution(stated, (int)problem->convolution.dims,
                                          problem->convolution.strides,
                                          problem->convolution.dilations, problem->convolution.pads,
                                          NULL, problem->convolution.groups);
}

static void log_plan(const Device *device, const clgemm_problem *stated, const clgemm_plan *plan) {
    char text[1024] = "";
    clgemm_problem_text(stated, text, sizeof text, NULL);
    GGML_LOG_DEBUG("%s: planned %s: %s\n", device->name, text, clgemm_plan_recipe(plan));
}

clgemm_plan *plan_compile(const Device *device, const Problem *problem) {
    clgemm_problem *stated = NULL;
    clgemm_plan *plan = NULL;
    clgemm_status status = clgemm_problem_create(problem->operation, &stated);
    if (!status) status = set_operands(stated, problem);
    if (!status) status = set_operation(stated, problem);
    if (!status) status = clgemm_problem_set_math(stated, (unsigned)problem->math);
    if (!status)
        status = problem->range_count
                     ? clgemm_plan_create_for_ranges(device->library, stated, problem->ranges,
                                                     problem->range_count, NULL, &plan)
                     : clgemm_plan_create(device->library, stated, NULL, &plan);
    if (status)
        GGML_LOG_ERROR("%s: %s\n", device->name, clgemm_last_error());
    else
        log_plan(device, stated, plan);
    clgemm_problem_destroy(stated);
    return plan;
}

void plan_destroy(void *plan) { clgemm_plan_destroy(plan); }

bool plan_enqueue(const Device *device, const clgemm_plan *plan, const Problem *problem,
                  const Binding *binding, cl_mem scratch, cl_mem workspace) {
    clgemm_arg args[MOST_OPERANDS + MOST_RANGES + 1];
    size_t count = 0;
    for (int i = 0; i < problem->operand_count; i++) {
        Location at = binding->operands[i];
        args[count++] = clgemm_arg_buffer((clgemm_role)problem->operands[i].role,
                                          at.memory ? at.memory : scratch, at.offset);
    }
    for (int i = 0; i < problem->range_count; i++)
        args[count++] =
            clgemm_arg_integer((clgemm_role)problem->ranges[i].size, (uint64_t)binding->sizes[i]);
    if (workspace) args[count++] = clgemm_arg_buffer(CLGEMM_WORKSPACE, workspace, 0);
    clgemm_status status = clgemm_plan_enqueue(plan, device->queue, args, count, 0, NULL, NULL);
    if (status) GGML_LOG_ERROR("%s: %s\n", device->name, clgemm_last_error());
    return !status;
}
