// clgemm explain: the selector's ranking for a problem.
#include "common/model.h"
#include "common/problems.h"
#include "common/session.h"

#include <stdio.h>

static int print_accepted(const clgemm_ranking *ranking, const tool_model *model, bool all) {
    int i = 0;
    for (; i < clgemm_ranking_count(ranking) && !clgemm_ranking_rejection(ranking, i); i++) {
        double nanoseconds = clgemm_ranking_nanoseconds(ranking, i);
        if (i == 0)
            printf("recipe   %s\n\nrank  %-24s %14s %10s %12s\n", clgemm_ranking_recipe(ranking, 0),
                   "entry", "predicted us", "GFLOP/s", "workspace");
        printf("%4d  %-24s %14.1f %10.1f %12zu\n", i + 1, clgemm_ranking_entry(ranking, i),
               nanoseconds / 1e3, tool_model_flops(model) / nanoseconds,
               clgemm_ranking_workspace_size(ranking, i));
        if (all) printf("      %s\n", clgemm_ranking_recipe(ranking, i));
    }
    return i;
}

static void print_rejected(const clgemm_ranking *ranking, int first, bool all) {
    int hidden = 0;
    if (first < clgemm_ranking_count(ranking)) printf("\nrejected\n");
    for (int i = first; i < clgemm_ranking_count(ranking); i++) {
        if (all || i == 0 || clgemm_ranking_suits_device(ranking, i))
            printf("      %-24s %s\n", clgemm_ranking_entry(ranking, i),
                   clgemm_ranking_rejection(ranking, i));
        else
            hidden++;
    }
    if (hidden) printf("      %d entries for other devices; --all lists them\n", hidden);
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
    {"--all", NULL, "also every entry's recipe, and the entries for other devices"}, {0}};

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
