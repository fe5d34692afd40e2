// The program's verifier, shown results that no device need have given.
#include "common/verify.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ONE "gemm m=1 n=1 "
#define INTEGERS "type=u8 d_type=s32 "
#define ZEROS "a_zero=tensor b_zero=tensor a_zero_type=s32 b_zero_type=s32 "

// Each input repeats its two values.
static const struct {
    const char *problem;
    double inputs[CLGEMM_B_ZERO + 1][2];
    double right, wrong;
} cases[] = {
    {ONE "k=1048576", {{0.1, 0.1}, {1, 1}}, 104857.6, 105287.7},
    {ONE "k=41943040", {{1, 1}, {1, 1}}, 41943040, 33554432},
    {ONE "k=16777216 type=f64", {{0.1, 0.1}, {1, 1}}, 1677721.6, 1677721.5996},
    {ONE "k=40000 " INTEGERS, {{255, 255}, {255, 255}}, INT32_MAX, -1693967296},
    {ONE "k=30000 " INTEGERS "post=relu", {{255, 255}, {255, 255}}, 1950750000, 1950750001},
    {ONE "k=40000 " INTEGERS "a_scale=tensor",
     {{255, 255}, {255, 255}, [CLGEMM_A_SCALE] = {0x1p-8, 0x1p-8}},
     10160156,
     -6617060},
    // Two products near 2^62 differ by 2147483392.
    {ONE "k=2 " INTEGERS ZEROS "b_zero=full",
     {{2, 1},
      {0, 0},
      [CLGEMM_A_ZERO] = {-INT32_MAX, 0},
      [CLGEMM_B_ZERO] = {-2147483392, 2147483392}},
     2147483392,
     2147483391},
    {ONE "k=4 a_scale=tensor b_scale=tensor",
     {{1e18, 1e18}, {1e18, 1e18}, [CLGEMM_A_SCALE] = {1e-25, 0}, [CLGEMM_B_SCALE] = {1e-25, 0}},
     4e-14,
     0},
    {ONE "k=1 post=gelu", {{-HUGE_VAL, 0}, {1, 0}}, 0, 1e-9},
    {ONE "k=1 post=gelu_tanh", {{-HUGE_VAL, 0}, {1, 0}}, 0, (double)NAN},
    {ONE "k=1 post=silu", {{-HUGE_VAL, 0}, {1, 0}}, 0, (double)NAN},
    {ONE "k=1 post=hard_swish", {{-HUGE_VAL, 0}, {1, 0}}, 0, (double)NAN},
    {ONE "k=1 post=gelu", {{-100, 0}, {1, 0}}, 0, -5.8e-9},
    {ONE "k=1 math=tf32", {{1 + 0x1p-10 - 0x1p-20, 0}, {1 + 0x1p-10 - 0x1p-20, 0}}, 1.001954, 1},
    {ONE "k=0 alpha=inf beta=2", {[CLGEMM_C] = {3, 0}}, 6, (double)NAN},
};

static tool_status read_result(const void *source, int slot, size_t first, size_t count,
                               void *bytes) {
    (void)slot;
    memcpy(bytes, (const char *)source + first, count);
    return TOOL_OK;
}

static tool_status judge(const tool_model *model, double result) {
    unsigned char bytes[sizeof result];
    clgemm_encode(model->tensors[CLGEMM_D].type, &result, 1, bytes, 0);
    return tool_verify(model, read_result, bytes, TOOL_EFFORT_CAREFUL, NULL);
}

START_TEST(it_tells_right_from_wrong) {
    clgemm_problem *problem = NULL;
    tool_model model;
    ck_assert_msg(!clgemm_problem_parse(cases[_i].problem, &problem), "%s", clgemm_last_error());
    ck_assert_int_eq(tool_model_describe(problem, &model), TOOL_OK);
    for (int slot = 0; slot <= CLGEMM_B_ZERO; slot++) {
        if (!model.tensors[slot].type || tool_is_output(slot)) continue;
        double *values = malloc(sizeof cases[_i].inputs[slot]);
        ck_assert_ptr_nonnull(values);
        memcpy(values, cases[_i].inputs[slot], sizeof cases[_i].inputs[slot]);
        ck_assert_int_eq(tool_tensor_adopt(&model.tensors[slot], values, 2), TOOL_OK);
    }
    ck_assert_msg(judge(&model, cases[_i].right) == TOOL_OK, "%s", tool_error());
    ck_assert_int_eq(judge(&model, cases[_i].wrong), TOOL_FAILED);
    tool_model_free(&model);
    clgemm_problem_destroy(problem);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("verifier");
    tcase_add_loop_test(test_case(suite, "all"), it_tells_right_from_wrong, 0, CG_COUNT(cases));
    return suite;
}
