// clgemm check: chooses the entries, and the cases and types for each.
#include "check/trial.h"
#include "common/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUICK_CASES = 3, USUAL_CASES = 12, MAX_NAMES = 512 };

typedef struct {
    tool_session session;
    const char *cases, *more; // from --case and --recipe
    bool thorough, verbose, lists, borrows, allows_refusals;
    int budget;        // cases for each entry
    int shard, shards; // this process runs the trials whose number is `shard` modulo `shards`
    int next_trial;
    check_counts total;
} checker;

// One entry's progress.
typedef struct {
    const char *name;
    int uses[CHECK_TYPES];
    int taken;
    check_counts counts;
} entry_state;

// A NULL list stands for every name.
static bool is_wanted(const char *list, const char *name) {
    return !list || tool_names_include(list, name, strlen(name));
}

static tool_status take(checker *c, entry_state *entry, const check_trial *trial) {
    entry->uses[trial->type - check_types]++;
    if (c->next_trial++ % c->shards != c->shard) return TOOL_OK;
    if (c->lists) {
        check_trial_list(trial);
        return TOOL_OK;
    }
    tool_progress("checking %s: %s, %s", entry->name, trial->which->name, trial->type->words);
    return check_trial_run(&c->session, trial, c->verbose, &entry->counts);
}

// The lowest cost is tried next. Types that the entry multiplies natively take turns. The first
// type that it must convert also gets a turn, half as often.
static int cost_of(const entry_state *entry, const check_trial *trial, bool is_first_converted) {
    enum { LAST_RESORT = 1000 };
    int uses = entry->uses[trial->type - check_types];
    if (trial->is_native) return 2 * uses;
    return is_first_converted ? 4 * uses + 1 : LAST_RESORT;
}

static tool_status check_one_case(checker *c, entry_state *entry, const check_case *which) {
    check_trial best = {0};
    int best_cost = 0;
    int converted = 0;
    int types = which->families & CHECK_ATTENTION ? CHECK_ATTENTION_TYPES : CHECK_TYPES;
    for (int t = 0; t < types; t++) {
        check_trial trial = {.which = which, .type = &check_types[t]};
        tool_status status = check_trial_fit(&c->session, entry->name, c->more, &trial);
        if (status == TOOL_UNSUPPORTED) continue;
        TOOL_TRY(status);
        int cost = cost_of(entry, &trial, !trial.is_native && converted++ == 0);
        if (c->thorough && (trial.is_native || converted == 1)) TOOL_TRY(take(c, entry, &trial));
        if (best.which && cost >= best_cost) continue;
        best = trial;
        best_cost = cost;
    }
    entry->taken += best.which != NULL;
    entry->counts.skipped += !best.which && c->shard == 0;
    return best.which && !c->thorough ? take(c, entry, &best) : TOOL_OK;
}

static int count_tried(const check_counts *counts) {
    return counts->passed + counts->failed + counts->refused;
}

// An entry, and whether it is one of attention's.
typedef struct {
    const char *name;
    bool attends;
} listed_entry;

static tool_status check_entry(checker *c, listed_entry listed) {
    const char *name = listed.name;
    entry_state entry = {.name = name};
    double start = tool_seconds();
    for (int i = 0; i < check_case_count && entry.taken < c->budget; i++)
        if (is_wanted(c->cases, check_cases[i].name) &&
            listed.attends == !!(check_cases[i].families & CHECK_ATTENTION))
            TOOL_TRY(check_one_case(c, &entry, &check_cases[i]));
    tool_progress_clear();
    check_counts *counts = &entry.counts;
    bool fits_nothing = c->shards == 1 ? !count_tried(counts) : !entry.taken && c->shard == 0;
    if (fits_nothing && !c->cases && !c->lists) printf("%-24s skipped: %s\n", name, tool_error());
    if (count_tried(counts))
        printf("%-24s %4d passed %4d failed %4d skipped %4d refused %6.1f s\n", name,
               counts->passed, counts->failed, counts->skipped, counts->refused,
               tool_seconds() - start);
    fflush(stdout);
    c->total.passed += counts->passed;
    c->total.failed += counts->failed;
    c->total.skipped += counts->skipped;
    c->total.refused += counts->refused;
    return TOOL_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const listed_entry *)a)->name, ((const listed_entry *)b)->name);
}

static tool_status conclude(const checker *c) {
    const check_counts *total = &c->total;
    if (!c->lists)
        printf("%d passed, %d failed, %d skipped, %d refused on %s\n", total->passed, total->failed,
               total->skipped, total->refused, c->session.device.name);
    if (total->failed) return TOOL_FAIL("%d checks failed", total->failed);
    if (total->refused && !c->allows_refusals)
        return TOOL_FAIL("no result was wrong, but the library refused %d kernel%s on this driver",
                         total->refused, total->refused == 1 ? "" : "s");
    bool ran = c->lists || c->shards > 1 ? c->next_trial : count_tried(total);
    return ran ? TOOL_OK : TOOL_FAIL("no entry takes those cases on this device, so nothing ran");
}

// A ranking lists every entry for its kind of task, whatever the problem.
enum { PRODUCTS, ATTENTION, KINDS };
static const char *const samples[KINDS] = {"gemm m=8 n=8 k=8", "attention queries=8 keys=8 dim=8"};

