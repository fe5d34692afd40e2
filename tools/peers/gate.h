// Times OpenCL commands on the device's own clock. They are queued behind a gate, a kernel that
// keeps the device waiting meanwhile, so that they then run at the device's pace and not the
// host's.
//
// The gate opens by itself, after a bounded loop. It waits for no signal, so it cannot hang, even
// if a library blocks on the queue or the driver's queue fills up.
#ifndef CLGEMM_TOOL_GATE_H
#define CLGEMM_TOOL_GATE_H

#include "common/session.h"

// Builds the process's one gate. It may replace the session's queue by one with profiling.
tool_status gate_create(tool_session *session);
void gate_destroy(void);

// As memory_space's hold and run_held.
bool gate_hold(const tool_session *session, double rest_seconds);
bool gate_run_held(const tool_session *session, double *seconds);

#endif
