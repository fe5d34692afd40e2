/* Conversions between float and the bits of IEEE's 16-bit type, under CLBlast's names. */
#ifndef CLBLAST_HALF_H_
#define CLBLAST_HALF_H_

#include <CL/cl_half.h>

typedef cl_half half;

static inline half FloatToHalf(float value) { return cl_half_from_float(value, CL_HALF_RTE); }
static inline float HalfToFloat(half value) { return cl_half_to_float(value); }

#endif
