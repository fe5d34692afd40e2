// Multiplies weights that lie in aligned vectors. The contract is in loop.cl. A sum's terms may
// come in any order, so a lane may take any values of k, as long as they are the same in A and in
// B.
//
// Takes: A_INTERLEAVES, A_SCALES_ELEMENTS, A_SCALES_OPERANDS, A_SCALE_TYPE, A_VECTOR, B_VECTOR,
// HAS_A_ZERO, LANES
// Gives: Ahead, load_ahead(), multiply_k_step()

enum { TURN_WORDS = A_VECTOR / 2 };

typedef struct {
    fragment_t of[COL_BLOCKS][TURNS * TURN_WORDS];
} KStepOfB;

// Puts a vector of B in the order in which A's codec gives its operands.
INLINE void set_fragments(fragment_t *fragments, const Bits *vector) {
    FOR_EACH (i, B_VECTOR / 2) {
#if A_INTERLEAVES
        fragments[i] =
            pick_bytes(vector->word[i / 2], vector->word[i / 2 + 2], i % 2 ? 0x7632 : 0x5410);
#else
        fragments[i] = vector->word[i];
#endif
    }
}

// Where a turn has a single scale, its accumulators are scaled instead of its operands.
INLINE float scale_of_accumulators(const a_Loaded *vector) {
#if A_SCALES_ELEMENTS && !A_SCALES_OPERANDS
    return CONCAT(decode_, A_SCALE_TYPE)(&vector->scale[0], 0);
#else
    return 1;
#endif
}

// Adds a block's products to the four accumulators that a lane has in each 8 columns.
INLINE void multiply_block(float4 *acc, const a_Loaded *a, const KStepOfB *b) {
    Bits operands[LANE_VECTORS];
    FOR_EACH (v, LANE_VECTORS) operands[v] = a_operands(&a[v], 0);
    acc_t fresh[TURNS][COL_BLOCKS * LANE_ACCUMULATORS] = {{0}};
    FOR_EVERY (w, TURN_WORDS, 2) {
        FOR_EACH (turn, TURNS) {
            fragment_t from_a[4];
            FOR_EACH (i, 4) from_a[i] = operands[2 * turn + i % 2].word[w + i / 2];
            FOR_EACH (c, COL_BLOCKS)
                mma_sync(&fresh[turn][c * LANE_ACCUMULATORS], from_a,
                         &b->of[c][turn * TURN_WORDS + w]);
        }
    }
    FOR_EACH (turn, TURNS) {
        float upper = scale_of_accumulators(&a[2 * turn]),
              lower = scale_of_accumulators(&a[2 * turn + 1]);
        float4 scales = (float4)(upper, upper, lower, lower);
        FOR_EACH (c, COL_BLOCKS) {
            const acc_t *four = &fresh[turn][c * LANE_ACCUMULATORS];
            acc[c] = fma((float4)(four[0], four[1], four[2], four[3]), scales, acc[c]);
        }
    }
}

// Gives the vectors of B that multiply the lane's vectors of A, in order of k.
INLINE void ring_take_b(Ring *ring, const Call *call, Bits *vectors, uint lane) {
    enum { TURN_PIECES = A_VECTOR / B_VECTOR };
    const local uchar *slot = await_oldest(ring);
    FOR_EACH (i, B_SLOT_PIECES) {
        int k = vector_k(lane, i / TURN_PIECES * 2) + i % TURN_PIECES * B_VECTOR;
        vectors[i] = load_local(slot + b_local_offset(lane / QUAD, k), PIECE_BYTES);
    }
    replace_oldest(ring, call, lane);
}

INLINE void ring_take_a(Ring *ring, const Call *call, a_Loaded *vectors, uint lane) {
    const local uchar *slot = await_oldest(ring);
    Bits scales[LANE_VECTORS], zeros[LANE_VECTORS];
    FOR_EACH (v, LANE_VECTORS) scales[v] = zeros[v] = no_bits();
#if A_SCALES_ELEMENTS
    a_scale_take(scales, slot, lane);
#endif
#if HAS_A_ZERO
    a_zero_take(zeros, slot, lane);
#endif
    FOR_EACH (v, LANE_VECTORS) {
        int offset = a_slot_offset(vector_row(lane, v), vector_k(lane, v));
        vectors[v] = a_assemble(load_local(slot + offset, PIECE_BYTES), scales[v], zeros[v]);
    }
    replace_oldest(ring, call, lane);
}

// B comes through the ring.
typedef char Ahead;
INLINE void load_ahead(Ahead *ahead, const Call *call, Corner at, int end, uint lane) {}

INLINE void multiply_k_step(Ring *ring, Ahead *ahead, const Call *call, Corner at,
                            local acc_t *own_acc, uint lane) {
    KStepOfB b;
    FOR_EACH (slot, B_SLOTS) {
        Bits vectors[B_SLOT_PIECES];
        ring_take_b(ring, call, vectors, lane);
        FOR_EACH (i, B_SLOT_PIECES) {
            int vector = slot / COL_BLOCKS * B_SLOT_PIECES + i;
            set_fragments(&b.of[slot % COL_BLOCKS][vector * B_VECTOR / 2], &vectors[i]);
        }
    }
    NO_UNROLL
    for (int block = 0; block < ROW_BLOCKS; block++) {
        a_Loaded a[LANE_VECTORS];
        ring_take_a(ring, call, a, lane);
        local float4 *kept = (local float4 *)(own_acc + acc_offset(block * COL_BLOCKS, lane));
        float4 acc[COL_BLOCKS];
        FOR_EACH (c, COL_BLOCKS) acc[c] = kept[c * LANES];
        multiply_block(acc, a, &b);
        FOR_EACH (c, COL_BLOCKS) kept[c * LANES] = acc[c];
    }
}
