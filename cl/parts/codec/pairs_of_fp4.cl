// Decodes 4-bit floats without a zero point for pairs.cl. Their bits move into the operands', so
// that the subnormals of the two types line up. A power of two then corrects for the other exponent
// bias. The contract is in pairs_of_integers.cl.
//
// Takes: THIS_INTERLEAVES
//   THIS_MAGNITUDE_AT  the operand's bit that gets the lowest bit of a code
//   THIS_EXPONENT_GAP  the exponent of that power of two
// Gives: this_Decoder, this_decoder(), this_decode_pair()

typedef uint this_Decoder;

INLINE this_Decoder this_decoder(float unit, float zero) {
    float factor = unit * power_of_two(THIS_EXPONENT_GAP);
    return to_pair(factor, factor);
}

INLINE uint this_moved_bits(uint word, int from, int to) {
    return to >= from ? word << (to - from) % 32 : word >> (from - to) % 32;
}

INLINE uint this_decode_pair(const this_Decoder *decoder, const Bits *elements, int pair) {
    enum { MAGNITUDE = 7, SIGN_BIT = 3, OPERAND_SIGN_BIT = 15 };
    uint word = elements->word[pair / 4];
    int at = THIS_INTERLEAVES ? pair % 4 * 4 : 0; // of the two codes, in their halves of the word
    if (!THIS_INTERLEAVES) word = pick_bytes(word, word >> 4, 0x0400 + pair % 4 * 0x0101);
    uint signs = this_moved_bits(word, at + SIGN_BIT, OPERAND_SIGN_BIT) & PAIR_OF_MINUS_ZEROS;
    uint codes = masked_or(this_moved_bits(word, at, THIS_MAGNITUDE_AT),
                           (MAGNITUDE << THIS_MAGNITUDE_AT) * INTO_BOTH_HALVES, signs);
    return fma_pairs(codes, *decoder, PAIR_OF_MINUS_ZEROS);
}
