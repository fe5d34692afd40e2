// clgemm fit: from timings files to catalog text, and how well the selector does on them.
#include "tune/efficiency.h"
#include "tune/fitter.h"
#include "tune/testbed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DIGITS = 3 };

typedef struct {
    const char *path, *held, *entries, *catalog;
    bool only_replays;
    int64_t worst;
    double floor, prior;
    timings data;
    scorer model;
    constant_list constants;
    replay result;
} fitting;

static tool_status read_options(const tool_arguments *arguments, fitting *run) {
    const char *variable = getenv("CLGEMM_CATALOG");
    *run = (fitting){.path = tool_option_text(arguments, "-o"),
                     .held = tool_option_text(arguments, "--hold"),
                     .entries = tool_option_text(arguments, "--entry"),
                     .catalog = tool_option_text(arguments, "--catalog"),
                     .only_replays = tool_option_text(arguments, "--replay") != NULL,
                     .prior = 1};
    if (!run->catalog && variable && *variable) run->catalog = variable;
    TOOL_TRY(require_free_choice());
    if (!arguments->word_count)
        return TOOL_MISUSE("give a timings file, as `clgemm measure` writes");
    if (!run->path != run->only_replays)
        return TOOL_MISUSE("give either -o FILE, to fit, or --replay, to only report");
    for (int i = 0; run->path && i < arguments->word_count; i++)
        if (tool_is_same_file(run->path, arguments->words[i]))
            return TOOL_MISUSE("-o %s would overwrite the timings", run->path);
    TOOL_TRY(tool_option_integer(arguments, "--worst", 0, 1000000, &run->worst));
    TOOL_TRY(tool_option_real(arguments, "--floor", 0, 1, &run->floor));
    TOOL_TRY(tool_option_real(arguments, "--prior", 0, 1e6, &run->prior));
    return run->path ? tool_require_writable(run->path) : TOOL_OK;
}

// Whether the problem of some `tuned` line of `old` has none in `kept`.
static bool loses_tuning(char *old, const char *kept) {
    for (char *line = strtok(old, "\r\n"); line; line = strtok(NULL, "\r\n")) {
        char *recipe = strstr(line, " recipe=");
        if (recipe) *recipe = 0;
        if (strncmp(line, "tuned ", strlen("tuned ")) == 0 && !strstr(kept, line)) return true;
    }
    return false;
}

// The overlay that `clgemm tune` adds to is a likely place for the fit.
static tool_status require_tuning_kept(const fitting *run) {
    struct stat found;
    if (stat(run->path, &found) != 0 || !S_ISREG(found.st_mode)) return TOOL_OK;
    cg_text old = {0};
    bool loses = tool_read_file(run->path, &old) == TOOL_OK &&
                 loses_tuning(old.data, run->model.catalog.data);
    cg_text_free(&old);
    if (!loses) return TOOL_OK;
    return TOOL_MISUSE("-o %s would lose the tuned recipes in it; --catalog %s keeps them",
                       run->path, run->path);
}

static tool_status report(fitting *run, const char *title) {
    replay_free(&run->result);
    TOOL_TRY(replay_run(&run->model, &run->result));
    replay_print(&run->result, title);
    return TOOL_OK;
}

// The overlay that the fit started from, which may hold entries and tuned recipes, with this fit in
// place of any earlier one of the family.
static void write_overlay(const fitting *run, int rows, int shapes, cg_text *text) {
    static const char closing[] = "# End of the fitted constants.";
    char opening[2 * CONSTANT_NAME_BYTES];
    snprintf(opening, sizeof opening, "# Fitted to the family %s by", run->constants.family);
    const char *rest = run->model.catalog.data;
    const char *start = strstr(rest, opening);
    const char *end = start ? strstr(start, closing) : NULL;
    if (end) {
        cg_text_append(text, rest, (size_t)(start - rest));
        rest = end + strlen(closing);
        rest += strspn(rest, "\r\n");
    }
    cg_text_format(text, "%s", rest);
    while (text->length && strchr("\r\n", text->data[text->length - 1])) text->length--;
    cg_text_format(text, "\n\n%s `clgemm fit`, from %d times of %d problems.\n", opening, rows,
                   shapes);
    constants_print(&run->constants, DIGITS, text);
    cg_text_format(text, "%s\n", closing);
}

