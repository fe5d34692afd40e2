// clgemm explain: the selector's ranking for a problem.
#include "common/model.h"
#include "common/problems.h"
#include "common/session.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_RANKS = 15 };

static int print_accepted(const clgemm_ranking *ranking, const tool_model *model, bool all) {
    int i = 0;
    for (; i < clgemm_ranking_count(ranking) && !clgemm_ranking_rejection(ranking, i); i++) {
        if (!all && i >= USUAL_RANKS) continue;
        double nanoseconds = clgemm_ranking_nanoseconds(ranking, i);
        if (i == 0)
            printf("recipe   %s\n\nrank  %-24s %14s %10s %12s\n", clgemm_ranking_recipe(ranking, 0),
                   "entry", "predicted us", "GFLOP/s", "workspace");
        printf("%4d  %-24s %14.1f %10.1f %12zu\n", i + 1, clgemm_ranking_entry(ranking, i),
               nanoseconds / 1e3, tool_model_flops(model) / nanoseconds,
               clgemm_ranking_workspace_size(ranking, i));
        if (all) printf("      %s\n", clgemm_ranking_recipe(ranking, i));
    }
    if (!all && i > USUAL_RANKS)
        printf("      %d slower entries; --all lists them\n", i - USUAL_RANKS);
    return i;
}

// How many of the device's entries in a range are rejected for the same reason as `which`.
static int count_alike(const clgemm_ranking *ranking, int which, int start, int end) {
    int count = 0;
    for (int i = start; i < end; i++)
        count += clgemm_ranking_suits_device(ranking, i) &&
                 strcmp(clgemm_ranking_rejection(ranking, i),
                        clgemm_ranking_rejection(ranking, which)) == 0;
    return count;
}

// Without `all`, one entry stands for all that have the same reason.
static void print_rejected(const clgemm_ranking *ranking, int first, bool all) {
    int count = clgemm_ranking_count(ranking);
    int foreign = 0;
    if (first < count) printf("\nrejected\n");
    for (int i = first; i < count; i++) {
        if (!all && i > 0 && !clgemm_ranking_suits_device(ranking, i)) {
            foreign++;
        } else if (all || count_alike(ranking, i, first, i) == 0) {
            int others = all ? 0 : count_alike(ranking, i, i + 1, count);
            printf("      %-24s %s", clgemm_ranking_entry(ranking, i),
                   clgemm_ranking_rejection(ranking, i));
            if (others) printf(" (and %d more)", others);
            printf("\n");
        }
    }
    if (foreign) printf("      %d entries for other devices; --all lists them\n", foreign);
}

static tool_status explain(const tool_session *session, const tool_problem *item, bool all) {
    tool_model model;
    clgemm_ranking *ranking = NULL;
    TOOL_TRY(tool_model_describe(item->problem, &model));
    printf("problem  %s\ndevice   %s\n", item->text, session->device.name);
    if (!model.tensors[CLGEMM_D].bytes) {
        printf("The output is empty, so no product runs.\n");
        return TOOL_OK;
    }
    TOOL_TRY(tool_library(clgemm_ranking_create(session->context, item->problem, NULL, &ranking)));
    int accepted = print_accepted(ranking, &model, all);
    print_rejected(ranking, accepted, all);
    clgemm_ranking_destroy(ranking);
    return accepted ? TOOL_OK : TOOL_FAIL("no entry can run this problem with these options");
}

static tool_status run(const tool_arguments *arguments) {
    tool_problems problems;
    tool_session session;
    TOOL_TRY(tool_problems_read(arguments, &problems));
    tool_status status = tool_session_open(arguments, &session);
    for (int i = 0; i < problems.count && status == TOOL_OK; i++) {
        if (i) printf("\n");
        status = explain(&session, &problems.items[i], tool_option_text(arguments, "--all"));
    }
    tool_session_close(&session);
    tool_problems_free(&problems);
    return status;
}

static const tool_option options[] = {
    {"--all", NULL, "list every entry with its recipe, those for other devices too"}, {0}};

const tool_command tool_explain_command = {
    .name = "explain",
    .summary = "show how the kernels rank for a problem, and why some are rejected",
    .usage = "PROBLEM | --file FILE [WORD...] [OPTION...]",
    .help = "Scores every catalog entry against the problem. Times are the selector's\n"
            "predictions for the whole plan; nothing is compiled or run.\n\n"
            "Examples:\n"
            "  clgemm explain gemm m=1024 n=1024 k=1024\n"
            "  clgemm explain gemm m=16 n=4096 k=4096 type=f16 --profile nvidia-h100\n"
            "  clgemm explain conv in=64 out=64 size=56x56 filter=3x3 --profile intel-a770\n",
    .takes = TOOL_TAKES_PROBLEMS | TOOL_TAKES_DEVICE | TOOL_TAKES_PROFILE | TOOL_TAKES_PLANNING,
    .options = options,
    .run = run};
