// The codes of LANES adjacent elements of a block format, which lie in one group. It follows
// codec/block_format.cl, which has their scales.
//
// Takes: LANES, THIS_CODE, THIS_HAS_TABLE, THIS_TABLE
// Gives: THIS_RUN_ZERO, this_codes()

// What this_codes() leaves in its codes. It is cheaper to take off together with the min.
#define THIS_RUN_ZERO (THIS_CODE.low.bits == 8 ? 0 : THIS_CODE.zero)

// Left to itself, clang masks the bytes first, and so widens them again for each of their fields.
INLINE Codes this_widened(const global uchar *block, uint at) {
    Codes bytes = bytes_at(block, at);
#if defined(__clang__) && defined(__AVX2__) && LANES == 8 && !defined(OMITS_ASSEMBLY)
    __asm__("" : "+x"(bytes));
#endif
    return bytes;
}

INLINE Codes this_fields(const global uchar *block, BitFields fields, uint first) {
    if (fields.bits == 0) return 0;
    if (fields.span == 1) // only single bits lie so
        return (Codes)UNALIGNED(global, uint, block + fields.at) >>
                   (REINTERPRET(uint, lane_numbers()) + first) &
               1;
    uint shift = shift_of_field(fields, first);
    Codes shifted = this_widened(block, byte_of_field(fields, first)) >> shift;
    return shift + fields.bits == 8 ? shifted : shifted & (1 << fields.bits) - 1;
}

INLINE Vector this_codes(const global uchar *block, uint first) {
    const BlockInteger kind = THIS_CODE;
    if (kind.low.bits == 8) return CONVERT(wide_t, ELEMENTS_AT(char, block, kind.low.at + first));
    Codes codes = this_fields(block, kind.low, first) | this_fields(block, kind.high, first)
                                                            << kind.low.bits;
    if (THIS_HAS_TABLE) {
        const uint4 table = THIS_TABLE;
        Mask is_odd = REINTERPRET(int, codes << 29) < 0,
             is_late = REINTERPRET(int, codes << 28) < 0;
        Codes words = is_late ? (is_odd ? (Codes)table.w : (Codes)table.z)
                              : (is_odd ? (Codes)table.y : (Codes)table.x);
        codes = words >> (codes & 3) * 8 & 0xFF;
    }
    return CONVERT(wide_t, REINTERPRET(int, codes));
}
