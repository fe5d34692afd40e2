/* The one-call helpers against the same calls to OpenBLAS, and operands too large for 32 bits. */
#include "reference.h"
#include "support/device.h"
#include "support/random.h"
#include "topics.h"
#include "trial.h"

#include <cblas.h>
#include <stdlib.h>

enum { M = 37, N = 21, K = 50, PITCH = 56, STRIDE = PITCH * PITCH, BATCH = 3, MATRICES = 3 };
enum { ELEMENTS = (BATCH + 1) * STRIDE };

typedef struct {
    clgemm_type type;
    clgemm_order order;
    clgemm_transpose trans_a, trans_b;
    int offset, batch, b_stride;
    double beta;
} blas_call;

#define ROW CLGEMM_ROW_MAJOR
#define COL CLGEMM_COL_MAJOR
#define AS_IS CLGEMM_NO_TRANS
enum { QUICK_CALLS = 4 };
static const blas_call calls[] = {{CLGEMM_F32, ROW, AS_IS, AS_IS, 0, 1, 0, 0},
                                  {CLGEMM_F32, COL, CLGEMM_TRANS, AS_IS, 3, BATCH, STRIDE, -2},
                                  {CLGEMM_F64, ROW, AS_IS, CLGEMM_TRANS, 1, BATCH, 0, 1},
                                  {CLGEMM_F16, COL, CLGEMM_TRANS, CLGEMM_TRANS, 5, 1, 0, 0.5},
                                  {CLGEMM_BF16, ROW, CLGEMM_TRANS, AS_IS, 2, 1, 0, 1},
                                  {CLGEMM_F32, ROW, CLGEMM_TRANS, CLGEMM_TRANS, 4, 1, 0, 1},
                                  {CLGEMM_F32, COL, AS_IS, CLGEMM_TRANS, 1, BATCH, 0, 0},
                                  {CLGEMM_F64, COL, AS_IS, AS_IS, 0, 1, 0, 0}};

/* Small whole numbers, so that every order of summation gives the same result. */
static test_buffer random_matrices(test_random *random, clgemm_type type, double *values) {
    void *stored = test_alloc(ELEMENTS, sizeof *values);
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = test_random_int(random, 1, 9) * (test_random_one_in(random, 2) ? -1 : 1);
    ASSERT_OK(clgemm_encode(type, values, ELEMENTS, stored, 0));
    test_buffer buffer =
        test_buffer_create(stored, ELEMENTS * (size_t)clgemm_type_bits(type) / 8, 0);
    free(stored);
    return buffer;
}

static void call_clgemm(const blas_call *call, double alpha, const test_buffer *buffers) {
    const test_device *device = test_device_get();
    size_t at = buffers[0].offset * 8 / (size_t)clgemm_type_bits(call->type) + (size_t)call->offset;
    if (call->batch == 1)
        ASSERT_OK(clgemm_gemm(device->context, device->queue, call->type, call->order,
                              call->trans_a, call->trans_b, M, N, K, alpha, buffers[0].memory, at,
                              PITCH, buffers[1].memory, at, PITCH, call->beta, buffers[2].memory,
                              at, PITCH, 0, NULL, NULL));
    else
        ASSERT_OK(clgemm_gemm_batched(device->context, device->queue, call->type, call->order,
                                      call->trans_a, call->trans_b, M, N, K, alpha,
                                      buffers[0].memory, at, PITCH, STRIDE, buffers[1].memory, at,
                                      PITCH, call->b_stride, call->beta, buffers[2].memory, at,
                                      PITCH, STRIDE, call->batch, 0, NULL, NULL));
}

static void call_openblas(const blas_call *call, double alpha, double values[][ELEMENTS]) {
    for (int i = 0; i < call->batch; i++)
        cblas_dgemm((CBLAS_ORDER)call->order, (CBLAS_TRANSPOSE)call->trans_a,
                    (CBLAS_TRANSPOSE)call->trans_b, M, N, K, alpha,
                    &values[0][call->offset + i * STRIDE], PITCH,
                    &values[1][call->offset + i * call->b_stride], PITCH, call->beta,
                    &values[2][call->offset + i * STRIDE], PITCH);
    for (int i = 0; i < ELEMENTS; i++) values[2][i] = rounded_to(call->type, values[2][i]);
}

