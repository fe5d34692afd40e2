#include "sweep/ordinary.h"

#include "common/chance.h"
#include "common/names.h"
#include "sweep/kinds.h"

enum { GEMM_KINDS = (1 << FIRST_CONV_KIND) - 1, ALL_KINDS = (1 << KINDS) - 1 };
enum { ALL_FAMILIES = (1 << FAMILIES) - 1 };
enum {
    USUAL_COUNT = 300,
    ATTEMPTS = 100,      // at sizes for one problem
    MOST_MISSES = 1000,  // problems in a row that cannot be drawn, before giving up
    SPAN = 200,          // of the work, from the smallest problem to the largest
    MOST_TERMS = 1 << 20 // in one sum, since the host checks results
};

static const double scale_step = 1.15;

static const char *const kind_names[KINDS + 2] = {
    "tiled",   "tokens",    "skinny",  "tall",   "shallow",   "deep",
    "batched", "pointwise", "spatial", "first",  "depthwise", "grouped",
    "strided", "image",     "signal",  "volume", "gemm",      "conv"};
static const double kind_shares[KINDS] = {16, 15, 12, 3, 3, 3, 6, 6, 11, 3, 5, 4, 4, 3, 4, 2};

typedef struct {
    uint64_t seed;
    unsigned kinds, families; // a bit for each that may be drawn
    const work_bounds *bounds;
} draw_rules;

static tool_status read_rules(const tool_arguments *arguments, draw_rules *rules) {
    int64_t seed = 1;
    rules->kinds = ALL_KINDS;
    rules->families = ALL_FAMILIES;
    TOOL_TRY(tool_option_integer(arguments, "--seed", 0, INT32_MAX, &seed));
    TOOL_TRY(tool_names_as_bits("kind", tool_option_text(arguments, "--kinds"), kind_names,
                                CG_COUNT(kind_names), &rules->kinds));
    TOOL_TRY(tool_names_as_bits("type", tool_option_text(arguments, "--types"), family_names,
                                FAMILIES, &rules->families));
    if (rules->kinds >> KINDS & 1) rules->kinds |= GEMM_KINDS;
    if (rules->kinds >> KINDS & 2) rules->kinds |= ALL_KINDS - GEMM_KINDS;
    if (!rules->bounds->has_f64) rules->families &= ~(1U << FAMILY_F64);
    rules->seed = (uint64_t)seed;
    return TOOL_OK;
}

typedef enum { TOO_SMALL, FITTING, TOO_LARGE } problem_size;

static tool_status judge_size(const work_bounds *bounds, const char *text, problem_size *size) {
    clgemm_problem *problem = NULL;
    tool_model model;
    tool_status status = tool_library(clgemm_problem_parse(text, &problem));
    if (status == TOOL_OK) status = tool_model_describe(problem, &model);
    if (status == TOOL_OK) {
        double share = share_of_bounds(bounds, &model);
        *size = share * SPAN < 1 ? TOO_SMALL : FITTING;
        if (share > 1 || tool_model_depth(&model) > MOST_TERMS) *size = TOO_LARGE;
    }
    clgemm_problem_destroy(problem);
    return status == TOOL_OK ? TOOL_OK : TOOL_FAIL("%s: %s", text, tool_error());
}

// Chooses all but the sizes. The format is NULL if none of the wanted ones suits the pass.
static shape_draw begin_draw(const draw_rules *rules, int index, format_use *use) {
    spread_point point = draw_spread(rules->seed, index);
    shape_draw draw = {.scale = 1, .form = draw_state(rules->seed, index, 0)};
    draw.kind = (problem_kind)choice_at(kind_shares, KINDS, rules->kinds, point.x);
    *use = draw.kind < FIRST_CONV_KIND ? FOR_GEMM : FOR_FORWARD;
    if (*use == FOR_FORWARD && draw_chance(&draw.form, 0.55)) {
        *use = FOR_GRADIENTS;
        // An image needs no gradient.
        draw.pass = draw.kind != KIND_FIRST && draw_chance(&draw.form, 0.5) ? "data" : "weights";
    }
    draw.format = format_at(rules->families, *use, point.y);
    return draw;
}

// Draws sizes again and again, at a scale that moves toward the bounds. Adds nothing if none fit.
static tool_status add_problem(const draw_rules *rules, int index, cg_text *text,
                               tool_problems *problems) {
    format_use use = FOR_GEMM;
    shape_draw first = begin_draw(rules, index, &use);
    for (int attempt = 0; first.format && attempt < ATTEMPTS; attempt++) {
        shape_draw draw = first;
        uint64_t words = draw_state(rules->seed, index, 1);
        draw.sizes = draw_state(rules->seed, index, 2 + attempt);
        text->length = 0;
        draw_shape(&draw, text);
        format_add_words(draw.format, use, &words, text);
        if (text->failed) return TOOL_NO_MEMORY();
        problem_size size = TOO_LARGE;
        TOOL_TRY(judge_size(rules->bounds, text->data, &size));
        if (size == FITTING)
            return tool_problems_parse("a drawn problem", text->data, text->length, "", problems);
        first.scale *= size == TOO_SMALL ? scale_step : 1 / scale_step;
    }
    return TOOL_OK;
}

tool_status draw_ordinary_problems(const tool_arguments *arguments, const work_bounds *bounds,
                                   tool_problems *problems) {
    draw_rules rules = {.bounds = bounds};
    int64_t count = USUAL_COUNT;
    TOOL_TRY(read_rules(arguments, &rules));
    TOOL_TRY(tool_option_integer(arguments, "--count", 1, 100000, &count));
    cg_text text = {0};
    tool_status status = TOOL_OK;
    for (int index = 0, misses = 0; status == TOOL_OK && problems->count < count; index++) {
        int before = problems->count;
        status = add_problem(&rules, index, &text, problems);
        misses = problems->count > before ? 0 : misses + 1;
        if (misses == MOST_MISSES)
            status = TOOL_FAIL("no problem of those kinds and types suits this device");
    }
    cg_text_free(&text);
    return status;
}
