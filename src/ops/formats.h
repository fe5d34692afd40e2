// What a tensor's type asks of its role and its layout.
#ifndef CLGEMM_OPS_FORMATS_H
#define CLGEMM_OPS_FORMATS_H

#include "ops/operation.h"

// The problem's tensors have their full rank.
clgemm_status cg_check_format(const clgemm_problem *problem, int slot);

#endif
