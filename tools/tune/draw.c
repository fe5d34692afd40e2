#include "tune/draw.h"

#include "common/chance.h"
#include "common/names.h"

enum { TILED, SKINNY, DEEP, BATCHED, POINTWISE, SPATIAL, FIRST_LAYER, DEPTHWISE, KINDS };
enum { F16, F32, F64, TF32, TF32X3, INT8, FP8, INT4, TYPES };
enum { GEMM_KINDS = (1 << POINTWISE) - 1, ALL_KINDS = (1 << KINDS) - 1 };
enum { CONV_TYPES = 1 << F16 | 1 << F32 | 1 << TF32, ALL_TYPES = (1 << TYPES) - 1 };

// Neighbours share all but their sizes, and so most of their programs.
enum { PROBLEMS_OF_ONE_FORM = 3, WEIGHT_GROUP = 128 };

static const char *const kind_names[] = {"tiled",   "skinny", "deep",      "batched", "pointwise",
                                         "spatial", "first",  "depthwise", "gemm",    "conv"};
static const double kind_shares[KINDS] = {31, 20, 5, 8, 11, 18, 2, 5};
static const char *const type_names[TYPES] = {"f16",    "f32",  "f64", "tf32",
                                              "tf32x3", "int8", "fp8", "int4"};
static const double type_shares[TYPES] = {44, 28, 9, 6, 3, 3, 3, 4};
static const char *const type_words[TYPES] = {"type=f16",
                                              "type=f32",
                                              "type=f64",
                                              "type=f32 math=tf32",
                                              "type=f32 math=tf32x3",
                                              "type=s8",
                                              "type=e4m3",
                                              "type=f16 b_type=u4 b_scale=128x1"};

typedef struct {
    int kind, type;
    uint64_t form, sizes; // random states
} draw;

tool_status draw_rules_read(const tool_arguments *arguments, draw_rules *rules) {
    int64_t seed = 1;
    *rules = (draw_rules){.kinds = ALL_KINDS, .types = ALL_TYPES};
    TOOL_TRY(tool_option_integer(arguments, "--seed", 0, INT32_MAX, &seed));
    TOOL_TRY(tool_names_as_bits("kind", tool_option_text(arguments, "--kinds"), kind_names,
                                CG_COUNT(kind_names), &rules->kinds));
    TOOL_TRY(tool_names_as_bits("type", tool_option_text(arguments, "--types"), type_names, TYPES,
                                &rules->types));
    if (rules->kinds >> KINDS & 1) rules->kinds |= GEMM_KINDS;
    if (rules->kinds >> KINDS & 2) rules->kinds |= ALL_KINDS - GEMM_KINDS;
    if (rules->types == 1 << INT4) rules->kinds &= GEMM_KINDS;
    rules->kinds &= ALL_KINDS;
    rules->seed = (uint64_t)seed;
    return rules->kinds ? TOOL_OK : TOOL_MISUSE("int4 weights are drawn for GEMM only");
}

static long log_uniform(draw *d, double least, double most) {
    return draw_log_uniform(&d->sizes, least, most);
}

static long aligned_size(draw *d, double least, double most) {
    return draw_aligned_size(&d->sizes, least, most);
}

static const char *draw_transposes(draw *d) {
    static const char *const words[] = {"nt", "nn", "tn", "tt"};
    static const double shares[] = {42, 38, 15, 5};
    double position = draw_fraction(&d->form);
    return d->type >= INT8 ? "nt" : words[choice_at(shares, CG_COUNT(shares), ~0U, position)];
}

