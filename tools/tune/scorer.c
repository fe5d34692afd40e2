#include "tune/scorer.h"

#include "bench/programs.h"
#include "common/model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ONE_LEFT_OUT_IN = 4 };

typedef struct {
    scorer *model;
    const cg_text *overlay;
} loading;

// The library's message starts with the temporary file's name, or with "overlay".
static tool_status name_the_source(const scorer *model, const char *temporary) {
    const char *cause = clgemm_last_error();
    if (strncmp(cause, temporary, strlen(temporary)) == 0)
        return TOOL_MISUSE("%s%s", model->data->profile_source, cause + strlen(temporary));
    if (model->catalog_path && strncmp(cause, "overlay:", strlen("overlay:")) == 0)
        return TOOL_MISUSE("%s%s", model->catalog_path, cause + strlen("overlay"));
    return TOOL_FAIL("%s", cause);
}

static tool_status open_profile(const char *path, void *user) {
    const loading *job = user;
    clgemm_options *options = NULL;
    clgemm_status status = clgemm_options_create(&options);
    if (!status) status = clgemm_options_set_catalog(options, job->overlay->data);
    if (!status) status = clgemm_context_create_offline(path, options, &job->model->context);
    clgemm_options_destroy(options);
    return status ? name_the_source(job->model, path) : TOOL_OK;
}

// The library takes a profile only as a file.
static tool_status load(scorer *model, const cg_text *overlay) {
    if (overlay->failed) return TOOL_NO_MEMORY();
    clgemm_context_destroy(model->context);
    model->context = NULL;
    return tool_with_temporary(&model->data->profile, open_profile, &(loading){model, overlay});
}

tool_status scorer_use(scorer *model, const constant_list *constants, int digits) {
    cg_text overlay = {0};
    cg_text_format(&overlay, "%s\n", model->catalog.data);
    constants_print(constants, digits, &overlay);
    tool_status status = load(model, &overlay);
    cg_text_free(&overlay);
    return status;
}

// 0 if the selector could not offer the recipe.
static double predicted_seconds(const scorer *model, const shape *which, const scored_row *row) {
    clgemm_ranking *ranking = NULL;
    clgemm_ranking_create(model->context, which->problem->problem, row->forcing, &ranking);
    bool is_offered =
        !clgemm_ranking_rejection(ranking, 0) && clgemm_ranking_suits_device(ranking, 0);
    double seconds = is_offered ? 1e-9 * clgemm_ranking_nanoseconds(ranking, 0) : 0;
    clgemm_ranking_destroy(ranking);
    return seconds;
}

static shape_kind kind_of(clgemm_operation operation) {
    switch (operation) {
    case CLGEMM_CONV_FORWARD:
    case CLGEMM_CONV_DATA:
    case CLGEMM_CONV_WEIGHTS: return SHAPE_CONVOLUTION;
    case CLGEMM_ATTENTION: return SHAPE_ATTENTION;
    default: return SHAPE_GEMM;
    }
}

static tool_status begin_shape(const tool_problem *problem, int first, shape *made) {
    tool_model facts;
    TOOL_TRY(tool_model_describe(problem->problem, &facts));
    uint64_t hash = hash_of_text(problem->text);
    *made = (shape){.problem = problem,
                    .first = first,
                    .kind = kind_of(facts.operation),
                    .is_left_out = tool_random(&hash) % ONE_LEFT_OUT_IN == 0};
    return TOOL_OK;
}

static tool_status add_row(scorer *model, const timing *measured, shape *to) {
    char recipe[2 * BRIEF_BYTES];
    scored_row row = {.measured = measured};
    expand_brief(measured->brief, recipe);
    TOOL_TRY(tool_library(clgemm_options_create(&row.forcing)));
    if (clgemm_options_set_recipe(row.forcing, recipe) == CLGEMM_SUCCESS &&
        predicted_seconds(model, to, &row) > 0) {
        model->rows[model->row_count++] = row;
        to->count++;
    } else {
        clgemm_options_destroy(row.forcing);
        model->dropped++;
    }
    return TOOL_OK;
}

static tool_status add_shapes(const timings *data, scorer *model) {
    model->shapes = calloc((size_t)data->problems.count + 1, sizeof *model->shapes);
    model->rows = calloc((size_t)data->count + 1, sizeof *model->rows);
    if (!model->shapes || !model->rows) return TOOL_NO_MEMORY();
    int next = 0;
    for (int i = 0; i < data->problems.count; i++) {
        shape *added = &model->shapes[model->shape_count];
        TOOL_TRY(begin_shape(&data->problems.items[i], model->row_count, added));
        for (; next < data->count && data->items[next].shape == i; next++)
            TOOL_TRY(add_row(model, &data->items[next], added));
        model->shape_count += added->count > 0;
    }
    if (model->row_count) return TOOL_OK;
    return TOOL_FAIL("the files hold no time of a recipe that the catalog offers on their device");
}

tool_status scorer_open(const timings *data, const char *catalog_path, scorer *model) {
    *model = (scorer){.data = data, .catalog_path = catalog_path};
    if (catalog_path) TOOL_TRY(tool_read_file(catalog_path, &model->catalog));
    if (!model->catalog.length) cg_text_format(&model->catalog, "format 1\n");
    TOOL_TRY(load(model, &model->catalog));
    return add_shapes(data, model);
}

void scorer_close(scorer *model) {
    for (int i = 0; i < model->row_count; i++) clgemm_options_destroy(model->rows[i].forcing);
    clgemm_context_destroy(model->context);
    cg_text_free(&model->catalog);
    free(model->shapes);
    free(model->rows);
    *model = (scorer){0};
}

tool_status scorer_predict(const scorer *model, bool all, double *logs) {
    for (const shape *each = model->shapes; each < model->shapes + model->shape_count; each++) {
        if (each->is_left_out && !all) continue;
        for (int row = each->first; row < each->first + each->count; row++) {
            double seconds = predicted_seconds(model, each, &model->rows[row]);
            logs[row] = log(seconds);
            if (!(seconds > 0 && seconds < HUGE_VAL))
                return TOOL_FAIL("the model gives no time for %s on %s",
                                 model->rows[row].measured->brief, each->problem->text);
        }
    }
    return TOOL_OK;
}

tool_status scorer_choice(const scorer *model, const shape *which, char brief[BRIEF_BYTES]) {
    clgemm_ranking *ranking = NULL;
    TOOL_TRY(tool_library(
        clgemm_ranking_create(model->context, which->problem->problem, NULL, &ranking)));
    brief_recipe(clgemm_ranking_recipe(ranking, 0), NULL, brief);
    clgemm_ranking_destroy(ranking);
    return TOOL_OK;
}
