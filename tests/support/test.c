#include "support/test.h"

#include <stdlib.h>

enum { CASE_SECONDS = 1200 };

TCase *test_case(Suite *suite, const char *name) {
    TCase *added = tcase_create(name);
    tcase_set_timeout(added, CASE_SECONDS);
    suite_add_tcase(suite, added);
    return added;
}

void test_expect_status(clgemm_status status, clgemm_status expected, const char *words,
                        const char *call, const char *file, int line) {
    const char *message = status == CLGEMM_SUCCESS ? "" : clgemm_last_error();
    ck_assert_msg(status == expected, "%s:%d: %s gave status %d, not %d: %.2000s", file, line, call,
                  status, expected, message);
    test_expect_words(message, words, file, line);
}

void test_expect_words(const char *text, const char *words, const char *file, int line) {
    ck_assert_msg(text && strstr(text, words), "%s:%d: no \"%s\" in \"%.2000s\"", file, line, words,
                  text ? text : "(null)");
}

void *test_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) abort();
    return memory;
}
