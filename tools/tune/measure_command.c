// clgemm measure: the timings from which a device's constants are fitted.
#include "tune/survey.h"

static tool_status measure(const tool_arguments *arguments) {
    if (tool_option_text(arguments, "--list")) return survey_list(arguments);
    if (tool_option_text(arguments, "--profile"))
        return TOOL_MISUSE("--profile goes with --list, since timing needs the device");
    const char *path = tool_option_text(arguments, "-o");
    if (!path) return TOOL_MISUSE("name the file to write, as in: clgemm measure -o timings.txt");
    TOOL_TRY(tool_require_writable(path));
    return survey_device(arguments, "", path);
}

static const tool_option options[] = {
    {"-o", "FILE", "the timings file to write"},
    {"--list", NULL, "print the problems and candidates, and time nothing"},
    SURVEY_OPTIONS,
    {0}};

const tool_command tool_measure_command = {
    .name = "measure",
    .summary = "time kernels on random problems, for `clgemm fit`",
    .usage = "-o FILE [OPTION...]",
    .help =
        "Draws problems at random, and times the best-ranked kernels and a few others on each.\n"
        "Every result is checked. The file is renewed as times come, so Ctrl-C or the end of\n"
        "the budget leaves one that can be used.\n\n"
        "Examples:\n"
        "  clgemm measure -o timings.txt\n"
        "  clgemm measure -o more.txt --seed 2 --kinds skinny,deep --types f16 --seconds 60\n"
        "  clgemm measure --list --profile nvidia-h100 --shapes 20\n",
    .takes = TOOL_TAKES_DEVICE | TOOL_TAKES_PROFILE,
    .options = options,
    .run = measure};
