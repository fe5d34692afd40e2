// Turns the stored weights of a stage into wgmma's fragments of A. They are read in turns along k.
// In a turn, a lane has eight elements from each of its two rows: those at k = 8 * pair + 2 * (lane
// % 4) and the next, for four pairs.
//
// Takes: A_BITS, A_BOX_BYTES, A_INTERLEAVES, A_K_MAJOR, A_VECTOR, TILE_K, TILE_M, TMA_LINE_BYTES
// Gives: TURN_K, WeightsOfTurn, read_turn(), expand(), a_Expansion, a_expansion(), a_expand_pair()

enum { TURN_K = 32, TURN_PAIRS = 4, PAIRS_APART = TURN_K / TURN_PAIRS };
STATIC_ASSERT(the_codec_takes_a_turn, A_VECTOR == 2 * TURN_PAIRS);

typedef struct {
    Bits rows[2];
} WeightsOfTurn;

// TMA permutes the pieces of a box's line by the number of the 128 bytes in which the line lies.
INLINE int stored_offset(uint line, uint along) {
    enum { LINES = A_K_MAJOR ? TILE_M : TILE_K, PIECES = A_BOX_BYTES / PIECE_BYTES };
    uint byte = along * A_BITS / 8, swizzle = line / (TMA_LINE_BYTES / A_BOX_BYTES) % PIECES;
    return (byte / A_BOX_BYTES * LINES + line) * A_BOX_BYTES +
           (byte % A_BOX_BYTES ^ swizzle * PIECE_BYTES);
}

#ifndef A_EXPANDS_PAIRS // the other codecs have nothing to work out ahead
typedef struct {
    Bits scale, zero;
} a_Expansion;

INLINE a_Expansion a_expansion(Bits scale, Bits zero) { return (a_Expansion){scale, zero}; }

INLINE uint a_expand_pair(const a_Expansion *expansion, const Bits *elements, int pair) {
    a_Loaded loaded = a_assemble(*elements, expansion->scale, expansion->zero);
    // ptxas would serialise a wgmma whose fragments came straight from a conversion.
    return fma_pairs(a_operands(&loaded, 0).word[pair], PAIR_OF_ONES, PAIR_OF_MINUS_ZEROS);
}
#endif

#if A_K_MAJOR
// Each pair gets a word. That of 4-bit weights holds the pairs of the whole quad.
INLINE void read_turn(WeightsOfTurn *turn, const local uchar *tile, int k, uint item) {
    FOR_EACH (r, 2) {
        uint row = acc_row(item, r);
#if A_BITS == 4
        turn->rows[r] = load_local(tile + stored_offset(row, k), PIECE_BYTES);
#else
        FOR_EACH (pair, TURN_PAIRS) {
            const local uchar *pairs = tile + stored_offset(row, k + pair * PAIRS_APART);
            turn->rows[r].word[pair] = ((const local ushort *)pairs)[item % QUAD];
        }
#endif
    }
}

INLINE uint expand_pair(const a_Expansion *expansion, const Bits *row, int pair, uint item) {
    uint own = A_BITS == 4 ? item % QUAD : 0;
    Bits word = bits_of((uint4)(row->word[pair], 0, 0, 0));
#ifdef A_EXPANDS_FOURS
    word.word[0] =
        pick_bytes(row->word[pair / 2 * 2], row->word[pair / 2 * 2 + 1], 0x40 + own * 0x11);
    return a_expand_pair(expansion, &word, pair % 2);
#elif defined(A_EXPANDS_PAIRS) // it picks a byte in any case
    return a_expand_pair(expansion, &word, own);
#else
    word.word[0] >>= 8 * own;
    return a_expand_pair(expansion, &word, 0);
#endif
}
#else
// ldmatrix transposes 16-bit elements. So each half of a pair's word holds several rows at one k.
INLINE void read_turn(WeightsOfTurn *turn, const local uchar *tile, int k, uint item) {
    Bits *rows = turn->rows;
    uint first = first_row_of_warp(item), within = first % PIECE_ROWS;
    uint pairs[TURN_PAIRS];
    load_matrices(pairs, tile, stored_offset(item % WARP, first - within) + k * A_BOX_BYTES, true);
    FOR_EACH (r, 2) rows[r] = no_bits();
#if A_BITS == 4
    // A byte holds both rows. Those of the even elements go in one word, and the odd in another.
    uint choice = 0x6240 + within / BLOCK_ROWS * 0x1111;
    uint even = pick_bytes(pairs[0], pairs[A_INTERLEAVES ? 2 : 1], choice);
    uint odd = pick_bytes(pairs[A_INTERLEAVES ? 1 : 2], pairs[3], choice);
    uint low = A_INTERLEAVES ? even : pick_bytes(even, odd, 0x5410);
    uint high = A_INTERLEAVES ? odd : pick_bytes(even, odd, 0x7632);
    rows[0].word[0] = bitselect(high << 4, low, 0x0F0F0F0Fu);
    rows[1].word[0] = bitselect(high, low >> 4, 0x0F0F0F0Fu);
#else
    FOR_EACH (r, 2) {
        FOR_EACH (w, TURN_PAIRS / 2)
            rows[r].word[w] = pick_bytes(pairs[2 * w], pairs[2 * w + 1], 0x6420 + r * 0x1111);
    }
#endif
}

INLINE uint expand_pair(const a_Expansion *expansion, const Bits *row, int pair, uint item) {
    return a_expand_pair(expansion, row, pair);
}
#endif

// For the MMA_K from `k`, which lie in this turn.
INLINE Fragments expand(const a_Expansion *expansions, const WeightsOfTurn *turn, int k,
                        uint item) {
    Fragments fragments;
    FOR_EACH (i, 4)
        fragments.word[i] = expand_pair(&expansions[i % 2], &turn->rows[i % 2],
                                        k % TURN_K / PAIRS_APART + i / 2, item);
    finish_fragments(&fragments);
    return fragments;
}
