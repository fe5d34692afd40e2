/* Problems of level 3 through the general API: their text, their refusals, and tensors that the
 * arguments of BLAS cannot describe. */
#include "level3/trial.h"
#include "support/device.h"

#include <stdlib.h>

static const char *const texts[] = {
    "gemm m=3 n=4 k=5 trans=nc type=c64 alpha=1-0.5i beta=0+2i",
    "gemm m=3 n=4 k=5 batch=2x3 a_batch=1x3 trans=cn order=col b_conj=yes type=c128 math=tf32",
    "gemmt n=4 k=5 uplo=upper trans=tn type=f32 beta=1",
    "syrk n=4 k=5 uplo=lower trans=t type=f64 alpha=2",
    "herk n=4 k=5 batch=7 uplo=upper trans=c order=col type=c64",
    "syr2k n=4 k=5 uplo=lower trans=n type=c128 alpha=0+1e-07i",
    "her2k n=4 k=5 uplo=lower trans=c type=c64 alpha=1+1i beta=3",
    "symm m=3 n=4 side=right uplo=upper type=f32 a_strides=8x1",
    "hemm m=3 n=4 side=left uplo=lower a_conj=yes type=c64",
    "trmm m=3 n=4 side=left uplo=upper trans=t diag=unit type=f64",
    "trsm m=3 n=4 side=right uplo=lower trans=c order=col type=c128 alpha=-1",
};

START_TEST(text_is_read_back) {
    clgemm_problem *problem = NULL;
    char text[256];
    ASSERT_OK(clgemm_problem_parse(texts[_i], &problem));
    ASSERT_OK(clgemm_problem_text(problem, text, sizeof text, NULL));
    ck_assert_str_eq(text, texts[_i]);
    clgemm_problem_destroy(problem);
}
END_TEST

START_TEST(uplo_in_text_is_before_the_transpose) {
    clgemm_problem *problem = NULL;
    clgemm_uplo uplo = CLGEMM_UPPER;
    bool conjugates = false;
    double alpha[2];
    ASSERT_OK(clgemm_problem_parse("trsm m=3 n=4 uplo=upper trans=c type=complex64 alpha=-2e+1j",
                                   &problem));
    ASSERT_OK(clgemm_problem_get_triangle(problem, NULL, &uplo, NULL));
    ASSERT_OK(clgemm_problem_get_conjugate(problem, CLGEMM_A, &conjugates));
    ASSERT_OK(clgemm_problem_get_complex_scalars(problem, alpha, NULL));
    ck_assert(uplo == CLGEMM_LOWER && conjugates && alpha[0] == 0 && alpha[1] == -20);
    clgemm_problem_destroy(problem);
}
END_TEST

static const struct {
    const char *text, *words;
} refused[] = {
    {"gemm m=1 n=1 k=1 alpha=1+2i", "alpha has an imaginary part"},
    {"gemm m=1 n=1 k=1 type=c64 alpha=1+i2i", "no number"},
    {"gemm m=1 n=1 k=1 b_type=c64", "b has type c64, but a has f32"},
    {"gemm m=1 n=1 k=1 type=c64 d_type=c128", "d has type c128, but a has c64"},
    {"gemm m=1 n=1 k=1 type=c64 post=relu", "no post-ops"},
    {"gemm m=1 n=1 k=1 type=c64 bias=col", "bias"},
    {"conv in=1 out=1 size=4x4 filter=1x1 type=c64", "takes no complex types"},
    {"herk n=2 k=2 type=c64 alpha=2i", "alpha has an imaginary part"},
    {"her2k n=2 k=2 type=c64 beta=2i", "beta has an imaginary part"},
    {"syrk n=2 k=2 type=f16", "takes f32, f64, c64 or c128"},
    {"syrk n=2 k=2 b_type=f32", "b_type"},
    {"syrk n=2", "k= is missing"},
    {"syrk n=2 k=2 d_shape=2x3", "d has size 2 in dimension 0"},
    {"symm m=2 n=3 a_shape=2x3", "a has size 3 in dimension 1"},
    {"trsm m=2 n=3 beta=1", "takes no tensor c"},
    {"trsm m=2 n=3 lda=1", "lda is 1"},
    {"trmm m=2 n=3 batch=1x1x1x1x1x1", "rank 8"},
};

START_TEST(bad_text_is_refused) {
    clgemm_problem *problem = NULL;
    ASSERT_FAILS(clgemm_problem_parse(refused[_i].text, &problem), CLGEMM_INVALID,
                 refused[_i].words);
}
END_TEST

static clgemm_status call_with(const clgemm_blas_call *call) {
    return clgemm_blas(test_device_get()->context, test_device_get()->queue, call, 0, NULL, NULL);
}

