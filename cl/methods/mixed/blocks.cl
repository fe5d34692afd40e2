// Turns rows of GGUF's blocks in local memory into wgmma's fragments of A, an extract of 128
// elements at a time. The codes are exact in the operands' type. As in parts/codec/pairs.cl, they
// are then scaled in up to three terms, so that each weight is rounded about once.
//
// Takes: A_BLOCK_ALIGNMENT, A_BLOCK_BYTES, A_BLOCK_GROUP, A_BLOCK_GROUPS, A_BLOCK_LENGTH, A_CODE,
// A_HAS_TABLE, A_MIN_SIGN, A_RAISE, A_SCALE_AT, A_SCALE_IS_POWER, A_SUB_SCALE, MMA_K
// Gives: EXTRACT_K, Extract, Terms, read_extract(), expand()

enum {
    EXTRACT_K = 128,
    QUAD_K = QUAD * A_BLOCK_GROUP, // each lane of a quad works out the terms of one group in this
    HAS_LOW_TERM = IS_BF16 ? !A_SCALE_IS_POWER : A_BLOCK_GROUPS > 1,
};
STATIC_ASSERT(the_scales_are_not_raised, A_RAISE == 0);

// A weight is exact * high + (exact * low + rest), where exact is base + code + bias.
typedef struct {
    uint high_and_low, bias_and_rest;
} Terms;

typedef struct {
    StoredIntegers codes[EXTRACT_K / MMA_K];
    Terms terms[EXTRACT_K / QUAD_K];
} Extract;

// 1, 2, 4 or 16 bytes. A slot keeps the alignment that the blocks had.
INLINE uint4 read_bytes(const local uchar *from, int count) {
    if (count <= A_BLOCK_ALIGNMENT) {
        Bits bytes = load_local(from, count);
        return words_from(&bytes, 0);
    }
    Bits bytes = no_bits();
    FOR_EVERY (at, PIECE_BYTES, A_BLOCK_ALIGNMENT) {
        if (at >= count) continue;
        Bits piece = load_local(from + at, A_BLOCK_ALIGNMENT);
        FOR_EACH (w, (A_BLOCK_ALIGNMENT + 3) / 4)
            bytes.word[at / 4 + w] |= piece.word[w] << at % 4 * 8;
    }
    return words_from(&bytes, 0);
}

// As load_fields() does, for one field.
INLINE uint4 read_field(const local uchar *block, BitFields fields, uint index) {
    if (fields.bits == 0) return 0;
    if (fields.span == 1) return read_bytes(block + fields.at + index * fields.bits / 16 * 2, 2);
    return read_bytes(block + byte_of_field(fields, index), 1);
}

// The lane's two pairs among the 16 fields from `first` on, as if they were the first four.
INLINE uint4 read_pairs(const local uchar *block, BitFields fields, int first, uint item) {
    enum { APART = MMA_K / 2, PAIR_OF_BITS = 3 };
    uint own = item % QUAD * 2;
    if (fields.bits == 0) return 0;
    if (fields.span == 1) { // only single bits lie so
        uint bits = read_field(block, fields, first).x >> own;
        return (bits & PAIR_OF_BITS) | (bits >> APART & PAIR_OF_BITS) << 2;
    }
    const local uchar *from = block + own + byte_of_field(fields, first);
    return pick_bytes(read_bytes(from, 2).x, read_bytes(from + APART, 2).x, 0x5410);
}

// Those of the group at `k` of a row. With a min, the codes are taken from the one whose weight is
// nearest to zero, which keeps the terms from cancelling.
INLINE Terms read_terms(const local uchar *row, uint k) {
    const local uchar *block = row + k / A_BLOCK_LENGTH * A_BLOCK_BYTES;
    a_Excerpt excerpt;
    excerpt.first = k % A_BLOCK_LENGTH;
    excerpt.head.start = read_bytes(block + A_SCALE_AT, A_HEAD_BYTES);
    excerpt.head.sub_scales.low = read_field(block, A_SUB_SCALE.low, excerpt.first / A_BLOCK_GROUP);
    excerpt.head.sub_scales.high =
        read_field(block, A_SUB_SCALE.high, excerpt.first / A_BLOCK_GROUP);
    float2 scales = a_scale_and_min(&excerpt);
    const float farthest = PAIR_BASE / 2;
    float zero = rint(fmin(fmax(-scales.y * quick_reciprocal(scales.x), -farthest), farthest));
    Terms terms;
    terms.high_and_low = to_pair(scales.x, scales.x - first_of_pair(to_pair(scales.x, 0)));
    if (!IS_BF16 && !HAS_LOW_TERM) terms.high_and_low = excerpt.head.start.x;
    terms.bias_and_rest = to_pair(-PAIR_BASE - zero, zero * scales.x + scales.y);
    return terms;
}

