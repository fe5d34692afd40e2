/* Lists of tasks that hand temporaries to each other: where those lie, and what the plans compute.
 */
#include "ops/lower.h"
#include "ops/operation.h"
#include "product.h"
#include "runtime/planner.h"

#include <stdlib.h>

enum { UNIT = CG_TEMPORARY_ALIGNMENT, NOTHING = CLGEMM_A };

/* A task of which only the roles of the input and the output matter. */
static void add_hand_over(cg_task_list *tasks, int from, int to) {
    cg_contraction *contraction = cg_tasks_memory(tasks, sizeof *contraction);
    ck_assert_ptr_nonnull(contraction);
    *contraction = (cg_contraction){.operands = {[CLGEMM_A] = {.type = CLGEMM_F32, .role = from},
                                                 [CLGEMM_D] = {.type = CLGEMM_F32, .role = to}}};
    ASSERT_OK(cg_tasks_add(tasks, cg_task_of(CG_TASK_CONTRACTION, contraction)));
}

START_TEST(temporaries_share_memory_only_if_their_lifetimes_are_apart) {
    static const int64_t units[] = {4, 2, 3, 5, 100}; /* the last is never used */
    static const int64_t offsets[] = {0, 4, 0, 3};
    static const int64_t starts[] = {4, 6, 6, 8, 8, 0};
    cg_task_list tasks = {0};
    int roles[LENGTH(units)];
    for (int i = 0; i < LENGTH(units); i++)
        ASSERT_OK(cg_add_temporary(&tasks, "t", units[i] * UNIT - 1, &roles[i]));
    for (int i = 0; i <= LENGTH(offsets); i++)
        add_hand_over(&tasks, i ? roles[i - 1] : NOTHING, i < LENGTH(offsets) ? roles[i] : NOTHING);
    add_hand_over(&tasks, NOTHING, NOTHING);
    cg_place_temporaries(&tasks);
    for (int i = 0; i < LENGTH(offsets); i++)
        ck_assert_int_eq(tasks.temporaries[i].offset, offsets[i] * UNIT);
    for (int i = 0; i < LENGTH(starts); i++)
        ck_assert_int_eq(tasks.items[i].workspace_start, starts[i] * UNIT);
    ck_assert_int_eq(tasks.temporary_bytes, (int64_t)8 * UNIT);
    cg_tasks_free(&tasks);
}
END_TEST

/* The forms below take a product whose B is square, and compute alpha * A * B * B with it. */
enum { M = 70, N = 96, HALF = M / 2 };
#define SQUARE "gemm m=70 n=96 k=96"

static clgemm_status add_product(const clgemm_problem *problem, cg_location a, cg_location d,
                                 cg_task_list *tasks) {
    const cg_location locations[] = {a, d};
    const cg_subproblem part = {problem, NULL, locations, LENGTH(locations),
                                .has_own_scalars = d.role != CLGEMM_D};
    return cg_lower_subproblem(&part, tasks);
}

static clgemm_status add_first_product(const clgemm_problem *normal, int *ab, cg_task_list *tasks) {
    CG_TRY(cg_add_temporary(tasks, "ab", cg_tensor_bytes(&normal->tensors[CLGEMM_D]), ab));
    return add_product(normal, (cg_location){CLGEMM_A, CLGEMM_A, 0},
                       (cg_location){CLGEMM_D, *ab, 0}, tasks);
}

static clgemm_status two_products(const clgemm_problem *normal, cg_task_list *tasks) {
    int ab = 0;
    CG_TRY(add_first_product(normal, &ab, tasks));
    return add_product(normal, (cg_location){CLGEMM_A, ab, 0}, (cg_location){CLGEMM_D, CLGEMM_D, 0},
                       tasks);
}

/* The second product is done in two blocks of rows. */
static clgemm_status in_blocks(const clgemm_problem *normal, cg_task_list *tasks) {
    int ab = 0;
    CG_TRY(add_first_product(normal, &ab, tasks));
    clgemm_problem block = *normal;
    block.tensors[CLGEMM_A].sizes[0] = block.tensors[CLGEMM_D].sizes[0] = HALF;
    for (int64_t row = 0; row < M; row += HALF) {
        int64_t base = cg_bytes_of(CLGEMM_F32, row * N);
        CG_TRY(add_product(&block, (cg_location){CLGEMM_A, ab, base},
                           (cg_location){CLGEMM_D, CLGEMM_D, base}, tasks));
    }
    return CLGEMM_SUCCESS;
}

/* A copy between the products packs the first one's result. */
static clgemm_status through_a_copy(const clgemm_problem *normal, cg_task_list *tasks) {
    int ab = 0;
    int packed = 0;
    CG_TRY(add_first_product(normal, &ab, tasks));
    int64_t elements = cg_packed_elements(&normal->tensors[CLGEMM_A], CLGEMM_A);
    CG_TRY(cg_add_temporary(tasks, "packed", cg_bytes_of(CLGEMM_F32, elements), &packed));
    const cg_location ends[] = {{CLGEMM_A, ab, 0}, {CLGEMM_D, packed, 0}};
    const cg_subproblem copy = {normal, cg_operation_of(normal)->pack[CLGEMM_A], ends, LENGTH(ends),
                                .has_own_scalars = true};
    CG_TRY(cg_lower_subproblem(&copy, tasks));
    clgemm_problem last = *normal;
    last.tensors[CLGEMM_A].packed = true;
    return add_product(&last, (cg_location){CLGEMM_A, packed, 0},
                       (cg_location){CLGEMM_D, CLGEMM_D, 0}, tasks);
}

