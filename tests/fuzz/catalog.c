#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static const char *const profiles[] = {"nvidia-h100", "intel-b580", "amd-gfx942"};
    char *text = fuzz_string(bytes, count);
    clgemm_options *options = NULL;
    clgemm_context *context = NULL;
    fuzz_require(!clgemm_options_create(&options) && !clgemm_options_set_catalog(options, text),
                 "options can be made");
    if (fuzz_accepted(clgemm_context_create_offline(profiles[count % 3], options, &context))) {
        fuzz_require(!clgemm_context_constants(context, NULL, 0, NULL), "constants print");
        fuzz_plan(context, fuzz_some_problem(count), NULL);
    }
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
    free(text);
    return 0;
}
