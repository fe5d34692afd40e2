// The application's locale changes nothing that the library reads or writes.
#include "product.h"

#include <locale.h>
#include <stdlib.h>

enum { TEXT_BYTES = 1 << 18 };

static const char *const locales[] = {"tr_TR", "ps_AF"}; // CMakeLists.txt makes them

#define APPEND_TO(text) (text) + strlen(text), TEXT_BYTES - strlen(text), NULL

static char *read_and_write_all(void) {
    clgemm_problem *problem = problem_of("GEMM m=10000 n=2048 k=4096 TYPE=F16 BIAS=col alpha=1.25 "
                                         "beta=-3.5e-7 post=CLIP:0.1:1234567.5,SILU");
    double alpha = 0;
    double beta = 0;
    ASSERT_OK(clgemm_problem_get_scalars(problem, &alpha, &beta));
    ck_assert(alpha == 1.25 && beta == -3.5e-7);
    clgemm_options *options = test_options("ENTRY=PLAIN SPLIT=1");
    ASSERT_OK(clgemm_options_set_catalog(options, "format 1 FAMILY ANY GAP_NS=1234.5"));
    clgemm_context *context = NULL;
    ASSERT_OK(clgemm_context_create_offline("NVIDIA-A100", options, &context));
    char *text = test_alloc(TEXT_BYTES, 1);
    ASSERT_OK(clgemm_problem_text(problem, APPEND_TO(text)));
    ASSERT_OK(clgemm_context_profile(context, APPEND_TO(text)));
    ASSERT_OK(clgemm_context_constants(context, APPEND_TO(text)));
    ASSERT_OK(clgemm_source(context, problem, NULL, APPEND_TO(text)));
    ASSERT_FAILS(plan_of(context, "gemm m=1 n=1 k=1 alpha=1,25", NULL), CLGEMM_INVALID,
                 "'1,25', which is no number");
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
    clgemm_problem_destroy(problem);
    return text;
}

START_TEST(text_is_the_same_in_every_locale) {
    char *plain = read_and_write_all();
    ASSERT_CONTAINS(plain, "clip:0.1:1234567.5");
    ck_assert_msg(setlocale(LC_ALL, locales[_i]), "LOCPATH has no locale %s", locales[_i]);
    ck_assert_str_ne(localeconv()->decimal_point, ".");
    char *local = read_and_write_all();
    setlocale(LC_ALL, "C");
    ck_assert_msg(strcmp(plain, local) == 0, "the text differs in %s", locales[_i]);
    free(plain);
    free(local);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("locales");
    tcase_add_loop_test(test_case(suite, "text"), text_is_the_same_in_every_locale, 0,
                        LENGTH(locales));
    return suite;
}
