// What the libFuzzer targets share. A broken promise aborts, which the fuzzer reports.
#ifndef TEST_FUZZ_FUZZ_H
#define TEST_FUZZ_FUZZ_H

#include "clgemm.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

enum { FUZZ_TEXT_BYTES = 1 << 19 };

void fuzz_require(bool holds, const char *promise);
// Whether the call succeeded. A failure must be about the input, and have a message.
bool fuzz_accepted(clgemm_status status);
// The bytes with a terminator, in a block of exactly that size. The caller frees it.
char *fuzz_string(const uint8_t *bytes, size_t count);

// A context from the text of a profile; NULL if that is refused.
clgemm_context *fuzz_open_profile(const char *text);
// One of the shipped profiles, or a CPU, for any `choice`. It stays open.
const clgemm_context *fuzz_some_device(size_t choice);
// One of some problems that between them reach every loop, for any `choice`.
const clgemm_problem *fuzz_some_problem(size_t choice);
// Ranks the kernels and writes the best one's source, so that what was parsed is also used.
void fuzz_plan(const clgemm_context *context, const clgemm_problem *problem,
               const clgemm_options *options);

#endif
