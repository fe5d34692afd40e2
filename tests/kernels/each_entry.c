/* Every catalog entry, forced, at the edges of its own tile. */
#include "entries.h"
#include "topics.h"
#include "trial.h"

#include <math.h>
#include <stdio.h>

static const char *const transposes[] = {"nn", "nt", "tn", "tt"};

/* Two by three by two tiles, and `extra` more in each direction. */
static trial *around_tiles(const entry *e, const char *types, int extra, const char *words) {
    int channels = e->needs_runs && extra ? 40 : 16 + extra;
    if (!e->takes_gemm)
        return trial_create(
            "conv batch=2 in=%d out=%d groups=%d size=%dx%d filter=3x3 pad=1 pass=%s %s %s",
            channels, channels, channels, 8 + extra, 12 + extra, e->pass, types,
            e->needs_runs || strstr(words, "trans=n") ? "beta=1 layout=nhwc" : "beta=1");
    return trial_create("gemm m=%d n=%d k=%d beta=1 %s %s", 2 * e->m + extra, 3 * e->n + extra,
                        2 * e->k + extra, types, words);
}

static int check_if_accepted(trial *t, const char *recipe) {
    bool accepted = trial_accepts(t, recipe);
    if (accepted) trial_check(t, recipe);
    trial_destroy(t);
    return accepted;
}

static bool has_nan(const trial *t) {
    return clgemm_type_bits(t->of[CLGEMM_A].type) > 8 && !is_integer(t->of[CLGEMM_D].type);
}

/* These all run one kernel, which is why they are one test. */
START_TEST(whole_tiles_and_zero_scalars) {
    const entry *e = entry_at(_i);
    trial *t = around_tiles(e, e->types, 0, "trans=nt");
    trial_check(t, e->whole);
    t->in_place = true;
    trial_check(t, e->whole);
    if (has_nan(t)) {
        t->beta = 0;
        tensor_fill(&t->of[CLGEMM_C], (double)NAN);
        trial_check(t, e->whole);

        t->alpha = 0;
        t->beta = 0.5;
        tensor_fill(&t->of[CLGEMM_A], (double)NAN);
        tensor_fill(&t->of[CLGEMM_C], 2);
        trial_run(t, e->whole);
        trial_expect_all(t, 1);
    }
    trial_destroy(t);
}
END_TEST

START_TEST(one_more_and_one_less) {
    const entry *e = entry_at(_i);
    int ran = check_if_accepted(around_tiles(e, e->types, 1, "trans=nt"), e->whole) +
              check_if_accepted(around_tiles(e, e->types, -1, "trans=nt"), e->whole);
    // A kernel may refuse lines that are not aligned, but not a ragged tile.
    if (ran < 2)
        ran = 2 * check_if_accepted(around_tiles(e, e->types, e->k_unit, "trans=nt"), e->whole);
    ck_assert_msg(ran == 2, "%s takes no ragged problem", e->recipe);
}
END_TEST

static int check_ones(const entry *e, int m, int n, int k) {
    trial *t = trial_create("gemm m=%d n=%d k=%d trans=nt beta=1 %s", m, n, k, e->types);
    bool accepted = trial_accepts(t, e->whole);
    if (accepted) {
        tensor_fill(&t->of[CLGEMM_A], 1);
        tensor_fill(&t->of[CLGEMM_B], 1);
        tensor_fill(&t->of[CLGEMM_C], 0);
        if (has_nan(t)) {
            t->beta = 0;
            tensor_fill(&t->of[CLGEMM_C], (double)NAN);
        }
        if (t->of[CLGEMM_B_SCALE].type) tensor_fill(&t->of[CLGEMM_B_SCALE], 1);
        if (t->of[CLGEMM_B_ZERO].type) tensor_fill(&t->of[CLGEMM_B_ZERO], 0);
        trial_run(t, e->whole);
        trial_expect_all(t, k);
    }
    trial_destroy(t);
    return accepted;
}

/* Pipelines overrun at odd counts of stages, and some kernels forget the remainder of k. */
START_TEST(every_count_of_steps) {
    static const int depths[] = {8, 24, 48, 104, 440};
    const entry *e = entry_at(_i);
    int ran = 0;
    for (int i = 0; i < LENGTH(depths); i++) ran += check_ones(e, 64, 64, depths[i]);
    for (int i = 0; e->k_unit > 16 && i < LENGTH(depths); i++)
        ran += check_ones(e, 64, 64, depths[i] * e->k_unit / 2);
    static const char *const depthwise[] = {
        "in=16 out=16 groups=16 size=9x9 filter=5x2",
        "in=16 out=16 groups=16 size=9x9 filter=2x5 layout=nhwc"};
    for (int i = 0; !e->takes_gemm && i < LENGTH(depthwise); i++)
        ran += check_if_accepted(entry_convolution(e, e->pass, depthwise[i]), e->whole);
    ck_assert_int_gt(ran, 0);
}
END_TEST

START_TEST(sizes_of_33) {
    const entry *e = entry_at(_i);
    int ran = check_ones(e, 33, 33, e->k_unit) + check_ones(e, 128, 128, 33);
    if (!e->takes_gemm) ran += check_if_accepted(around_tiles(e, e->types, 17, ""), e->whole);
    ck_assert_int_gt(ran, 0);
}
END_TEST

/* Transposes take turns among the types, and start from another one for each entry. */
START_TEST(every_multiplier) {
    const entry *e = entry_at(_i);
    char seen[TEXT_BYTES] = "";
    int ran = 0;
    for (int i = 0; i < entry_type_count; i++) {
        char words[32];
        snprintf(words, sizeof words, "trans=%s",
                 e->needs_nt ? "nt" : transposes[(_i + ran) % LENGTH(transposes)]);
        trial *t = around_tiles(e, entry_types[i], e->k_unit, words);
        char multiplier[32];
        bool is_new = trial_multiplier(t, e->whole, multiplier, sizeof multiplier) &&
                      !strstr(seen, multiplier);
        if (is_new) {
            trial_check(t, e->whole);
            strncat(seen, multiplier, sizeof seen - strlen(seen) - 1);
            ran++;
        }
        trial_destroy(t);
    }
    ck_assert_int_gt(ran, 0);
}
END_TEST

START_TEST(every_transpose) {
    static const char *const layouts[] = {"trans=nn", "trans=tn", "trans=tt", "trans=tn order=col"};
    const entry *e = entry_at(_i);
    int ran = 0;
    for (int i = 0; i < LENGTH(layouts); i++)
        ran += check_if_accepted(around_tiles(e, e->types, e->k_unit, layouts[i]), e->whole);
    ck_assert_int_gt(ran, 0);
}
END_TEST

void add_each_entry_tests(topic to) {
    int entries = entry_count();
    topic_add(to, whole_tiles_and_zero_scalars, entries, entries);
    topic_add(to, every_count_of_steps, 0, entries);
    topic_add(to, one_more_and_one_less, 0, entries);
    topic_add(to, sizes_of_33, 0, entries);
    topic_add(to, every_multiplier, 0, entries);
    topic_add(to, every_transpose, 0, entries);
}