// `first` is a constant.
INLINE void read_extract(Extract *extract, const local uchar *row, int first, uint item) {
    FOR_EACH (i, EXTRACT_K / MMA_K) {
        int k = first + i * MMA_K;
        const local uchar *block = row + k / A_BLOCK_LENGTH * A_BLOCK_BYTES;
        extract->codes[i].low = read_pairs(block, A_CODE.low, k % A_BLOCK_LENGTH, item);
        extract->codes[i].high = read_pairs(block, A_CODE.high, k % A_BLOCK_LENGTH, item);
    }
    FOR_EACH (i, EXTRACT_K / QUAD_K)
        extract->terms[i] = read_terms(row, first + i * QUAD_K + item % QUAD * A_BLOCK_GROUP);
}

// ptxas makes these a part of the instructions that read them.
INLINE uint2 twice_each(uint pair) {
    uint low, high;
    __asm__("{.reg .b16 l, h; mov.b32 {l, h}, %2; mov.b32 %0, {l, l}; mov.b32 %1, {h, h};}"
            : "=r"(low), "=r"(high)
            : "r"(pair));
    return (uint2)(low, high);
}

// Two of four codes, less their zero. bf16's fraction is too short for a whole byte.
INLINE uint exact_pair(uint codes, int pair, uint bias_of_min) {
    if (IS_BF16 && (A_HAS_TABLE || A_CODE.low.bits == 8))
        return to_pair(byte_less(codes, 2 * pair, A_CODE.zero),
                       byte_less(codes, 2 * pair + 1, A_CODE.zero));
    // get_local_id(2) is 0. Without it, ptxas would move a constant to a register for each use.
    uint sums = pick_bytes(codes, PAIR_OF_BASES + (uint)get_local_id(2), 0x5150 + pair * 0x0202);
    uint bias = (PAIR_OF_BASES | PAIR_OF_MINUS_ZEROS) + A_CODE.zero * INTO_BOTH_HALVES;
    return add_pairs(sums, A_MIN_SIGN ? bias_of_min : bias);
}

INLINE void begin_group(Terms *terms, const Extract *extract, int k) {
    const Terms *own = &extract->terms[k % EXTRACT_K / QUAD_K];
    uint lane = k / A_BLOCK_GROUP % QUAD;
    terms->high_and_low = from_lane_of_quad(own->high_and_low, lane);
    terms->bias_and_rest = A_MIN_SIGN ? from_lane_of_quad(own->bias_and_rest, lane) : 0;
}

// For the MMA_K from `k` of both rows. It must be called in order of k, from the start of a group.
INLINE Fragments expand(const Extract *rows, Terms *terms, int k) {
    Fragments fragments;
    FOR_EACH (r, 2) {
        if (k % A_BLOCK_GROUP == 0) begin_group(&terms[r], &rows[r], k);
        uint2 scale = twice_each(terms[r].high_and_low), min = twice_each(terms[r].bias_and_rest);
        a_Excerpt excerpt;
        excerpt.first = k % A_BLOCK_LENGTH;
        excerpt.codes = rows[r].codes[k % EXTRACT_K / MMA_K];
        FOR_EACH (pair, 2) {
            uint exact = exact_pair(a_four_codes(&excerpt, 0), pair, min.x);
            uint second = A_MIN_SIGN ? min.y : PAIR_OF_MINUS_ZEROS;
            if (HAS_LOW_TERM) second = fma_pairs(exact, scale.y, second);
            fragments.word[2 * pair + r] = fma_pairs(exact, scale.x, second);
        }
    }
    finish_fragments(&fragments);
    return fragments;
}
