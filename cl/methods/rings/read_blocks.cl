// Reads a row of blocks from a slot, as codec/block_format.cl reads one from global memory. Every
// `at`, `count` and `first` is a constant, so the compiler shares the loads that are repeated.
//
// Takes: A_CODE, A_HAS_TABLE, A_SCALE_AT, A_SUB_SCALE, A_TABLE, ROW_ALIGNMENT
// Gives: Row, LANE_RUN, read_head(), read_pair(), read_sub_scale(), read_sub_mins()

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
    if (fields.span == 1)
        return read_bytes(row, block + fields.at + first * fields.bits / 16 * 2, 2);
    row.start += further;
    return read_bytes(row, block + byte_of_field(fields, first), LANE_RUN);
}

INLINE StoredIntegers read_integers(Row row, int block, BlockInteger kind, int first,
                                    uint further) {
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

// get_local_id(2) is 0. Without it, ptxas would move a constant to a register for each use.
INLINE uint held(uint bits) { return bits + (uint)get_local_id(2); }

// Bytes `pair` and `pair` + 2 of a word as two operands, less `zero`. Their `bits` bits start at
// bit `place`. As in codec/pairs_of_integers.cl, they go into the fraction of a power of two, which
// is then taken off. They are alone if the other bits are zeros. bf16's fraction is too short for a
// whole byte.
INLINE uint pair_of_bytes(uint word, int pair, int place, int bits, int zero, bool is_alone) {
    enum { FRACTION_BITS = IS_BF16 ? 7 : 10 };
    if (bits > FRACTION_BITS)
        return to_pair(byte_less(word, pair, zero), byte_less(word, pair + 2, zero));
    int down = place + bits > FRACTION_BITS ? place : 0;
    place -= down;
    uint bases = PAIR_OF_BASES - (place << FRACTION_BITS) * INTO_BOTH_HALVES;
    uint mask = (((1 << bits) - 1) << place) * INTO_BOTH_HALVES;
    uint sums = is_alone ? pick_bytes(word, held(bases), 0x5250 + pair * 0x0101)
                         : masked_or(word >> (8 * pair + down), mask, bases);
    return add_pairs(sums, (bases | PAIR_OF_MINUS_ZEROS) + (zero << place) * INTO_BOTH_HALVES);
}

// Two of the lane's four codes among the 16 from `first` on, less their zero. A code that lies in
// one field is masked where it is.
INLINE uint read_pair(Row row, int block, int first, int pair, uint lane) {
    uint further = lane % QUAD * LANE_RUN;
    StoredIntegers stored = read_integers(row, block, A_CODE, first, further);
    int bits = A_HAS_TABLE ? 8 : A_CODE.low.bits + A_CODE.high.bits;
    if (bits < 8 && A_CODE.high.bits == 0)
        return pair_of_bytes(stored.low.x, pair, shift_of_field(A_CODE.low, first), bits,
                             A_CODE.zero, false);
    uint codes = four_integers(A_CODE, &stored, first | further, 0);
    if (A_HAS_TABLE) codes = four_in_table(A_TABLE, codes);
    return pair_of_bytes(codes, pair, 0, bits, A_CODE.zero, true);
}

INLINE float read_sub_scale(Row row, int block, int group) {
    a_Head head = read_head(row, block, group / 4 * 4);
    uint four = a_sub_scales(&head, group / 4 * 4, false); // and then as in byte_less()
    return as_float(pick_bytes(four, held(as_uint(0x1p23f)), 0x7650 + group % 4)) -
           (0x1p23f + A_SUB_SCALE.zero);
}

// The lane's two among the eight sub-mins from `group` on.
INLINE uint read_sub_mins(Row row, int block, int group, uint lane) {
    enum { MOST_BITS = 6 };
    a_Head early = read_head(row, block, group), late = read_head(row, block, group + 4);
    uint two = pick_bytes(a_sub_scales(&early, group, true), a_sub_scales(&late, group + 4, true),
                          0x0100 + lane % QUAD * 0x0202);
    return pair_of_bytes(two, 0, 0, MOST_BITS, 0, true);
}
