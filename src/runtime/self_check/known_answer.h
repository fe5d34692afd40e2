// Compares what the kernels made of the known inputs with the host's answer. A wrong element sets
// the error message.
#ifndef CLGEMM_RUNTIME_SELF_CHECK_KNOWN_ANSWER_H
#define CLGEMM_RUNTIME_SELF_CHECK_KNOWN_ANSWER_H

#include "emit/step.h"
#include "runtime/self_check/known_inputs.h"

// An output starts as these bytes, which are large and finite in every type.
enum { CG_BLANK = 0x77 };

// Compares every element of the output in `slot`. The gaps between its elements, and the bytes
// after them, must still be blank.
clgemm_status cg_judge_output(const cg_known_inputs *inputs, int slot, const unsigned char *data,
                              size_t bytes, bool *is_right);
// `data` is the buffer to which the copy wrote.
bool cg_judge_copy(const cg_known_inputs *inputs, const cg_copy *copy, const unsigned char *data);

#endif
