// Conversions between f16 and f32 by the driver's built-in functions, for portable.cl.
//
// Takes: nothing
// Gives: half_to_float(), float_to_half()

INLINE float half_to_float(uint code) {
    ushort stored = code;
    return vload_half(0, (const half *)&stored);
}

#ifdef __AMDGCN__ // a cast is one instruction there, whichever library has the built-in function
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
INLINE uint float_to_half(float value) { return as_ushort((half)value); }
#else
INLINE uint float_to_half(float value) {
    ushort stored;
    vstore_half_rte(value, 0, (half *)&stored);
    return stored;
}
#endif