static clgemm_status plan_in_form(cg_form *form, const char *recipe, size_t limit,
                                  clgemm_plan **plan) {
    clgemm_context *context = test_device_get()->context;
    clgemm_problem *problem = problem_of(SQUARE);
    clgemm_options *options = test_options(recipe);
    ASSERT_OK(clgemm_options_set_workspace_limit(options, limit));
    ASSERT_OK(clgemm_options_set_self_check(options, CLGEMM_CHECK_ALL));
    cg_job job;
    ASSERT_OK(cg_job_begin(context, problem, options, &job));
    cg_tasks_free(&job.tasks);
    ASSERT_OK(cg_lower(form, &job.normal, &job.tasks));
    clgemm_status status = cg_plan_job(context, &job, plan);
    cg_job_end(&job);
    clgemm_options_destroy(options);
    clgemm_problem_destroy(problem);
    return status;
}

/* Leaves A's buffer as it is, so that product_is_right() expects A * B * B. */
static void expect_b_twice(product *p) {
    float *ab = test_alloc((size_t)M * N, sizeof *ab);
    for (int i = 0; i < M * N; i++)
        for (int l = 0; l < N; l++)
            ab[i] += p->a_values[i / N * N + l] * p->b_values[l * N + i % N];
    free(p->a_values);
    p->a_values = ab;
}

static cg_form *const forms[] = {two_products, in_blocks, through_a_copy};

/* Each product is split, so its partial results lie in the workspace beside the temporaries. */
START_TEST(a_chain_of_products_is_right) {
    const test_device *device = test_device_get();
    clgemm_plan *plan = NULL;
    ASSERT_OK(plan_in_form(forms[_i], SPLIT, SIZE_MAX, &plan));
    product p = product_create(device->cl, M, N, N);
    expect_b_twice(&p);
    cl_mem workspace = buffer_with(device->cl, CL_MEM_READ_WRITE, clgemm_plan_workspace_size(plan));
    for (int alpha = 1; alpha <= 3; alpha += 2) {
        ASSERT_OK(product_enqueue(&p, plan, device->queue, workspace, alpha, NULL, NULL));
        ck_assert(product_is_right(&p, device->queue, alpha));
    }
    ASSERT_FAILS(product_enqueue(&p, plan, device->queue, NULL, 1, NULL, NULL), CLGEMM_INVALID,
                 "workspace");
    clReleaseMemObject(workspace);
    product_destroy(&p);
    clgemm_plan_destroy(plan);
}
END_TEST

START_TEST(temporaries_count_against_the_workspace_limit) {
    const size_t temporary = sizeof(float) * M * N;
    clgemm_plan *plan = NULL;
    ASSERT_FAILS(plan_in_form(two_products, PLAIN, temporary - 1, &plan), CLGEMM_UNSUPPORTED,
                 "the temporaries need 26880 bytes");
    ASSERT_OK(plan_in_form(two_products, PLAIN, temporary, &plan));
    ck_assert_uint_eq(clgemm_plan_workspace_size(plan), temporary);
    clgemm_plan_destroy(plan);

    ASSERT_OK(plan_in_form(two_products, SPLIT, SIZE_MAX, &plan));
    size_t with_partials = clgemm_plan_workspace_size(plan);
    ck_assert_uint_gt(with_partials, temporary);
    clgemm_plan_destroy(plan);
    ASSERT_FAILS(plan_in_form(two_products, SPLIT, with_partials - 1, &plan), CLGEMM_UNSUPPORTED,
                 "more workspace than the limit");
}
END_TEST

#define SCATTER "conv pass=data batch=2 in=8 out=64 size=32x32 filter=4x4 stride=2 math=atomic "

static size_t explained_workspace(const char *text) {
    clgemm_context *context = NULL;
    clgemm_ranking *ranking = NULL;
    clgemm_options *options = test_options("entry=fma-32x32 finish=atomic pack=none");
    clgemm_problem *problem = problem_of(text);
    ASSERT_OK(clgemm_context_create_offline("nvidia-h100", NULL, &context));
    ASSERT_OK(clgemm_ranking_create(context, problem, options, &ranking));
    ck_assert_ptr_null(clgemm_ranking_rejection(ranking, 0));
    size_t bytes = clgemm_ranking_workspace_size(ranking, 0);
    clgemm_ranking_destroy(ranking);
    clgemm_context_destroy(context);
    clgemm_problem_destroy(problem);
    clgemm_options_destroy(options);
    return bytes;
}

START_TEST(a_ranking_shows_the_temporaries) {
    ck_assert_uint_eq(explained_workspace(SCATTER "type=f32"), 0);
    ck_assert_uint_eq(explained_workspace(SCATTER "type=f16"), sizeof(float) * 2 * 8 * 32 * 32);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("tasks");
    TCase *all = test_case(suite, "all");
    tcase_add_test(all, temporaries_share_memory_only_if_their_lifetimes_are_apart);
    tcase_add_loop_test(all, a_chain_of_products_is_right, 0, LENGTH(forms));
    tcase_add_test(all, temporaries_count_against_the_workspace_limit);
    tcase_add_test(all, a_ranking_shows_the_temporaries);
    return suite;
}
