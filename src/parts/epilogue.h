// The epilogue takes finished sums to D: scales, bias, post-ops, rounding and stores. See
// cl/parts/epilogue.
#ifndef CLGEMM_PARTS_EPILOGUE_H
#define CLGEMM_PARTS_EPILOGUE_H

#include "emit/binder.h"

// finish_run() and write_run(), which work on a run of adjacent results.
void cg_add_epilogue(const cg_emitter *emitter);
// Those, and finish_work(), which takes a work-item's accumulators to D or to split-K's reduction.
// It needs a schedule, and an mma part that says where the accumulators belong.
void cg_add_store(const cg_emitter *emitter);
void cg_bind_epilogue(cg_binder *binder);

#endif
