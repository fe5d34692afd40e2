// The self-check of attention. Its programs depend on no size but the heads', so one miniature
// with whole and ragged tiles, run with and without causal masking, takes all their paths.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_ATTENTION_H
#define CLGEMM_RUNTIME_SELF_CHECK_ATTENTION_H

#include "runtime/self_check/trial.h"

// If the result is wrong, the error message says how.
clgemm_status cg_examine_attention(const cg_suspect *suspect, bool *is_right);

#endif
