#include "tune/survey.h"

#include "tune/sampler.h"
#include "tune/timings.h"

#include <stdio.h>
#include <stdlib.h>

// A batch is compiled by all processes and then timed alone, since compiling disturbs timing.
enum { HEATS_APIECE = 3, MOST_HEATS = HEATS_APIECE * MAX_COMPILERS };

typedef struct {
    testbed bed;
    sampler source;
    const char *path;
    cg_text file;
    int shapes;
    bool has_preface, is_saved;
    heat heats[MOST_HEATS];
} survey;

// A run that has found nothing leaves an older file alone.
static tool_status save(survey *run) {
    if (!run->shapes && !run->bed.faults && !run->has_preface) return TOOL_OK;
    run->is_saved = true;
    cg_text *faults = &run->bed.fault_lines;
    cg_text_append(&run->file, cg_text_string(faults), faults->length);
    cg_text_free(faults);
    if (run->file.failed) return TOOL_NO_MEMORY();
    return tool_write_file(run->path, run->file.data, run->file.length);
}

static void record(survey *run, const heat *done) {
    int written = 0;
    for (const trial *each = done->trials; each < done->trials + done->count; each++) {
        if (each->seconds == 0) continue;
        if (written++ == 0) timings_add_problem(&run->file, done->text);
        timings_add_time(&run->file, each->seconds, each->candidate.brief);
    }
    run->shapes += written > 0;
}

// One time alone says little of a problem that has several candidates.
static bool is_worth_timing(const heat *which) {
    int built = 0;
    for (int i = 0; i < which->count; i++) built += which->trials[i].is_built;
    return 2 * built > which->count;
}

static tool_status run_batch(survey *run, tool_problems *problems, bool *is_whole) {
    testbed *bed = &run->bed;
    int most = HEATS_APIECE * (bed->compilers.count ? bed->compilers.count : 1);
    int count = 0;
    for (; count < most && run->source.drawn < run->source.shapes; count++)
        TOOL_TRY(sampler_next(&run->source, problems, &run->heats[count]));
    char label[64];
    snprintf(label, sizeof label, "%d problems timed, %.0f s left", run->shapes,
             bed->deadline - tool_seconds());
    TOOL_TRY(testbed_build(bed, run->heats, count, label, is_whole));
    for (heat *each = run->heats; each < run->heats + count && testbed_has_time(bed); each++) {
        if (!*is_whole && !is_worth_timing(each)) continue;
        tool_progress("%d problems timed: %s", run->shapes, each->text);
        TOOL_TRY(testbed_time(bed, each, &bed->rules));
        record(run, each);
    }
    return TOOL_OK;
}

static tool_status run_batches(survey *run) {
    testbed *bed = &run->bed;
    tool_status status = save(run);
    for (bool is_whole = true; status == TOOL_OK && is_whole && testbed_has_time(bed) &&
                               run->source.drawn < run->source.shapes;) {
        tool_problems problems = {0};
        status = run_batch(run, &problems, &is_whole);
        tool_problems_free(&problems);
        TOOL_TRY(save(run));
    }
    tool_progress_clear();
    printf("%d times of %d problems on %s, from %d programs; %.0f s compiling, %.0f s timing\n",
           bed->timed, run->shapes, bed->session.device.name, bed->built.count,
           bed->compiling_seconds, bed->timing_seconds);
    if (run->is_saved) printf("wrote %s\n", run->path);
    TOOL_TRY(status);
    if (bed->faults)
        return TOOL_FAIL("%d candidates failed or were wrong; %s lists them, and has the rest",
                         bed->faults, run->path);
    return run->shapes ? TOOL_OK : testbed_nothing_timed();
}

tool_status survey_device(const tool_arguments *arguments, const char *preface, const char *path) {
    static const race_rules rules = {
        .rounds = 3, .least_rounds = 2, .round_seconds = 0.8e-3, .effort = 30000};
    survey *run = calloc(1, sizeof *run);
    if (!run) return TOOL_NO_MEMORY();
    run->path = path;
    run->has_preface = *preface;
    tool_status status = sampler_read(arguments, &run->source);
    if (status == TOOL_OK) status = testbed_open(arguments, rules, 300, &run->bed);
    if (status == TOOL_OK) {
        cg_text_format(&run->file, "%s", preface);
        status = timings_begin(&run->file, &run->bed.session, run->bed.rules.uses_device_clock);
        if (status == TOOL_OK) status = sampler_begin(&run->source, &run->bed.session);
        if (status == TOOL_OK) status = run_batches(run);
        testbed_close(&run->bed);
    }
    sampler_free(&run->source);
    cg_text_free(&run->file);
    free(run);
    return status;
}

static tool_status list_heats(sampler *source, tool_problems *problems) {
    int trials = 0;
    while (source->drawn < source->shapes) {
        heat drawn;
        TOOL_TRY(sampler_next(source, problems, &drawn));
        printf("%s\n", drawn.text);
        for (const trial *each = drawn.trials; each < drawn.trials + drawn.count; each++)
            printf("#   %9.1f us  %s\n", 1e6 * each->candidate.predicted_seconds,
                   each->candidate.brief);
        trials += drawn.count;
    }
    printf("# %d candidates of %d problems, from %d programs\n", trials, source->drawn,
           source->seen.count);
    return TOOL_OK;
}

tool_status survey_list(const tool_arguments *arguments) {
    sampler source;
    tool_session session;
    tool_problems problems = {0};
    TOOL_TRY(sampler_read(arguments, &source));
    TOOL_TRY(tool_session_open(arguments, &session));
    tool_status status = sampler_begin(&source, &session);
    if (status == TOOL_OK) status = list_heats(&source, &problems);
    tool_problems_free(&problems);
    sampler_free(&source);
    tool_session_close(&session);
    return status;
}

tool_status survey_check_options(const tool_arguments *arguments) {
    sampler source;
    double seconds = 0;
    TOOL_TRY(testbed_read_budget(arguments, &seconds));
    return sampler_read(arguments, &source);
}
