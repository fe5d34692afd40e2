// Operands are values in the type that the multiplying instruction takes. A `wide_t` holds one
// while it is worked on.
//
// Takes: MULTIPLY_BF16, MULTIPLY_F16, MULTIPLY_F64, MULTIPLY_INT32, MULTIPLY_INT8, MULTIPLY_TF32,
// MULTIPLY_TF32X3, OPERAND_BITS, PROMOTES_TO_INTEGERS
// Gives: OPERAND_BYTES, TF32_BITS, power_of_two(), rounded_for_tf32(), put_operands(),
// get_operand(), multiply_add(), bf16_part()

enum { OPERAND_BYTES = OPERAND_BITS / 8 };

#define TF32_BITS 0xFFFFE000 // those of an f32 that tf32 keeps
#define TF32_HALF_ULP 0x1000
#define TF32_OVERFLOWS_FROM 0x1.ffep127f // rounding this much would give infinity

INLINE float power_of_two(int exponent) {
    return as_float((F32_BIAS + exponent) << F32_FRACTION_BITS);
}

INLINE float round_to_tf32(float value) {
    uint rounded = (as_uint(value) + TF32_HALF_ULP) & TF32_BITS;
    return fabs(value) < TF32_OVERFLOWS_FROM ? as_float(rounded) : value;
}

// Matrix units ignore an f32's low bits. Adding half a unit first turns that truncation into
// rounding, for an operand that no codec has rounded.
INLINE uint rounded_for_tf32(uint bits) {
    return fabs(as_float(bits)) < TF32_OVERFLOWS_FROM ? bits + TF32_HALF_ULP : bits;
}

// One of three values of bf16 that add up to an f32 exactly; part 0 is the largest. An infinity has
// parts that are NaN, and epilogue/mend.cl puts its sums right.
INLINE float bf16_part(float value, int part) {
    const uint kept = 0xFFFF0000;
    float high = as_float(as_uint(value) & kept), rest = value - high;
    float middle = as_float(as_uint(rest) & kept);
    return part == 0 ? high : (part == 1 ? middle : rest - middle);
}

// Rounds `count` values to operands. tf32x3 has two planes: 0 is the value rounded to tf32, and 1
// is the remainder.
INLINE Bits put_operands(const wide_t *values, int count, int plane) {
    Bits bits = no_bits();
    FOR_EACH (i, count) {
#if MULTIPLY_F64
        set_double(&bits, i, values[i]);
#elif MULTIPLY_F16
        if (i % 2 == 0)
            bits.word[i / 2] = to_f16_pair(values[i], i + 1 < count ? values[i + 1] : 0);
#elif MULTIPLY_BF16
        if (i % 2 == 0)
            bits.word[i / 2] = to_bf16_pair(values[i], i + 1 < count ? values[i + 1] : 0);
#elif MULTIPLY_INT8
        set_field(&bits, i, 8, values[i] & 0xFF);
#elif MULTIPLY_TF32 || MULTIPLY_TF32X3
        float high = round_to_tf32(values[i]);
        bits.word[i] = as_uint(plane == 0 ? high : values[i] - high);
#else
        bits.word[i] = as_uint(values[i]);
#endif
    }
    return bits;
}

// For the loops that multiply by fma, whose operands are stored as wide_t.
INLINE wide_t get_operand(const Bits *bits, int i) {
#if MULTIPLY_F64
    return decode_f64(bits, i);
#else
    return CONCAT(as_, wide_t)(bits->word[i]);
#endif
}

INLINE acc_t multiply_add(wide_t a, wide_t b, acc_t sum) {
#if MULTIPLY_INT32 || MULTIPLY_INT8 || PROMOTES_TO_INTEGERS
    return as_int((uint)a * (uint)b + (uint)sum);
#else
    return (acc_t)a * (acc_t)b + sum;
#endif
}
