/* What every test program includes. The library supplies main(), which runs test_suite(). */
#ifndef TEST_SUPPORT_TEST_H
#define TEST_SUPPORT_TEST_H

#include "clgemm.h"

#include <check.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define ASSERT_OK(call) test_expect_status(call, CLGEMM_SUCCESS, "", #call, __FILE__, __LINE__)
/* The call fails with `status`, and its message contains `words`. */
#define ASSERT_FAILS(call, status, words)                                                          \
    test_expect_status(call, status, words, #call, __FILE__, __LINE__)
#define ASSERT_CL(call) ck_assert_int_eq(call, CL_SUCCESS)
#define ASSERT_CONTAINS(text, words) test_expect_words(text, words, __FILE__, __LINE__)

/* Each test program defines this. */
Suite *test_suite(void);

/* Adds a case with time enough to compile kernels. CK_RUN_CASE=name runs it alone. */
TCase *test_case(Suite *suite, const char *name);

void test_expect_status(clgemm_status status, clgemm_status expected, const char *words,
                        const char *call, const char *file, int line);
void test_expect_words(const char *text, const char *words, const char *file, int line);

/* Zeroed memory; running out of it fails the test. */
void *test_alloc(size_t count, size_t size);

#endif
