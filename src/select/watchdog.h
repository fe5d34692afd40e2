// A display driver resets a GPU whose launch runs for a second or two. So on a GPU that may drive a
// display, a long product is cut into short launches.
#ifndef CLGEMM_SELECT_WATCHDOG_H
#define CLGEMM_SELECT_WATCHDOG_H

#include "design/method.h"

// The recipe's `launches` for a scheduled design whose product takes `nanoseconds`; 0 if it need
// not be cut.
int cg_launches_for(const cg_facts *facts, const cg_design *design, double nanoseconds);
// A launch is at least one wave of work-groups. If that is still too long, gives the parts of
// split-K with which it is not; otherwise 0.
int64_t cg_split_for_short_waves(const cg_facts *facts, const cg_design *design,
                                 double nanoseconds);

#endif