static tool_status check_entries(checker *c, clgemm_ranking *const *rankings, const char *wanted) {
    const char *names[MAX_NAMES];
    listed_entry entries[MAX_NAMES];
    int count = 0;
    for (int kind = 0; kind < KINDS; kind++) {
        for (int i = 0; i < clgemm_ranking_count(rankings[kind]); i++) {
            if (count == MAX_NAMES) return TOOL_FAIL("the catalog has more than %d entries", count);
            if (!wanted && !c->borrows && !clgemm_ranking_suits_device(rankings[kind], i)) continue;
            names[count] = clgemm_ranking_entry(rankings[kind], i);
            entries[count] = (listed_entry){names[count], kind == ATTENTION};
            count++;
        }
    }
    TOOL_TRY(tool_names_require_known("entry", wanted, names, count));
    qsort(entries, (size_t)count, sizeof *entries, compare_names);
    for (int i = 0; i < count; i++)
        if (is_wanted(wanted, entries[i].name)) TOOL_TRY(check_entry(c, entries[i]));
    return conclude(c);
}

static clgemm_status rank(const tool_session *session, const char *text, clgemm_ranking **ranking) {
    clgemm_problem *problem = NULL;
    clgemm_status status = clgemm_problem_parse(text, &problem);
    if (!status) status = clgemm_ranking_create(session->context, problem, NULL, ranking);
    clgemm_problem_destroy(problem);
    return status;
}

static tool_status read_settings(const tool_arguments *arguments, checker *c) {
    const char *recipe = tool_option_text(arguments, "--recipe");
    bool quick = tool_option_text(arguments, "--quick");
    c->more = recipe ? recipe : "";
    c->cases = tool_option_text(arguments, "--case");
    c->thorough = tool_option_text(arguments, "--thorough");
    c->verbose = tool_option_text(arguments, "--verbose");
    c->lists = tool_option_text(arguments, "--list");
    c->borrows = tool_option_text(arguments, "--all-entries");
    c->allows_refusals = tool_option_text(arguments, "--allow-refused");
    if (quick && c->thorough) return TOOL_MISUSE("give --quick or --thorough, not both");
    if (strstr(c->more, "entry=")) return TOOL_MISUSE("name entries with --entry, not --recipe");
    c->budget = quick ? QUICK_CASES : USUAL_CASES;
    if (c->thorough || c->cases) c->budget = check_case_count;
    const char *names[MAX_NAMES];
    for (int i = 0; i < check_case_count; i++) names[i] = check_cases[i].name;
    TOOL_TRY(tool_names_require_known("case", c->cases, names, check_case_count));
    return tool_option_shard(arguments, &c->shard, &c->shards);
}

static tool_status run(const tool_arguments *arguments) {
    checker c = {0};
    TOOL_TRY(read_settings(arguments, &c));
    TOOL_TRY(tool_session_open(arguments, &c.session));
    clgemm_ranking *rankings[KINDS] = {NULL};
    clgemm_status made = clgemm_options_set_fallback(c.session.options, false);
    for (int kind = 0; kind < KINDS && !made; kind++)
        made = rank(&c.session, samples[kind], &rankings[kind]);
    tool_status status = tool_library(made);
    if (status == TOOL_OK)
        status = check_entries(&c, rankings, tool_option_text(arguments, "--entry"));
    for (int kind = 0; kind < KINDS; kind++) clgemm_ranking_destroy(rankings[kind]);
    tool_session_close(&c.session);
    return status;
}

static const tool_option options[] = {
    {"--entry", "NAME,...", "only these entries, even those meant for other devices"},
    {"--all-entries", NULL, "also the entries for other devices, where this one can run them"},
    {"--allow-refused", NULL,
     "succeed if the library refused kernels, but none gave a wrong result"},
    {"--case", "NAME,...", "only these cases; `--list --thorough` shows their names"},
    {"--quick", NULL, "3 cases for each entry, instead of 12"},
    {"--thorough", NULL, "every case, in each type that the entry multiplies"},
    {"--shard", "I/N", "every Nth case, for N processes side by side, or as a sample"},
    {"--list", NULL, "print the problems and recipes, and run nothing"},
    {"--verbose", NULL, "print each problem before it runs, and why any is skipped"},
    {0}};

const tool_command tool_check_command = {
    .name = "check",
    .summary = "test every kernel that suits the device",
    .usage = "[OPTION...]",
    .help = "Forces each catalog entry through sizes at the edges of its own tile, with\n"
            "fallbacks forbidden, and compares the results with a reference on the host. Each\n"
            "case compiles a kernel, so the first run takes minutes. What follows FAIL on a line\n"
            "can be given to `clgemm run --guard`. REFUSED marks a kernel that the library itself\n"
            "keeps from this driver; without a forced recipe, it takes another.\n\n"
            "Examples:\n"
            "  clgemm check --quick\n"
            "  clgemm check --entry fma-64x64 --case split,odd\n"
            "  seq 8 | xargs -P 8 -I{} clgemm check --shard {}/8\n",
    .takes = TOOL_TAKES_DEVICE | TOOL_TAKES_PLANNING,
    .options = options,
    .run = run};
