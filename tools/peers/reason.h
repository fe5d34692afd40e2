// To a benchmark, a peer's failure is an answer and no error, so peers give true or false.
#ifndef CLGEMM_TOOL_REASON_H
#define CLGEMM_TOOL_REASON_H

#include "common/status.h"

// Leaves the reason in tool_error(), and is false.
#define REFUSE(...) (tool_set_error(__VA_ARGS__), false)

#endif
