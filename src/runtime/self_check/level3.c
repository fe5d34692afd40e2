// The inputs are small whole numbers, and each diagonal element is a power of two times 1 or i. So
// every result is exact, however the device rounds.
#include "runtime/self_check/level3.h"

#include "methods/emit.h"
#include "ops/level3/tasks.h"
#include "runtime/opencl.h"

#include <stdlib.h>

// Every tensor is MATRICES squares of SIDE, of which a task takes a corner.
enum { MATRICES = 2, SIDE = 150, ELEMENTS = MATRICES * SIDE * SIDE, TENSORS = CLGEMM_D + 1 };
enum { COPY_ROWS = 70, COPY_COLS = 141, SOLVE_COLS = 70, BLANK = 99 };

typedef struct {
    double re, im;
} number;

typedef struct {
    cg_structure structure;
    cg_half half; // of A if it has a structure, and otherwise of D
    bool transposes, conjugates, expands;
    number alpha;
    double beta;
} variation;

static const variation copies[] = {
    {CG_GENERAL, CG_WHOLE, false, false, true, {2, -1}, 0},
    {CG_GENERAL, CG_LOWER, true, true, false, {1, 0}, 3},
    {CG_GENERAL, CG_UPPER, false, false, false, {0, 0}, 0},
    {CG_HERMITIAN, CG_LOWER, false, false, true, {-1, 2}, 0},
    {CG_SYMMETRIC, CG_UPPER, true, true, false, {2, 0}, 0},
    {CG_TRIANGULAR, CG_UPPER, false, false, false, {1, 0}, 0},
    {CG_UNIT_TRIANGULAR, CG_LOWER, true, false, false, {1, 1}, 0},
};
static const variation solves[] = {
    {CG_TRIANGULAR, CG_LOWER, false, true, false, {1, 0}, 0},
    {CG_UNIT_TRIANGULAR, CG_UPPER, true, false, false, {1, 0}, 0},
};

// All that one run holds.
typedef struct {
    const cg_suspect *suspect;
    const variation *way;
    clgemm_type type;
    clgemm_problem normal;
    cg_update update;
    cg_task_list tasks;
    cg_steps steps;
    clgemm_plan *plan;
    cl_command_queue queue;
    cl_mem buffers[TENSORS];
    number values[TENSORS][ELEMENTS]; // B's hold what is expected of D
    double bytes[2 * ELEMENTS];
} run;

