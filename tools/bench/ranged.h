// clgemm bench --ranges: what a plan for ranges loses against a plan for each size.
#ifndef CLGEMM_TOOL_RANGED_H
#define CLGEMM_TOOL_RANGED_H

#include "common/command.h"

tool_status measure_ranges(const tool_arguments *arguments);

#endif