static void draw_gemm(draw *d, cg_text *text) {
    const char *transposes = draw_transposes(d);
    bool is_odd = draw_chance(&d->form, 0.12) && d->type < INT8;
    long m = aligned_size(d, 96, 12000);
    long n = aligned_size(d, 128, 24000);
    long k = aligned_size(d, 64, 16000);
    if (d->kind == SKINNY || d->type == INT4) {
        m = log_uniform(d, 1, d->kind == SKINNY ? 80 : 512);
        n = aligned_size(d, 1024, 48000);
        k = aligned_size(d, 512, 16000);
        if (m > 8 && (transposes[0] == 't' || draw_chance(&d->sizes, 0.7))) m = round_up(m - 4, 8);
    } else if (d->kind == DEEP) {
        m = aligned_size(d, 8, 768);
        n = aligned_size(d, 8, 768);
        k = aligned_size(d, 8000, 400000);
    } else if (d->kind == BATCHED) {
        m = aligned_size(d, 16, 512);
        n = aligned_size(d, 16, 512);
        k = aligned_size(d, 16, 512);
    }
    if (d->type == INT4) k = round_up(k, WEIGHT_GROUP);
    long nudge = is_odd ? 1L << (log_uniform(d, 1, 7) / 3) : 0; // mostly 1, else 2 or 4
    if (is_odd) n += nudge, k -= nudge, m += m > 16 ? nudge : 0;
    cg_text_format(text, "gemm");
    if (d->kind == BATCHED && d->type != INT4)
        cg_text_format(text, " batch=%ld", log_uniform(d, 8, 4096));
    // For a column-major caller, a product with few rows is one with few columns.
    bool is_turned = d->kind <= SKINNY && d->type < INT8 && draw_chance(&d->form, 0.25);
    if (is_turned && m > 1 && !is_odd) m = round_up(m, 8);
    cg_text_format(text, " m=%ld n=%ld k=%ld trans=%s", is_turned ? n : m, is_turned ? m : n, k,
                   transposes);
}

static void draw_conv(draw *d, cg_text *text) {
    static const char *const passes[] = {"forward", "data", "weights"};
    static const double pass_shares[] = {50, 25, 25};
    unsigned allowed = d->kind == FIRST_LAYER ? 5 : 7; // an image needs no gradient
    int pass = choice_at(pass_shares, 3, d->type >= INT8 ? 1 : allowed, draw_fraction(&d->form));
    bool channels_last = draw_chance(&d->form, d->type == F32 ? 0.4 : 0.8);
    int stride = draw_chance(&d->form, d->kind == FIRST_LAYER ? 0.8 : 0.2) ? 2 : 1;
    int filter = d->kind == POINTWISE ? 1 : 3;
    if (d->kind != POINTWISE && draw_chance(&d->sizes, d->kind == FIRST_LAYER ? 0.6 : 0.1))
        filter = d->kind == FIRST_LAYER ? 7 : 5;

    // Networks trade pixels for channels as they go deeper.
    long size = log_uniform(d, 6, 112);
    if (size > 16) size = round_up(size, 4);
    double usual = 4000.0 / (double)size;
    double widest = d->kind == SPATIAL ? 2 : 4;
    long in = round_up(aligned_size(d, usual / 2, usual * widest), 32);
    long out = round_up(aligned_size(d, usual / 2, usual * widest), 32);
    if (d->kind == FIRST_LAYER) {
        size = aligned_size(d, 96, 320);
        in = 3;
        out = aligned_size(d, 32, 96);
    }
    long batch = draw_chance(&d->sizes, 0.12) && pass == 0 ? 1 : round_up(log_uniform(d, 4, 96), 4);
    cg_text_format(text, "conv batch=%ld in=%ld out=%ld size=%ldx%ld filter=%d", batch, in,
                   d->kind == DEPTHWISE ? in : out, size, size, filter);
    if (stride > 1) cg_text_format(text, " stride=%d", stride);
    if (filter > 1) cg_text_format(text, " pad=%d", filter / 2);
    if (d->kind == DEPTHWISE) cg_text_format(text, " groups=%ld", in);
    if (channels_last) cg_text_format(text, " layout=nhwc");
    if (pass) cg_text_format(text, " pass=%s", passes[pass]);
}

void draw_problem(const draw_rules *rules, int index, int attempt, cg_text *text) {
    int form = index / PROBLEMS_OF_ONE_FORM;
    draw d = {.form = draw_state(rules->seed, form, 0),
              .sizes = draw_state(rules->seed, index, 1 + attempt)};
    spread_point point = draw_spread(rules->seed, form);
    d.kind = choice_at(kind_shares, KINDS, rules->kinds, point.x);
    unsigned types = rules->types;
    if (d.kind >= POINTWISE) types &= types & CONV_TYPES ? CONV_TYPES : ~(1U << INT4);
    d.type = choice_at(type_shares, TYPES, types, point.y);
    (d.kind < POINTWISE ? draw_gemm : draw_conv)(&d, text);
    cg_text_format(text, " %s", type_words[d.type]);
}
