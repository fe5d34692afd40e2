// clgemm report: one file that tells the maintainers all that they need of a device.
#include "tune/survey.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

enum { MOST_SHARES = 4 }; // each process holds device memory

extern const tool_command tool_check_command;

// One process's part of `clgemm check`.
typedef struct {
    FILE *output;
    long process;
    int exit_status, signal_number;
} check_share;

static void add_option(tool_arguments *to, const char *name, const char *value) {
    if (!value) return;
    to->names[to->option_count] = name;
    to->values[to->option_count++] = value;
}

static tool_status run_check(const tool_arguments *arguments, int share, int shares) {
    char shard[32];
    tool_arguments passed = {0};
    snprintf(shard, sizeof shard, "%d/%d", share + 1, shares);
    add_option(&passed, "--shard", shard);
    add_option(&passed, "--quick", tool_option_text(arguments, "--full-check") ? NULL : "");
    add_option(&passed, "--device", tool_option_text(arguments, "--device"));
    add_option(&passed, "--entry", tool_option_text(arguments, "--entry"));
    tool_status status = tool_check_command.run(&passed);
    tool_progress_clear();
    if (status != TOOL_OK) printf("%s\n", tool_error());
    fflush(stdout);
    return status;
}

#ifdef _WIN32 // it has no fork

static int count_cores(void) { return 1; }

static bool start_share(const tool_arguments *arguments, int index, int count, check_share *share) {
    int console = dup(STDOUT_FILENO);
    if (console < 0 || dup2(fileno(share->output), STDOUT_FILENO) < 0) return false;
    share->exit_status = (int)run_check(arguments, index, count);
    dup2(console, STDOUT_FILENO);
    return close(console) == 0;
}

static void finish_share(check_share *share) { (void)share; }

#else

static int count_cores(void) { return (int)sysconf(_SC_NPROCESSORS_ONLN); }

// On a device that nobody has tried, a kernel may take its process down. The report says so.
static bool start_share(const tool_arguments *arguments, int index, int count, check_share *share) {
    share->process = fork();
    if (share->process != 0) return share->process > 0;
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    if (dup2(fileno(share->output), STDOUT_FILENO) < 0) _exit(TOOL_FAILED);
    _exit((int)run_check(arguments, index, count));
}

static void finish_share(check_share *share) {
    int ending = 0;
    do {
        if (was_interrupted()) kill((pid_t)share->process, SIGKILL);
    } while (waitpid((pid_t)share->process, &ending, 0) < 0 && errno == EINTR);
    share->signal_number = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    share->exit_status = WIFEXITED(ending) ? WEXITSTATUS(ending) : TOOL_FAILED;
}

#endif

static void add_comments(const check_share *share, cg_text *to) {
    rewind(share->output);
    bool starts_line = true;
    for (int letter = 0; (letter = fgetc(share->output)) != EOF; starts_line = letter == '\n') {
        if (starts_line) cg_text_format(to, "# ");
        cg_text_format(to, "%c", letter == '\r' || letter == 0 ? ' ' : letter);
    }
    if (!starts_line) cg_text_format(to, "\n");
    if (was_interrupted())
        cg_text_format(to, "# The check was interrupted.\n");
    else if (share->signal_number)
        cg_text_format(to, "# FAIL: the check crashed, with signal %d\n", share->signal_number);
    else if (share->exit_status && ftell(share->output) == 0)
        cg_text_format(to, "# FAIL: the check ended with status %d\n", share->exit_status);
}

// Adds what the check prints, as comments. `verdict` gets the highest exit status.
static tool_status check_device(const tool_arguments *arguments, cg_text *to, int *verdict) {
    check_share shares[MOST_SHARES] = {0};
    int64_t count = count_cores();
    int64_t jobs = count;
    TOOL_TRY(tool_option_integer(arguments, "--jobs", 0, MAX_COMPILERS, &jobs));
    if (count > jobs) count = jobs;
    if (count < 1 || count > MOST_SHARES) count = count < 1 ? 1 : MOST_SHARES;
    fflush(NULL);
    tool_status status = TOOL_OK;
    int started = 0;
    for (; started < count && status == TOOL_OK; started++) {
        shares[started].output = tmpfile();
        if (!shares[started].output ||
            !start_share(arguments, started, (int)count, &shares[started]))
            status = TOOL_FAIL("cannot start the check: %s", strerror(errno));
    }
    for (check_share *share = shares; share < shares + started && share->output; share++) {
        if (share->process > 0) finish_share(share);
        cg_text_format(to, "# Check, part %d of %d:\n", (int)(share - shares) + 1, (int)count);
        add_comments(share, to);
        fclose(share->output);
        if (share->exit_status > *verdict) *verdict = share->exit_status;
    }
    return to->failed ? TOOL_NO_MEMORY() : status;
}

static tool_status write_report(const tool_arguments *arguments, const char *path,
                                cg_text *preface) {
    int verdict = TOOL_OK;
    catch_interrupts();
    fprintf(stderr, "checking every kernel, which takes minutes the first time\n");
    TOOL_TRY(check_device(arguments, preface, &verdict));
    if (verdict == TOOL_USAGE) { // the cause is the last comment
        preface->data[--preface->length] = 0;
        return TOOL_MISUSE("%s", strrchr(preface->data, '\n') + strlen("\n# "));
    }
    fputs(preface->data, stdout);
    fflush(stdout);
    if (!was_interrupted()) fprintf(stderr, "timing kernels on random problems\n");
    TOOL_TRY(survey_device(arguments, preface->data, path));
    return verdict == TOOL_OK ? TOOL_OK
                              : TOOL_FAIL("some checks failed; %s has them, and the rest", path);
}

static tool_status report(const tool_arguments *arguments) {
    const char *path = tool_option_text(arguments, "-o");
    if (!path) path = "clgemm-report.txt";
    TOOL_TRY(survey_check_options(arguments));
    TOOL_TRY(tool_require_writable(path));
    cg_text preface = {0};
    tool_status status = write_report(arguments, path, &preface);
    cg_text_free(&preface);
    return status;
}

static const tool_option options[] = {
    {"-o", "FILE", "the file to write; by default clgemm-report.txt"},
    {"--full-check", NULL, "12 cases for each entry, instead of 3"},
    {"--entry", "NAME,...", "check only these entries"},
    SURVEY_OPTIONS,
    {0}};

const tool_command tool_report_command = {
    .name = "report",
    .summary = "write a device's profile, check results and timings to one file",
    .usage = "[OPTION...]",
    .help =
        "Runs `clgemm check --quick`, then `clgemm measure`, and writes both to one text file,\n"
        "with the device's profile. `clgemm fit` reads it as it is, so sending it in is enough\n"
        "for your card to get constants of its own. The budget is for the timing alone.\n\n"
        "Example:\n"
        "  clgemm report --device gpu\n",
    .takes = TOOL_TAKES_DEVICE,
    .options = options,
    .run = report};
