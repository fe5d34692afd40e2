// The codec for the bytes of an image whose zero point the epilogue takes off. Padding must then
// hold that zero point. The contract is in same.cl.
//
// Takes: THIS_VECTOR
// Gives: this_Loaded, this_fetch(), this_operands(), this_padding()

typedef Bits this_Loaded;

// The zero point, in each byte.
INLINE uint this_padding(const Call *call) {
    Bits zero = this_source_zero_load_if(call, true, this_source_zero_offset(call, 0, 0, 0), 1);
    return get_field(&zero, 0, 8) * 0x01010101u;
}

INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    uint padding =
        THIS_VECTOR < 4 ? this_padding(call) % (1u << THIS_VECTOR % 4 * 8) : this_padding(call);
    // The padding comes first. To choose afterwards, a feed would have to keep each load's test.
    Bits bits = no_bits();
    FOR_EACH (w, (THIS_VECTOR + 3) / 4) bits.word[w] = col < call->k.length ? padding : 0;
    if (inside) bits = this_load_if(call, true, offset, THIS_VECTOR);
    return bits;
}

INLINE Bits this_operands(const this_Loaded *loaded, int plane) { return *loaded; }
