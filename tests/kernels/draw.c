#include "draw.h"

#include "entries.h"
#include "products.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    double typical; /* magnitude of a trial's values */
    int bytes;
} drawn_type;

enum { WIDE_TYPES = 4 };
static const drawn_type types[] = {{"f32", 0.6, 4},  {"f16", 0.6, 2},  {"bf16", 0.6, 2},
                                   {"f64", 0.6, 8},  {"e4m3", 0.6, 1}, {"e5m2", 0.6, 1},
                                   {"e2m1", 3.5, 1}, {"e3m0", 3.5, 1}, {"s8", 74, 1},
                                   {"u8", 150, 1},   {"s4", 4.6, 1},   {"u4", 9, 1}};

void words_add(words *w, const char *format, ...) {
    size_t length = strlen(w->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(w->text + length, sizeof w->text - length, format, arguments);
    va_end(arguments);
}

test_random draw_start(int turn) {
    const char *seed = getenv("CLGEMM_TEST_SEED");
    uint64_t series = seed ? strtoull(seed, NULL, 10) : 0;
    return (test_random){(series << 32) + (uint64_t)turn};
}

static int draw_size(test_random *random) {
    switch (test_random_int(random, 0, 3)) {
    case 0: return test_random_int(random, 1, 8);
    case 1: return test_random_int(random, 1, 150);
    default: return 16 * test_random_int(random, 1, 10);
    }
}

words draw_gemm(test_random *random) {
    static const char *const transposes[] = {"nn", "nt", "tn", "tt"};
    static const char *const batches[] = {"batch=3", "batch=2 a_batch=1", "batch=2 b_batch=1",
                                          "batch=2x2 a_batch=2x1 b_batch=2"};
    static const char *const pitches[] = {"lda", "ldb", "ldd"};
    words w = {"gemm"};
    for (const char *axis = "mnk"; *axis; axis++) words_add(&w, " %c=%d", *axis, draw_size(random));
    words_add(&w, " trans=%s", RANDOM_ITEM(random, transposes));
    if (test_random_one_in(random, 3)) words_add(&w, " order=col");
    if (test_random_one_in(random, 3)) words_add(&w, " %s", RANDOM_ITEM(random, batches));
    for (int i = 0; i < LENGTH(pitches); i++)
        if (test_random_one_in(random, 3))
            words_add(&w, " %s=%d", pitches[i], 160 + (1 << test_random_int(random, 0, 5)));
    return w;
}

static void add_sizes(words *w, const char *name, const int *values, int dims) {
    words_add(w, " %s=%d", name, values[0]);
    for (int d = 1; d < dims; d++) words_add(w, "x%d", values[d]);
}

static void draw_geometry(test_random *random, words *w) {
    enum { SIZE, FILTER, STRIDE, DILATION, PAD, PAD_END, WORDS };
    static const char *const names[] = {"size", "filter", "stride", "dilation", "pad", "pad_end"};
    static const int ranks[] = {1, 2, 2, 2, 3};
    int dims = RANDOM_ITEM(random, ranks);
    int values[WORDS][3] = {0};
    for (int d = 0; d < dims; d++) {
        values[FILTER][d] = test_random_int(random, 1, 6 - dims);
        values[STRIDE][d] = test_random_one_in(random, dims) ? test_random_int(random, 1, 3) : 1;
        values[DILATION][d] = test_random_one_in(random, 3) ? test_random_int(random, 2, 3) : 1;
        values[PAD][d] = test_random_int(random, 0, 3);
        values[PAD_END][d] = test_random_int(random, 0, 3);
        int least =
            (values[FILTER][d] - 1) * values[DILATION][d] + 1 - values[PAD][d] - values[PAD_END][d];
        values[SIZE][d] = (least > 1 ? least : 1) + test_random_int(random, 0, 18 / dims);
    }
    for (int i = 0; i < WORDS; i++) add_sizes(w, names[i], values[i], dims);
}

words draw_conv(test_random *random, const char *pass) {
    static const char *const passes[] = {"forward", "data", "weights"};
    static const char *const filter_layouts[] = {"oihw", "ohwi", "hwio"};
    static const int group_counts[] = {1, 1, 1, 2, 3, 8, 20};
    static const int channel_counts[] = {1, 2, 3, 4, 8, 16, 17, 32};
    int groups = RANDOM_ITEM(random, group_counts);
    int most = groups < 8 ? LENGTH(channel_counts) - 1 : 1;
    words w = {"conv"};
    words_add(&w, " batch=%d groups=%d", test_random_int(random, 1, 3), groups);
    words_add(&w, " in=%d", groups * channel_counts[test_random_int(random, 0, most)]);
    words_add(&w, " out=%d", groups * channel_counts[test_random_int(random, 0, most)]);
    draw_geometry(random, &w);
    if (test_random_one_in(random, 2)) words_add(&w, " layout=nhwc");
    if (test_random_one_in(random, 3))
        words_add(&w, " filter_layout=%s", RANDOM_ITEM(random, filter_layouts));
    const char *drawn = RANDOM_ITEM(random, passes);
    words_add(&w, " pass=%s", pass ? pass : drawn);
    return w;
}

static bool is_gemm(const words *problem) { return problem->text[0] == 'g'; }

static const char *draw_pattern(test_random *random, const words *problem) {
    static const char *const of_gemm[] = {"scalar", "row", "col", "full"};
    static const char *const of_conv[] = {"scalar", "channel", "full"};
    return is_gemm(problem) ? RANDOM_ITEM(random, of_gemm) : RANDOM_ITEM(random, of_conv);
}

static void draw_tensor(test_random *random, char name, const drawn_type *type, words *problem) {
    static const char *const of_gemm[] = {"tensor", "row", "col", "1x32", "32x1", "16x16", "5x7"};
    static const char *const of_conv[] = {"tensor", "channel"};
    static const char *const quantisers[] = {"scale", "zero"};
    words_add(problem, " %c_type=%s", name, type->name);
    if (test_random_one_in(random, 4)) words_add(problem, " %c_align=%d", name, type->bytes);
    for (int i = 0; i < LENGTH(quantisers); i++)
        if (test_random_one_in(random, type->bytes == 1 ? 2 + i : 12))
            words_add(problem, " %c_%s=%s", name, quantisers[i],
                      is_gemm(problem) ? RANDOM_ITEM(random, of_gemm)
                                       : RANDOM_ITEM(random, of_conv));
    if (name == 'd' || !is_gemm(problem)) return;
    if (test_random_one_in(random, 8)) words_add(problem, " %c_packed=yes", name);
    if (test_random_one_in(random, 10)) words_add(problem, " %c_sums=yes", name);
}

static void draw_post_ops(test_random *random, words *problem) {
    static const char *const unary[] = {"relu",       "leaky_relu:0.3", "gelu", "gelu_tanh",
                                        "silu",       "sigmoid",        "tanh", "clip:-2:3",
                                        "hard_swish", "linear:-3:1"};
    static const char *const binary[] = {"add", "sub", "mul", "div", "min", "max", "prelu"};
    int links = test_random_int(random, -1, 3);
    for (int i = 0; i < links; i++) {
        words_add(problem, i ? "," : " post=");
        if (test_random_one_in(random, 2)) {
            words_add(problem, "%s", RANDOM_ITEM(random, unary));
        } else {
            words_add(problem, "%s", RANDOM_ITEM(random, binary));
            words_add(problem, ":%s", draw_pattern(random, problem));
        }
    }
}

static const drawn_type *draw_type(test_random *random, const drawn_type *usual) {
    return test_random_one_in(random, 3) ? &RANDOM_ITEM(random, types) : usual;
}

void draw_features(test_random *random, words *problem) {
    static const char *const modes[] = {"tf32", "bf16", "f16", "tf32x3", "atomic"};
    trial *shape = trial_create("%s", problem->text);
    double k = products_per_sum(shape);
    trial_destroy(shape);

    const drawn_type *a = draw_type(random, &types[test_random_int(random, 0, WIDE_TYPES - 1)]);
    const drawn_type *b = draw_type(random, a);
    draw_tensor(random, 'a', a, problem);
    draw_tensor(random, 'b', b, problem);
    draw_tensor(random, 'd', draw_type(random, a->bytes > 1 ? a : &types[0]), problem);
    // Results of about 2 neither saturate a narrow type nor lie on the flat of a post-op.
    words_add(problem, " alpha=%.3g", 2 / (a->typical * b->typical * sqrt(k)));
    if (test_random_one_in(random, 3))
        words_add(problem, " beta=-0.5 c_type=%s", types[test_random_int(random, 0, 2)].name);
    if (test_random_one_in(random, 3))
        words_add(problem, " bias=%s", draw_pattern(random, problem));
    draw_post_ops(random, problem);
    if (test_random_one_in(random, 5)) words_add(problem, " math=%s", RANDOM_ITEM(random, modes));
    if (test_random_one_in(random, 10)) words_add(problem, " round=stochastic");
}

words draw_recipe(test_random *random, const trial *t) {
    enum { TRIES = 100 };
    static const char *const twists[] = {"split=1",
                                         "split=3",
                                         "split=2 schedule=stream",
                                         "split=2 finish=last",
                                         "split=2 finish=atomic store=direct",
                                         "schedule=persistent",
                                         "order=hilbert",
                                         "order=snake band=2",
                                         "swap=yes",
                                         "pack=both",
                                         "pack=a",
                                         "convert=b",
                                         "transpose=both",
                                         "zeros=sums",
                                         "channels=last",
                                         "geometry=open",
                                         "feed=registers"};
    for (int i = 0; i < TRIES; i++) {
        words recipe = {""};
        words_add(&recipe, "%s", entry_at(test_random_int(random, 0, entry_count() - 1))->recipe);
        for (int more = test_random_int(random, 0, 2); more > 0; more--)
            words_add(&recipe, " %s", RANDOM_ITEM(random, twists));
        if (trial_accepts(t, recipe.text)) return recipe;
    }
    return (words){"entry=plain"};
}