static tool_status fit_and_write(fitting *run) {
    int shapes = 0;
    int rows = 0;
    for (int i = 0; i < run->model.shape_count; i++) {
        if (run->model.shapes[i].is_left_out) continue;
        shapes++;
        rows += run->model.shapes[i].count;
    }
    if (!shapes) return TOOL_FAIL("every problem fell among those left out; measure more");
    catch_interrupts();
    TOOL_TRY(fit_constants(&run->model, run->prior, &run->constants));
    TOOL_TRY(scorer_use(&run->model, &run->constants, DIGITS));
    cg_text text = {0};
    write_overlay(run, rows, shapes, &text);
    tool_status status =
        text.failed ? TOOL_NO_MEMORY() : tool_write_file(run->path, text.data, text.length);
    cg_text_free(&text);
    TOOL_TRY(status);
    return report(run, "after the fit");
}

static tool_status run_fit(const tool_arguments *arguments, fitting *run) {
    for (int i = 0; i < arguments->word_count; i++)
        TOOL_TRY(timings_read(arguments->words[i], &run->data));
    TOOL_TRY(scorer_open(&run->data, run->catalog, &run->model));
    if (run->path) TOOL_TRY(require_tuning_kept(run));
    TOOL_TRY(constants_of(run->model.context, &run->constants));
    TOOL_TRY(constants_hold(&run->constants, run->held));
    if (run->entries) TOOL_TRY(constants_hold_all_but(&run->constants, run->entries));
    printf("%d times of %d problems, on a device of the family %s\n", run->model.row_count,
           run->model.shape_count, run->constants.family);
    if (run->model.dropped)
        printf("%d more are of recipes that the catalog does not offer there, and take no part\n",
               run->model.dropped);
    TOOL_TRY(report(run, run->only_replays ? "" : "before the fit"));
    if (!run->only_replays) TOOL_TRY(fit_and_write(run));
    printf("\nEfficiency is the best measured time over that of the selector's choice. Where that\n"
           "choice is untimed, the timed candidate that the model scores best stands in for it.\n");
    replay_print_worst(&run->result, (int)run->worst);
    if (run->path) printf("\nwrote %s\n", run->path);
    return run->floor > 0 ? replay_require(&run->result, run->floor) : TOOL_OK;
}

static tool_status fit(const tool_arguments *arguments) {
    fitting run;
    TOOL_TRY(read_options(arguments, &run));
    tool_status status = run_fit(arguments, &run);
    replay_free(&run.result);
    constants_free(&run.constants);
    scorer_close(&run.model);
    timings_free(&run.data);
    return status;
}

static const tool_option options[] = {
    {"-o", "FILE", "the overlay catalog to write"},
    {"--replay", NULL, "only report how the catalog does"},
    {"--worst", "N", "list the N problems on which the choice loses most"},
    {"--floor", "X", "fail if a geometric mean on the problems left out is lower"},
    {"--catalog", "FILE", "start from this overlay; by default, from CLGEMM_CATALOG or none"},
    {"--hold", "NAME,...", "constants to leave as they are, such as f32_rate"},
    {"--entry", "NAME,...", "fit only the constants of these entries"},
    {"--prior", "X", "how firmly constants keep to their starting values; by default 1"},
    {0}};

const tool_command tool_fit_command = {
    .name = "fit",
    .summary = "fit the selector's constants to measured times",
    .usage = "TIMINGS... (-o FILE | --replay) [OPTION...]",
    .help = "Fits the constants of the device's family, and of each entry, to the files that\n"
            "`clgemm measure` or `clgemm report` wrote. It needs no device. One problem in four\n"
            "is left out of the fit, to show how well the selector does on shapes that are new.\n\n"
            "Examples:\n"
            "  clgemm fit timings.txt -o fitted.txt\n"
            "  CLGEMM_CATALOG=fitted.txt clgemm fit timings.txt --replay --worst 10\n",
    .takes = TOOL_TAKES_WORDS,
    .options = options,
    .run = fit};
