// clgemm tune: finds the fastest recipe for each of the user's problems, and records it.
#include "tune/overlay.h"
#include "tune/search.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_RIVALS = 3, FINAL_ROUNDS = 7, MOST_HEATS = MAX_COMPILERS };

static const double margin = 1.02; // a smaller gain is not told from noise

typedef struct {
    tool_problems problems;
    overlay_file overlay;
    testbed bed;
    search *searches;
    bool is_out_of_time;
    int heat_count;
    heat heats[MOST_HEATS];
    search *owners[MOST_HEATS];
} tuning;

static bool has_gained(const search *state) { return state->winner.recipe[0]; }

// If the first trial has no time, it was wrong or did not run, so any right result beats it.
static bool beats(const trial *rival, const trial *holder) {
    return rival->seconds > 0 &&
           (holder->seconds == 0 || margin * rival->seconds < holder->seconds);
}

static tool_status crown(const tuning *run, search *state, const heat *final) {
    const trial *rival = &final->trials[1];
    double usual_seconds = final->trials[final->count == 3 ? 2 : 0].seconds;
    char remark[64];
    snprintf(remark, sizeof remark, "%.1f us", 1e6 * rival->seconds);
    tool_status status = overlay_record(&run->overlay, &run->bed.session, final->problem,
                                        rival->candidate.recipe, remark);
    if (status != TOOL_OK) return status == TOOL_UNSUPPORTED ? TOOL_OK : status;
    state->winner = rival->candidate;
    state->winner_seconds = rival->seconds;
    state->usual_seconds = usual_seconds;
    return TOOL_OK;
}

// The best of many short timings is partly luck, so a rival must win a second, longer race.
static tool_status hold_final(tuning *run, search *state, const heat *done) {
    const trial *rival = NULL;
    for (const trial *each = done->trials + 1; each < done->trials + done->count; each++)
        if (beats(each, done->trials) && (!rival || each->seconds < rival->seconds)) rival = each;
    if (!rival) return TOOL_OK;
    heat final = {done->text, done->problem, 2, {done->trials[0], *rival}};
    if (has_gained(state) && state->usual_seconds > 0)
        final.trials[final.count++] = (trial){.candidate = state->usual, .is_built = true};
    final.trials[0].is_built = done->trials[0].seconds > 0;
    race_rules rules = run->bed.rules;
    if (rules.rounds < FINAL_ROUNDS) rules.rounds = FINAL_ROUNDS;
    rules.effort = TOOL_EFFORT_CAREFUL / 4;
    rules.deadline = 0;
    TOOL_TRY(testbed_time(&run->bed, &final, &rules));
    bool is_fair = final.trials[0].seconds > 0 || !was_interrupted();
    return is_fair && beats(&final.trials[1], final.trials) ? crown(run, state, &final) : TOOL_OK;
}

static tool_status run_heat(tuning *run, search *state, heat *which) {
    testbed *bed = &run->bed;
    tool_progress("%.0f s left: timing %s", bed->deadline - tool_seconds(), which->text);
    int before = bed->timed;
    TOOL_TRY(testbed_time(bed, which, &bed->rules));
    if (bed->timed == before) return TOOL_OK;
    state->timed += bed->timed - before - (state->timed && which->trials[0].seconds > 0);
    if (!has_gained(state) && which->trials[0].seconds > 0)
        state->usual_seconds = state->winner_seconds = which->trials[0].seconds;
    if (!was_interrupted()) TOOL_TRY(hold_final(run, state, which));
    tool_progress_clear();
    fprintf(stderr, "%4.0f s  %s: %d timed, best %.1f us\n", tool_seconds() - bed->start,
            which->text, state->timed, 1e6 * state->winner_seconds);
    return TOOL_OK;
}

static tool_status run_heats(tuning *run) {
    testbed *bed = &run->bed;
    char label[32];
    bool is_whole = true;
    snprintf(label, sizeof label, "%.0f s left", bed->deadline - tool_seconds());
    TOOL_TRY(testbed_build(bed, run->heats, run->heat_count, label, &is_whole));
    for (int i = 0; i < run->heat_count && testbed_has_time(bed); i++) {
        const trial *holder = run->heats[i].trials;
        if (holder->is_built || program_set_has(&bed->broken, holder->program))
            TOOL_TRY(run_heat(run, run->owners[i], &run->heats[i]));
    }
    run->heat_count = 0;
    run->is_out_of_time = !is_whole || !testbed_has_time(bed);
    return TOOL_OK;
}

// A heat is lost if the budget ends in it, so it should take a small share of what is left.
static int affordable(const tuning *run, const search *state, int rivals) {
    double each = (2 + 2 * run->bed.rules.least_rounds) * state->winner_seconds;
    double seconds = (run->bed.deadline - tool_seconds()) / 4;
    return each * rivals <= seconds ? rivals : (int)fmax(seconds / each, 1);
}

// Gives every problem a heat, in batches that keep the compilers busy.
static tool_status run_stage(tuning *run, int rivals, bool *has_tried) {
    int trials = 0;
    *has_tried = false;
    for (int i = 0; i < run->problems.count && !run->is_out_of_time; i++) {
        search *state = run->owners[run->heat_count] = &run->searches[i];
        heat *next = &run->heats[run->heat_count];
        TOOL_TRY(search_next(state, &run->bed.session, affordable(run, state, rivals), next));
        *has_tried |= next->count > 0;
        run->heat_count += next->count > 0;
        trials += next->count;
        if (run->heat_count < MOST_HEATS && trials < 2 * run->bed.compilers.count) continue;
        TOOL_TRY(run_heats(run));
        trials = 0;
    }
    return run->heat_count ? run_heats(run) : TOOL_OK;
}

