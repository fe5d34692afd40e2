// The codec from 4- and 8-bit integers to f16 on NVIDIA, two at a time and with no conversion
// instruction: an integer placed in the fraction of 1024 (or, four bits higher, of 64) is added to
// it. It needs one f16 scale and one integer zero point for a whole vector, if any. The contract is
// in same.cl, and the loads are those of quantised.cl.

INLINE uint this_biased_pair(const Bits *elements, int pair) {
    uint word = elements->word[pair * THIS_BITS / 16] ^
                (THIS_IS_SIGNED ? (THIS_BITS == 4 ? 0x88888888 : 0x80808080) : 0);
    uint spread;
#if THIS_BITS == 4
    __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(spread) : "r"(word), "r"(0x4040 + pair % 4 * 0x0101));
    __asm__("lop3.b32 %0, %0, 0x00F0000F, 0x54006400, 0xEA;" : "+r"(spread)); // (x & mask) | bases
#else
    __asm__("prmt.b32 %0, %1, 0x64, %2;"
            : "=r"(spread)
            : "r"(word), "r"(0x4140 + pair % 2 * 0x0202));
#endif
    return spread;
}

INLINE Bits this_factors(const this_Loaded *loaded, int plane) {
    float zero = THIS_IS_SIGNED ? 1 << (THIS_BITS - 1) : 0;
#if HAS_THIS_ZERO
    zero += JOIN(decode_, THIS_ZERO_TYPE)(&loaded->zero[0], 0);
#endif
    uint bias = pack_f16(1024 + zero, (THIS_BITS == 4 ? 64 : 1024) + zero);
    Bits factors = no_bits();
    FOR_EACH (pair, THIS_VECTOR / 2) {
        __asm__("sub.rn.f16x2 %0, %1, %2;"
                : "=r"(factors.word[pair])
                : "r"(this_biased_pair(&loaded->elements, pair)), "r"(bias));
#if THIS_SCALES_ELEMENTS
        __asm__("mul.rn.f16x2 %0, %0, %1;"
                : "+r"(factors.word[pair])
                : "r"(loaded->scale[0].word[0] * 0x10001));
#endif
    }
    return factors;
}
