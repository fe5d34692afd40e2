#include "common/command.h"

#include "base/words.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, OPTION_BYTES = 64 };

static const struct {
    unsigned needs;
    tool_option option;
} shared_options[] = {
    {TOOL_TAKES_PROBLEMS, {"--file", "FILE", "a problem on each line; other words apply to all"}},
    {TOOL_TAKES_DEVICE,
     {"--device", "DEVICE", "a number from `clgemm devices`, gpu, cpu, or part of a name"}},
    {TOOL_TAKES_PROFILE,
     {"--profile", "NAME", "a device that is not there: a shipped profile or a file"}},
    {TOOL_TAKES_PLANNING,
     {"--recipe", "RECIPE", "force a recipe, whole or in part: \"pack=none split=1\""}},
    {TOOL_TAKES_PLANNING, {"--no-fallback", NULL, "fail if the chosen kernel does not build"}},
    {TOOL_TAKES_PLANNING,
     {"--workspace-limit", "BYTES", "the most workspace for a plan, such as 0 or 64M"}}};

static int list_options(const tool_command *command, const tool_option **options) {
    int count = 0;
    for (const tool_option *own = command->options; own && own->name; own++) options[count++] = own;
    for (int i = 0; i < CG_COUNT(shared_options); i++)
        if (command->takes & shared_options[i].needs) options[count++] = &shared_options[i].option;
    return count;
}

tool_status tool_unknown(const char *what, const char *word, const char *const *known, int count) {
    cg_suggestion suggestion = {.word = cg_span_of(word)};
    for (int i = 0; i < count; i++) cg_suggest(&suggestion, known[i]);
    cg_report_unknown(&suggestion, what);
    return TOOL_USAGE;
}

static tool_status find_option(const tool_command *command, const char *word,
                               const tool_option **found) {
    const tool_option *options[MAX_OPTIONS];
    const char *names[MAX_OPTIONS];
    char name[OPTION_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (strcmp(name, "--output") == 0) snprintf(name, sizeof name, "-o");
    int count = list_options(command, options);
    for (int i = 0; i < count; i++) {
        *found = options[i];
        names[i] = options[i]->name;
        if (strcmp(name, names[i]) == 0) return TOOL_OK;
    }
    for (int i = 0; i < CG_COUNT(shared_options); i++)
        if (strcmp(name, shared_options[i].option.name) == 0)
            return TOOL_MISUSE("%s does not take %s", command->name, name);
    tool_unknown("option", name, names, count);
    return TOOL_USAGE;
}

// Reads "--name", "--name=value" or "--name value", and moves `at` to the last word used.
static tool_status parse_option(const tool_command *command, int argc, char **argv, int *at,
                                tool_arguments *arguments) {
    const tool_option *option = NULL;
    TOOL_TRY(find_option(command, argv[*at], &option));
    const char *equals = strchr(argv[*at], '=');
    if (equals && !option->value) return TOOL_MISUSE("%s takes no value", option->name);
    const char *value = equals ? equals + 1 : "";
    if (option->value && !equals && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        value = argv[++*at];
    if (option->value && !*value)
        return TOOL_MISUSE("%s needs a value: %s %s", option->name, option->name, option->value);
    if (strcmp(value, "-") == 0)
        return TOOL_MISUSE("%s does not take '-'; a stream is named, as in /dev/stdin",
                           option->name);
    arguments->names[arguments->option_count] = option->name;
    arguments->values[arguments->option_count++] = value;
    return TOOL_OK;
}

tool_status tool_parse_arguments(const tool_command *command, int argc, char **argv,
                                 tool_arguments *arguments) {
    *arguments = (tool_arguments){0};
    if (argc > TOOL_MAX_ARGUMENTS)
        return TOOL_MISUSE("there are more than %d arguments", TOOL_MAX_ARGUMENTS);
    for (int i = 0; i < argc; i++) {
        if (argv[i][0] == '-')
            TOOL_TRY(parse_option(command, argc, argv, &i, arguments));
        else if (command->takes & (TOOL_TAKES_WORDS | TOOL_TAKES_PROBLEMS))
            arguments->words[arguments->word_count++] = argv[i];
        else
            return TOOL_MISUSE("%s takes only options, not '%s'", command->name, argv[i]);
    }
    return TOOL_OK;
}

void tool_print_help(const tool_command *command) {
    const tool_option *options[MAX_OPTIONS];
    int count = list_options(command, options);
    printf("Usage: clgemm %s %s\n\n%s", command->name, command->usage, command->help);
    if (count) printf("\nOptions:\n");
    for (int i = 0; i < count; i++) {
        char form[OPTION_BYTES];
        snprintf(form, sizeof form, "%s %s", options[i]->name,
                 options[i]->value ? options[i]->value : "");
        printf("  %-24s %s\n", form, options[i]->help);
    }
}

const char *tool_option_text(const tool_arguments *arguments, const char *name) {
    for (int i = arguments->option_count - 1; i >= 0; i--)
        if (strcmp(arguments->names[i], name) == 0) return arguments->values[i];
    return NULL;
}

tool_status tool_option_integer(const tool_arguments *arguments, const char *name, int64_t lowest,
                                int64_t highest, int64_t *value) {
    const char *text = tool_option_text(arguments, name);
    if (!text) return TOOL_OK;
    char *end = NULL;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < lowest || number > highest)
        return TOOL_MISUSE("%s is '%s', but must be a whole number from %" PRId64 " to %" PRId64,
                           name, text, lowest, highest);
    *value = number;
    return TOOL_OK;
}

tool_status tool_option_real(const tool_arguments *arguments, const char *name, double lowest,
                             double highest, double *value) {
    const char *text = tool_option_text(arguments, name);
    if (!text) return TOOL_OK;
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= lowest && number <= highest))
        return TOOL_MISUSE("%s is '%s', but must be a number from %g to %g", name, text, lowest,
                           highest);
    *value = number;
    return TOOL_OK;
}

tool_status tool_option_bytes(const tool_arguments *arguments, const char *name, size_t *value) {
    static const char units[] = "KMG";
    const char *text = tool_option_text(arguments, name);
    if (!text) return TOOL_OK;
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (errno || !isdigit((unsigned char)*text) || end[unit != NULL] || number > SIZE_MAX >> shift)
        return TOOL_MISUSE("%s is '%s', but must be a count of bytes, such as 4096 or 64M", name,
                           text);
    *value = (size_t)number << shift;
    return TOOL_OK;
}

tool_status tool_option_shard(const tool_arguments *arguments, int *shard, int *shards) {
    const char *text = tool_option_text(arguments, "--shard");
    if (!text) text = "1/1";
    char *end = NULL;
    long number = strtol(text, &end, 10);
    long count = end > text && *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || count < 1 || count > INT32_MAX || number < 0 || number > count)
        return TOOL_MISUSE("--shard is '%s', but must be I/N, with I from 1 to N", text);
    *shards = (int)count;
    *shard = (int)(number % count); // so that counting from 0 works too
    return TOOL_OK;
}
