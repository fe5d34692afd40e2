// An einsum's validation and text form, which need no device.
#include "support/random.h"
#include "support/test.h"

enum { TEXT_BYTES = 1024 };

static const struct {
    const char *text, *printed;
} texts[] = {
    {"einsum expr=bij,bjk->bik sizes=b:2,i:3,j:4,k:5",
     "einsum expr=ijk,ikl:ijl sizes=i:2,j:3,k:4,l:5 type=f32"},
    {"einsum expr=ca,aB sizes=a:3,B:4,c:5 type=f16 bias=channel",
     "einsum expr=ki,ij:jk sizes=i:3,j:4,k:5 type=f16 bias=channel"},
    {"einsum expr=ii,: sizes=i:6", "einsum expr=i,: sizes=i:6 type=f32 a_strides=7"},
};

START_TEST(text_is_read_as_numpy_reads_it) {
    clgemm_problem *problem = NULL;
    char printed[TEXT_BYTES];
    ASSERT_OK(clgemm_problem_parse(texts[_i].text, &problem));
    ASSERT_OK(clgemm_problem_text(problem, printed, sizeof printed, NULL));
    ck_assert_str_eq(printed, texts[_i].printed);
    clgemm_problem_destroy(problem);
}

static const struct {
    const char *text, *message;
} refusals[] = {
    {"einsum sizes=i:2", "expr= is missing"},
    {"einsum expr=i,i", "sizes= is missing"},
    {"einsum expr=ij:i sizes=i:2,j:2", "letters of two inputs"},
    {"einsum expr=i,i,i sizes=i:2", "letters of two inputs"},
    {"einsum expr=iiiiiiiiiiiiiiiii,i sizes=i:2", "letters of two inputs"},
    {"einsum expr=i,j:ii sizes=i:2,j:2", "index i twice"},
    {"einsum expr=i,j sizes=i:2", "expr has index j"},
    {"einsum expr=i,i sizes=i:2,j:2", "sizes has index j"},
    {"einsum expr=i,i sizes=i:2,i:2", "index i twice"},
    {"einsum expr=i,i sizes=2x2", "as in i:64,j:32"},
    {"einsum expr=i,i sizes=i:-1", "the size of an index"},
    {"einsum expr=a,b sizes=a:1,b:1,c:1,d:1,e:1,f:1,g:1,h:1,i:1", "at most 8 indices"},
    {"einsum expr=abcdefg,a: sizes=a:2,b:2,c:2,d:2,e:2,f:2,g:2", "7 summed indices"},
    {"einsum expr=ab,:ab sizes=a:65536,b:65536", "multiply to more than"},
    {"einsum expr=ij,j sizes=i:2,j:3 b_shape=1x4", "b has size 4 in dimension 1"},
    {"einsum expr=ij,j sizes=i:2,j:3 b_shape=3", "b has rank 1, but d has 2"},
    {"einsum expr=ij,j sizes=i:2,j:3 a_sums=yes", "a_sums"},
    {"einsum expr=ij,j sizes=i:2,j:4 a_scale=1x2", "a block is 1 or the whole dimension"},
    {"einsum expr=ij,j sizes=i:2,j:4 b_packed=yes", "pack"},
};

START_TEST(bad_text_is_refused) {
    clgemm_problem *problem = NULL;
    ASSERT_FAILS(clgemm_problem_parse(refusals[_i].text, &problem), CLGEMM_INVALID,
                 refusals[_i].message);
}

// The tensor has some of the indices, in a random order in memory and with random gaps.
static void draw_tensor(test_random *random, const int64_t *lengths, int rank, clgemm_role role,
                        clgemm_problem *problem) {
    int64_t sizes[CLGEMM_MAX_RANK];
    int64_t strides[CLGEMM_MAX_RANK];
    int64_t stride = 1;
    int first = test_random_int(random, 0, rank - 1);
    for (int i = 0; i < rank; i++) {
        int index = (first + i) % rank;
        sizes[index] = test_random_one_in(random, 3) ? 1 : lengths[index];
        strides[index] = stride;
        stride *= sizes[index] + (sizes[index] == 0 || test_random_one_in(random, 4));
    }
    ASSERT_OK(clgemm_problem_set_tensor(problem, role, CLGEMM_F16, rank, sizes, strides));
}

static void assert_same_tensor(const clgemm_problem *a, const clgemm_problem *b, clgemm_role role) {
    int64_t layouts[2][2][CLGEMM_MAX_RANK] = {{{0}}};
    ASSERT_OK(clgemm_problem_get_tensor(a, role, NULL, NULL, layouts[0][0], layouts[0][1]));
    ASSERT_OK(clgemm_problem_get_tensor(b, role, NULL, NULL, layouts[1][0], layouts[1][1]));
    ck_assert_mem_eq(layouts[0], layouts[1], sizeof layouts[0]);
}

START_TEST(any_einsum_prints_and_has_a_kernel_on_every_device) {
    static const int64_t choices[] = {1, 2, 3, 8, 24, 32};
    static const clgemm_role roles[] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};
    test_random random = {1};
    for (int device = 0; clgemm_profile_name(device); device++) {
        clgemm_context *context = NULL;
        clgemm_problem *problem = NULL;
        clgemm_problem *again = NULL;
        int64_t lengths[CLGEMM_MAX_RANK];
        int rank = test_random_int(&random, 1, CLGEMM_MAX_RANK - 2);
        for (int index = 0; index < rank; index++) lengths[index] = RANDOM_ITEM(&random, choices);
        ASSERT_OK(clgemm_problem_create(CLGEMM_EINSUM, &problem));
        for (int i = 0; i < LENGTH(roles); i++)
            draw_tensor(&random, lengths, rank, roles[i], problem);
        char text[TEXT_BYTES];
        ASSERT_OK(clgemm_problem_text(problem, text, sizeof text, NULL));
        ASSERT_OK(clgemm_problem_parse(text, &again));
        for (int i = 0; i < LENGTH(roles); i++) assert_same_tensor(problem, again, roles[i]);
        ASSERT_OK(clgemm_context_create_offline(clgemm_profile_name(device), NULL, &context));
        ASSERT_OK(clgemm_source(context, problem, NULL, NULL, 0, NULL));
        clgemm_context_destroy(context);
        clgemm_problem_destroy(again);
        clgemm_problem_destroy(problem);
    }
}

Suite *test_suite(void) {
    Suite *suite = suite_create("einsum");
    TCase *all = test_case(suite, "problems");
    tcase_add_loop_test(all, text_is_read_as_numpy_reads_it, 0, LENGTH(texts));
    tcase_add_loop_test(all, bad_text_is_refused, 0, LENGTH(refusals));
    tcase_add_test(all, any_einsum_prints_and_has_a_kernel_on_every_device);
    return suite;
}
