// clgemm cache: lists, clears and warms the cache of compiled kernels.
#include "cache/ranges.h"
#include "common/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const double mebibyte = 1 << 20;

static size_t total_bytes(const clgemm_cache_listing *listing) {
    size_t total = 0;
    for (int i = 0; i < clgemm_cache_listing_count(listing); i++) {
        size_t bytes = 0;
        clgemm_cache_listing_get_file(listing, i, NULL, &bytes, NULL);
        total += bytes;
    }
    return total;
}

static void print_entry(const clgemm_cache_listing *listing, int index) {
    static const char *const states[] = {[CLGEMM_CACHE_DAMAGED] = "damaged",
                                         [CLGEMM_CACHE_BUILT] = "built",
                                         [CLGEMM_CACHE_PASSED] = "passed",
                                         [CLGEMM_CACHE_FAILED] = "FAILED"};
    const char *name = NULL;
    const char *device = NULL;
    const char *kernel = NULL;
    size_t bytes = 0;
    int64_t last_use = 0;
    clgemm_cache_state state = CLGEMM_CACHE_DAMAGED;
    clgemm_cache_listing_get_file(listing, index, &name, &bytes, &last_use);
    clgemm_cache_listing_get_program(listing, index, &device, &kernel, &state);
    char date[32] = "";
    time_t seconds = (time_t)last_use;
    const struct tm *local = localtime(&seconds);
    if (local) strftime(date, sizeof date, "%Y-%m-%d %H:%M", local);
    printf("%-8.8s  %-16s  %6zu  %-7s  %-44s  %s\n", name, date, (bytes + 1023) / 1024,
           states[state], kernel, device);
}

static tool_status print_cache(bool with_entries) {
    clgemm_cache_listing *listing = NULL;
    TOOL_TRY(tool_library(clgemm_cache_listing_create(NULL, &listing)));
    const char *folder = NULL;
    const char *disuse = NULL;
    size_t limit = 0;
    int count = clgemm_cache_listing_count(listing);
    clgemm_cache_listing_get_folder(listing, &folder, &limit, &disuse);
    if (with_entries && count)
        printf("%-8s  %-16s  %6s  %-7s  %-44s  device\n", "file", "last use", "KiB", "state",
               "kernel and types");
    for (int i = 0; with_entries && i < count; i++) print_entry(listing, i);
    if (disuse)
        printf("The cache%s%s is not used: %s.\n", folder[0] ? " in " : "", folder, disuse);
    else
        printf("%d %s, %.1f of %.0f MiB, in %s\n", count, count == 1 ? "entry" : "entries",
               (double)total_bytes(listing) / mebibyte, (double)limit / mebibyte, folder);
    clgemm_cache_listing_destroy(listing);
    return TOOL_OK;
}

// Fails if plans leave nothing in the cache, since then they warm nothing.
static tool_status require_cache(bool with_entries) {
    clgemm_cache_listing *listing = NULL;
    TOOL_TRY(tool_library(clgemm_cache_listing_create(NULL, &listing)));
    const char *folder = NULL;
    const char *disuse = NULL;
    clgemm_cache_listing_get_folder(listing, &folder, NULL, &disuse);
    if (!disuse && with_entries && clgemm_cache_listing_count(listing) == 0)
        disuse = "nothing could be stored; see that it is writable and has room";
    tool_status status =
        disuse ? TOOL_FAIL("cannot warm the cache in '%s': %s", folder, disuse) : TOOL_OK;
    clgemm_cache_listing_destroy(listing);
    return status;
}

// Makes an ordinary plan for every combination of the ranges from `first` on. `text` has the rest.
static clgemm_status plan_each_size(const tool_session *session, const char *text,
                                    const tool_ranges *ranges, int first) {
    if (first >= ranges->count || first >= TOOL_MAX_RANGES) {
        clgemm_problem *problem = NULL;
        clgemm_plan *plan = NULL;
        // Not every size is valid where an input comes in blocks.
        if (clgemm_problem_parse(text, &problem) == CLGEMM_INVALID) return CLGEMM_SUCCESS;
        clgemm_status status =
            clgemm_plan_create(session->context, problem, session->options, &plan);
        clgemm_plan_destroy(plan);
        clgemm_problem_destroy(problem);
        return status;
    }
    const tool_range *item = &ranges->items[first];
    clgemm_status status = CLGEMM_SUCCESS;
    for (int64_t value = item->range.least; value <= item->most && status == CLGEMM_SUCCESS;
         value++) {
        cg_text longer = {0};
        cg_text_format(&longer, "%s %s=%" PRId64 "%s", text, item->key, value, item->rest);
        status = longer.failed ? CLGEMM_OUT_OF_MEMORY
                               : plan_each_size(session, longer.data, ranges, first + 1);
        cg_text_free(&longer);
    }
    return status;
}

