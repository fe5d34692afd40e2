// Decodes LANES adjacent elements at once. They need no alignment, and no byte beyond them is read.
// Each type's formula is in parts/codec/formats.cl, in terms of the helpers here.
//
// Takes: LANES
// Gives: DECODE_VECTOR, ELEMENTS_AT, bytes_at(), shorts_at(), f16_nan_where(), halves_to_floats(),
// nibbles_at(), signed_nibbles_at(), looked_up()

#define DECODE_VECTOR(type, data, offset) CONVERT(wide_t, CONCAT(VECTOR_, type)(data, offset))
#define ELEMENTS_AT(type, data, offset)                                                            \
    LANES_AT(global, type, (const global type *)(data) + (offset))

INLINE Codes bytes_at(const global uchar *data, offset_t offset) {
    return CONVERT(uint, ELEMENTS_AT(uchar, data, offset));
}

INLINE Codes shorts_at(const global uchar *data, offset_t offset) {
    return CONVERT(uint, ELEMENTS_AT(ushort, data, offset));
}

enum { F16_NAN = 0x7E00 };

INLINE Codes f16_nan_where(Mask mask) { return REINTERPRET(uint, mask) & F16_NAN; }

INLINE VECTOR_OF(float) halves_to_floats(Codes codes) {
    VECTOR_OF(ushort) stored = CONVERT(ushort, codes);
    return CONCAT(vload_half, LANES)(0, (const half *)&stored);
}

// Up to eight nibbles, the first in the low bits.
INLINE uint word_at(const global uchar *bytes, bool starts_high) {
    enum { BYTES = LANES < 8 ? LANES / 2 : 4 };
    uint word = *bytes;
    if (BYTES == 2) word = UNALIGNED(global, ushort, bytes);
    if (BYTES == 4) word = UNALIGNED(global, uint, bytes);
    return starts_high ? word >> 4 | (uint)bytes[BYTES] << (8 * BYTES - 4) : word;
}

// Each lane gets the word that holds its nibble.
INLINE Codes words_at(const global uchar *data, offset_t offset) {
    const global uchar *bytes = data + (offset >> 1);
    Codes words = word_at(bytes, offset & 1);
#if LANES == 16
    words.hi = word_at(bytes + 4, offset & 1);
#endif
    return words;
}

INLINE Codes nibbles_at(const global uchar *data, offset_t offset) {
    return words_at(data, offset) >> REINTERPRET(uint, lane_numbers() % 8 * 4) & 15;
}

INLINE Indices signed_nibbles_at(const global uchar *data, offset_t offset) {
    Codes on_top = words_at(data, offset) << REINTERPRET(uint, 28 - lane_numbers() % 8 * 4);
    return REINTERPRET(int, on_top) >> 28;
}

INLINE VECTOR_OF(float) looked_up(constant float *table, Codes codes) {
    uint indices[LANES];
    float values[LANES];
    LANES_AT(private, uint, indices) = codes;
    FOR_EACH (i, LANES) values[i] = table[indices[i]];
    return LANES_AT(private, float, values);
}
