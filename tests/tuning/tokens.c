// A language model meets every number of tokens, and must not wait for the compiler at each.
#include "bench/programs.h"
#include "common/files.h"
#include "common/names.h"
#include "support/test.h"

#include <stdio.h>

enum { TOKENS = 512, MOST_PROGRAMS = 12 };

static const char *const layers[] = {"n=4096 k=4096", "n=6144 k=4096", "n=28672 k=4096",
                                     "n=4096 k=14336", "n=1024 k=1024"};
static const char *const types[] = {"type=f16", "type=f32", "type=f16 b_type=u4 b_scale=128x1"};

// The source shows only the product. A copy that packs an input is one more program.
static void add_packing(const tool_session *session, const clgemm_problem *problem,
                        program_set *programs) {
    clgemm_ranking *ranking = NULL;
    char pack[16] = "none";
    char swap[16] = "no";
    ASSERT_OK(clgemm_ranking_create(session->context, problem, NULL, &ranking));
    tool_find_value(clgemm_ranking_recipe(ranking, 0), "pack", pack, sizeof pack);
    tool_find_value(clgemm_ranking_recipe(ranking, 0), "swap", swap, sizeof swap);
    clgemm_ranking_destroy(ranking);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (strcmp(pack, "both") == 0 || strcmp(pack, clgemm_role_name((clgemm_role)input)) == 0)
            ck_assert_int_eq(
                program_set_add(programs, (uint64_t)(input ^ (strcmp(swap, "yes") == 0))), TOOL_OK);
}

START_TEST(a_sweep_of_tokens_needs_few_programs) {
    const char *layer = layers[_i % LENGTH(layers)];
    const char *type = types[_i / LENGTH(layers)];
    tool_session session = {0};
    program_set programs = {0};
    ASSERT_OK(clgemm_options_create(&session.options));
    ASSERT_OK(clgemm_options_set_catalog(session.options, ""));
    ASSERT_OK(clgemm_context_create_offline("nvidia-h100", session.options, &session.context));
    for (int tokens = 1; tokens <= TOKENS; tokens++) {
        char text[128];
        clgemm_problem *problem = NULL;
        uint64_t hash = 0;
        snprintf(text, sizeof text, "gemm m=%d %s trans=nt %s", tokens, layer, type);
        ASSERT_OK(clgemm_problem_parse(text, &problem));
        ck_assert_int_eq(hash_program(&session, problem, NULL, &hash), TOOL_OK);
        ck_assert_int_eq(program_set_add(&programs, hash), TOOL_OK);
        add_packing(&session, problem, &programs);
        clgemm_problem_destroy(problem);
    }
    // One kernel cannot suit both ends, so a count of one means that the hash tells nothing apart.
    ck_assert_int_gt(programs.count, 1);
    ck_assert_msg(programs.count <= MOST_PROGRAMS, "%s %s needs %d programs", layer, type,
                  programs.count);
    program_set_free(&programs);
    tool_session_close(&session);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("tokens");
    tcase_add_loop_test(test_case(suite, "tokens"), a_sweep_of_tokens_needs_few_programs, 0,
                        LENGTH(layers) * LENGTH(types));
    return suite;
}
