// Gemm, its batched forms and Gemv, against reference BLAS's definitions.
#include "array.h"
#include "calls.h"
#include "support/device.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct product_call product_call;

static array a, b, c;

// Each type gets other layouts, which covers them with few kernels to compile.
static product_call begin(int spelling, enum routine routine) {
    static const CLBlastTranspose transposes[] = {CLBlastTransposeNo, CLBlastTransposeYes,
                                                  CLBlastTransposeConjugate};
    array_create(&a, type_of_spelling(spelling), 1);
    array_create(&b, a.type, 2);
    array_create(&c, a.type, 3);
    return (product_call){
        .spelling = spelling,
        .routine = routine,
        .layout = a.type == CLGEMM_F64 ? CLBlastLayoutColMajor : CLBlastLayoutRowMajor,
        .trans_a = transposes[spelling % TYPES],
        .trans_b = transposes[(spelling + 1) % TYPES],
        .m = 7,
        .n = routine == GEMV ? 1 : 5,
        .k = 9,
        .batch = routine == GEMM_BATCHED || routine == GEMM_STRIDED ? MAX_BATCH : 1,
        .alphas = {2, 2, 2, 2, 2},
        .betas = {-3, -3, -3, -3, -3},
        .a = {a.buffer, {1, 121, 241, 361, 481}, 11},
        .b = {b.buffer, {3, 133, 263, 393, 523}, 13},
        .c = {c.buffer, {5, 155, 305, 455, 605}, 15},
        .queue = loose_queue()};
}

static size_t index_of(const struct operand *matrix, size_t member, bool by_column, size_t row,
                       size_t col) {
    return matrix->offsets[member] + (by_column ? col * matrix->ld + row : row * matrix->ld + col);
}

static void compute_element(const product_call *call, size_t member, size_t row, size_t col) {
    bool by_column = call->layout == CLBlastLayoutColMajor;
    bool a_by_column = by_column != (call->trans_a != CLBlastTransposeNo);
    bool b_by_column = call->routine != GEMV && by_column != (call->trans_b != CLBlastTransposeNo);
    double sum = 0;
    for (size_t i = 0; call->alphas[member] != 0 && i < call->k; i++)
        sum += a.values[index_of(&call->a, member, a_by_column, row, i)] *
               b.values[index_of(&call->b, member, b_by_column, i, col)];
    double *out =
        &c.values[index_of(&call->c, member, call->routine != GEMV && by_column, row, col)];
    *out = call->alphas[member] * sum + (call->betas[member] == 0 ? 0 : call->betas[member] * *out);
}

static void compute(const product_call *call) {
    for (size_t member = 0; member < call->batch; member++)
        for (size_t row = 0; row < call->m; row++)
            for (size_t col = 0; col < call->n; col++) compute_element(call, member, row, col);
}

static void expect_c(const product_call *call) {
    cl_event done = NULL;
    ck_assert_int_eq(call_product(call, &done), CLBlastSuccess);
    array_expect(&c, done);
}

static void expect_product(const product_call *call) {
    compute(call);
    expect_c(call);
}

START_TEST(every_routine_computes_in_every_spelling) {
    for (enum routine routine = GEMM; routine <= GEMV; routine++) {
        product_call call = begin(_i, routine);
        expect_product(&call);
    }
}
END_TEST

START_TEST(a_batch_may_have_any_offsets_and_scalars) {
    product_call call = begin(0, GEMM_BATCHED);
    call.a = (struct operand){a.buffer, {301, 301, 1, 51, 77}, 4}; // rows that overlap, too
    call.c = (struct operand){c.buffer, {605, 755, 305, 155, 5}, 15};
    call.alphas[2] = -1;
    call.betas[4] = 2;
    expect_product(&call);
}
END_TEST

START_TEST(outputs_of_a_batch_may_interleave) {
    product_call call = begin(0, GEMM_STRIDED);
    call.c = (struct operand){c.buffer, {1, 7, 13, 19, 25}, 31}; // side by side
    expect_product(&call);
    call.m = 2;
    call.c = (struct operand){c.buffer, {1, 11, 21, 31, 41}, 15}; // each in the last one's gap
    expect_product(&call);
}
END_TEST

START_TEST(zero_scalars_keep_nan_out) {
    product_call call = begin(0, GEMM);
    array_fill(&c, (double)NAN);
    call.betas[0] = 0;
    expect_product(&call);

    call = begin(0, GEMM);
    array_fill(&a, (double)NAN);
    call.alphas[0] = 0;
    call.b.buffer = NULL;
    expect_product(&call);
}
END_TEST

START_TEST(empty_sizes_follow_reference_blas) {
    product_call call = begin(0, GEMM);
    call.k = 0;
    call.a.buffer = call.b.buffer = NULL;
    expect_product(&call); // scales C
    call.m = 0;
    call.c.buffer = NULL;
    expect_c(&call);

    call = begin(0, GEMV);
    call.k = 0;
    expect_c(&call); // does not scale y
}
END_TEST

