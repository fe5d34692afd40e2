// What the helpers that plan and launch in one call share.
#ifndef CLGEMM_RUNTIME_ONE_CALL_H
#define CLGEMM_RUNTIME_ONE_CALL_H

#include "runtime/context.h"

// The alignment to plan for. Anything may be bound to a tensor that the call does not use, so the
// driver is asked only if it `is_used`. If the driver fails here, enqueueing reports that later.
int64_t cg_argument_alignment(const clgemm_context *context, const clgemm_arg *arg, bool is_used);
// Makes a plan with the context's options, and adds it to the context's cache under `key`.
clgemm_status cg_plan_and_keep(clgemm_context *context, const clgemm_problem *problem, cg_hash key,
                               clgemm_plan **plan);

#endif
