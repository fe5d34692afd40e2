// How far into a buffer a kernel can reach. Before Xe-HPC, Intel's driver describes a buffer to the
// GPU by a length of 32 bits. It cuts or wraps the length of a larger one, and what lies beyond is
// silently read as zero and not written.
#ifndef CLGEMM_EMIT_REACH_H
#define CLGEMM_EMIT_REACH_H

#include "emit/step.h"

// The bytes of the largest buffer that may be bound to a contraction's steps; CG_HUGE for any.
int64_t cg_reach(const cg_facts *facts, const cg_contraction *contraction, int64_t workspace_bytes);
// Adds the build option that lifts the driver's limit, if a tensor or the workspace needs it.
void cg_extend_reach(const cg_facts *facts, const cg_contraction *contraction,
                     int64_t workspace_bytes, cg_steps *steps);

#endif