static clgemm_status plan_one(const tool_session *session, const tool_problem *item,
                              const tool_ranges *ranges, bool for_each_size, clgemm_plan **plan) {
    if (!ranges->count)
        return clgemm_plan_create(session->context, item->problem, session->options, plan);
    CG_TRY(tool_plan_ranges(session, item, ranges, plan));
    return for_each_size ? plan_each_size(session, item->text, ranges, 0) : CLGEMM_SUCCESS;
}

// Goes on after a failure, so that one bad line does not leave the rest cold.
static tool_status plan_all(const tool_session *session, const tool_ranged_problems *list,
                            bool for_each_size) {
    int failures = 0;
    int launches = 0;
    for (int i = 0; i < list->count; i++) {
        const tool_problem *item = &list->problems.items[i];
        const tool_ranges *ranges = &list->ranges[i];
        tool_progress("compiling %d of %d", i + 1, list->count);
        clgemm_plan *plan = NULL;
        double start = tool_seconds();
        clgemm_status status = plan_one(session, item, ranges, for_each_size, &plan);
        tool_progress_clear();
        printf("%8.1f ms  %s", 1e3 * (tool_seconds() - start), item->text);
        for (const tool_range *each = ranges->items; each < ranges->items + ranges->count; each++)
            printf(", from %s=%" PRId64, each->key, each->range.least);
        printf("\n");
        if (status != CLGEMM_SUCCESS) printf("   failed: %s\n", clgemm_last_error());
        if (clgemm_plan_fallback(plan)) printf(" fallback: %s\n", clgemm_plan_fallback(plan));
        fflush(stdout);
        failures += status != CLGEMM_SUCCESS;
        launches += clgemm_plan_launch_count(plan);
        clgemm_plan_destroy(plan);
    }
    TOOL_TRY(require_cache(launches > 0));
    TOOL_TRY(print_cache(false));
    return failures ? TOOL_FAIL("%d of %d problems got no plan", failures, list->count) : TOOL_OK;
}

static tool_status warm(const tool_arguments *arguments) {
    enum { MOST_THREADS = 64 };
    TOOL_TRY(require_cache(false));
    int64_t threads = 1;
    TOOL_TRY(tool_option_integer(arguments, "--threads", 1, MOST_THREADS, &threads));
    tool_ranged_problems list;
    tool_session session;
    tool_status status = tool_ranged_problems_read(arguments, &list);
    if (status == TOOL_OK) status = tool_session_open(arguments, &session);
    if (status == TOOL_OK) {
        clgemm_options_set_threads(session.options, (int)threads);
        status = plan_all(&session, &list, tool_option_text(arguments, "--each-size") != NULL);
        tool_session_close(&session);
    }
    tool_ranged_problems_free(&list);
    return status;
}

static tool_status run(const tool_arguments *arguments) {
    enum { LIST, CLEAR, WARM, ACTIONS };
    static const char *const actions[ACTIONS] = {"list", "clear", "warm"};
    const char *word = arguments->word_count ? arguments->words[0] : actions[LIST];
    int action = 0;
    while (action < ACTIONS && strcmp(word, actions[action]) != 0) action++;
    if (action == ACTIONS) return tool_unknown("action", word, actions, ACTIONS);
    if (action == WARM) {
        tool_arguments rest = *arguments;
        memmove(rest.words, rest.words + 1, (size_t)--rest.word_count * sizeof *rest.words);
        return warm(&rest);
    }
    if (arguments->word_count > 1 || arguments->option_count)
        return TOOL_MISUSE("'%s' takes no problem and no options; only 'warm' does", word);
    if (action == CLEAR) TOOL_TRY(tool_library(clgemm_cache_clear(NULL)));
    return print_cache(action == LIST);
}

static const tool_option options[] = {
    {"--each-size", NULL,
     "also warm ordinary plans and one-call helpers for every size in a range"},
    {"--threads", "N", "compile a plan's programs on so many threads; by default 1"},
    {0}};

const tool_command tool_cache_command = {
    .name = "cache",
    .summary = "list, clear or warm the cache of compiled kernels",
    .usage = "[list | clear | warm (PROBLEM | --file FILE) [OPTION...]]",
    .help = "Compiled kernels are kept in the folder CLGEMM_CACHE_DIR, by default clgemm under\n"
            "the user's cache folder, up to CLGEMM_CACHE_MIB mebibytes. `list` shows them, with\n"
            "the verdict of each self-check. `warm` compiles what some problems need, so that\n"
            "an application starts without compiling. A size may be a range, as in m=1..2048,\n"
            "which warms a plan for ranges.\n\n"
            "Examples:\n"
            "  clgemm cache\n"
            "  clgemm cache warm --file workloads/conv.txt type=f16 layout=nhwc\n"
            "  clgemm cache warm gemm m=1..2048 n=4096 k=4096 trans=nt type=f16\n"
            "  clgemm cache clear\n",
    .takes = TOOL_TAKES_DEVICE | TOOL_TAKES_PLANNING | TOOL_TAKES_PROBLEMS,
    .options = options,
    .run = run};
