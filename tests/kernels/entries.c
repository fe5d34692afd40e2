#include "entries.h"

#include "catalog/recipe_text.h"
#include "design/method.h"
#include "support/device.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ENTRIES = 512, SMALLEST_TILE = 4 };

const char *const entry_types[] = {"type=f32",
                                   "type=f16",
                                   "type=s8",
                                   "type=bf16",
                                   "type=f64",
                                   "a_type=u8 b_type=s8 d_type=s32",
                                   "a_type=u8 b_type=s8 d_type=s32 a_zero=tensor b_zero=tensor",
                                   "a_type=e4m3 b_type=e5m2 d_type=f32",
                                   "type=f32 math=tf32",
                                   "type=f32 math=tf32x3",
                                   "type=f16 b_type=u4 b_scale=tensor b_zero=tensor",
                                   "type=f16 math=relaxed"};
const int entry_type_count = LENGTH(entry_types);

static entry entries[MAX_ENTRIES];
static int count;

static clgemm_ranking *rank(const clgemm_context *context, const char *shape, const char *types,
                            const char *recipe) {
    char text[TEXT_BYTES];
    snprintf(text, sizeof text, "%s %s", shape, types);
    clgemm_problem *problem = NULL;
    clgemm_ranking *ranking = NULL;
    clgemm_options *options = test_options(recipe);
    ASSERT_OK(clgemm_problem_parse(text, &problem));
    clgemm_ranking_create(context, problem, options, &ranking);
    clgemm_problem_destroy(problem);
    clgemm_options_destroy(options);
    return ranking;
}

static void read_recipe(const char *recipe, entry *found) {
    const char *kind = strstr(recipe, "loop=");
    snprintf(found->kind, sizeof found->kind, "%.*s", (int)(strstr(kind, "multiply=") - kind),
             kind);
    int *sizes[] = {&found->m, &found->n, &found->k};
    const char *at = strstr(recipe, "tile=") + strlen("tile");
    for (int i = 0; i < LENGTH(sizes); i++) {
        char *end = NULL;
        *sizes[i] = (int)strtol(at + 1, &end, 10);
        if (*sizes[i] < SMALLEST_TILE) *sizes[i] = SMALLEST_TILE;
        at = end;
    }
}

/* From what the entry's method says that it can do, and that it needs. */
static void ask_method(const char *recipe_text, entry *e) {
    cg_recipe recipe;
    ck_assert_int_eq(cg_recipe_parse(recipe_text, &recipe), CLGEMM_SUCCESS);
    unsigned needs = cg_needs_of(&recipe);
    e->takes_gemm = cg_method_can(&recipe, CG_TAKES_MATRICES) && recipe.swap != CG_SWAP_GROUPS;
    e->pass = needs & CG_NEEDS_NO_FILTERING ? "weights" : "forward";
    e->needs_nt = needs & CG_NEEDS_K_ADJACENT;
    e->needs_matrix = needs & CG_NEEDS_MATRICES;
    e->k_unit = needs & CG_NEEDS_WHOLE_VECTORS ? 32 : 16; /* 16 bytes of 4-bit or 8-bit elements */
}

static bool find_types(entry *e) {
    char shape[TEXT_BYTES] = "gemm m=256 n=256 k=256 trans=nt";
    if (!e->takes_gemm)
        snprintf(shape, sizeof shape,
                 "conv in=32 out=32 groups=32 size=16x16 filter=3x3 layout=nhwc pass=%s", e->pass);
    for (int i = 0; i < entry_type_count; i++) {
        e->types = entry_types[i];
        clgemm_ranking *ranking = rank(test_device_get()->context, shape, e->types, e->recipe);
        bool accepted = ranking && !clgemm_ranking_rejection(ranking, 0);
        if (accepted) read_recipe(clgemm_ranking_recipe(ranking, 0), e);
        clgemm_ranking_destroy(ranking);
        if (accepted) return true;
    }
    return false;
}

