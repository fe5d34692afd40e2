// The codec for CDNA 3's fp8, which is "FNUZ": its exponent's bias is greater by one, it has no
// infinity, and the code of -0 is its only NaN. So a stored code stands for half its value, for
// which epilogue/mend.cl makes up. That file also works out again a sum in which an infinity became
// NaN. The contract is in same.cl.
//
// Takes: THIS_VECTOR
//   THIS_FINITE_CODES  how many codes of one sign are finite
// Gives: this_Loaded, this_fetch(), this_operands()

typedef Bits this_Loaded;

INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    return this_load_if(call, inside, offset, THIS_VECTOR);
}

// Four codes at once. An addition to their magnitudes carries into the places of their signs.
INLINE uint this_to_fnuz(uint codes) {
    const uint ones = 0x01010101, signs = 0x80 * ones;
    uint magnitudes = codes & ~signs;
    uint not_zero = (magnitudes + ~signs) & signs;
    uint not_finite = (magnitudes + (0x80 - THIS_FINITE_CODES) * ones) & signs;
    return (magnitudes & ~(not_finite - (not_finite >> 7))) | (codes & not_zero) | not_finite;
}

INLINE Bits this_operands(const this_Loaded *loaded, int plane) {
    Bits operands = no_bits();
    FOR_EACH (i, (THIS_VECTOR + 3) / 4) operands.word[i] = this_to_fnuz(loaded->word[i]);
    return operands;
}
