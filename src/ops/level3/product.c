// One product of views, as a real GEMM and the copies that it needs.
//
// A complex product follows the 1m method (Van Zee, 2020). Where A and D lie along their rows, they
// are also real matrices with twice the columns. B is expanded: below each of its rows comes i
// times that row. The real product of those is then the complex one, with the very multiplications
// and additions of the textbook formula. The copy of B also applies alpha and any conjugation.
#include "ops/level3/tasks.h"

#include "ops/lower.h"

static bool is_complex(const cg_lowering *lowering) { return cg_is_complex(lowering->type); }

// Where D lies along its columns, the product is transposed, and so it is A that is expanded.
static bool expands(const cg_lowering *lowering, int input) {
    return is_complex(lowering) && (input == CLGEMM_B) == (lowering->adjacent == CG_COLS);
}

static bool needs_copy(const cg_lowering *lowering, int input, const cg_matrix *matrix) {
    if (expands(lowering, input)) return !matrix->is_expanded;
    return matrix->structure != CG_GENERAL ||
           (is_complex(lowering) &&
            (matrix->is_conjugated || !cg_is_adjacent_along(matrix, lowering->adjacent)));
}

static bool needs_result_copy(const cg_lowering *lowering, const cg_update *update) {
    return update->written != CG_WHOLE ||
           (is_complex(lowering) && !cg_is_adjacent_along(&update->d, lowering->adjacent));
}

clgemm_status cg_make_temporary(const cg_lowering *lowering, const char *name,
                                const cg_matrix *model, bool is_expanded, cg_matrix *made) {
    int adjacent = is_complex(lowering) ? lowering->adjacent : cg_fastest_dim(model);
    *made = cg_matrix_like(model, lowering->type, adjacent, is_expanded);
    int64_t bytes = cg_product(cg_matrix_extent(made), cg_bytes_of(lowering->type, 1));
    if (bytes >= CG_HUGE) return CG_FAIL(CLGEMM_UNSUPPORTED, "the %s would be too large", name);
    return cg_add_temporary(lowering->tasks, name, bytes, &made->role);
}

clgemm_status cg_stage(const cg_lowering *lowering, int input, cg_update *update) {
    cg_matrix *matrix = input == CLGEMM_A ? &update->a : &update->b;
    if (!needs_copy(lowering, input, matrix)) return CLGEMM_SUCCESS;
    bool is_expanded = expands(lowering, input);
    cg_update copy = {.a = *matrix,
                      .alpha = is_expanded ? update->alpha : (cg_scalar_rule){CG_OWN_IF_ALPHA, 1},
                      .beta = cg_own_scalar(0)};
    CG_TRY(cg_make_temporary(lowering, is_expanded ? "expanded input" : "copied input", matrix,
                             is_expanded, &copy.d));
    *matrix = copy.d;
    return cg_add_scaled_copy(lowering, &copy);
}

int64_t cg_staged_elements(const cg_lowering *lowering, const cg_update *update) {
    const cg_matrix *inputs[] = {&update->a, &update->b};
    int64_t elements = needs_result_copy(lowering, update) ? cg_matrix_elements(&update->d) : 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (needs_copy(lowering, input, inputs[input]))
            elements = cg_sum(elements, cg_matrix_elements(inputs[input]) *
                                            (expands(lowering, input) ? 2 : 1));
    return elements;
}

// A complex matrix must lie along its rows.
static cg_tensor real_tensor_of(const cg_matrix *matrix, const cg_matrix *d, clgemm_type type) {
    int parts = cg_parts_of(type);
    int lines = matrix->is_expanded ? 2 : 1;
    cg_tensor tensor = {.type = cg_real_type(type), .alignment = matrix->alignment};
    for (int i = 0; i < CG_AXIS_DIMS; i++) {
        if (d->batch_size[i] == 1) continue;
        tensor.sizes[tensor.rank] = matrix->batch_size[i];
        tensor.strides[tensor.rank++] = matrix->batch_stride[i] * parts;
    }
    tensor.sizes[tensor.rank] = matrix->size[CG_ROWS] * lines;
    tensor.strides[tensor.rank++] = matrix->stride[CG_ROWS] * parts / lines;
    tensor.sizes[tensor.rank] = matrix->size[CG_COLS] * parts;
    tensor.strides[tensor.rank++] = parts > 1 ? 1 : matrix->stride[CG_COLS];
    return tensor;
}

static clgemm_status add_gemm(const cg_lowering *lowering, const cg_update *update) {
    cg_matrix matrices[] = {update->a, update->b, update->c, update->d};
    if (is_complex(lowering) && lowering->adjacent == CG_ROWS) {
        matrices[CLGEMM_A] = update->b;
        matrices[CLGEMM_B] = update->a;
        for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++)
            matrices[slot] = cg_transposed(matrices[slot]);
    }
    clgemm_problem gemm;
    cg_location locations[CG_COUNT(matrices)];
    cg_problem_init(&gemm, CLGEMM_GEMM);
    gemm.math = lowering->math;
    for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++) {
        const cg_matrix *matrix = &matrices[slot];
        locations[slot] =
            (cg_location){slot, matrix->role, cg_bytes_of(lowering->type, matrix->origin)};
        if (slot != CLGEMM_C || cg_adds_c(update))
            gemm.tensors[slot] = real_tensor_of(matrix, &update->d, lowering->type);
    }
    gemm.epilogue.beta = cg_adds_c(update);
    cg_task_list *tasks = lowering->tasks;
    int first = tasks->count;
    CG_TRY(cg_lower_subproblem(&(cg_subproblem){&gemm, NULL, locations, CG_COUNT(locations), false},
                               tasks));
    for (int i = first; i < tasks->count; i++) {
        tasks->items[i].alpha =
            is_complex(lowering) ? (cg_scalar_rule){CG_OWN_IF_ALPHA, 1} : update->alpha;
        tasks->items[i].beta = update->beta;
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_add_product(const cg_lowering *lowering, const cg_update *update) {
    cg_update product = *update;
    CG_TRY(cg_stage(lowering, CLGEMM_A, &product));
    CG_TRY(cg_stage(lowering, CLGEMM_B, &product));
    if (!needs_result_copy(lowering, update)) return add_gemm(lowering, &product);
    product.beta = cg_own_scalar(0);
    CG_TRY(cg_make_temporary(lowering, "whole product", &update->d, false, &product.d));
    CG_TRY(add_gemm(lowering, &product));
    cg_update merge = *update;
    merge.a = product.d;
    merge.alpha = cg_own_scalar(1);
    return cg_add_scaled_copy(lowering, &merge);
}
