// dot4(a, b, sum) adds four 8-bit products, signed as A_SIGNED and B_SIGNED say. It uses the
// instruction of AMD's compiler or of Khronos's extension where there is one.
//
// Takes: A_SIGNED, B_SIGNED, GENERATION
//   HAS_DOT  whether to ask for such an instruction
// Gives: dot4()

#if HAS_DOT && defined(__AMDGCN__) && GENERATION >= 1100
INLINE int dot4(uint a, uint b, int sum) {
    return __builtin_amdgcn_sudot4(A_SIGNED, a, B_SIGNED, b, sum, false);
}
#elif HAS_DOT && defined(__AMDGCN__)
// Before gfx11, both operands are signed or neither is. An unsigned byte is a signed one plus 128,
// and the compiler shares that correction among all products with the same word.
INLINE int dot4(uint a, uint b, int sum) {
    const uint lowest = 0x80808080;
    if (A_SIGNED && B_SIGNED) return __builtin_amdgcn_sdot4(a, b, sum, false);
    if (!A_SIGNED && !B_SIGNED) return __builtin_amdgcn_udot4(a, b, sum, false);
    uint with_sign = A_SIGNED ? a : b, without = A_SIGNED ? b : a;
    return __builtin_amdgcn_sdot4(with_sign, without ^ lowest, sum, false) -
           __builtin_amdgcn_sdot4(with_sign, lowest, 0, false);
}
#elif HAS_DOT && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
INLINE int dot4(uint a, uint b, int sum) {
    if (A_SIGNED) return sum + (B_SIGNED ? dot_4x8packed_ss_int(a, b) : dot_4x8packed_su_int(a, b));
    return sum + (B_SIGNED ? dot_4x8packed_us_int(a, b) : (int)dot_4x8packed_uu_uint(a, b));
}
#else
INLINE int dot4(uint a, uint b, int sum) {
    int4 x = A_SIGNED ? convert_int4(as_char4(a)) : convert_int4(as_uchar4(a));
    int4 y = B_SIGNED ? convert_int4(as_char4(b)) : convert_int4(as_uchar4(b));
    return sum + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
}
#endif