static bool refuses(const entry *e, const char *shape) {
    clgemm_ranking *ranking = rank(test_device_get()->context, shape, e->types, e->recipe);
    bool refused = clgemm_ranking_rejection(ranking, 0) != NULL;
    clgemm_ranking_destroy(ranking);
    return refused;
}

/* A large tile may lack the registers for an input that its method takes. Only a design tells. */
static void find_limits_of_tile(entry *e) {
    char odd_channels[80];
    snprintf(odd_channels, sizeof odd_channels,
             "conv in=33 out=33 groups=33 size=16x16 filter=3x3 pass=%s", e->pass);
    if (!e->takes_gemm)
        e->needs_runs = refuses(e, odd_channels);
    else if (!e->needs_matrix)
        e->needs_matrix = refuses(e, "conv in=32 out=32 size=8x8 filter=3x3 pad=1 layout=nhwc");
}

static void add_entries_for(const clgemm_context *context) {
    clgemm_ranking *ranking = rank(context, "gemm m=256 n=256 k=256", "", NULL);
    for (int i = 0; i < clgemm_ranking_count(ranking) && count < MAX_ENTRIES; i++) {
        entry found = {0};
        const char *name = clgemm_ranking_entry(ranking, i);
        snprintf(found.recipe, sizeof found.recipe, "entry=%s", name);
        snprintf(found.whole, sizeof found.whole, "entry=%s split=1", name);
        bool wanted = clgemm_ranking_suits_device(ranking, i);
        for (int j = 0; j < count; j++) wanted &= strcmp(entries[j].recipe, found.recipe) != 0;
        if (!wanted) continue;
        ask_method(clgemm_ranking_recipe(ranking, i), &found);
        if (!find_types(&found)) continue;
        find_limits_of_tile(&found);
        entries[count++] = found;
    }
    clgemm_ranking_destroy(ranking);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const entry *)a)->recipe, ((const entry *)b)->recipe);
}

/* It runs as a test of its own, so that a failure says why. */
START_TEST(list_entries) {
    static const char *const others[] = {"nvidia-a100", "mali-g71"};
    add_entries_for(test_device_get()->context);
    for (int i = 0; !getenv("CLGEMM_TEST_OWN_ENTRIES") && i < LENGTH(others); i++) {
        clgemm_context *gpu = NULL;
        ASSERT_OK(clgemm_context_create_offline(others[i], NULL, &gpu));
        add_entries_for(gpu);
        clgemm_context_destroy(gpu);
    }
    qsort(entries, (size_t)count, sizeof *entries, compare_names);
}
END_TEST

static void send_entries(int pipe_end) {
    static const char *const filters[] = {"CK_RUN_SUITE", "CK_RUN_CASE", "CK_INCLUDE_TAGS"};
    for (int i = 0; i < LENGTH(filters); i++) unsetenv(filters[i]);
    Suite *suite = suite_create("entries");
    tcase_add_test(test_case(suite, "list"), list_entries);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_SILENT);
    if (srunner_ntests_failed(runner)) srunner_print(runner, CK_NORMAL);
    FILE *stream = fdopen(pipe_end, "w");
    if (stream) fwrite(entries, sizeof *entries, (size_t)count, stream);
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}

void entries_load(void) {
    int ends[2];
    if (pipe(ends) != 0) abort();
    pid_t child = fork();
    if (child == 0) send_entries(ends[1]);
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    if (stream) {
        count = (int)fread(entries, sizeof *entries, MAX_ENTRIES, stream);
        fclose(stream);
    }
    waitpid(child, NULL, 0);
    if (count > 0) return;
    fputs("no catalog entry runs on the test device\n", stderr);
    exit(EXIT_FAILURE);
}

int entry_count(void) { return count; }
const entry *entry_at(int index) { return &entries[index]; }

trial *entry_convolution(const entry *e, const char *pass, const char *words) {
    trial *t = trial_create("conv %s pass=%s %s", words, pass, e->types);
    if (trial_accepts(t, e->recipe)) return t;
    trial_destroy(t);
    return trial_create("conv %s pass=%s %s", words, e->pass, e->types);
}
