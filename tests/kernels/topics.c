#include "topics.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_in_shard(long turn) {
    const char *shard = getenv("CLGEMM_TEST_SHARD");
    if (!shard) return true;
    char *slash = NULL;
    long index = strtol(shard, &slash, 10);
    long count = *slash == '/' ? strtol(slash + 1, NULL, 10) : 0;
    if (index >= 0 && index < count) return turn % count == index;
    fprintf(stderr, "CLGEMM_TEST_SHARD is '%s', not I/N with I from 0 to N - 1\n", shard);
    exit(EXIT_FAILURE);
}

static void add_case(topic to, const TTest *test, const char *speed, int first, int end) {
    static long turns_seen;
    char tags[128];
    snprintf(tags, sizeof tags, "%s %s %s", to.name, speed, test->name);
    TCase *added = test_case(to.suite, test->name);
    tcase_set_tags(added, tags);
    for (int turn = first; turn < end; turn++)
        if (is_in_shard(turns_seen++)) tcase_add_loop_test(added, test, turn, turn + 1);
}

void topic_add(topic to, const TTest *test, int quick, int turns) {
    add_case(to, test, "quick", 0, quick);
    add_case(to, test, "slow", quick, turns);
}
