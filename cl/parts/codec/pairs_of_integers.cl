// Decodes small integers for pairs.cl, with no conversion instruction. Putting an integer into the
// fraction bits of a power of two, its base, gives the float base + integer. One multiply-add then
// removes the base and the zero point.
//   this_Decoder this_decoder(unit, zero)        for `unit` * (element - `zero`), a whole number
//   uint this_decode_pair(&decoder, &elements, pair)
//
// Takes: THIS_BITS
//   THIS_INTERLEAVES  whether each eight 4-bit elements come out in the order 0, 4, 1, 5, 2, 6, 3,
//                     7, which saves a quarter of the work
//   THIS_STORED_SIGNED  whether the stored integers are signed
// Gives: this_Decoder, this_decoder(), this_decode_pair()

typedef struct {
    uint bases[2], biases[2]; // of the even pairs and the odd ones
} this_Decoder;

INLINE this_Decoder this_decoder(float unit, float zero) {
    const float low_base = PAIR_BASE, high_base = !IS_BF16 && THIS_BITS == 4 ? 64 : low_base;
    float offset = zero + (THIS_STORED_SIGNED ? 1 << (THIS_BITS - 1) : 0);
    this_Decoder decoder;
    FOR_EACH (odd, 2) {
        float first = THIS_INTERLEAVES && odd ? high_base : low_base;
        float second = THIS_INTERLEAVES && !odd ? low_base : high_base;
        decoder.bases[odd] = to_pair(first * unit, second * unit);
        decoder.biases[odd] = to_pair((first + offset) * -unit, (second + offset) * -unit);
    }
    return decoder;
}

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

INLINE uint this_decode_pair(const this_Decoder *decoder, const Bits *elements, int pair) {
    int odd = THIS_INTERLEAVES ? pair % 2 : 0;
    return fma_pairs(this_on_bases(elements, pair, decoder->bases[odd]), PAIR_OF_ONES,
                     decoder->biases[odd]);
}
