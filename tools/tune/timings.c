#include "tune/timings.h"

#include "base/words.h"
#include "bench/recipes.h"
#include "common/names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIMINGS_FORMAT = 1, PROFILE_BYTES = 16384 };

static const char marker[] = "timings ";

tool_status timings_begin(cg_text *file, const tool_session *session, bool uses_device_clock) {
    char profile[PROFILE_BYTES];
    TOOL_TRY(tool_library(clgemm_context_profile(session->context, profile, sizeof profile, NULL)));
    cg_text_format(
        file,
        "# Written by clgemm %s, for `clgemm fit`. Times are in microseconds, on the %s's clock.\n"
        "%s\n%s%d\n",
        clgemm_version(), uses_device_clock ? "device" : "host", profile, marker, TIMINGS_FORMAT);
    return TOOL_OK;
}

void timings_add_problem(cg_text *file, const char *problem) {
    cg_text_format(file, "%s\n", problem);
}

void timings_add_time(cg_text *file, double seconds, const char *brief) {
    double microseconds = 1e6 * seconds;
    int decimals = (microseconds < 100) + (microseconds < 1000);
    cg_text_format(file, " %.*f %s\n", decimals, microseconds, brief);
}

typedef struct {
    timings *all;
    cg_text profile;
    bool is_past_profile;
    int shape; // of the lines that follow, or -1
} reader;

// Cards of one model can be fitted together, whatever their drivers.
static bool is_same_device(const char *profile, const char *other) {
    static const char *const keys[] = {"vendor", "kind", "architecture", "units"};
    for (int i = 0; i < CG_COUNT(keys); i++) {
        char values[2][TOOL_NAME_BYTES] = {"", ""};
        tool_find_value(profile, keys[i], values[0], TOOL_NAME_BYTES);
        tool_find_value(other, keys[i], values[1], TOOL_NAME_BYTES);
        if (strcmp(values[0], values[1]) == 0) continue;
        tool_set_error("its device has %s=%s, but the first file's has %s=%s", keys[i], values[1],
                       keys[i], values[0]);
        return false;
    }
    return true;
}

static tool_status end_profile(reader *in, const char *format) {
    format += strspn(format, " ");
    char *end = NULL;
    if (strtol(format, &end, 10) != TIMINGS_FORMAT || *end)
        return TOOL_MISUSE("the timings have format '%s', but this program reads %d", format,
                           TIMINGS_FORMAT);
    in->is_past_profile = true;
    cg_text *first = &in->all->profile;
    if (!first->length) cg_text_append(first, cg_text_string(&in->profile), in->profile.length);
    if (first->failed || in->profile.failed) return TOOL_NO_MEMORY();
    return is_same_device(cg_text_string(first), cg_text_string(&in->profile)) ? TOOL_OK
                                                                               : TOOL_USAGE;
}

static tool_status read_problem(reader *in, const char *line) {
    tool_problems *problems = &in->all->problems;
    for (in->shape = 0; in->shape < problems->count; in->shape++)
        if (strcmp(problems->items[in->shape].text, line) == 0) return TOOL_OK;
    clgemm_problem *problem = NULL; // parsed here first, for a message without a second place
    if (clgemm_problem_parse(line, &problem)) return TOOL_MISUSE("%s", clgemm_last_error());
    clgemm_problem_destroy(problem);
    return tool_problems_parse("", line, strlen(line), "", problems);
}

static tool_status insert(timings *all, int shape, const char *brief, double seconds) {
    int end = all->count;
    while (end > 0 && all->items[end - 1].shape > shape) end--;
    for (int i = end - 1; i >= 0 && all->items[i].shape == shape; i--) {
        if (strcmp(all->items[i].brief, brief) != 0) continue;
        all->items[i].seconds = fmin(all->items[i].seconds, seconds);
        return TOOL_OK;
    }
    timing *items = realloc(all->items, (size_t)(all->count + 1) * sizeof *items);
    if (items) all->items = items;
    char *copy = items ? strdup(brief) : NULL;
    if (!copy) return TOOL_NO_MEMORY();
    memmove(items + end + 1, items + end, (size_t)(all->count++ - end) * sizeof *items);
    items[end] = (timing){shape, copy, seconds};
    return TOOL_OK;
}

static tool_status read_time(const reader *in, const char *line) {
    char *brief = NULL;
    double microseconds = strtod(line, &brief);
    if (in->shape < 0) return TOOL_MISUSE("a time comes before any problem");
    if (!(microseconds > 0 && microseconds < 1e12) || !isblank((unsigned char)*brief))
        return TOOL_MISUSE("'%.80s' must be microseconds, above 0, and then a recipe", line);
    brief += strspn(brief, " \t");
    if (strlen(brief) >= BRIEF_BYTES) return TOOL_MISUSE("the recipe is too long");
    return insert(in->all, in->shape, brief, 1e-6 * microseconds);
}

static tool_status read_line(reader *in, char *line) {
    line += strspn(line, " \t");
    bool is_marker = strncmp(line, marker, strlen(marker)) == 0;
    size_t length = in->is_past_profile || is_marker ? strcspn(line, "#") : strlen(line);
    while (length && isblank((unsigned char)line[length - 1])) length--;
    line[length] = 0;
    if (in->is_past_profile && !length) return TOOL_OK;
    if (in->is_past_profile)
        return isalpha((unsigned char)*line) ? read_problem(in, line) : read_time(in, line);
    if (is_marker) return end_profile(in, line + strcspn(line, " "));
    // A comment leaves an empty line, so that the library's messages count lines as the file does.
    cg_text_format(&in->profile, "%s\n", *line == '#' ? "" : line);
    return TOOL_OK;
}

static tool_status read_lines(const char *path, char *text, reader *in) {
    cg_span rest = cg_span_of(text);
    cg_span span;
    for (long number = 1; cg_next_line(&rest, &span); number++) {
        char *line = text + (span.start - text);
        line[span.length] = 0;
        tool_status status = read_line(in, line);
        if (status == TOOL_OK) continue;
        cg_error_prefix("%s:%ld", path, number);
        return status;
    }
    if (in->is_past_profile) return TOOL_OK;
    return TOOL_MISUSE("%s has no line '%s%d'; `clgemm measure` writes timings files", path, marker,
                       TIMINGS_FORMAT);
}

tool_status timings_read(const char *path, timings *all) {
    cg_text file = {0};
    reader in = {.all = all, .shape = -1};
    tool_status status = tool_read_file(path, &file);
    if (!all->profile_source) all->profile_source = path;
    if (status == TOOL_OK) status = read_lines(path, file.data, &in);
    cg_text_free(&file);
    cg_text_free(&in.profile);
    return status;
}

void timings_free(timings *all) {
    for (int i = 0; i < all->count; i++) free(all->items[i].brief);
    free(all->items);
    tool_problems_free(&all->problems);
    cg_text_free(&all->profile);
    *all = (timings){0};
}
