// The self-check of scaled copies and solves.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_LEVEL3_H
#define CLGEMM_RUNTIME_SELF_CHECK_LEVEL3_H

#include "runtime/self_check/trial.h"

// Runs the suspect's program on small tasks that together take all its paths. If one is wrong, the
// error message says how.
clgemm_status cg_examine_level3(const cg_suspect *suspect, bool *is_right);

#endif
