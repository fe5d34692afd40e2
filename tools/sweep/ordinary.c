#include "sweep/ordinary.h"

#include "common/chance.h"
#include "common/names.h"
#include "sweep/shapes.h"

enum { ALL_KINDS = (1 << KINDS) - 1, ALL_FAMILIES = (1 << FAMILIES) - 1 };
enum {
    USUAL_COUNT = 300,
    ATTEMPTS = 100,      // at sizes for one problem
    MOST_MISSES = 1000,  // problems in a row that cannot be drawn, before giving up
    SPAN = 200,          // of the work, from the smallest problem to the largest
    MOST_TERMS = 1 << 20 // in one sum, since the host checks results
};

static const double scale_step = 1.15;

// clang-format off
static const struct {
    const char *name;
    double share;
    format_use use; // a convolution may turn out to be a gradient
    shape_drawer *draw;
} kinds[KINDS] = {
    [KIND_TILED] = {"tiled", 16, FOR_GEMM, draw_gemm},
    [KIND_TOKENS] = {"tokens", 15, FOR_GEMM, draw_gemm},
    [KIND_SKINNY] = {"skinny", 12, FOR_GEMM, draw_gemm},
    [KIND_TALL] = {"tall", 3, FOR_GEMM, draw_gemm},
    [KIND_SHALLOW] = {"shallow", 3, FOR_GEMM, draw_gemm},
    [KIND_DEEP] = {"deep", 3, FOR_GEMM, draw_gemm},
    [KIND_BATCHED] = {"batched", 6, FOR_GEMM, draw_gemm},
    [KIND_EXPERTS] = {"experts", 6, FOR_EXPERTS, draw_experts},
    [KIND_POINTWISE] = {"pointwise", 6, FOR_FORWARD, draw_conv},
    [KIND_SPATIAL] = {"spatial", 11, FOR_FORWARD, draw_conv},
    [KIND_FIRST] = {"first", 3, FOR_FORWARD, draw_conv},
    [KIND_DEPTHWISE] = {"depthwise", 5, FOR_FORWARD, draw_conv},
    [KIND_GROUPED] = {"grouped", 4, FOR_FORWARD, draw_conv},
    [KIND_STRIDED] = {"strided", 4, FOR_FORWARD, draw_conv},
    [KIND_IMAGE] = {"image", 3, FOR_FORWARD, draw_conv},
    [KIND_SIGNAL] = {"signal", 4, FOR_FORWARD, draw_conv},
    [KIND_VOLUME] = {"volume", 2, FOR_FORWARD, draw_conv},
    [KIND_PREFILL] = {"prefill", 7, FOR_ATTENTION, draw_prefill},
    [KIND_DECODE] = {"decode", 5, FOR_ATTENTION, draw_decode},
    [KIND_LEVEL3] = {"level3", 6, FOR_LEVEL3, draw_level3}};
// clang-format on

// Names for several kinds at once.
static const struct {
    const char *name;
    format_use use;
} kind_groups[] = {{"gemm", FOR_GEMM}, {"conv", FOR_FORWARD}, {"attention", FOR_ATTENTION}};

typedef struct {
    uint64_t seed;
    unsigned kinds, families; // a bit for each that may be drawn
    const work_bounds *bounds;
} draw_rules;

static tool_status read_kinds(const char *list, unsigned *wanted) {
    const char *names[KINDS + CG_COUNT(kind_groups)];
    for (int kind = 0; kind < KINDS; kind++) names[kind] = kinds[kind].name;
    for (int i = 0; i < CG_COUNT(kind_groups); i++) names[KINDS + i] = kind_groups[i].name;
    *wanted = ALL_KINDS;
    TOOL_TRY(tool_names_as_bits("kind", list, names, CG_COUNT(names), wanted));
    for (int i = 0; i < CG_COUNT(kind_groups); i++)
        for (int kind = 0; kind < KINDS && *wanted >> (KINDS + i) & 1; kind++)
            if (kinds[kind].use == kind_groups[i].use) *wanted |= 1U << kind;
    return TOOL_OK;
}

static tool_status read_rules(const tool_arguments *arguments, draw_rules *rules) {
    int64_t seed = 1;
    rules->families = ALL_FAMILIES;
    TOOL_TRY(tool_option_integer(arguments, "--seed", 0, INT32_MAX, &seed));
    TOOL_TRY(read_kinds(tool_option_text(arguments, "--kinds"), &rules->kinds));
    TOOL_TRY(tool_names_as_bits("type", tool_option_text(arguments, "--types"), family_names,
                                FAMILIES, &rules->families));
    if (!rules->bounds->has_f64) rules->families &= ~(1U << FAMILY_F64 | 1U << FAMILY_C128);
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
    double shares[KINDS];
    for (int kind = 0; kind < KINDS; kind++) shares[kind] = kinds[kind].share;
    draw.kind = (problem_kind)choice_at(shares, KINDS, rules->kinds, point.x);
    *use = kinds[draw.kind].use;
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
        kinds[draw.kind].draw(&draw, text);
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
