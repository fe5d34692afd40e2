#include "tune/testbed.h"

#include "peers/gate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tool_status require_free_choice(void) {
    const char *recipe = getenv("CLGEMM_RECIPE");
    return recipe && *recipe ? TOOL_MISUSE("CLGEMM_RECIPE leaves the selector no choice; unset it")
                             : TOOL_OK;
}

tool_status testbed_read_budget(const tool_arguments *arguments, double *seconds) {
    TOOL_TRY(require_free_choice());
    return tool_option_real(arguments, "--seconds", 0.1, 1e6, seconds);
}

tool_status testbed_open(const tool_arguments *arguments, race_rules rules, double seconds,
                         testbed *bed) {
    *bed = (testbed){.rules = rules, .start = tool_seconds()};
    TOOL_TRY(testbed_read_budget(arguments, &seconds));
    bed->rules.deadline = bed->deadline = bed->start + seconds;
    TOOL_TRY(compilers_start(arguments, &bed->compilers));
    catch_interrupts();
    tool_status status = open_timing(arguments, &bed->session, &bed->rules, &bed->data);
    // Some drivers install handlers of their own as they load.
    catch_interrupts();
    if (status != TOOL_OK) {
        compilers_stop(&bed->compilers);
        return status;
    }
    compilers_suit(&bed->compilers, &bed->session.device);
    // The self-check is not needed, since every timed result is checked against the reference.
    clgemm_options_set_self_check(bed->session.options, CLGEMM_CHECK_NONE);
    if (tool_option_text(arguments, "--clock"))
        status = choose_clock(arguments, &bed->session, &bed->rules);
    if (status != TOOL_OK) testbed_close(bed);
    return status;
}

void testbed_close(testbed *bed) {
    compilers_stop(&bed->compilers);
    dataset_free(&bed->data);
    gate_destroy();
    tool_session_close(&bed->session);
    program_set_free(&bed->built);
    program_set_free(&bed->broken);
    cg_text_free(&bed->fault_lines);
}

bool testbed_has_time(const testbed *bed) {
    return !was_interrupted() && tool_seconds() < bed->deadline;
}

tool_status testbed_nothing_timed(void) {
    return TOOL_FAIL("%s before anything was timed",
                     was_interrupted() ? "interrupted" : "the budget (--seconds) ended");
}

tool_status heat_add(const tool_session *session, const candidate_recipe *candidate, heat *to) {
    trial *next = &to->trials[to->count];
    *next = (trial){.candidate = *candidate};
    TOOL_TRY(hash_program(session, to->problem, candidate->recipe, &next->program));
    to->count++;
    return TOOL_OK;
}

static void note_fault(testbed *bed, const heat *which, const trial *failed, const char *cause) {
    size_t start = bed->fault_lines.length;
    cg_text_format(&bed->fault_lines, "# FAULT %s --recipe \"%s\": %s\n", which->text,
                   failed->candidate.recipe, cause);
    tool_progress_clear();
    if (!bed->fault_lines.failed) fprintf(stderr, "clgemm:%s", bed->fault_lines.data + start + 1);
    bed->faults++;
}

// Packing, and the other stride phases of a data gradient (dgrad), have programs that the hash
// leaves out.
static bool has_hidden_programs(const heat *which, const trial *each) {
    clgemm_operation operation = CLGEMM_GEMM;
    clgemm_problem_get_operation(which->problem, &operation);
    return operation == CLGEMM_CONV_DATA || strstr(each->candidate.brief, "pack=");
}

typedef struct {
    int count;
    build_job *jobs;
    int *numbers; // of each job's trial: heat * MAX_TRIALS + trial
    program_set queued;
} build_list;

static void queue_job(const heat *heats, int number, build_list *list) {
    const heat *which = &heats[number / MAX_TRIALS];
    list->numbers[list->count] = number;
    list->jobs[list->count++] = (build_job){
        .problem = which->text, .recipe = which->trials[number % MAX_TRIALS].candidate.recipe};
}

