// Reads a piece of K or V in q8_0 or q4_0. A block is an f16 scale and 32 codes, and is aligned to
// two bytes only. Byte j of q4_0 holds codes j and j + 16. The contract is in vectors.cl.
//
// Takes: PIECE, THIS_BITS, THIS_LENGTH
// Gives: this_fetch(), this_decode()

enum { THIS_BLOCK = 32, THIS_CODE_BYTES = THIS_BLOCK * THIS_BITS / 8, THIS_SCALE_WORD = PIECE / 4 };

// Gives a byte for each code, and then the scale.
INLINE Bits this_fetch(const Call *call, const Place *at, int col) {
    Bits piece = no_bits();
    if (!at->is_inside || col >= THIS_LENGTH) return piece;
    long number = (ulong)(this_offset(call, at) + col) / THIS_BLOCK;
    const global ushort *block =
        (const global ushort *)(call->this_tensor.data + number * (2 + THIS_CODE_BYTES));
    const global ushort *codes = block + 1 + (uint)col % THIS_CODE_BYTES / 2;
    uint shift = (uint)col % THIS_BLOCK / THIS_CODE_BYTES * 4;
    FOR_EACH (w, PIECE / 4) piece.word[w] = (codes[2 * w] | (uint)codes[2 * w + 1] << 16) >> shift;
    piece.word[THIS_SCALE_WORD] = block[0];
    return piece;
}

INLINE float this_decode(const Bits *piece, int i) {
    int code = THIS_BITS == 8 ? decode_s8(piece, i) : decode_u4(piece, 2 * i) - 8;
    return half_to_float(piece->word[THIS_SCALE_WORD]) * code;
}
