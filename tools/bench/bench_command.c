// clgemm bench: times problems, alone or against other libraries.
#include "bench/chart.h"
#include "bench/overhead.h"
#include "bench/programs.h"
#include "bench/ranged.h"
#include "bench/recipes.h"
#include "bench/setup.h"
#include "bench/table.h"
#include "common/problems.h"
#include "peers/gate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ROWS = TOOL_MAX_ARGUMENTS + MAX_CANDIDATES };

static const peer *const known_peers[MAX_PEERS] = {&cublas_peer, &cudnn_peer, &clblast_peer,
                                                   &openblas_peer, &clgemm_peer};

typedef struct {
    const tool_arguments *arguments;
    tool_problems problems, peer_problems; // the second is empty without --peer-words
    tool_session session;
    race_rules rules;
    dataset data, peer_data;
    precompiler compiler;
    result_table table;
    int64_t top;
    candidate_list ranked;
    int row_count; // for the problem in hand
    const char *recipes[MAX_ROWS];
    contender entrants[MAX_ROWS + MAX_PEERS];
} benchmark;

static tool_status add_peer(const char *name, result_table *table) {
    const char *names[MAX_PEERS];
    for (int i = 0; i < table->peer_count; i++)
        if (strcasecmp(name, table->peers[i]->name) == 0) return TOOL_OK;
    for (int i = 0; i < MAX_PEERS; i++) {
        names[i] = known_peers[i]->name;
        if (strcasecmp(name, names[i]) != 0) continue;
        table->peers[table->peer_count++] = known_peers[i];
        return TOOL_OK;
    }
    return tool_unknown("peer", name, names, MAX_PEERS);
}

static tool_status read_peers(const tool_arguments *arguments, result_table *table) {
    for (int i = 0; i < arguments->option_count; i++) {
        if (strcmp(arguments->names[i], "--vs") != 0) continue;
        for (const char *rest = arguments->values[i]; *rest; rest += *rest == ',') {
            char name[PEER_TEXT_BYTES];
            size_t length = strcspn(rest, ",");
            snprintf(name, sizeof name, "%.*s", (int)length, rest);
            TOOL_TRY(add_peer(name, table));
            rest += length;
        }
    }
    return TOOL_OK;
}

static tool_status open_peers(benchmark *run) {
    for (int i = 0; i < run->table.peer_count; i++) {
        const peer *library = run->table.peers[i];
        if (!library->open)
            return TOOL_FAIL("this program was built without the headers of %s", library->name);
        if (!library->open(&run->session, run->table.versions[i]))
            return TOOL_FAIL("cannot use %s: %s", library->name, tool_error());
    }
    return TOOL_OK;
}

static bool gives_shape(const char *word, size_t length) {
    static const char *const keys[] = {
        "m",   "n",       "k",        "batch",  "a_batch", "b_batch", "trans",         "order",
        "lda", "ldb",     "ldc",      "ldd",    "in",      "out",     "size",          "filter",
        "pad", "pad_end", "dilation", "stride", "groups",  "layout",  "filter_layout", "pass",
        "type"};
    size_t key_length = strcspn(word, "= ");
    for (int i = 0; i < CG_COUNT(keys); i++)
        if (strlen(keys[i]) == key_length && strncasecmp(word, keys[i], key_length) == 0)
            return true;
    return key_length == length; // gemm or conv
}

// The peers' problem keeps only the shape and the type, so that it can be the unfused one.
static tool_status add_peer_problem(const char *text, const char *words, tool_problems *problems) {
    cg_text shape = {0};
    while (*text) {
        size_t length = strcspn(text, " ");
        if (gives_shape(text, length)) cg_text_format(&shape, "%.*s ", (int)length, text);
        text += length + (text[length] == ' ');
    }
    tool_status status =
        tool_problems_parse("--peer-words", cg_text_string(&shape), shape.length, words, problems);
    if (shape.failed) status = TOOL_NO_MEMORY();
    cg_text_free(&shape);
    return status;
}

