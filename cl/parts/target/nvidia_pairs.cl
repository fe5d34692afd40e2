// NVIDIA's arithmetic on two 16-bit operands in one word, and the bit operations that prepare them.
//
// Takes: MULTIPLY_BF16
// Gives: IS_BF16, PAIR_OF_ONES, PAIR_OF_MINUS_ZEROS, NIBBLE_SIGNS, BYTE_SIGNS, LOW_NIBBLES,
// LOW_AND_HIGH_NIBBLE, INTO_BOTH_HALVES, to_pair(), first_of_pair(), fma_pairs(), add_pairs(),
// masked_or(), PAIR_BASE, PAIR_OF_BASES

// From PAIR_BASE on, an operand's last place is 1.
#if MULTIPLY_BF16
enum { IS_BF16 = true, PAIR_OF_ONES = 0x3F803F80, PAIR_BASE = 128, PAIR_OF_BASES = 0x43004300 };
#define PAIR_TYPE "bf16x2"
#else
enum { IS_BF16 = false, PAIR_OF_ONES = 0x3C003C00, PAIR_BASE = 1024, PAIR_OF_BASES = 0x64006400 };
#define PAIR_TYPE "f16x2"
#endif
#define PAIR_OF_MINUS_ZEROS 0x80008000u // adding them changes nothing

// Masks for a word of small integers. Flipping a signed one's sign bit makes it an unsigned one.
#define NIBBLE_SIGNS 0x88888888
#define BYTE_SIGNS 0x80808080
#define LOW_NIBBLES 0x000F000F         // of the low byte of each half
#define LOW_AND_HIGH_NIBBLE 0x00F0000F // of the same bytes
#define INTO_BOTH_HALVES 0x10001       // a multiplier that copies 16 bits

INLINE uint to_pair(float low, float high) {
    return IS_BF16 ? to_bf16_pair(low, high) : to_f16_pair(low, high);
}
INLINE float first_of_pair(uint pair) {
    return IS_BF16 ? as_float(pair << 16) : half_to_float(pair);
}

INLINE uint fma_pairs(uint a, uint b, uint c) {
    __asm__("fma.rn." PAIR_TYPE " %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

// Before Hopper, bf16 has no addition of its own.
INLINE uint add_pairs(uint a, uint b) {
#if MULTIPLY_BF16
    return fma_pairs(a, PAIR_OF_ONES, b);
#else
    __asm__("add.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
#endif
}

// (a & mask) | b, which the compiler would leave as two instructions.
INLINE uint masked_or(uint a, uint mask, uint b) {
    __asm__("lop3.b32 %0, %0, %1, %2, 0xEA;" : "+r"(a) : "r"(mask), "r"(b));
    return a;
}
