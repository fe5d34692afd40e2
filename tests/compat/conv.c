// Convgemm, against its definition.
#include "array.h"
#include "calls.h"

typedef struct conv_call conv_call;
typedef struct conv_axis conv_axis;

static array image, filter, result;

static conv_call begin(int spelling) {
    array_create(&image, type_of_spelling(spelling), 1);
    array_create(&filter, image.type, 2);
    array_create(&result, image.type, 3);
    return (conv_call){.spelling = spelling,
                       .mode = CLBlastKernelModeCrossCorrelation,
                       .channels = 3,
                       .filters = 5,
                       .batch = 2,
                       .h = {.size = 9, .filter = 3, .pad = 1, .stride = 2, .dilation = 1},
                       .w = {.size = 7, .filter = 2, .pad = 2, .stride = 1, .dilation = 3},
                       .image = {image.buffer, {1}, 0},
                       .filter = {filter.buffer, {8}, 0}, // as aligned as a reversed copy
                       .result = {result.buffer, {5}, 0},
                       .queue = loose_queue()};
}

static size_t outputs_along(const conv_axis *axis) {
    size_t reach = (axis->filter - 1) * axis->dilation + 1;
    size_t padded = axis->size + 2 * axis->pad;
    return padded < reach ? 1 : (padded - reach) / axis->stride + 1;
}

// In the padding, the result is not less than the axis's size.
static size_t input_at(const conv_call *call, const conv_axis *axis, size_t output, size_t tap) {
    if (call->mode == CLBlastKernelModeConvolution) tap = axis->filter - 1 - tap;
    return output * axis->stride + tap * axis->dilation - axis->pad;
}

static double output_at(const conv_call *call, size_t member, size_t out, size_t row, size_t col) {
    size_t taps = call->h.filter * call->w.filter;
    const double *weights = &filter.values[call->filter.offsets[0] + out * call->channels * taps];
    double sum = 0;
    for (size_t i = 0; i < call->channels * taps; i++) {
        size_t y = input_at(call, &call->h, row, i % taps / call->w.filter);
        size_t x = input_at(call, &call->w, col, i % call->w.filter);
        size_t plane = member * call->channels + i / taps;
        if (y < call->h.size && x < call->w.size)
            sum += weights[i] * image.values[call->image.offsets[0] +
                                             (plane * call->h.size + y) * call->w.size + x];
    }
    return sum;
}

static void expect_convolution(const conv_call *call) {
    double *out = &result.values[call->result.offsets[0]];
    for (size_t plane = 0; plane < call->batch * call->filters; plane++)
        for (size_t row = 0; row < outputs_along(&call->h); row++)
            for (size_t col = 0; col < outputs_along(&call->w); col++)
                *out++ = output_at(call, plane / call->filters, plane % call->filters, row, col);
    cl_event done = NULL;
    ck_assert_int_eq(call_conv(call, &done), CLBlastSuccess);
    array_expect(&result, done);
}

START_TEST(both_modes_compute_in_every_spelling) {
    conv_call call = begin(_i);
    expect_convolution(&call);
    call.mode = CLBlastKernelModeConvolution;
    call.filter.offsets[0] = 3;
    expect_convolution(&call);
}
END_TEST

START_TEST(a_filter_that_does_not_fit_gives_one_output) {
    conv_call call = begin(0);
    call.h.dilation = 6;
    expect_convolution(&call);
}
END_TEST

START_TEST(empty_sizes_succeed) {
    conv_call call = begin(0);
    call.mode = CLBlastKernelModeConvolution;
    call.filters = 0;
    expect_convolution(&call);
    call.filters = 5;
    call.channels = 0;
    expect_convolution(&call); // zeros
}
END_TEST

#define EXPECT_REFUSAL(field, value, status)                                                       \
    do {                                                                                           \
        conv_call call = begin(0);                                                                 \
        call.field = value;                                                                        \
        ck_assert_int_eq(call_conv(&call, NULL), status);                                          \
    } while (0)

START_TEST(bad_arguments_get_clblasts_codes) {
    EXPECT_REFUSAL(batch, 0, CLBlastInvalidBatchCount);
    EXPECT_REFUSAL(h.size, 0, CLBlastInvalidDimension);
    EXPECT_REFUSAL(w.stride, 0, CLBlastInvalidDimension);
    EXPECT_REFUSAL(w.pad, SIZE_MAX / 2, CLBlastInvalidDimension);
    EXPECT_REFUSAL(mode, 0, CLBlastInvalidValue);
    EXPECT_REFUSAL(image.offsets[0], 1000, CLBlastInsufficientMemoryA);
    EXPECT_REFUSAL(filter.offsets[0], 1000, CLBlastInsufficientMemoryB);
    EXPECT_REFUSAL(result.buffer, NULL, CLBlastInvalidMatrixC);
}
END_TEST

void add_conv_tests(Suite *suite) {
    TCase *tests = test_case(suite, "conv");
    tcase_add_loop_test(tests, both_modes_compute_in_every_spelling, 0, SPELLINGS);
    tcase_add_test(tests, a_filter_that_does_not_fit_gives_one_output);
    tcase_add_test(tests, empty_sizes_succeed);
    tcase_add_test(tests, bad_arguments_get_clblasts_codes);
}
