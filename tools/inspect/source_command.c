// clgemm source: the OpenCL C text of a problem's kernel.
#include "common/files.h"
#include "common/problems.h"
#include "common/session.h"

#include <stdio.h>
#include <stdlib.h>

static tool_status deliver(const clgemm_context *context, const clgemm_problem *problem,
                           const char *path) {
    size_t length = 0;
    TOOL_TRY(tool_library(clgemm_source(context, problem, NULL, NULL, 0, &length)));
    char *text = malloc(length + 1);
    if (!text) return TOOL_NO_MEMORY();
    tool_status status =
        tool_library(clgemm_source(context, problem, NULL, text, length + 1, NULL));
    if (status == TOOL_OK && path) status = tool_write_file(path, text, length);
    if (status == TOOL_OK && !path) fputs(text, stdout);
    free(text);
    return status;
}

static tool_status run(const tool_arguments *arguments) {
    tool_problems problems;
    tool_session session;
    TOOL_TRY(tool_problems_read(arguments, &problems));
    tool_status status = tool_session_open(arguments, &session);
    if (status == TOOL_OK)
        status =
            deliver(session.context, problems.items[0].problem, tool_option_text(arguments, "-o"));
    tool_session_close(&session);
    tool_problems_free(&problems);
    return status;
}

static const tool_option options[] = {{"-o", "FILE", "write the text to a file"}, {0}};

const tool_command tool_source_command = {
    .name = "source",
    .summary = "print the OpenCL C text of a problem's kernel",
    .usage = "PROBLEM [OPTION...]",
    .help = "Prints the whole program that planning would compile for the problem's largest\n"
            "product. Its first lines give the recipe and the build options.\n\n"
            "Examples:\n"
            "  clgemm source gemm m=1024 n=1024 k=1024 --recipe entry=plain\n"
            "  clgemm source gemm m=4096 n=4096 k=4096 type=f16 --profile nvidia-h100 -o k.cl\n",
    .takes = TOOL_TAKES_WORDS | TOOL_TAKES_DEVICE | TOOL_TAKES_PROFILE | TOOL_TAKES_PLANNING,
    .options = options,
    .run = run};