static tool_status read_problems(benchmark *run) {
    TOOL_TRY(tool_problems_read(run->arguments, &run->problems));
    const char *words = tool_option_text(run->arguments, "--peer-words");
    if (words && !run->table.peer_count) return TOOL_MISUSE("--peer-words goes with --vs");
    for (int i = 0; words && i < run->problems.count; i++)
        TOOL_TRY(add_peer_problem(run->problems.items[i].text, words, &run->peer_problems));
    return TOOL_OK;
}

static tool_status read_recipes(benchmark *run) {
    const tool_arguments *arguments = run->arguments;
    for (int i = 0; i < arguments->option_count; i++) {
        if (strcmp(arguments->names[i], "--recipe") != 0) continue;
        const clgemm_options *options = NULL;
        if (options_forcing(&run->session, arguments->values[i], &options) != TOOL_OK)
            return TOOL_USAGE;
        run->recipes[run->row_count++] = arguments->values[i];
    }
    return TOOL_OK;
}

// After the user's recipes come the best-ranked entries. With neither, the selector chooses.
static int list_rows(benchmark *run, const clgemm_problem *problem) {
    int count = run->row_count;
    const candidate_limits limits = {.entries = (int)run->top, .slack = 10};
    if (run->top && list_candidates(&run->session, problem, limits, &run->ranked) == TOOL_OK)
        for (int i = 0; i < run->ranked.count; i++)
            run->recipes[count++] = run->ranked.items[i].recipe;
    if (count == 0) run->recipes[count++] = NULL;
    return count;
}

static tool_status compile_all(benchmark *run) {
    bool is_own_peer = false;
    for (int i = 0; i < run->table.peer_count; i++)
        is_own_peer |= run->table.peers[i] == &clgemm_peer;
    const tool_problems *of_peers = run->peer_problems.count ? &run->peer_problems : &run->problems;
    for (int i = 0; i < run->problems.count; i++) {
        const clgemm_problem *problem = run->problems.items[i].problem;
        int rows = list_rows(run, problem);
        for (int row = 0; row < rows; row++)
            precompile(&run->compiler, &run->session, problem, run->recipes[row]);
        if (is_own_peer)
            precompile(&run->compiler, &run->session, of_peers->items[i].problem, NULL);
    }
    return precompiler_end(&run->compiler);
}

static tool_status time_problem(benchmark *run, int index) {
    const tool_problem *item = &run->problems.items[index];
    tool_progress("%d of %d: %s", index + 1, run->problems.count, item->text);
    dataset *peer_data = run->peer_problems.count ? &run->peer_data : &run->data;
    dataset_begin(&run->data, item->problem);
    if (run->peer_problems.count) dataset_begin(peer_data, run->peer_problems.items[index].problem);
    int rows = list_rows(run, item->problem);
    int count = rows + run->table.peer_count;
    for (int i = 0; i < rows; i++)
        contender_enter(&run->entrants[i], &clgemm_peer, &run->data, run->recipes[i]);
    for (int i = rows; i < count; i++)
        contender_enter(&run->entrants[i], run->table.peers[i - rows], peer_data, NULL);
    tool_status status = race(run->entrants, count, &run->rules);
    table_add(&run->table, item->text, run->entrants, rows, run->row_count);
    for (int i = 0; i < count; i++) contender_leave(&run->entrants[i]);
    return status;
}

static tool_status time_all(benchmark *run) {
    result_table *table = &run->table;
    table->session = &run->session;
    table->as_csv = tool_option_text(run->arguments, "--csv") != NULL;
    const char *svg = tool_option_text(run->arguments, "--svg");
    if (svg) TOOL_TRY(tool_require_writable(svg));
    TOOL_TRY(choose_clock(run->arguments, &run->session, &run->rules));
    table->uses_device_clock = run->rules.uses_device_clock;
    TOOL_TRY(open_peers(run));
    table_begin(table);
    for (int i = 0; i < run->problems.count; i++) TOOL_TRY(time_problem(run, i));
    table_end(table);
    if (table->csv.failed || table->is_out_of_memory) return TOOL_NO_MEMORY();
    if (svg) TOOL_TRY(write_chart("the table", table->csv.data, svg));
    if (table->failed) return TOOL_FAIL("%d rows failed or gave a wrong result", table->failed);
    return table->timed ? TOOL_OK : TOOL_FAIL("no row could be timed");
}

