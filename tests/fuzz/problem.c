#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static void expect_round_trip(const clgemm_problem *problem) {
    static char first[FUZZ_TEXT_BYTES];
    static char second[FUZZ_TEXT_BYTES];
    clgemm_problem *again = NULL;
    fuzz_require(!clgemm_problem_text(problem, first, sizeof first, NULL), "a problem prints");
    fuzz_require(!clgemm_problem_parse(first, &again) &&
                     !clgemm_problem_text(again, second, sizeof second, NULL) &&
                     strcmp(first, second) == 0,
                 first);
    clgemm_problem_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    char *text = fuzz_string(bytes, count);
    clgemm_problem *problem = NULL;
    if (fuzz_accepted(clgemm_problem_parse(text, &problem))) {
        expect_round_trip(problem);
        fuzz_plan(fuzz_some_device(count), problem, NULL);
    }
    clgemm_problem_destroy(problem);
    free(text);
    return 0;
}
