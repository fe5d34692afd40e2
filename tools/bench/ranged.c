#include "bench/ranged.h"

#include "base/integers.h"
#include "bench/programs.h"
#include "bench/recipes.h"
#include "bench/setup.h"
#include "cache/ranges.h"
#include "peers/gate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES_IN_OCTAVE = 2, PICKS = 64, EXACT = 0, RANGED = 1 };

// One call to a plan for ranges.
typedef struct {
    int64_t values[TOOL_MAX_RANGES];
    clgemm_arg args[TOOL_MAX_RANGES];
    char words[128];
    clgemm_problem *problem; // the same work, for an exact plan
} sample;

typedef struct {
    tool_ranged_problems list;
    tool_session session;
    race_rules rules;
    dataset data;
    precompiler compiler;
    ratio_list all;
    int failed;

    // Of the problem in hand.
    const tool_problem *most;
    const tool_ranges *ranges;
    clgemm_plan *plan;
    ratio_list ratios;
} comparison;

// The samples lie evenly on a logarithmic scale, so every other one is no multiple of any tile.
static int count_samples(const tool_ranges *ranges) {
    double octaves = 0;
    for (const tool_range *item = ranges->items; item < ranges->items + ranges->count; item++)
        octaves = fmax(octaves, log2((double)item->most / (double)item->range.least));
    return 1 + (int)ceil(SAMPLES_IN_OCTAVE * octaves);
}

// All sizes grow together, as `share` goes from 0 to 1. They are rounded up to multiples of `unit`.
static void place_sample(const tool_ranges *ranges, double share, int64_t unit, sample *s) {
    size_t length = 0;
    for (int i = 0; i < ranges->count; i++) {
        const tool_range *item = &ranges->items[i];
        double least = (double)item->range.least;
        int64_t value = llround(least * pow((double)item->most / least, share));
        s->values[i] = cg_min(cg_round_up(value, unit), item->most);
        s->args[i] = clgemm_arg_integer((clgemm_role)item->range.size, (uint64_t)s->values[i]);
        snprintf(s->words + length, sizeof s->words - length, " %s=%" PRId64 "%s", item->key,
                 s->values[i], item->rest);
        length = strlen(s->words);
    }
}

// A plan for ranges keeps the strides of its greatest sizes. A batch of 1 leaves a problem without
// that dimension, so dimensions pair from the last.
static tool_status take_strides(const clgemm_problem *most, clgemm_problem *problem) {
    tool_model whole;
    tool_model part;
    TOOL_TRY(tool_model_describe(most, &whole));
    TOOL_TRY(tool_model_describe(problem, &part));
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const tool_tensor *tensor = &part.tensors[slot];
        const int64_t *strides = whole.tensors[slot].strides + whole.rank - part.rank;
        bool differs = false;
        for (int d = 0; tensor->type && d < part.rank; d++)
            differs |= tensor->sizes[d] > 1 && tensor->strides[d] != strides[d];
        if (differs)
            TOOL_TRY(tool_library(clgemm_problem_set_tensor(problem, tensor->role, tensor->type,
                                                            part.rank, tensor->sizes, strides)));
    }
    return TOOL_OK;
}

// Sizes grow to whole blocks where the problem needs that. The caller destroys the sample's problem
// whatever the status.
static tool_status make_sample(const comparison *run, double share, sample *s) {
    enum { LONGEST_BLOCK = 256 };
    clgemm_status status = CLGEMM_INVALID;
    for (int64_t unit = 1; unit <= LONGEST_BLOCK && status == CLGEMM_INVALID; unit *= 2) {
        cg_text text = {0};
        place_sample(run->ranges, share, unit, s);
        cg_text_format(&text, "%s%s", run->most->text, s->words);
        if (text.failed) {
            cg_text_free(&text);
            return TOOL_NO_MEMORY();
        }
        status = clgemm_problem_parse(text.data, &s->problem);
        cg_text_free(&text);
    }
    TOOL_TRY(tool_library(status));
    return take_strides(run->most->problem, s->problem);
}