static tool_status run_benchmark(benchmark *run) {
    const tool_arguments *arguments = run->arguments;
    TOOL_TRY(read_peers(arguments, &run->table));
    TOOL_TRY(tool_option_integer(arguments, "--top", 1, MAX_CANDIDATES, &run->top));
    TOOL_TRY(precompiler_begin(arguments, &run->compiler));
    TOOL_TRY(read_problems(run));
    run->rules = (race_rules){.rounds = 7,
                              .least_rounds = 3,
                              .round_seconds = 6e-3,
                              .effort = TOOL_EFFORT_GLANCE,
                              .times_host = true};
    TOOL_TRY(open_timing(arguments, &run->session, &run->rules, &run->data));
    run->peer_data = run->data;
    TOOL_TRY(read_recipes(run));
    return run->compiler.is_wanted ? compile_all(run) : time_all(run);
}

static tool_status redraw(const tool_arguments *arguments, const char *name) {
    const char *svg = tool_option_text(arguments, "--svg");
    if (!svg || arguments->word_count || arguments->option_count != 2)
        return TOOL_MISUSE("--from goes with --svg, and with nothing else");
    cg_text csv = {0};
    tool_status status = tool_read_file(name, &csv);
    if (status == TOOL_OK) status = write_chart(name, cg_text_string(&csv), svg);
    cg_text_free(&csv);
    return status;
}

static tool_status bench(const tool_arguments *arguments) {
    const char *saved = tool_option_text(arguments, "--from");
    if (saved) return redraw(arguments, saved);
    if (tool_option_text(arguments, "--overhead")) return measure_overhead(arguments);
    if (tool_option_text(arguments, "--ranges")) return measure_ranges(arguments);
    benchmark *run = calloc(1, sizeof *run);
    if (!run) return TOOL_NO_MEMORY();
    run->arguments = arguments;
    tool_status status = run_benchmark(run);
    dataset_free(&run->data);
    dataset_free(&run->peer_data);
    gate_destroy();
    tool_session_close(&run->session);
    tool_problems_free(&run->problems);
    tool_problems_free(&run->peer_problems);
    table_free(&run->table);
    free(run);
    return status;
}

static const tool_option options[] = {
    {"--vs", "PEERS", "any of cublas, cudnn, clblast, openblas and clgemm, joined by commas"},
    {"--peer-words", "WORDS", "give the peers only the shape and type, and these words"},
    {"--top", "N", "a row for each of the N best-ranked entries"},
    CLOCK_OPTION,
    {"--csv", NULL, "print comma-separated values"},
    {"--svg", "FILE", "also draw a chart"},
    {"--from", "CSV", "with --svg: draw saved results, and time nothing"},
    {"--overhead", NULL, "time the host's work instead: enqueueing, selecting and compiling"},
    {"--ranges", NULL, "time a plan for ranges, such as m=1..2048, against a plan for each size"},
    TIMING_OPTIONS,
    PRECOMPILE_OPTIONS,
    {NULL, NULL, NULL}};

const tool_command tool_bench_command = {
    "bench",
    "time problems, alone or against other libraries",
    "[PROBLEM | --file FILE [WORD...]] [OPTION...]",
    "Times each problem in rounds of back-to-back calls, alternating with the peers, on random\n"
    "inputs that rotate through more memory than the cache holds. Every result is checked. The\n"
    "ratio is the peer's median time over ours. On a GPU that is device time; the host's time for\n"
    "a call has a column of its own. --recipe may be repeated, for a row each.\n\n"
    "Examples:\n"
    "  clgemm bench gemm m=4096 n=4096 k=4096 type=f16 --vs cublas\n"
    "  clgemm bench --file workloads/gemm-cpu.txt --vs openblas --svg chart.svg\n"
    "  clgemm bench gemm m=1 n=4096 k=4096 trans=nt type=f16 b_type=u4 b_scale=128x1 \\\n"
    "      --vs cublas --peer-words type=f16\n",
    TOOL_TAKES_DEVICE | TOOL_TAKES_PLANNING | TOOL_TAKES_PROBLEMS,
    options,
    bench};
