#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static void expect_round_trip(const clgemm_context *context) {
    static char first[FUZZ_TEXT_BYTES];
    static char second[FUZZ_TEXT_BYTES];
    fuzz_require(!clgemm_context_profile(context, first, sizeof first, NULL), "a profile prints");
    clgemm_context *again = fuzz_open_profile(first);
    fuzz_require(again && !clgemm_context_profile(again, second, sizeof second, NULL) &&
                     strcmp(first, second) == 0,
                 first);
    clgemm_context_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    char *text = fuzz_string(bytes, count);
    clgemm_context *context = fuzz_open_profile(text);
    if (context) {
        expect_round_trip(context);
        for (size_t i = 0; i < 3; i++) fuzz_plan(context, fuzz_some_problem(count + i), NULL);
    }
    clgemm_context_destroy(context);
    free(text);
    return 0;
}
