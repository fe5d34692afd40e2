#include "bench/programs.h"

#include "peers/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE_BYTES = 1 << 20 };

uint64_t hash_of_text(const char *text) { // FNV-1a
    uint64_t hash = 0xCBF29CE484222325;
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
    return hash;
}

bool program_set_has(const program_set *set, uint64_t hash) {
    for (int i = 0; i < set->count; i++)
        if (set->hashes[i] == hash) return true;
    return false;
}

tool_status program_set_add(program_set *set, uint64_t hash) {
    if (program_set_has(set, hash)) return TOOL_OK;
    uint64_t *hashes = realloc(set->hashes, (size_t)(set->count + 1) * sizeof *hashes);
    if (!hashes) return TOOL_NO_MEMORY();
    set->hashes = hashes;
    hashes[set->count++] = hash;
    return TOOL_OK;
}

tool_status hash_program(const tool_session *session, const clgemm_problem *problem,
                         const char *recipe, uint64_t *hash) {
    static char source[SOURCE_BYTES];
    const clgemm_options *options = NULL;
    TOOL_TRY(options_forcing(session, recipe, &options));
    TOOL_TRY(tool_library(
        clgemm_source(session->context, problem, options, source, sizeof source, NULL)));
    // The first line is the recipe, which also holds choices that are only arguments.
    *hash = hash_of_text(source + strcspn(source, "\n"));
    return TOOL_OK;
}

void program_set_free(program_set *set) {
    free(set->hashes);
    *set = (program_set){0};
}

tool_status precompiler_begin(const tool_arguments *arguments, precompiler *compiler) {
    *compiler = (precompiler){.is_wanted = tool_option_text(arguments, "--compile-only") != NULL};
    if (!compiler->is_wanted && tool_option_text(arguments, "--shard"))
        return TOOL_MISUSE("--shard goes with --compile-only");
    return tool_option_shard(arguments, &compiler->shard, &compiler->shards);
}

// A data gradient (dgrad) or a level 3 routine has several programs, and the source shows only one.
// Hashing its text too makes each such problem count as new, and so get a plan.
static uint64_t hash_of_other_products(const clgemm_problem *problem) {
    char text[1024] = "";
    clgemm_operation operation = CLGEMM_GEMM;
    clgemm_problem_get_operation(problem, &operation);
    clgemm_type type = CLGEMM_NO_TYPE;
    clgemm_problem_get_tensor(problem, CLGEMM_A, &type, NULL, NULL, NULL);
    if (operation == CLGEMM_CONV_DATA || operation >= CLGEMM_GEMMT || cg_is_complex(type))
        clgemm_problem_text(problem, text, sizeof text, NULL);
    return hash_of_text(text);
}

static clgemm_status create_builder(const tool_session *session, clgemm_context **builder) {
    clgemm_options *options = NULL;
    clgemm_status status = clgemm_options_create(&options);
    if (!status) status = clgemm_options_set_self_check(options, CLGEMM_CHECK_NONE);
    if (!status) status = clgemm_context_create_for_queue(session->queue, options, builder);
    clgemm_options_destroy(options);
    return status;
}

// Plans twice: the session's context loads the binaries that the builder has saved, and checks
// them. Some drivers compile further at that point and cache the result for later processes.
double precompile_plan(precompiler *compiler, const tool_session *session,
                       const clgemm_problem *problem, const char *recipe) {
    const clgemm_options *options = NULL;
    clgemm_plan *unchecked = NULL;
    clgemm_plan *plan = NULL;
    options_forcing(session, recipe, &options);
    clgemm_status status =
        compiler->builder ? CLGEMM_SUCCESS : create_builder(session, &compiler->builder);
    double start = tool_seconds();
    if (!status) status = clgemm_plan_create(compiler->builder, problem, options, &unchecked);
    double seconds = tool_seconds() - start;
    clgemm_plan_destroy(unchecked);
    if (!status) status = clgemm_plan_create(session->context, problem, options, &plan);
    const char *trouble = status ? clgemm_last_error() : clgemm_plan_fallback(plan);
    tool_progress_clear();
    if (trouble) fprintf(stderr, "clgemm: %s: %.600s\n", recipe ? recipe : "planning", trouble);
    compiler->compiled += status == CLGEMM_SUCCESS;
    compiler->failed += status != CLGEMM_SUCCESS;
    clgemm_plan_destroy(plan);
    return seconds;
}

void precompile(precompiler *compiler, const tool_session *session, const clgemm_problem *problem,
                const char *recipe) {
    int number = compiler->seen.count;
    uint64_t hash = 0;
    if (hash_program(session, problem, recipe, &hash) != TOOL_OK ||
        program_set_add(&compiler->seen, hash ^ hash_of_other_products(problem)) != TOOL_OK ||
        compiler->seen.count == number || number % compiler->shards != compiler->shard)
        return;
    tool_progress("compiling program %d", number + 1);
    precompile_plan(compiler, session, problem, recipe);
}

void precompiler_free(precompiler *compiler) {
    program_set_free(&compiler->seen);
    clgemm_context_destroy(compiler->builder);
    compiler->builder = NULL;
}

tool_status precompiler_end(precompiler *compiler) {
    printf("compiled %d of %d programs\n", compiler->compiled, compiler->seen.count);
    precompiler_free(compiler);
    return compiler->failed ? TOOL_FAIL("%d programs did not build", compiler->failed) : TOOL_OK;
}
