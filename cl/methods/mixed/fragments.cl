// Turns the stored weights of a stage into wgmma's fragments of A. They are read in turns along k.
// In a turn, a lane has eight elements from each of its two rows: those at k = 8 * pair + 2 * (lane
// % 4) and the next, for four pairs.
//
// Takes: A_BITS, A_BOX_BYTES, A_INTERLEAVES, A_K_MAJOR, A_VECTOR, MMA_INSTRUCTION, PTX_BLOCK,
// QUANTISER_GROUPS, TILE_K, TILE_M, TMA_LINE_BYTES
// Gives: GROUP_K, BOX_K, expand(), Weights, read_weights(), Fragments, wgmma()

enum {
    TURN_K = 32,
    TURN_PAIRS = 4,
    PAIRS_APART = TURN_K / TURN_PAIRS,
    GROUPS = QUANTISER_GROUPS ? QUANTISER_GROUPS : 1,
    GROUP_K = TILE_K / GROUPS,
    BOX_K = TMA_LINE_BYTES / OPERAND_BYTES, // of B
};
STATIC_ASSERT(the_codec_takes_a_turn, A_VECTOR == 2 * TURN_PAIRS);

// TMA permutes the pieces of a box's line by the number of the 128 bytes in which the line lies.
INLINE int stored_offset(uint line, uint along) {
    enum { LINES = A_K_MAJOR ? TILE_M : TILE_K, PIECES = A_BOX_BYTES / PIECE_BYTES };
    uint byte = along * A_BITS / 8, swizzle = line / (TMA_LINE_BYTES / A_BOX_BYTES) % PIECES;
    return (byte / A_BOX_BYTES * LINES + line) * A_BOX_BYTES +
           (byte % A_BOX_BYTES ^ swizzle * PIECE_BYTES);
}

#if A_K_MAJOR
INLINE void read_turn(Bits *rows, const local uchar *tile, int block, int k, uint item) {
    uint in_quad = item % QUAD;
    FOR_EACH (r, 2) {
        uint row = acc_row(item, 2 * block + r);
        rows[r] = no_bits();
#if A_BITS == 4 // a pair is one byte of each word
        uint4 words = *(const local uint4 *)(tile + stored_offset(row, k));
        uint choice = 0x40 + in_quad * 0x11;
        rows[r].word[0] = pick_bytes(pick_bytes(words.x, words.y, choice),
                                     pick_bytes(words.z, words.w, choice), 0x5410);
#else
        FOR_EACH (pair, TURN_PAIRS) {
            const local ushort *pairs =
                (const local ushort *)(tile + stored_offset(row, k + pair * PAIRS_APART));
            set_field(&rows[r], pair, 16, pairs[in_quad]);
        }
#endif
    }
}
#else
// ldmatrix transposes 16-bit elements. So each half of a pair's word holds several rows at one k.
INLINE void read_turn(Bits *rows, const local uchar *tile, int block, int k, uint item) {
    uint first = first_row_of_warp(item, block), within = first % PIECE_ROWS;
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
#endif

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

// A k-step of a lane's two rows in one block.
typedef struct {
    Bits elements[TILE_K / TURN_K][2], scales[GROUPS][2], zeros[GROUPS][2];
    a_Expansion expansions[2]; // for the group in hand
} Weights;

INLINE void read_weights(Weights *weights, const local uchar *stage, int block, uint item) {
    FOR_EACH (group, GROUPS) {
        FOR_EACH (r, 2) {
            int row = acc_row(item, 2 * block + r);
            weights->scales[group][r] =
                bits_of((uint4)(a_scale_staged(stage, group, row), 0, 0, 0));
            weights->zeros[group][r] = bits_of((uint4)(a_zero_staged(stage, group, row), 0, 0, 0));
        }
    }
    FOR_EVERY (k, TILE_K, TURN_K) read_turn(weights->elements[k / TURN_K], stage, block, k, item);
}

// Those of one instruction.
typedef struct {
    uint word[4];
} Fragments;

// For the MMA_K from `k`. It must be called in order of k.
INLINE Fragments expand(Weights *weights, int k) {
    Fragments fragments;
    FOR_EACH (r, 2) {
        if (k % GROUP_K == 0)
            weights->expansions[r] =
                a_expansion(weights->scales[k / GROUP_K][r], weights->zeros[k / GROUP_K][r]);
        FOR_EACH (i, 2)
            fragments.word[2 * i + r] =
                a_expand_pair(&weights->expansions[r], &weights->elements[k / TURN_K][r],
                              k % TURN_K / PAIRS_APART + i);
    }
    FOR_EACH (i, 4) PTX("" : "+r"(fragments.word[i])); // they must be ready before wgmma_begin()
    return fragments;
}

// Multiplies them by the MMA_K from `k` of the tile of B at `b`.
INLINE void wgmma(acc_t *acc, Fragments a, uint b, int k, int accumulates) {
    PTX(SM90A(MMA_INSTRUCTION)
        : PTX_BLOCK(acc)
        : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]),
          "l"(b_descriptor(b, 0, k)), "r"(accumulates));
}
