// Codecs turn the stored elements of A and B into the multiplier's operands: see cl/parts/codec.
#ifndef CLGEMM_PARTS_CODEC_H
#define CLGEMM_PARTS_CODEC_H

#include "emit/emitter.h"

// The view and the codec of each input.
void cg_add_inputs(const cg_emitter *emitter);

// Whether the epilogue must work out again the sums whose weights did not fit in f16.
bool cg_mends_sums(const cg_emitter *emitter);
// Likewise the sums of integers whose zero points lie outside their input's range.
bool cg_checks_zeros(const cg_emitter *emitter);

#endif
