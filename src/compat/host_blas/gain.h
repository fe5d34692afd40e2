// Whether a call is large enough to gain from the devices.
#ifndef CLGEMM_COMPAT_HOST_BLAS_GAIN_H
#define CLGEMM_COMPAT_HOST_BLAS_GAIN_H

#include "compat/host_blas/call.h"

// A first test, which needs no OpenCL.
bool hb_might_gain(const hb_call *call);
// `rate` is the multiply-adds a second of the devices together.
bool hb_gains(const hb_call *call, double rate);

#endif