/* The second call finds its plan in the cache, and must still use its own alpha. */
START_TEST(a_call_changes_what_openblas_changes) {
    static double values[MATRICES][ELEMENTS], stored[ELEMENTS], found[ELEMENTS];
    static const double alphas[] = {1.5, -3};
    const blas_call *call = &calls[_i];
    test_random random = {(uint64_t)_i};
    test_buffer buffers[MATRICES];
    for (int i = 0; i < MATRICES; i++) buffers[i] = random_matrices(&random, call->type, values[i]);
    for (int turn = 0; turn < LENGTH(alphas); turn++) {
        call_clgemm(call, alphas[turn], buffers);
        call_openblas(call, alphas[turn], values);
        test_buffer_read(&buffers[2], stored);
        ASSERT_OK(clgemm_decode(call->type, stored, 0, ELEMENTS, found));
        for (int i = 0; i < ELEMENTS; i++)
            if (found[i] != values[2][i])
                ck_abort_msg("c[%d] is %g, not %g", i, found[i], values[2][i]);
    }
    for (int i = 0; i < MATRICES; i++) test_buffer_destroy(&buffers[i]);
}
END_TEST

START_TEST(run_takes_alignment_from_its_arguments) {
    const test_device *device = test_device_get();
    trial *t = trial_create("gemm m=8 n=8 k=2048 bias=col");
    static const clgemm_role inputs[] = {CLGEMM_A, CLGEMM_B, CLGEMM_BIAS};
    test_buffer buffers[LENGTH(inputs) + 1] = {0};
    clgemm_arg args[LENGTH(inputs) + 1];
    for (int i = 0; i < LENGTH(args); i++) {
        clgemm_role role = i < LENGTH(inputs) ? inputs[i] : CLGEMM_D;
        t->of[role].alignment = sizeof(float);
        buffers[i] = role == CLGEMM_D ? tensor_reserve(&t->of[role]) : tensor_upload(&t->of[role]);
        args[i] = test_buffer_arg(role, &buffers[i]);
    }
    ASSERT_OK(
        clgemm_run(device->context, device->queue, t->problem, args, LENGTH(args), 0, NULL, NULL));
    ck_assert(tensor_download(&t->of[CLGEMM_D], &buffers[LENGTH(inputs)]));
    reference_require(t, CLGEMM_D, t->of[CLGEMM_D].values, "clgemm_run");
    for (int i = 0; i < LENGTH(buffers); i++) test_buffer_destroy(&buffers[i]);
    trial_destroy(t);
}
END_TEST

static void move_f16(cl_mem buffer, size_t element, double *value, bool to_device) {
    cl_command_queue queue = test_device_get()->queue;
    uint16_t code = 0;
    size_t at = element * sizeof code;
    ASSERT_OK(clgemm_encode(CLGEMM_F16, value, 1, &code, 0));
    if (to_device)
        ASSERT_CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, at, 2, &code, 0, NULL, NULL));
    else
        ASSERT_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, at, 2, &code, 0, NULL, NULL));
    ASSERT_OK(clgemm_decode(CLGEMM_F16, &code, 0, 1, value));
}

static const char *const far_recipes[] = {NULL, "entry=plain", "entry=fma-32x32"};

/* One buffer holds a column of A and of D, whose rows are 2 GiB apart, and B at its far end. Only
 * the pages that are touched need memory. */
START_TEST(addresses_do_not_wrap_at_4_gib) {
    enum { ROWS = 3, D_AT = 64, B_AFTER = 128 };
    const size_t pitch = (size_t)1 << 30;
    const size_t b_at = (ROWS - 1) * pitch + B_AFTER;
    const test_device *device = test_device_get();
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->cl, CL_MEM_READ_WRITE, 2 * (b_at + 1), NULL, &status);
    ck_assert_msg(status == CL_SUCCESS, "the device has no buffer of 4 GiB: error %d", status);
    move_f16(buffer, b_at, &(double){7}, true);
    for (size_t row = 0; row < ROWS; row++) {
        move_f16(buffer, row * pitch, &(double){(double)row + 2}, true);
        move_f16(buffer, row * pitch + D_AT, &(double){-1}, true);
    }
    clgemm_options *options = test_options(far_recipes[_i]);
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_for_queue(device->queue, options, &context));
    ASSERT_OK(clgemm_gemm(context, device->queue, CLGEMM_F16, ROW, AS_IS, AS_IS, ROWS, 1, 1, 1,
                          buffer, 0, (int64_t)pitch, buffer, b_at, 1, 0, buffer, D_AT,
                          (int64_t)pitch, 0, NULL, NULL));
    for (size_t row = 0; row < ROWS; row++) {
        double found = 0;
        move_f16(buffer, row * pitch + D_AT, &found, false);
        ck_assert_double_eq(found, 7 * ((double)row + 2));
    }
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
    ASSERT_CL(clReleaseMemObject(buffer));
}
END_TEST

void add_blas_tests(topic to) {
    topic_add(to, a_call_changes_what_openblas_changes, QUICK_CALLS, LENGTH(calls));
    topic_add(to, run_takes_alignment_from_its_arguments, 1, 1);
    topic_add(to, addresses_do_not_wrap_at_4_gib, 0, LENGTH(far_recipes));
}
