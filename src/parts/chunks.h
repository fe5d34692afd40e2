// An accumulator that takes too many products drifts or, if it is an integer, wraps. So a long sum
// is added up in chunks of k, each of which starts from zero; see cl/parts/schedule/chunks.cl.
#ifndef CLGEMM_PARTS_CHUNKS_H
#define CLGEMM_PARTS_CHUNKS_H

#include "design/method.h"

// Whether a kernel needs finished sums of 64 bits. Of the design, it reads only the method.
bool cg_must_widen_sums(const cg_traits *traits, const cg_design *design);
// Whether a work-group that takes `depth` of k does so in chunks.
bool cg_needs_chunks(const cg_traits *traits, const cg_design *design, int64_t depth);
// Sets the schedule's `chunk`.
const char *cg_design_chunks(const cg_traits *traits, cg_design *design);

#endif
