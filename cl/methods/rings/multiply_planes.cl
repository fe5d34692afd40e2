// In the place of multiply_vectors.cl, for f32 activations. B comes straight from global memory,
// and is split into three planes of bf16, which add up to it exactly. The weights less their zero
// points are exact in bf16 too, so no product is rounded. Each vector of a row may have its own
// scale, so the row's four lanes take a word of it each, and its sums are scaled.
//
// Takes: A_INTERLEAVES, A_SCALES_ELEMENTS, A_SCALE_TYPE, A_VECTOR, B_PLANES, B_VECTOR, HAS_A_ZERO,
// TILE_K
// Gives: Ahead, load_ahead(), multiply_k_step()

enum {
    LINE_VECTORS = WARP_K / A_VECTOR,
    WORD_K = A_VECTOR / QUAD,
    WORD_MMAS = WORD_K / B_VECTOR, // a vector of B fills a lane's fragments of one instruction
    TOGETHER = 2,                  // vectors of each row, which one ldmatrix brings
};
STATIC_ASSERT(b_is_one_block_of_f32, COL_BLOCKS == 1 && B_VECTOR == 4);

typedef struct {
    b_Loaded of[LINE_VECTORS][WORD_MMAS];
} Ahead;

typedef struct {
    fragment_t of[LINE_VECTORS][WORD_MMAS][B_PLANES][2];
} KStepOfB;

INLINE void load_ahead(Ahead *ahead, const Call *call, Corner at, int end, uint lane) {
    int col = at.col + lane / QUAD;
    b_Part line = b_row_part(call, at.batch, col);
    FOR_EACH (v, LINE_VECTORS) {
        FOR_EACH (i, WORD_MMAS) {
            b_Part k = b_k_part(call, at.k + v * A_VECTOR + lane % QUAD * WORD_K + i * B_VECTOR);
            ahead->of[v][i] =
                b_fetch_at(call, at.batch, line, k, (col < call->n.length) & (at.k < end));
        }
    }
    issue_loads();
}

// Puts B in the order in which A's codec gives its operands, and splits it.
INLINE void take_b(KStepOfB *b, const Ahead *ahead) {
    FOR_EACH (v, LINE_VECTORS) {
        FOR_EACH (i, WORD_MMAS) {
            b_Loaded ordered = ahead->of[v][i];
#if A_INTERLEAVES
            FOR_EACH (e, B_VECTOR) ordered.word[e] = ahead->of[v][e % 2].word[2 * i + e / 2];
#endif
            FOR_EACH (plane, B_PLANES) {
                Bits operands = b_operands(&ordered, plane);
                FOR_EACH (pair, 2) b->of[v][i][plane][pair] = operands.word[pair];
            }
        }
    }
}

// A block of A in its slot. Its quantisers are dealt to the lanes as places.cl deals the vectors.
typedef struct {
    const local uchar *slot;
    Bits scales[LANE_VECTORS], zeros[LANE_VECTORS];
} Block;

INLINE void await_block(Block *block, const Ring *ring, uint lane) {
    block->slot = await_oldest(ring);
#if A_SCALES_ELEMENTS
    a_scale_take(block->scales, block->slot, lane);
#endif
#if HAS_A_ZERO
    a_zero_take(block->zeros, block->slot, lane);
#endif
}

// These two are for vector `v` of the lane's row `r`.
INLINE float scale_of(const Block *block, int v, int r) {
#if A_SCALES_ELEMENTS
    float own = CONCAT(decode_, A_SCALE_TYPE)(&block->scales[v / QUAD * 2 + r], 0);
    return as_float(from_lane_of_quad(as_uint(own), v % QUAD));
#else
    return 1;
#endif
}

INLINE Bits operands_of(const Block *block, int v, int r, uint word) {
    Bits zero = no_bits();
#if HAS_A_ZERO
    zero.word[0] = from_lane_of_quad(block->zeros[v / QUAD * 2 + r].word[0], v % QUAD);
#endif
    a_Loaded loaded = a_assemble(bits_of((uint4)(word, 0, 0, 0)), no_bits(), zero);
    return a_operands(&loaded, 0);
}

// Adds the vectors from `first` on. Their instructions take turns, so that none waits for the last.
INLINE void add_vectors(float4 *acc, const Block *block, const KStepOfB *b, int first, uint lane) {
    uint words[2 * TOGETHER];
    load_matrices(words, block->slot,
                  a_slot_offset(lane % BLOCK_ROWS, (first + lane / BLOCK_ROWS) * A_VECTOR), false);
    Bits operands[TOGETHER][2];
    FOR_EACH (i, 2 * TOGETHER)
        operands[i / 2][i % 2] = operands_of(block, first + i / 2, i % 2, words[i]);
    fresh_t fresh[TOGETHER][LANE_ACCUMULATORS] = {{0}};
    FOR_EACH (turn, B_PLANES * WORD_MMAS) {
        int plane = B_PLANES - 1 - turn / WORD_MMAS, i = turn % WORD_MMAS; // the smallest first
        FOR_EACH (v, TOGETHER) {
            fragment_t a[4];
            FOR_EACH (w, 4) a[w] = operands[v][w % 2].word[2 * i + w / 2];
            mma_sync(fresh[v], a, b->of[first + v][i][plane]);
        }
    }
    FOR_EACH (v, TOGETHER) {
        float2 scales = (float2)(scale_of(block, first + v, 0), scale_of(block, first + v, 1));
        *acc += (float4)(fresh[v][0], fresh[v][1], fresh[v][2], fresh[v][3]) * scales.xxyy;
    }
}

// A load of B waits behind the ring's copies, so it starts a k-step early.
INLINE void multiply_k_step(Ring *ring, Ahead *ahead, const Call *call, Corner at,
                            local acc_t *own_acc, uint lane) {
    KStepOfB b;
    take_b(&b, ahead);
    load_ahead(ahead, call, (Corner){at.batch, at.row, at.col, at.k + TILE_K}, ring->end, lane);
    NO_UNROLL
    for (int row_block = 0; row_block < ROW_BLOCKS; row_block++) {
        Block block;
        await_block(&block, ring, lane);
        local float4 *kept = (local float4 *)(own_acc + acc_offset(row_block, lane));
        float4 acc = *kept;
        FOR_EVERY (v, LINE_VECTORS, TOGETHER) add_vectors(&acc, &block, &b, v, lane);
        *kept = acc;
        replace_oldest(ring, call, lane);
    }
}
