// clgemm bench --overhead: what the library costs on the host.
#ifndef CLGEMM_TOOL_OVERHEAD_H
#define CLGEMM_TOOL_OVERHEAD_H

#include "common/command.h"

tool_status measure_overhead(const tool_arguments *arguments);

#endif