START_TEST(bad_calls_are_refused) {
    const clgemm_blas_call empty = {CLGEMM_HERK, CLGEMM_C64, CLGEMM_COL_MAJOR, .uplo = CLGEMM_LOWER,
                                    .trans_a = CLGEMM_NO_TRANS};
    clgemm_blas_call call = empty;
    ASSERT_OK(call_with(&call));
    call.alpha[1] = 1;
    ASSERT_FAILS(call_with(&call), CLGEMM_INVALID, "alpha has an imaginary part");
    call = empty;
    call.trans_a = CLGEMM_TRANS;
    ASSERT_FAILS(call_with(&call), CLGEMM_INVALID, "CLGEMM_CONJ_TRANS");
    call = empty;
    call.n = -1;
    ASSERT_FAILS(call_with(&call), CLGEMM_INVALID, "n is -1");
    call = empty;
    call.routine = CLGEMM_TRSM;
    ASSERT_FAILS(call_with(&call), CLGEMM_INVALID, "0 is no clgemm_side");
    call.routine = CLGEMM_EINSUM;
    ASSERT_FAILS(call_with(&call), CLGEMM_INVALID, "no routine of BLAS");
}
END_TEST

/* D has no adjacent elements, C is one row in another buffer, and the batch shares a conjugated A.
 */
START_TEST(any_strides_will_do) {
    enum { M = 40, N = 36, K = 44 };
    static const int sizes[] = {[CLGEMM_A] = M * K, 2 * K * N, N, 4 * M * N};
    clgemm_problem *problem = NULL;
    float complex *host[LENGTH(sizes)];
    test_buffer buffers[LENGTH(sizes)];
    clgemm_arg args[LENGTH(sizes)];
    ASSERT_OK(clgemm_problem_parse("gemm m=40 n=36 k=44 batch=2 a_batch=1 type=c64 a_conj=yes "
                                   "alpha=2i beta=1-1i c_shape=36 d_strides=2880x72x2",
                                   &problem));
    for (int role = 0; role < LENGTH(sizes); role++) {
        host[role] = test_alloc((size_t)sizes[role], sizeof **host);
        for (int i = 0; i < sizes[role]; i++)
            host[role][i] = (float)((i + role) % 7 - 3) + (float)(i % 5 - 1) * I;
        buffers[role] = test_buffer_create(host[role], (size_t)sizes[role] * sizeof **host, 0);
        args[role] = test_buffer_arg((clgemm_role)role, &buffers[role]);
    }
    ASSERT_OK(clgemm_run(test_device_get()->context, test_device_get()->queue, problem, args,
                         LENGTH(args), 0, NULL, NULL));
    float complex *got = test_alloc((size_t)sizes[CLGEMM_D], sizeof *got);
    test_buffer_read(&buffers[CLGEMM_D], got);
    int wrong = 0;
    for (int i = 0; i < 2 * M * N; i++) {
        float complex sum = 0;
        for (int p = 0; p < K; p++)
            sum += conjf(host[CLGEMM_A][i / N % M * K + p]) *
                   host[CLGEMM_B][(i / N / M * K + p) * N + i % N];
        size_t at = 2 * (size_t)i;
        wrong += got[at] != 2 * I * sum + (1 - I) * host[CLGEMM_C][i % N] ||
                 got[at + 1] != host[CLGEMM_D][at + 1];
    }
    ck_assert_int_eq(wrong, 0);
    for (int role = 0; role < LENGTH(sizes); role++) {
        test_buffer_destroy(&buffers[role]);
        free(host[role]);
    }
    free(got);
    clgemm_problem_destroy(problem);
}
END_TEST

START_TEST(complex_products_reach_the_matrix_units) {
    static const char *const cases[][3] = {
        {"nvidia-h100", "gemm m=4096 n=4096 k=4096 type=c128", "mma=mma_sync"},
        {"nvidia-h100", "herk n=4096 k=4096 type=c64 math=tf32", "multiply=tf32"},
        {"amd-gfx90a", "trsm m=4096 n=4096 type=c128", "mma=mfma"}};
    clgemm_context *context = NULL;
    clgemm_problem *problem = NULL;
    char recipe[512];
    ASSERT_OK(clgemm_context_create_offline(cases[_i][0], NULL, &context));
    ASSERT_OK(clgemm_problem_parse(cases[_i][1], &problem));
    ASSERT_OK(clgemm_recipe(context, problem, NULL, recipe, sizeof recipe, NULL));
    ASSERT_CONTAINS(recipe, cases[_i][2]);
    clgemm_problem_destroy(problem);
    clgemm_context_destroy(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("level3_problems");
    TCase *tests = test_case(suite, "problems");
    tcase_add_loop_test(tests, text_is_read_back, 0, LENGTH(texts));
    tcase_add_test(tests, uplo_in_text_is_before_the_transpose);
    tcase_add_loop_test(tests, bad_text_is_refused, 0, LENGTH(refused));
    tcase_add_test(tests, bad_calls_are_refused);
    tcase_add_test(tests, any_strides_will_do);
    tcase_add_loop_test(tests, complex_products_reach_the_matrix_units, 0, 3);
    return suite;
}