// A split sum needs workspace on every device.
START_TEST(the_temporary_buffer_is_the_workspace) {
    setenv("CLGEMM_RECIPE", "split=2", 1);
    product_call call = begin(_i * TYPES, GEMM_WITH_TEMP);
    call.m = call.n = 3;
    call.k = call.a.ld = call.b.ld = 300;
    ck_assert_int_eq(call_clear_cache(0), CLBlastSuccess);
    size_t bytes = 0;
    ck_assert_int_eq(call_temp_size(&call, &bytes), CLBlastSuccess);
    ck_assert_uint_gt(bytes, 1);
    call.temp = clCreateBuffer(test_device_get()->cl, CL_MEM_READ_WRITE, 1, NULL, NULL);
    ck_assert_int_eq(call_product(&call, NULL), CLBlastInsufficientMemoryTemp);
    call.temp = clCreateBuffer(test_device_get()->cl, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    expect_product(&call);
    unsetenv("CLGEMM_RECIPE");
    ck_assert_int_eq(call_clear_cache(0), CLBlastSuccess);
}
END_TEST

static void expect_refusal(const product_call *call, int expected, const char *what) {
    cl_event event = NULL;
    int status = call_product(call, &event);
    ck_assert_msg(status == expected && !event, "%s gives %d, not %d", what, status, expected);
}

#define EXPECT_REFUSAL(routine, field, value, status)                                              \
    do {                                                                                           \
        product_call call = begin(_i, routine);                                                    \
        call.field = value;                                                                        \
        expect_refusal(&call, status, #routine " with bad " #field);                               \
    } while (0)

START_TEST(bad_arguments_get_clblasts_codes) {
    EXPECT_REFUSAL(GEMM, a.ld, 6, CLBlastInvalidLeadDimA);
    EXPECT_REFUSAL(GEMM, b.ld, 4, CLBlastInvalidLeadDimB);
    EXPECT_REFUSAL(GEMM, c.ld, 4, CLBlastInvalidLeadDimC);
    EXPECT_REFUSAL(GEMM, a.buffer, NULL, CLBlastInvalidMatrixA);
    EXPECT_REFUSAL(GEMM, b.buffer, NULL, CLBlastInvalidMatrixB);
    EXPECT_REFUSAL(GEMM, c.buffer, NULL, CLBlastInvalidMatrixC);
    EXPECT_REFUSAL(GEMM, a.offsets[0], 1000, CLBlastInsufficientMemoryA);
    EXPECT_REFUSAL(GEMM, b.offsets[0], SIZE_MAX, CLBlastInsufficientMemoryB);
    EXPECT_REFUSAL(GEMM, c.ld, SIZE_MAX / 2 + 9, CLBlastInsufficientMemoryC); // overflows
    EXPECT_REFUSAL(GEMM, queue, NULL, CLBlastInvalidCommandQueue);
    EXPECT_REFUSAL(GEMM, layout, 0, CLBlastInvalidValue);
    EXPECT_REFUSAL(GEMM, trans_b, 0, CLBlastInvalidValue);
    EXPECT_REFUSAL(GEMM_BATCHED, batch, 0, CLBlastInvalidBatchCount);
    EXPECT_REFUSAL(GEMM_BATCHED, c.ld, 4, CLBlastInvalidLeadDimC);
    EXPECT_REFUSAL(GEMM_BATCHED, b.offsets[3], 1000, CLBlastInsufficientMemoryB);
    EXPECT_REFUSAL(GEMM_STRIDED, batch, 0, CLBlastInvalidBatchCount);
    EXPECT_REFUSAL(GEMM_STRIDED, a.offsets[1], 300, CLBlastInsufficientMemoryA);
    EXPECT_REFUSAL(GEMM_STRIDED, c.offsets[1], 5, CLBlastInvalidDimension); // a stride of 0
    EXPECT_REFUSAL(GEMV, a.ld, 6, CLBlastInvalidLeadDimA);
    EXPECT_REFUSAL(GEMV, b.ld, 0, CLBlastInvalidIncrementX);
    EXPECT_REFUSAL(GEMV, c.ld, 0, CLBlastInvalidIncrementY);
    EXPECT_REFUSAL(GEMV, b.buffer, NULL, CLBlastInvalidVectorX);
    EXPECT_REFUSAL(GEMV, c.buffer, NULL, CLBlastInvalidVectorY);
    EXPECT_REFUSAL(GEMV, b.ld, 200, CLBlastInsufficientMemoryX);
    EXPECT_REFUSAL(GEMV, c.ld, 200, CLBlastInsufficientMemoryY);
}
END_TEST

static void *multiply_and_clear(void *call) {
    bool fine = true;
    for (int i = 0; i < 3; i++) fine &= !call_product(call, NULL) && !call_clear_cache(0);
    return fine ? call : NULL;
}

START_TEST(threads_may_clear_the_cache_under_each_other) {
    enum { THREADS = 3 };
    product_call calls[THREADS] = {begin(0, GEMM)};
    pthread_t threads[THREADS];
    calls[0].queue = test_device_get()->queue;
    for (int i = 0; i < THREADS; i++) {
        calls[i] = calls[0];
        calls[i].c.offsets[0] = calls[0].c.offsets[i];
        for (int repeat = 0; repeat < 3; repeat++) compute(&calls[i]);
    }
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, multiply_and_clear, &calls[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result = NULL;
        ck_assert(pthread_join(threads[i], &result) == 0 && result);
    }
    cl_event done = NULL;
    ASSERT_CL(clEnqueueMarkerWithWaitList(calls[0].queue, 0, NULL, &done));
    array_expect(&c, done);
}
END_TEST

void add_product_tests(Suite *suite) {
    TCase *tests = test_case(suite, "products");
    tcase_add_loop_test(tests, every_routine_computes_in_every_spelling, 0, SPELLINGS);
    tcase_add_test(tests, a_batch_may_have_any_offsets_and_scalars);
    tcase_add_test(tests, outputs_of_a_batch_may_interleave);
    tcase_add_test(tests, zero_scalars_keep_nan_out);
    tcase_add_test(tests, empty_sizes_follow_reference_blas);
    tcase_add_loop_test(tests, the_temporary_buffer_is_the_workspace, 0, 2);
    tcase_add_loop_test(tests, bad_arguments_get_clblasts_codes, 0, SPELLINGS);
    tcase_add_test(tests, threads_may_clear_the_cache_under_each_other);
}
