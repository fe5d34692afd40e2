// A work-item's share of a tile, for the kernels that multiply whole tiles. It has OWN_ROWS rows,
// and in each of them OWN_KEYS scores and OWN_COLS sums. A file for each instruction says where
// those lie, and how the work-items that share a row meet:
//   own_row(item, r), own_key(item, j)       in the tile
//   own_col(item, c)                         for a multiple of COL_RUN, which are adjacent
//   leads_row(item)                          true for one of those that share a row
//   across_rows(values, wants_peak, memory, item)   the peak or the sum of a value for each row
//   holds_for_any(condition)                 the same for all of them, and true if any says so
//
// Takes: MULTIPLY_BF16, OPERAND_BITS
//   OWN_ROWS, OWN_KEYS, OWN_COLS  the rows of a work-item, and its scores and sums in each
//   DEPTH                            the head size, padded to whole instructions
// Gives: OPERAND_BYTES, fresh_t, Scores, Sums, operand_pair(), weight_pair(), fragment_words()

enum { OPERAND_BYTES = OPERAND_BITS / 8 };
STATIC_ASSERT(pieces_fill_the_depth, DEPTH % 8 == 0);

typedef float fresh_t;
typedef float Scores[OWN_ROWS][OWN_KEYS];
typedef float Sums[OWN_ROWS][OWN_COLS];

INLINE uint operand_pair(float low, float high) {
    return MULTIPLY_BF16 ? to_bf16_pair(low, high) : to_f16_pair(low, high);
}

// Without an instruction for bf16, ties simply round up. A NaN weight shows through the total.
INLINE uint weight_pair(float low, float high) {
#if MULTIPLY_BF16 && !defined(PTX)
    enum { HALF_ULP = BF16_BELOW_HALF_ULP + 1 };
    return (as_uint(low) + HALF_ULP) >> 16 | (as_uint(high) + HALF_ULP) & 0xFFFF0000;
#else
    return operand_pair(low, high);
#endif
}

// Reads 2, 4 or 8 aligned words of a local tile.
INLINE void fragment_words(uint *words, int count, const local uchar *from) {
    FOR_EVERY (first, 8, 4) {
        if (first >= count) continue;
        Bits piece = load_local(from + 4 * first, count < 4 ? 4 * count : PIECE_BYTES);
        FOR_EACH (i, 4) {
            if (i < count) words[first + i] = piece.word[i];
        }
    }
}
