/* Every catalog entry on problems of a tile or two, which a simulator gets through in seconds. */
#include "entries.h"
#include "topics.h"
#include "trial.h"

#include <stdio.h>

/* The entry is forced with `wish` if it can do that, and must take the problem either way. */
static void check_with_wish(trial *t, const entry *e, const char *wish) {
    char recipe[TEXT_BYTES];
    snprintf(recipe, sizeof recipe, "%s %s", e->recipe, wish);
    trial_check(t, trial_accepts(t, recipe) ? recipe : e->recipe);
    trial_destroy(t);
}

/* The ring of stages wraps, and on a device of one unit it is used again for a second tile. */
START_TEST(one_group_takes_two_tiles) {
    const entry *e = entry_at(_i);
    trial *t = e->takes_gemm
                   ? trial_create("gemm m=%d n=%d k=%d trans=nt beta=1 %s", e->m - 1, e->n + 16,
                                  (4 * e->k + 15) / 16 * 16 + e->k_unit, e->types)
                   : entry_convolution(e, "forward",
                                       "in=36 out=36 groups=36 size=7x9 filter=3x3 pad=1 "
                                       "layout=nhwc beta=1");
    check_with_wish(t, e, "split=1 schedule=persistent resident=1");
}
END_TEST

/* An entry that needs aligned lines of k gets them; any other must load single elements, or pack.
 */
START_TEST(odd_sizes_in_a_split_sum) {
    const entry *e = entry_at(_i);
    const char *groups = e->needs_runs
                             ? "batch=3 in=8 out=8 groups=8 size=9x11 filter=3x2 pad=1 layout=nhwc"
                             : "batch=3 in=5 out=10 groups=5 size=9x11 filter=3x2 pad=1";
    trial *t = e->takes_gemm ? trial_create("gemm m=%d n=%d k=%d trans=%s bias=col %s", e->m - 1,
                                            e->n - 3, 2 * e->k + (e->needs_nt ? e->k_unit : 1),
                                            e->needs_nt ? "nt" : "tn", e->types)
                             : entry_convolution(e, "weights", groups);
    check_with_wish(t, e, trial_accepts(t, e->recipe) ? "split=2" : "split=2 pack=both");
}
END_TEST

/* The passes take turns among the entries. */
START_TEST(a_padded_convolution) {
    static const char *const passes[] = {"forward", "data", "weights"};
    const entry *e = entry_at(_i);
    const char *pass = passes[e->needs_nt ? 0 : _i % LENGTH(passes)];
    // Dilated windows do not overlap in the way that the sliding loop needs.
    const char *depthwise =
        strstr(e->kind, "loop=sliding")
            ? "in=16 out=16 groups=16 size=5x6 filter=2x3 pad=1 layout=nhwc"
            : "in=16 out=16 groups=16 size=5x6 filter=2x3 pad=1 dilation=1x2 layout=nhwc";
    const char *filter =
        e->needs_matrix ? "in=32 filter=1x1" : "in=16 filter=2x3 pad=1 dilation=2x1";
    trial *t = e->takes_gemm ? trial_create("conv %s out=16 size=5x6 layout=nhwc pass=%s %s",
                                            filter, pass, e->types)
                             : entry_convolution(e, pass, depthwise);
    check_with_wish(t, e, "split=1");
}
END_TEST

void add_small_tests(topic to) {
    topic_add(to, one_group_takes_two_tiles, 0, entry_count());
    topic_add(to, odd_sizes_in_a_split_sum, 0, entry_count());
    topic_add(to, a_padded_convolution, 0, entry_count());
}
