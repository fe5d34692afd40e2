// A command of the program, and the words that it was given.
#ifndef CLGEMM_TOOL_COMMAND_H
#define CLGEMM_TOOL_COMMAND_H

#include "common/status.h"

typedef struct {
    const char *name;  // "--csv"
    const char *value; // what the help calls its value, or NULL for a switch
    const char *help;
} tool_option;

// The options that several commands share.
enum {
    TOOL_TAKES_DEVICE = 1,   // --device
    TOOL_TAKES_PROFILE = 2,  // --profile
    TOOL_TAKES_PLANNING = 4, // --recipe, --no-fallback, --workspace-limit
    TOOL_TAKES_WORDS = 8,    // words that are no options
    TOOL_TAKES_PROBLEMS = 16 // such words, and --file
};

enum { TOOL_MAX_ARGUMENTS = 128 };

typedef struct {
    int word_count, option_count;
    const char *words[TOOL_MAX_ARGUMENTS];
    const char *names[TOOL_MAX_ARGUMENTS], *values[TOOL_MAX_ARGUMENTS];
} tool_arguments;

// A file NAME_command.c anywhere under tools/ defines `const tool_command tool_NAME_command`.
typedef struct {
    const char *name;
    const char *summary; // one line, for the list of commands
    const char *usage;   // what follows the name
    const char *help;    // a description and examples, ending in a newline
    unsigned takes;
    const tool_option *options; // its own, up to one with no name; or NULL
    tool_status (*run)(const tool_arguments *arguments);
} tool_command;

// `argv` starts after the command's name.
tool_status tool_parse_arguments(const tool_command *command, int argc, char **argv,
                                 tool_arguments *arguments);
void tool_print_help(const tool_command *command);

// The option's last value, "" for a switch, or NULL if it was not given.
const char *tool_option_text(const tool_arguments *arguments, const char *name);
// These leave `value` alone if the option was not given. Bytes may end in K, M or G.
tool_status tool_option_integer(const tool_arguments *arguments, const char *name, int64_t lowest,
                                int64_t highest, int64_t *value);
tool_status tool_option_real(const tool_arguments *arguments, const char *name, double lowest,
                             double highest, double *value);
tool_status tool_option_bytes(const tool_arguments *arguments, const char *name, size_t *value);
// Reads `--shard I/N`: this process takes the items whose number is `shard` modulo `shards`.
tool_status tool_option_shard(const tool_arguments *arguments, int *shard, int *shards);

// Bad usage: "unknown WHAT 'WORD'", with the known word that was misspelt, or else all of them.
tool_status tool_unknown(const char *what, const char *word, const char *const *known, int count);

#endif