static void print_row(comparison *run, const sample *s, const contender *pair) {
    printf("%-26s", s->words);
    for (int i = EXACT; i <= RANGED; i++) {
        if (pair[i].outcome == RACE_TIMED) continue;
        char note[2 * NOTE_BYTES];
        contender_note(&pair[i], note);
        printf(" %s plan %s\n", i == EXACT ? "exact" : "range's", note);
        run->failed++;
        return;
    }
    char brief[BRIEF_BYTES];
    double ratio = pair[EXACT].seconds / pair[RANGED].seconds;
    brief_recipe(clgemm_plan_recipe(plan_of_job(&pair[EXACT].job)), NULL, brief);
    printf(" %10.1f %10.1f %6.3f %7.2f %7.2f  %s\n", 1e6 * pair[EXACT].seconds,
           1e6 * pair[RANGED].seconds, ratio, 1e6 * pair[EXACT].host_seconds,
           1e6 * pair[RANGED].host_seconds, brief);
    run->failed += !ratios_add(&run->ratios, ratio) || !ratios_add(&run->all, ratio);
}

static tool_status time_sample(comparison *run, const sample *s) {
    contender pair[2];
    dataset_begin(&run->data, s->problem);
    contender_enter(&pair[EXACT], &clgemm_peer, &run->data, NULL);
    contender_enter(&pair[RANGED], &clgemm_peer, &run->data, NULL);
    if (pair[RANGED].outcome == RACE_READY)
        lend_plan_to_job(&pair[RANGED].job, run->plan, s->args, run->ranges->count);
    tool_status status = race(pair, CG_COUNT(pair), &run->rules);
    if (status == TOOL_OK) print_row(run, s, pair);
    fflush(stdout);
    for (int i = EXACT; i <= RANGED; i++) contender_leave(&pair[i]);
    dataset_begin(&run->data, NULL);
    return status;
}

static tool_status compile_sample(comparison *run, const sample *s) {
    precompile(&run->compiler, &run->session, s->problem, NULL);
    return TOOL_OK;
}

static tool_status for_each_sample(comparison *run,
                                   tool_status (*use)(comparison *, const sample *)) {
    int count = count_samples(run->ranges);
    sample last = {0};
    for (int i = 0; i < count; i++) {
        sample s = {0};
        tool_status status = make_sample(run, i ? (double)i / (count - 1) : 0, &s);
        if (status == TOOL_OK && strcmp(s.words, last.words) != 0) status = use(run, &s);
        clgemm_problem_destroy(s.problem);
        TOOL_TRY(status);
        last = s;
    }
    return TOOL_OK;
}

// Without buffers a call is refused just after it has picked its kernel, so this leaves out the
// driver. Each round makes PICKS calls, which take turns among the first `count` samples. The best
// round counts, since other work on the host can only add time.
static double refusal_seconds(const comparison *run, const sample *calls, int count, int rounds) {
    double best = HUGE_VAL;
    for (int round = 0; round < rounds; round++) {
        double start = tool_seconds();
        for (int i = 0; i < PICKS; i++)
            clgemm_plan_enqueue(run->plan, run->session.queue, calls[i % count].args,
                                (size_t)run->ranges->count, 0, NULL, NULL);
        best = fmin(best, (tool_seconds() - start) / PICKS);
    }
    return best;
}

// What a call pays for having other sizes than the one before. The sizes come from the upper half
// of the scale, where they differ.
static tool_status print_picks(const comparison *run) {
    enum { ROUNDS = 50, STRIDE = 27 }; // the stride puts neighbouring calls far apart
    sample calls[PICKS] = {0};
    for (int i = 0; i < PICKS; i++) {
        tool_status status = make_sample(run, 1 - (i * STRIDE % PICKS) / (2.0 * PICKS), &calls[i]);
        clgemm_problem_destroy(calls[i].problem);
        TOOL_TRY(status);
    }
    double same = refusal_seconds(run, calls, 1, ROUNDS);
    double first = refusal_seconds(run, calls, PICKS, 1);
    double again = refusal_seconds(run, calls, PICKS, ROUNDS);
    printf("a change of sizes adds %.0f ns to a call, or %.0f ns if they are new\n",
           1e9 * fmax(again - same, 0), 1e9 * fmax(first - same, 0));
    return TOOL_OK;
}

