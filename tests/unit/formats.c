/* The host's conversions, against values worked out from each format's definition. */
#include "support/formats.h"
#include "kernels/tensor.h"
#include "support/test.h"

#include <math.h>

static double decoded(clgemm_type type, uint32_t code) {
    const unsigned char bytes[] = {(unsigned char)code};
    const uint16_t half = (uint16_t)code;
    double value = 0;
    ASSERT_OK(clgemm_decode(type, clgemm_type_bits(type) == 16 ? (const void *)&half : bytes, 0, 1,
                            &value));
    return value;
}

static void expect_same(double found, double expected) {
    bool same =
        isnan(expected) ? isnan(found) : found == expected && !signbit(found) == !signbit(expected);
    if (!same) ck_abort_msg("%a is not %a", found, expected);
}

START_TEST(every_code_has_its_value_and_comes_back) {
    const test_format *format = &test_formats[_i];
    for (int code = 0; code < 1 << format->bits; code++) {
        double value = test_code_value(format, code);
        expect_same(decoded(format->type, (uint32_t)code), value);
        unsigned char stored = 0;
        ASSERT_OK(clgemm_encode(format->type, &value, 1, &stored, 0));
        if (isfinite(value)) ck_assert_int_eq(stored, code);
    }
}
END_TEST

START_TEST(values_round_to_even_and_saturate) {
    static test_probe probes[TEST_MAX_PROBES];
    const test_format *format = &test_formats[_i];
    int count = test_rounding_probes(format, probes);
    ck_assert_int_ge(count, 3 << format->bits);
    for (int i = 0; i < count; i++)
        ck_assert_double_eq(rounded_to(format->type, probes[i].value), probes[i].rounded);
}
END_TEST

/* These are written out, in case the tests and the library share a misreading. */
START_TEST(known_codes) {
    static const double e2m1[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    static const double e3m0[] = {0, 0.25, 0.5, 1, 2, 4, 8, 16};
    static const struct {
        clgemm_type type;
        uint32_t code;
        double value;
    } known[] = {{CLGEMM_E4M3, 0x01, 0x1p-9},      {CLGEMM_E4M3, 0x38, 1},
                 {CLGEMM_E4M3, 0xFE, -448},        {CLGEMM_E5M2, 0x01, 0x1p-16},
                 {CLGEMM_E5M2, 0x7B, 57344},       {CLGEMM_F16, 0x3C00, 1},
                 {CLGEMM_F16, 0x0001, 0x1p-24},    {CLGEMM_F16, 0x7BFF, 65504},
                 {CLGEMM_BF16, 0xC049, -3.140625}, {CLGEMM_S4, 8, -8}};
    for (uint32_t code = 0; code < 8; code++) {
        expect_same(decoded(CLGEMM_E2M1, code), e2m1[code]);
        expect_same(decoded(CLGEMM_E3M0, code + 8), -e3m0[code]);
    }
    for (int i = 0; i < LENGTH(known); i++)
        expect_same(decoded(known[i].type, known[i].code), known[i].value);
}
END_TEST

START_TEST(every_16_bit_code_comes_back) {
    clgemm_type type = _i ? CLGEMM_F16 : CLGEMM_BF16;
    int nans = 0;
    for (uint32_t code = 0; code <= UINT16_MAX; code++) {
        double value = 0;
        uint16_t stored = (uint16_t)code;
        clgemm_decode(type, &stored, 0, 1, &value);
        clgemm_encode(type, &value, 1, &stored, 0);
        nans += isnan(value) != 0;
        if (!isnan(value) && stored != code) ck_abort_msg("%#x comes back as %#x", code, stored);
    }
    ck_assert_int_eq(nans, type == CLGEMM_F16 ? 2 * 1023 : 2 * 127);
}
END_TEST

START_TEST(nan_stays_where_the_type_has_one) {
    static const clgemm_type with_nan[] = {CLGEMM_F16, CLGEMM_BF16, CLGEMM_E4M3, CLGEMM_E5M2};
    for (int i = 0; i < LENGTH(with_nan); i++)
        ck_assert(isnan(rounded_to(with_nan[i], (double)NAN)));
    expect_same(rounded_to(CLGEMM_S8, (double)NAN), 0);
    expect_same(rounded_to(CLGEMM_S32, (double)NAN), 0);
    expect_same(rounded_to(CLGEMM_E2M1, (double)NAN), 6);
    expect_same(rounded_to(CLGEMM_E3M0, (double)NAN), 16);
}
END_TEST

START_TEST(the_first_nibble_is_low_and_its_neighbours_are_kept) {
    unsigned char bytes[] = {0xAA, 0xAA, 0xAA};
    ASSERT_OK(clgemm_encode(CLGEMM_U4, (const double[]){1, 2, 3, 4}, 4, bytes, 1));
    ck_assert_mem_eq(bytes, "\x1A\x32\xA4", sizeof bytes);
}
END_TEST

START_TEST(every_type_has_a_name_that_reads_back) {
    clgemm_type read = CLGEMM_NO_TYPE;
    for (int type = CLGEMM_F32; type <= CLGEMM_S32; type++) {
        ASSERT_OK(clgemm_type_parse(clgemm_type_name((clgemm_type)type), &read));
        ck_assert_int_eq(read, type);
    }
    ASSERT_OK(clgemm_type_parse("BFloat16", &read));
    ck_assert_int_eq(read, CLGEMM_BF16);
    ASSERT_FAILS(clgemm_type_parse("f17", &read), CLGEMM_INVALID, "f17");
    ck_assert_ptr_null(clgemm_type_name(CLGEMM_NO_TYPE));
    ck_assert_int_eq(clgemm_type_bits((clgemm_type)99), 0);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("formats");
    TCase *all = test_case(suite, "all");
    tcase_add_loop_test(all, every_code_has_its_value_and_comes_back, 0, TEST_FORMAT_COUNT);
    tcase_add_loop_test(all, values_round_to_even_and_saturate, 0, TEST_FORMAT_COUNT);
    tcase_add_test(all, known_codes);
    tcase_add_loop_test(all, every_16_bit_code_comes_back, 0, 2);
    tcase_add_test(all, nan_stays_where_the_type_has_one);
    tcase_add_test(all, the_first_nibble_is_low_and_its_neighbours_are_kept);
    tcase_add_test(all, every_type_has_a_name_that_reads_back);
    return suite;
}
