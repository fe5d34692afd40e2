// Reads a row of blocks from a slot, as codec/block_format.cl reads one from global memory. Every
// `at`, `count` and `first` is a constant, so the compiler shares the loads that are repeated.
//
// Takes: A_CODE, A_HAS_TABLE, A_MIN_SIGN, A_SCALE_AT, A_SCALE_IS_POWER, A_SIX_BIT_PAIRS,
// A_SUB_SCALE, A_TABLE, ROW_ALIGNMENT
// Gives: Row, LANE_RUN, read_head(), read_codes()

enum { WORD_BYTES = sizeof(uint), LANE_RUN = WORD_BYTES }; // the codes that a lane takes at a time

typedef struct {
    const local uchar *start;
    uint skew;
} Row;

// 1, 2, 4 or 16 bytes. Those that are not aligned are picked from the words around them.
INLINE uint4 read_bytes(Row row, int at, int count) {
    Bits bytes = no_bits();
    if (count <= ROW_ALIGNMENT && at % count == 0) {
        bytes = load_local(row.start + at, count);
        return words_from(&bytes, 0);
    }
    uint within = ((ROW_ALIGNMENT < WORD_BYTES ? row.skew : 0) + at) % WORD_BYTES;
    const local uint *words = (const local uint *)(row.start - within + at);
    FOR_EACH (w, PIECE_BYTES / WORD_BYTES) {
        if (w * WORD_BYTES >= count) continue;
        bytes.word[w] = ROW_ALIGNMENT >= WORD_BYTES && at % WORD_BYTES == 0
                            ? words[w]
                            : pick_bytes(words[w], words[w + 1], 0x3210 + within * 0x1111);
    }
    return words_from(&bytes, 0);
}

// The fields from `first` + `further` on, of the block at byte `block`. Only `further` may vary.
INLINE uint4 read_fields(Row row, int block, BitFields fields, int first, uint further) {
    if (fields.bits == 0) return 0;
    if (fields.span == 1) return read_bytes(row, block + fields.at + first * fields.bits / 16 * 2, 2);
    row.start += further;
    return read_bytes(row, block + byte_of_field(fields, first), LANE_RUN);
}

INLINE StoredIntegers read_integers(Row row, int block, BlockInteger kind, int first, uint further) {
    StoredIntegers stored;
    stored.low = read_fields(row, block, kind.low, first, further);
    stored.high = read_fields(row, block, kind.high, first, further);
    return stored;
}

// For the four groups from `group` on.
INLINE a_Head read_head(Row row, int block, int group) {
    a_Head head;
    head.start = read_bytes(row, block + A_SCALE_AT, A_HEAD_BYTES);
    head.sub_scales = read_integers(row, block, A_SUB_SCALE, group, 0);
    return head;
}

// The lane's four of the 16 codes from `first` on, as bytes that still include their zero.
INLINE uint read_codes(Row row, int block, int first, uint lane) {
    uint further = lane % QUAD * LANE_RUN;
    StoredIntegers stored = read_integers(row, block, A_CODE, first, further);
    uint codes = four_integers(A_CODE, &stored, first | further, 0);
    return A_HAS_TABLE ? four_in_table(A_TABLE, codes) : codes;
}