// Each stage tries more than the last, so a short budget is spread over all the problems.
static tool_status run_stages(tuning *run) {
    int rivals = run->bed.compilers.count / run->problems.count - 1;
    if (rivals < FIRST_RIVALS) rivals = FIRST_RIVALS;
    for (bool has_tried = true; has_tried && !run->is_out_of_time;) {
        TOOL_TRY(run_stage(run, rivals, &has_tried));
        if (rivals < MAX_TRIALS) rivals += rivals / 2;
    }
    return TOOL_OK;
}

// Gives the number of problems that were timed.
static int print_results(const tuning *run) {
    int timed = 0;
    int gains = 0;
    tool_progress_clear();
    printf("%10s %10s %6s %6s  problem | recipe\n", "before, us", "after, us", "ratio", "timed");
    for (const search *each = run->searches; each < run->searches + run->problems.count; each++) {
        if (each->winner_seconds == 0)
            printf("%35s  %s | not timed\n", "", each->problem->text);
        else if (each->usual_seconds == 0)
            printf("%10s %10.1f %6s", "failed", 1e6 * each->winner_seconds, "");
        else
            printf("%10.1f %10.1f %6.2f", 1e6 * each->usual_seconds, 1e6 * each->winner_seconds,
                   each->usual_seconds / each->winner_seconds);
        if (each->winner_seconds > 0)
            printf(" %6d  %s | %s%s\n", each->timed, each->problem->text, each->winner.brief,
                   has_gained(each) ? "" : " (as before)");
        timed += each->winner_seconds > 0;
        gains += has_gained(each);
    }
    const char *ending = run->is_out_of_time ? "The budget ended" : "Every candidate was tried";
    printf("%s. Recipes recorded in %s: %d.\n", was_interrupted() ? "Interrupted" : ending,
           run->overlay.path.data, gains);
    if (!run->overlay.is_in_use) printf("To use that file, set CLGEMM_CATALOG to its path.\n");
    return timed;
}

// What cannot run is the user's mistake, and is better known before the budget is spent.
static tool_status require_runnable(const tuning *run) {
    for (int i = 0; i < run->problems.count; i++) {
        const tool_problem *each = &run->problems.items[i];
        uint64_t hash = 0;
        if (hash_program(&run->bed.session, each->problem, NULL, &hash) != TOOL_OK)
            return TOOL_FAIL("cannot tune %s: %s", each->text, tool_error());
    }
    return TOOL_OK;
}

static tool_status tune_on_device(tuning *run) {
    TOOL_TRY(require_runnable(run));
    tool_status status = run_stages(run);
    int timed = print_results(run);
    TOOL_TRY(status);
    if (run->bed.faults)
        return TOOL_FAIL("%d candidates failed or were wrong, and were left out", run->bed.faults);
    return timed ? TOOL_OK : testbed_nothing_timed();
}

static tool_status run_tuning(const tool_arguments *arguments, tuning *run) {
    static const race_rules rules = {
        .rounds = 3, .least_rounds = 2, .round_seconds = 2e-3, .effort = TOOL_EFFORT_GLANCE / 4};
    TOOL_TRY(tool_problems_read(arguments, &run->problems));
    run->searches = calloc((size_t)run->problems.count, sizeof *run->searches);
    if (!run->searches) return TOOL_NO_MEMORY();
    for (int i = 0; i < run->problems.count; i++)
        run->searches[i].problem = &run->problems.items[i];
    double seconds = 60;
    TOOL_TRY(testbed_read_budget(arguments, &seconds));
    TOOL_TRY(overlay_open(tool_option_text(arguments, "-o"), &run->overlay));
    TOOL_TRY(testbed_open(arguments, rules, seconds, &run->bed));
    tool_status status = tune_on_device(run);
    testbed_close(&run->bed);
    return status;
}

static tool_status tune(const tool_arguments *arguments) {
    tuning *run = calloc(1, sizeof *run);
    if (!run) return TOOL_NO_MEMORY();
    tool_status status = run_tuning(arguments, run);
    for (int i = 0; run->searches && i < run->problems.count; i++) search_free(&run->searches[i]);
    free(run->searches);
    overlay_close(&run->overlay);
    tool_problems_free(&run->problems);
    free(run);
    return status;
}

static const tool_option options[] = {
    {"--seconds", "S", "the time budget for all the problems, compiling included; by default 60"},
    {"-o", "FILE", "the overlay to add to; by default, the one that the library reads"},
    TESTBED_OPTIONS,
    {0}};

const tool_command tool_tune_command = {
    .name = "tune",
    .summary = "find the fastest kernels for your own problems",
    .usage = "PROBLEM | --file FILE [WORD...] [OPTION...]",
    .help = "Optional: the library chooses well without it. Times other recipes against the\n"
            "library's choice, checks each result, and records any that is faster in an overlay\n"
            "catalog, which programs read when they next start. Each is saved as it is found, so\n"
            "Ctrl-C loses nothing. A record holds for exactly that problem on that device.\n\n"
            "Examples:\n"
            "  clgemm tune gemm m=35 n=8457 k=2560 type=f16\n"
            "  clgemm tune --file layers.txt type=f16 --seconds 600 -o tuned.txt\n",
    .takes = TOOL_TAKES_DEVICE | TOOL_TAKES_PROBLEMS,
    .options = options,
    .run = tune};