// New programs come first, so that no two processes are likely to compile the same one.
static tool_status queue_jobs(const testbed *bed, heat *heats, int count, build_list *list) {
    for (int pass = 0; pass < 2; pass++) {
        for (int number = 0; number < count * MAX_TRIALS; number++) {
            heat *which = &heats[number / MAX_TRIALS];
            trial *each = &which->trials[number % MAX_TRIALS];
            if (number % MAX_TRIALS >= which->count || (pass && !each->is_built)) continue;
            bool is_new = !program_set_has(&bed->built, each->program) &&
                          !program_set_has(&list->queued, each->program);
            each->is_built = !program_set_has(&bed->broken, each->program);
            if (!each->is_built || !(pass ? has_hidden_programs(which, each) : is_new)) continue;
            each->is_built = false; // until its own job says so
            queue_job(heats, number, list);
            TOOL_TRY(program_set_add(&list->queued, each->program));
        }
    }
    return TOOL_OK;
}

static tool_status record_builds(testbed *bed, heat *heats, const build_list *list,
                                 bool *is_whole) {
    *is_whole = true;
    for (int i = 0; i < list->count; i++) {
        const build_job *job = &list->jobs[i];
        heat *which = &heats[list->numbers[i] / MAX_TRIALS];
        trial *each = &which->trials[list->numbers[i] % MAX_TRIALS];
        each->is_built = job->state == BUILD_DONE;
        if (job->state == BUILD_FAILED) note_fault(bed, which, each, job->note);
        if (job->state < BUILD_DONE)
            *is_whole = false;
        else
            TOOL_TRY(program_set_add(each->is_built ? &bed->built : &bed->broken, each->program));
    }
    return TOOL_OK;
}

static double time_to_race(const testbed *bed, const heat *heats, int count) {
    double each = bed->timed ? bed->timing_seconds / bed->timed
                             : 3 * bed->rules.rounds * bed->rules.round_seconds;
    int trials = 0;
    for (int i = 0; i < count; i++) trials += heats[i].count;
    double least = (bed->deadline - bed->start) / 20; // loading programs takes time too
    return fmin(fmax(1.5 * each * trials, least), (bed->deadline - tool_seconds()) / 3);
}

tool_status testbed_build(testbed *bed, heat *heats, int count, const char *label, bool *is_whole) {
    size_t most = (size_t)count * MAX_TRIALS + 1;
    build_list list = {.jobs = malloc(most * sizeof *list.jobs),
                       .numbers = malloc(most * sizeof *list.numbers)};
    double start = tool_seconds();
    tool_status status =
        list.jobs && list.numbers ? queue_jobs(bed, heats, count, &list) : TOOL_NO_MEMORY();
    if (status == TOOL_OK) {
        compilers_build(&bed->compilers, list.jobs, list.count,
                        bed->deadline - time_to_race(bed, heats, count), label);
        status = record_builds(bed, heats, &list, is_whole);
    }
    for (heat *which = heats; which < heats + count; which++)
        for (trial *each = which->trials; each < which->trials + which->count; each++)
            each->is_built &= program_set_has(&bed->built, each->program);
    bed->compiling_seconds += tool_seconds() - start;
    free(list.jobs);
    free(list.numbers);
    program_set_free(&list.queued);
    return status;
}

tool_status testbed_time(testbed *bed, heat *which, const race_rules *rules) {
    contender entrants[MAX_TRIALS];
    trial *entered[MAX_TRIALS];
    int count = 0;
    double start = tool_seconds();
    dataset_begin(&bed->data, which->problem);
    for (trial *each = which->trials; each < which->trials + which->count; each++) {
        each->seconds = 0;
        bool is_late = rules->deadline > 0 && tool_seconds() >= rules->deadline;
        if (!each->is_built || is_late || was_interrupted()) continue;
        contender_enter(&entrants[count], &clgemm_peer, &bed->data, each->candidate.recipe);
        entered[count++] = each;
    }
    tool_status status = race(entrants, count, rules);
    bool is_blamed = false; // once the device is lost, all that follow fail through no fault
    for (int i = 0; i < count; i++) {
        race_outcome outcome = entrants[i].outcome;
        if (outcome == RACE_TIMED) entered[i]->seconds = entrants[i].seconds;
        if ((outcome == RACE_FAILED || outcome == RACE_WRONG) && !is_blamed) {
            note_fault(bed, which, entered[i], entrants[i].note);
            is_blamed = status != TOOL_OK;
        }
        bed->timed += outcome == RACE_TIMED;
        contender_leave(&entrants[i]);
    }
    dataset_begin(&bed->data, NULL);
    bed->timing_seconds += tool_seconds() - start;
    return status;
}
