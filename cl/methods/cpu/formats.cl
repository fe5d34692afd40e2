// Each type has vector_TYPE(data, offset), which gives LANES adjacent elements as codec/formats.cl
// gives one. They need no alignment, and no byte beyond them is read.

#define DECODER(type) INLINE Vector vector_##type(const global uchar *data, offset_t offset)
#define ELEMENTS(type) LANES_AT(global, type, (const global type *)data + offset)

INLINE VECTOR_OF(float) halves_to_floats(Codes codes) {
    VECTOR_OF(ushort) stored = CONVERT(ushort, codes);
    return JOIN(vload_half, LANES)(0, (const half *)&stored);
}

// Up to eight nibbles, the first in the low bits.
INLINE uint word_at(const global uchar *bytes, bool starts_high) {
    enum { BYTES = LANES < 8 ? LANES / 2 : 4 };
    uint word = *bytes;
    if (BYTES == 2) word = UNALIGNED(global, ushort, bytes);
    if (BYTES == 4) word = UNALIGNED(global, uint, bytes);
    return starts_high ? word >> 4 | (uint)bytes[BYTES] << (8 * BYTES - 4) : word;
}

INLINE Codes nibbles_at(const global uchar *data, offset_t offset) {
    const global uchar *bytes = data + (offset >> 1);
    Codes words = word_at(bytes, offset & 1);
#if LANES == 16
    words.hi = word_at(bytes + 4, offset & 1);
#endif
    return words >> REINTERPRET(uint, lane_numbers() % 8 * 4) & 15;
}

DECODER(u8) { return CONVERT(wide_t, ELEMENTS(uchar)); }
DECODER(s8) { return CONVERT(wide_t, ELEMENTS(char)); }
DECODER(u4) { return CONVERT(wide_t, REINTERPRET(int, nibbles_at(data, offset))); }
DECODER(s4) { return CONVERT(wide_t, REINTERPRET(int, nibbles_at(data, offset) ^ 8) - 8); }
DECODER(s32) { return CONVERT(wide_t, ELEMENTS(int)); }
DECODER(f32) { return CONVERT(wide_t, ELEMENTS(float)); }
DECODER(f16) { return CONVERT(wide_t, halves_to_floats(CONVERT(uint, ELEMENTS(ushort)))); }
DECODER(bf16) { return CONVERT(wide_t, REINTERPRET(float, CONVERT(uint, ELEMENTS(ushort)) << 16)); }
DECODER(e5m2) { return CONVERT(wide_t, halves_to_floats(CONVERT(uint, ELEMENTS(uchar)) << 8)); }

DECODER(e4m3) {
    Codes codes = CONVERT(uint, ELEMENTS(uchar));
    Codes nan = REINTERPRET(uint, (codes & 0x7F) == 0x7F) & 0x7E00;
    Codes halves = (codes & 0x80) << 8 | (codes & 0x7F) << 7 | nan;
    return CONVERT(wide_t, 0x1p8f * halves_to_floats(halves));
}

DECODER(e2m1) {
    Codes codes = nibbles_at(data, offset);
    return CONVERT(wide_t, 0x1p14f * halves_to_floats((codes & 8) << 12 | (codes & 7) << 9));
}

DECODER(e3m0) {
    Codes codes = nibbles_at(data, offset);
    return CONVERT(wide_t, 0x1p12f * halves_to_floats((codes & 8) << 12 | (codes & 7) << 10));
}

#if USES_F64
DECODER(f64) { return CONVERT(wide_t, ELEMENTS(double)); }
#endif
