// clgemm sweep: searches ordinary problems for those that run far below their limit.
#include "bench/csv.h"
#include "bench/interrupts.h"
#include "bench/programs.h"
#include "bench/setup.h"
#include "peers/gate.h"
#include "sweep/findings.h"
#include "sweep/ordinary.h"

#include <stdio.h>
#include <stdlib.h>

// A call cannot be stopped, so none is started that is predicted to take this many times the bound.
enum { MOST_OVERRUN = 4 };

static const double slow_compilation_seconds = 5;

typedef struct {
    const tool_arguments *arguments;
    const char *recipe;
    tool_session session;
    race_rules rules;
    dataset data;
    tool_problems problems;
    device_rates rates;
    precompiler compiler;
    finding_list findings;
} sweep;

static tool_status gather_problems(sweep *run) {
    static const char *const of_drawing[] = {"--seed", "--count", "--kinds", "--types"};
    const tool_arguments *arguments = run->arguments;
    bool is_given = arguments->word_count || tool_option_text(arguments, "--file");
    for (int i = 0; is_given && i < CG_COUNT(of_drawing); i++)
        if (tool_option_text(arguments, of_drawing[i]))
            return TOOL_MISUSE("%s is for drawn problems, not for given ones", of_drawing[i]);
    work_bounds bounds;
    TOOL_TRY(bounds_read(arguments, &run->session, &bounds));
    TOOL_TRY(is_given ? tool_problems_read(arguments, &run->problems)
                      : draw_ordinary_problems(arguments, &bounds, &run->problems));
    unsigned wanted = 0;
    for (int i = 0; i < run->problems.count; i++) {
        tool_model model;
        TOOL_TRY(tool_model_describe(run->problems.items[i].problem, &model));
        wanted |= rates_of(&model);
    }
    return rates_add_probes(&bounds, wanted, &run->rates);
}

static tool_status print_compilation(const sweep *run, const char *problem, double seconds) {
    cg_text row = {0};
    if (run->findings.as_csv) {
        csv_add_text(&row, problem);
        cg_text_format(&row, ",%.3f", seconds);
    } else {
        cg_text_format(&row, "%7.2f s  %s", seconds, problem);
    }
    bool is_whole = !row.failed;
    if (is_whole) puts(row.data);
    fflush(stdout);
    cg_text_free(&row);
    return is_whole ? TOOL_OK : TOOL_NO_MEMORY();
}

// Drawn problems seldom share a program, so the shards simply take them in turn, after the probes.
static tool_status compile_share(sweep *run) {
    precompiler *compiler = &run->compiler;
    const tool_problems *probes = &run->rates.probes;
    int slow = 0;
    if (run->findings.as_csv) puts("problem,compile_seconds");
    for (int i = compiler->shard; i < probes->count + run->problems.count; i += compiler->shards) {
        bool is_probe = i < probes->count;
        const tool_problem *item =
            is_probe ? &probes->items[i] : &run->problems.items[i - probes->count];
        tool_progress("compiling %s", item->text);
        double seconds =
            precompile_plan(compiler, &run->session, item->problem, is_probe ? NULL : run->recipe);
        slow += seconds > slow_compilation_seconds;
        TOOL_TRY(print_compilation(run, item->text, seconds));
    }
    fprintf(run->findings.as_csv ? stderr : stdout, "# compiled %d plans; %d took over %g s\n",
            compiler->compiled, slow, slow_compilation_seconds);
    return compiler->failed ? TOOL_FAIL("%d plans did not build", compiler->failed) : TOOL_OK;
}

// If this fails, so does planning, which then gives the reason.
static void predict(const sweep *run, const clgemm_problem *problem, finding *found) {
    const clgemm_options *options = NULL;
    clgemm_ranking *ranking = NULL;
    if (options_forcing(&run->session, run->recipe, &options) != TOOL_OK ||
        clgemm_ranking_create(run->session.context, problem, options, &ranking) != CLGEMM_SUCCESS)
        return;
    found->predicted_seconds = 1e-9 * clgemm_ranking_nanoseconds(ranking, 0);
    brief_recipe(clgemm_ranking_recipe(ranking, 0), NULL, found->recipe);
    clgemm_ranking_destroy(ranking);
}

static void record_outcome(const contender *entrant, finding *found) {
    contender_note(entrant, found->note);
    if (entrant->outcome != RACE_TIMED) {
        found->kind = entrant->outcome == RACE_REFUSED ? FOUND_REFUSED : FOUND_FAULT;
        return;
    }
    found->seconds = entrant->seconds;
    brief_recipe(clgemm_plan_recipe(plan_of_job(&entrant->job)), NULL, found->recipe);
}

// Adds a finding, unless the time ran out first.
static tool_status time_problem(sweep *run, const tool_problem *item) {
    tool_model model;
    TOOL_TRY(tool_model_describe(item->problem, &model));
    finding found = {.problem = item->text, .limit = limit_of(&run->rates, &model)};
    predict(run, item->problem, &found);
    if (found.predicted_seconds > MOST_OVERRUN * run->rules.most_seconds) {
        found.kind = FOUND_TOO_SLOW;
        found.seconds = found.predicted_seconds;
        snprintf(found.note, sizeof found.note, "not run: the time is the predicted one");
        return findings_add(&run->findings, &found);
    }
    contender entrant;
    dataset_begin(&run->data, item->problem);
    double start = tool_seconds();
    contender_enter(&entrant, &clgemm_peer, &run->data, run->recipe);
    found.planning_seconds = tool_seconds() - start;
    tool_status status = race(&entrant, 1, &run->rules);
    if (entrant.outcome != RACE_READY) {
        record_outcome(&entrant, &found);
        if (findings_add(&run->findings, &found) != TOOL_OK) status = TOOL_FAILED;
    }
    contender_leave(&entrant);
    return status;
}

