// NVIDIA's codec from small integers to f16 or bf16, two at a time and with no conversion
// instruction. Putting an integer into the fraction bits of a power of two, its base, gives the
// float base + integer. One multiply-add then removes the base and the zero point. A vector may
// have only one scale and one zero point. The contract is in same.cl, and quantised.cl does the
// loads.
//
// Takes: HAS_THIS_ZERO, THIS_BITS, THIS_SCALES_OPERANDS, THIS_VECTOR, THIS_ZERO_TYPE
//   THIS_STORED_SIGNED  whether the stored integers are signed
//   THIS_ONE_TERM       whether the scale and the zero point are exact in the operands' type
//   THIS_INTERLEAVES    whether each eight 4-bit elements come out in the order 0, 4, 1, 5, 2, 6,
//                       3, 7, which saves a quarter of the work
// Gives: this_operands()

// Gives base + integer for both elements of a pair. `bases` holds the bits of the two bases.
INLINE uint this_on_bases(const Bits *elements, int pair, uint bases) {
    uint word = elements->word[pair * THIS_BITS / 16] ^
                (THIS_STORED_SIGNED ? (THIS_BITS == 4 ? NIBBLE_SIGNS : BYTE_SIGNS) : 0);
    if (THIS_BITS == 8) return pick_bytes(word, bases, 0x5150 + pair % 2 * 0x0202);
    if (THIS_INTERLEAVES && IS_BF16) return masked_or(word >> pair % 4 * 4, LOW_NIBBLES, bases);
    // An f16's fraction is long enough to take a byte's upper nibble without a shift.
    if (THIS_INTERLEAVES)
        return masked_or(word >> pair % 4 / 2 * 8, LOW_NIBBLES << pair % 2 * 4, bases);
    uint spread = pick_bytes(word, IS_BF16 ? word >> 4 : word, 0x0400 + pair % 4 * 0x0101);
    return masked_or(spread, IS_BF16 ? LOW_NIBBLES : LOW_AND_HIGH_NIBBLE, bases);
}

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    const float low_base = IS_BF16 ? 128 : 1024,
                high_base = !IS_BF16 && THIS_BITS == 4 ? 64 : low_base;
    float scale = 1, zero = 0;
#if THIS_SCALES_OPERANDS
    scale = this_raised_scale(&loaded->scale[0]);
#endif
#if HAS_THIS_ZERO
    zero = CONCAT(decode_, THIS_ZERO_TYPE)(&loaded->zero[0], 0);
#endif
    // If the scale or the zero point is not exact in the operands' type, a second term adds what
    // rounding them loses. A small scale is multiplied by 2^12, and the integers are divided by it,
    // so that the scale does not become subnormal in f16.
    float whole = THIS_ONE_TERM ? zero : rint(clamp(zero, -low_base / 2, low_base / 2));
    bool raises = !THIS_ONE_TERM && !IS_BF16 && fabs(scale) < 1;
    float unit = raises ? 0x1p-12f : 1, raised = raises ? 0x1p12f * scale : scale;
    float offset = whole + (THIS_STORED_SIGNED ? 1 << (THIS_BITS - 1) : 0);
    uint bases[2], biases[2]; // of the even pairs and the odd ones
    FOR_EACH (odd, 2) {
        float first = THIS_INTERLEAVES && odd ? high_base : low_base;
        float second = THIS_INTERLEAVES && !odd ? low_base : high_base;
        bases[odd] = to_pair(first * unit, second * unit);
        biases[odd] = to_pair((first + offset) * -unit, (second + offset) * -unit);
    }
    uint high = to_pair(raised, raised);
#if THIS_ONE_TERM && THIS_SCALES_OPERANDS
    high = loaded->scale[0].word[0] * INTO_BOTH_HALVES;
#endif
    uint low = to_pair(raised - first_of_pair(high), raised - first_of_pair(high));
    uint rest = to_pair((whole - zero) * scale, (whole - zero) * scale);

    Bits operands = no_bits();
    FOR_EACH (pair, THIS_VECTOR / 2) {
        uint integers = fma_pairs(this_on_bases(&loaded->elements, pair, bases[pair % 2]),
                                  PAIR_OF_ONES, biases[pair % 2]);
        uint second = THIS_ONE_TERM ? PAIR_OF_MINUS_ZEROS : fma_pairs(integers, low, rest);
        operands.word[pair] =
            THIS_ONE_TERM && !THIS_SCALES_OPERANDS ? integers : fma_pairs(integers, high, second);
    }
    return operands;
}
