// Rough counts of an epilogue's instructions.
#ifndef CLGEMM_PARTS_EPILOGUE_LENGTH_H
#define CLGEMM_PARTS_EPILOGUE_LENGTH_H

#include "emit/emitter.h"

// The arithmetic for each result, beyond that of a plain store.
int cg_epilogue_instructions(const cg_contraction *contraction);
// A store is written out for each of a work-item's sums. With a long epilogue, that takes NVIDIA's
// compiler many seconds and runs no faster, so such a store becomes a loop.
bool cg_stores_in_rounds(const cg_emitter *emitter);

#endif