static number times(number a, number b) {
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
static number plus(number a, number b) { return (number){a.re + b.re, a.im + b.im}; }

static bool is_solve(const run *r) { return r->suspect->original.task->kind == CG_TASK_SOLVE; }

static number in_type(const run *r, number value) {
    return (number){value.re, cg_is_complex(r->type) ? value.im : 0};
}

static number small_number(const run *r, int slot, int64_t at) {
    uint32_t mixed = (uint32_t)(at * TENSORS + slot) * 0x9E3779B1U;
    return in_type(r, (number){(double)(mixed >> 29) - 3.0, (double)(mixed >> 24 & 3) - 1.0});
}

static int64_t offset_in(const cg_matrix *matrix, int64_t batch, int64_t row, int64_t col) {
    return matrix->origin + batch * matrix->batch_stride[0] + row * matrix->stride[CG_ROWS] +
           col * matrix->stride[CG_COLS];
}

static number element_of_a(const run *r, int64_t batch, int64_t row, int64_t col) {
    const cg_matrix *a = &r->update.a;
    int64_t side = a->structure == CG_GENERAL ? 1 : (row + a->shift - col) * a->stored;
    if (side < 0 && a->structure >= CG_TRIANGULAR) return (number){0, 0};
    if (side == 0 && a->structure == CG_UNIT_TRIANGULAR) return (number){1, 0};
    number value =
        r->values[CLGEMM_A][side < 0 ? offset_in(a, batch, col - a->shift, row + a->shift)
                                     : offset_in(a, batch, row, col)];
    bool is_hermitian = a->structure == CG_HERMITIAN;
    if (a->is_conjugated != (is_hermitian && side < 0)) value.im = -value.im;
    return (number){value.re, is_hermitian && side == 0 ? 0 : value.im};
}

static void expect_copy(run *r, int64_t batch, int64_t row, int64_t col) {
    const cg_update *update = &r->update;
    if ((row - col) * update->written < 0) return;
    number c = r->values[CLGEMM_C][offset_in(&update->c, batch, row, col)];
    number value = plus(times(in_type(r, r->way->alpha), element_of_a(r, batch, row, col)),
                        times((number){r->way->beta, 0}, c));
    if (update->has_real_diagonal && row == col) value.im = 0;
    number *expected = &r->values[CLGEMM_B][offset_in(&update->d, batch, row, col)];
    *expected = value;
    if (update->d.is_expanded) expected[SIDE] = times((number){0, 1}, value);
}

// Chooses the solution, and gives D its product with A.
static void expect_solve(run *r, int64_t batch, int64_t row, int64_t col) {
    const cg_matrix *d = &r->update.d;
    number sum = {0, 0};
    for (int64_t p = 0; p < d->size[CG_ROWS]; p++)
        sum = plus(sum, times(element_of_a(r, batch, row, p),
                              small_number(r, CLGEMM_B, offset_in(d, batch, p, col))));
    int64_t at = offset_in(d, batch, row, col);
    r->values[CLGEMM_D][at] = sum;
    r->values[CLGEMM_B][at] = small_number(r, CLGEMM_B, at);
}

static void draw(run *r) {
    for (int at = 0; at < ELEMENTS; at++) {
        bool is_pivot = is_solve(r) && at % (SIDE * SIDE) % (SIDE + 1) == 0;
        number pivot =
            at % 2 && cg_is_complex(r->type) ? (number){0, -2} : (number){at % 3 ? 4 : -1, 0};
        r->values[CLGEMM_A][at] = is_pivot ? pivot : small_number(r, CLGEMM_A, at);
        r->values[CLGEMM_C][at] = small_number(r, CLGEMM_C, at);
        r->values[CLGEMM_B][at] = r->values[CLGEMM_D][at] = in_type(r, (number){BLANK, BLANK});
    }
    const int64_t *size = r->update.d.size;
    for (int64_t batch = 0; batch < MATRICES; batch++)
        for (int64_t at = 0; at < size[CG_ROWS] * size[CG_COLS]; at++)
            (is_solve(r) ? expect_solve : expect_copy)(r, batch, at / size[CG_COLS],
                                                       at % size[CG_COLS]);
}

static cg_matrix corner_of(const run *r, int slot, bool is_transposed, int64_t first_row,
                           int64_t rows, int64_t cols) {
    cg_matrix whole = cg_matrix_of(&r->normal, slot);
    return cg_blocks_of(is_transposed ? cg_transposed(whole) : whole,
                        (cg_blocks){.start = {first_row, 0}, .size = {rows, cols}, .count = 1});
}

static clgemm_status lower(run *r) {
    const variation *way = r->way;
    const int64_t sizes[] = {MATRICES, SIDE, SIDE};
    cg_problem_init(&r->normal, CLGEMM_GEMM);
    for (int slot = CLGEMM_A; slot < TENSORS; slot++)
        CG_TRY(clgemm_problem_set_tensor(&r->normal, (clgemm_role)slot, r->type, CG_COUNT(sizes),
                                         sizes, NULL));
    int64_t rows = is_solve(r) ? cg_solve_order(r->type) - 3 : COPY_ROWS;
    cg_update *update = &r->update;
    update->a = corner_of(r, CLGEMM_A, way->transposes, is_solve(r) ? 0 : COPY_ROWS, rows,
                          is_solve(r) ? rows : COPY_COLS);
    update->c = corner_of(r, CLGEMM_C, false, 0, rows, COPY_COLS);
    update->d = corner_of(r, CLGEMM_D, is_solve(r) && way->transposes, 0, rows,
                          is_solve(r) ? SOLVE_COLS : COPY_COLS);
    update->a.structure = way->structure;
    update->a.is_conjugated = way->conjugates;
    *(way->structure == CG_GENERAL ? &update->written : &update->a.stored) = way->half;
    update->has_real_diagonal = way->beta != 0;
    update->d.is_expanded = way->expands && cg_is_complex(r->type);
    if (update->d.is_expanded) update->d.stride[CG_ROWS] *= 2;
    const cg_lowering lowering = {&r->tasks, r->type, 0, CG_COLS};
    return is_solve(r) ? cg_add_solve(&lowering, &update->a, &update->d)
                       : cg_add_scaled_copy(&lowering, update);
}

// With a third of its grid, the kernel goes round its loop.
static clgemm_status make_plan(run *r) {
    clgemm_context *context = r->suspect->context;
    CG_TRY(cg_emit_task(&context->device.facts, r->tasks.items, NULL, &r->steps));
    cg_step *step = r->steps.steps;
    memcpy(step->options, r->suspect->steps->steps->options, sizeof step->options);
    step->groups = (step->groups + 2) / 3;
    const cg_task_steps work = {r->tasks.items, NULL, NULL, &r->steps, r->suspect->caution};
    CG_TRY(cg_plan_begin(&context->device, &r->normal, r->tasks.items, false, &r->plan));
    return cg_plan_add_launches(r->plan, &context->programs, &context->device, &work, NULL);
}

static size_t tensor_bytes(const run *r) { return (size_t)cg_bytes_of(r->type, ELEMENTS); }

static clgemm_status upload(run *r, int slot) {
    cl_int code = CL_SUCCESS;
    for (size_t at = 0; at < ELEMENTS; at++) {
        const number *value = &r->values[slot][at];
        CG_TRY(clgemm_encode(r->type, (const double[]){value->re, value->im}, 1, r->bytes, at));
    }
    r->buffers[slot] = clCreateBuffer(r->plan->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                      tensor_bytes(r), r->bytes, &code);
    return cg_opencl(code, "to allocate a buffer");
}

static clgemm_status launch(run *r) {
    number alpha = in_type(r, r->way->alpha);
    clgemm_arg args[TENSORS + 3] = {[TENSORS] = clgemm_arg_scalar(CLGEMM_ALPHA, alpha.re),
                                    clgemm_arg_scalar(CLGEMM_ALPHA_IMAG, alpha.im),
                                    clgemm_arg_scalar(CLGEMM_BETA, r->way->beta)};
    for (int slot = CLGEMM_A; slot < TENSORS; slot++) {
        CG_TRY(upload(r, slot));
        args[slot] = clgemm_arg_buffer((clgemm_role)slot, r->buffers[slot], 0);
    }
    cl_int code = CL_SUCCESS;
    r->queue = clCreateCommandQueue(r->plan->context, r->plan->device, 0, &code);
    CG_TRY(cg_opencl(code, "to create a queue"));
    CG_TRY(clgemm_plan_enqueue(r->plan, r->queue, args, CG_COUNT(args), 0, NULL, NULL));
    return cg_opencl(clEnqueueReadBuffer(r->queue, r->buffers[CLGEMM_D], CL_TRUE, 0,
                                         tensor_bytes(r), r->bytes, 0, NULL, NULL),
                     "to read a result");
}

static bool judge(const run *r) {
    for (size_t at = 0; at < ELEMENTS; at++) {
        double got[2] = {0, 0};
        number expected = r->values[CLGEMM_B][at];
        clgemm_decode(r->type, r->bytes, at, 1, got);
        if (got[0] == expected.re && got[1] == expected.im) continue;
        cg_error_set(CL_SUCCESS, "it failed its self-check: element %zu of a small %s is wrong", at,
                     is_solve(r) ? "solve" : "copy");
        return false;
    }
    return true;
}

static clgemm_status carry_out(run *r, bool *is_right) {
    CG_TRY(lower(r));
    draw(r);
    CG_TRY(make_plan(r));
    CG_TRY(launch(r));
    *is_right = judge(r);
    return CLGEMM_SUCCESS;
}

static clgemm_status run_once(const cg_suspect *suspect, const variation *way, bool *is_right) {
    run *r = calloc(1, sizeof *r);
    if (!r) return CG_NO_MEMORY();
    r->suspect = suspect;
    r->way = way;
    r->type = suspect->original.task->operands[CLGEMM_D].type;
    clgemm_status status = carry_out(r, is_right);
    if (r->queue) {
        if (status != CLGEMM_SUCCESS) clFinish(r->queue); // leave no work behind in the process
        clReleaseCommandQueue(r->queue);
    }
    for (int slot = 0; slot < TENSORS; slot++)
        if (r->buffers[slot]) clReleaseMemObject(r->buffers[slot]);
    clgemm_plan_destroy(r->plan);
    cg_steps_free(&r->steps);
    cg_tasks_free(&r->tasks);
    free(r);
    return status;
}

clgemm_status cg_examine_level3(const cg_suspect *suspect, bool *is_right) {
    bool has_solve = suspect->original.task->kind == CG_TASK_SOLVE;
    int count = has_solve ? CG_COUNT(solves) : CG_COUNT(copies);
    *is_right = true;
    for (int i = 0; *is_right && i < count; i++)
        CG_TRY(run_once(suspect, has_solve ? &solves[i] : &copies[i], is_right));
    return CLGEMM_SUCCESS;
}
