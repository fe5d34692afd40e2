// Runs new programs on miniatures of their problem, and compares the results with the host's. This
// is what makes a kernel safe on a device and driver on which nobody has tried it.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_H
#define CLGEMM_RUNTIME_SELF_CHECK_H

#include "runtime/self_check/trial.h"

// If `which` wants that, checks each program on the paths that the problem takes and no earlier
// check did. Fails if one is wrong.
clgemm_status cg_self_check(clgemm_self_check which, const cg_suspect *suspect);

#endif