static void print_summary(const char *subject, ratio_list *ratios) {
    if (!ratios->count) return;
    ratio_summary summary = ratios_summarise(ratios);
    printf("%s: geometric mean %.3f, median %.3f, worst %.3f\n\n", subject, summary.geometric_mean,
           summary.median, summary.worst);
}

static tool_status time_range(comparison *run) {
    double start = tool_seconds();
    TOOL_TRY(tool_library(tool_plan_ranges(&run->session, run->most, run->ranges, &run->plan)));
    printf("%s\nplanning took %.0f ms\n", run->most->text, 1e3 * (tool_seconds() - start));
    TOOL_TRY(print_picks(run));
    printf("%-26s %10s %10s %6s %15s  %s\n", " sizes", "exact us", "range us", "ratio",
           "host us of each", "the exact plan's kernel");
    run->ratios.count = 0;
    TOOL_TRY(for_each_sample(run, time_sample));
    print_summary("this range", &run->ratios);
    return TOOL_OK;
}

static tool_status compile_range(comparison *run, int index) {
    TOOL_TRY(for_each_sample(run, compile_sample));
    if (index % run->compiler.shards != run->compiler.shard) return TOOL_OK;
    return tool_library(tool_plan_ranges(&run->session, run->most, run->ranges, &run->plan));
}

static tool_status compare_all(comparison *run) {
    for (int i = 0; i < run->list.count; i++) {
        run->most = &run->list.problems.items[i];
        run->ranges = &run->list.ranges[i];
        if (!run->ranges->count)
            return TOOL_MISUSE("'%s' has no range, such as m=1..2048", run->most->text);
        tool_status status = run->compiler.is_wanted ? compile_range(run, i) : time_range(run);
        clgemm_plan_destroy(run->plan);
        run->plan = NULL;
        TOOL_TRY(status);
    }
    if (run->compiler.is_wanted) return precompiler_end(&run->compiler);
    if (run->list.count > 1) print_summary("all ranges", &run->all);
    return run->failed ? TOOL_FAIL("%d rows failed or gave a wrong result", run->failed) : TOOL_OK;
}

static tool_status open_and_compare(const tool_arguments *arguments, comparison *run) {
    static const char *const others[] = {"--vs",  "--peer-words", "--top",
                                         "--csv", "--svg",        "--recipe"};
    for (int i = 0; i < CG_COUNT(others); i++)
        if (tool_option_text(arguments, others[i]))
            return TOOL_MISUSE("%s does not go with --ranges", others[i]);
    TOOL_TRY(precompiler_begin(arguments, &run->compiler));
    TOOL_TRY(tool_ranged_problems_read(arguments, &run->list));
    run->rules = (race_rules){.rounds = 5,
                              .least_rounds = 3,
                              .round_seconds = 3e-3,
                              .effort = TOOL_EFFORT_GLANCE,
                              .times_host = true};
    TOOL_TRY(open_timing(arguments, &run->session, &run->rules, &run->data));
    if (!run->compiler.is_wanted) TOOL_TRY(choose_clock(arguments, &run->session, &run->rules));
    return compare_all(run);
}

tool_status measure_ranges(const tool_arguments *arguments) {
    comparison *run = calloc(1, sizeof *run);
    if (!run) return TOOL_NO_MEMORY();
    tool_status status = open_and_compare(arguments, run);
    dataset_free(&run->data);
    gate_destroy();
    tool_session_close(&run->session);
    tool_ranged_problems_free(&run->list);
    free(run->ratios.values);
    free(run->all.values);
    free(run);
    return status;
}