static tool_status time_all(sweep *run) {
    const tool_arguments *arguments = run->arguments;
    double seconds = 600;
    double problem_ms = run->session.device.type & CL_DEVICE_TYPE_CPU ? 5000 : 500;
    int64_t listed = 20;
    TOOL_TRY(tool_option_real(arguments, "--seconds", 0.001, 1e6, &seconds));
    TOOL_TRY(tool_option_real(arguments, "--problem-ms", 0.001, 1e7, &problem_ms));
    TOOL_TRY(tool_option_integer(arguments, "--worst", 0, INT32_MAX, &listed));
    run->findings.listed = (int)listed;
    run->findings.items = calloc((size_t)run->problems.count, sizeof(finding));
    if (!run->findings.items) return TOOL_NO_MEMORY();
    double deadline = tool_seconds() + seconds;
    TOOL_TRY(choose_clock(arguments, &run->session, &run->rules));
    TOOL_TRY(rates_measure(&run->data, &run->rules, &run->rates));
    run->rules.deadline = deadline;
    run->rules.most_seconds = 1e-3 * problem_ms;
    catch_interrupts();
    findings_begin(&run->findings, &run->session, &run->rules, &run->rates);
    tool_status status = TOOL_OK;
    for (int i = 0; i < run->problems.count && status == TOOL_OK; i++) {
        if (was_interrupted() || tool_seconds() > deadline) break;
        tool_progress("%d of %d: %s", i + 1, run->problems.count, run->problems.items[i].text);
        status = time_problem(run, &run->problems.items[i]);
    }
    // What was found before the device stopped working is still worth its summary.
    if (status != TOOL_OK) fprintf(stderr, "clgemm: %s\n", tool_error());
    TOOL_TRY(findings_end(&run->findings, run->problems.count));
    return status;
}

static tool_status run_sweep(sweep *run) {
    const tool_arguments *arguments = run->arguments;
    bool is_listing = tool_option_text(arguments, "--list") != NULL;
    if (!is_listing && tool_option_text(arguments, "--profile"))
        return TOOL_MISUSE("--profile goes with --list");
    run->recipe = tool_option_text(arguments, "--recipe");
    run->findings.as_csv = tool_option_text(arguments, "--csv") != NULL;
    run->rules = (race_rules){.rounds = 3,
                              .least_rounds = 3,
                              .round_seconds = 1.5e-3,
                              .effort = TOOL_EFFORT_GLANCE / 4,
                              .times_host = true};
    TOOL_TRY(precompiler_begin(arguments, &run->compiler));
    TOOL_TRY(open_timing(arguments, &run->session, &run->rules, &run->data));
    const clgemm_options *forcing = NULL;
    if (options_forcing(&run->session, run->recipe, &forcing) != TOOL_OK) return TOOL_USAGE;
    TOOL_TRY(gather_problems(run));
    if (!is_listing) return run->compiler.is_wanted ? compile_share(run) : time_all(run);
    for (int i = 0; i < run->problems.count; i++) puts(run->problems.items[i].text);
    return TOOL_OK;
}

static tool_status sweep_problems(const tool_arguments *arguments) {
    sweep *run = calloc(1, sizeof *run);
    if (!run) return TOOL_NO_MEMORY();
    run->arguments = arguments;
    tool_status status = run_sweep(run);
    dataset_free(&run->data);
    gate_destroy();
    precompiler_free(&run->compiler);
    tool_session_close(&run->session);
    tool_problems_free(&run->problems);
    tool_problems_free(&run->rates.probes);
    free(run->findings.items);
    free(run);
    return status;
}

static const tool_option options[] = {
    {"--seed", "N", "which problems to draw; 1 by default"},
    {"--count", "N", "how many; 300 by default"},
    {"--kinds", "KINDS",
     "only these, joined by commas: gemm, conv, attention, experts, level3, ..."},
    {"--types", "TYPES", "only these: f16, bf16, f32, f64, c64, int8, fp8, weights, blocks, ..."},
    {"--shrink", "FACTOR", "give each problem this many times less work, for a slow device"},
    {"--list", NULL, "print the problems as a workload, and time nothing"},
    {"--seconds", "S", "start no problem after this time; 600 by default"},
    {"--problem-ms", "MS", "the time for one problem; 500 by default, and on a CPU 5000"},
    {"--worst", "N", "how many problems each list shows; 20 by default"},
    {"--csv", NULL, "print a row for each problem, and the rest to standard error"},
    CLOCK_OPTION,
    TIMING_OPTIONS,
    PRECOMPILE_OPTIONS,
    {NULL, NULL, NULL}};

const tool_command tool_sweep_command = {
    .name = "sweep",
    .summary = "search random problems for those that run far below their limit",
    .usage = "[PROBLEM | --file FILE [WORD...]] [OPTION...]",
    .help =
        "Draws ordinary problems of every type, layout and shape, times them and checks their\n"
        "results. Lists those furthest from their limit, which is set by the device's measured\n"
        "rates of memory and arithmetic, and those furthest over their predicted time. With\n"
        "--compile-only, it prints the time that each problem's programs took to compile.\n\n"
        "Examples:\n"
        "  clgemm sweep --seed 7 --count 100\n"
        "  clgemm sweep --file workloads/cliffs-gemm.txt\n"
        "  clgemm sweep --list --kinds conv --types f16,int8 --profile nvidia-h100\n",
    .takes = TOOL_TAKES_DEVICE | TOOL_TAKES_PROFILE | TOOL_TAKES_PLANNING | TOOL_TAKES_PROBLEMS,
    .options = options,
    .run = sweep_problems};
