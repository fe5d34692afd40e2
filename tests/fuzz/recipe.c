#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    enum { TRIALS = 4 };
    char *text = fuzz_string(bytes, count);
    clgemm_options *options = NULL;
    fuzz_require(!clgemm_options_create(&options), "options can be made");
    if (fuzz_accepted(clgemm_options_set_recipe(options, text)))
        for (size_t i = count * TRIALS; i < (count + 1) * TRIALS; i++)
            fuzz_plan(fuzz_some_device(i), fuzz_some_problem(i), options);
    clgemm_options_destroy(options);
    free(text);
    return 0;
}
