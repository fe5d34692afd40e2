// Runs a new program on a miniature of its problem, and compares the result with the host's. This
// is what makes a kernel safe on a device and driver on which nobody has tried it.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_H
#define CLGEMM_RUNTIME_SELF_CHECK_H

#include "runtime/context.h"
#include "runtime/miniature.h"

typedef struct {
    clgemm_context *context;
    cg_original original;
    cg_hash key; // of the program that multiplies
} cg_suspect;

bool cg_wants_self_check(clgemm_self_check which, const cg_design *design);
// Checks the program if `which` wants that and nobody has. Fails if it is, or was, found wrong.
clgemm_status cg_self_check(clgemm_self_check which, const cg_suspect *suspect);
// The first miniature that runs the very same program, or else the first that the recipe accepts.
clgemm_status cg_choose_miniature(const cg_suspect *suspect, cg_miniature *miniature,
                                  bool *is_same_program);

#endif
