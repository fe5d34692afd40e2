// Multiplies weights in one of GGUF's block formats. The contract is in loop.cl. The instruction
// takes the codes, which are exact in 16 bits, and the scales are applied to its sums in f32. A min
// multiplies the sum of B over its group. B comes straight from global memory, in any type.
//
// Takes: A_BLOCK_BYTES, A_BLOCK_GROUP, A_BLOCK_GROUPS, A_MIN_SIGN, A_PITCH, B_VECTOR, LANES, MMA_K,
// TILE_K
//   HOLDS_TWO_STEPS  whether the registers have room for two k-steps of B
// Gives: Ahead, load_ahead(), multiply_k_step()

enum {
    WARP_TURNS = WARP_K / MMA_K,
    GROUP_TURNS = A_BLOCK_GROUP / MMA_K,
    HAS_SUB_MINS = A_MIN_SIGN != 0 && A_BLOCK_GROUPS > 1,
    MIN_TURNS = WARP_K / A_BLOCK_GROUP / BLOCK_COLS, // each takes the sub-mins of eight groups
};
STATIC_ASSERT(a_lane_loads_its_run_of_b, B_VECTOR == LANE_RUN && MMA_K == QUAD * LANE_RUN);

typedef struct {
    fragment_t of[COL_BLOCKS][2 * WARP_TURNS];
    fragment_t group_sums[COL_BLOCKS][2 * MIN_TURNS]; // as rounded, and what that lost
} KStepOfB;

typedef struct {
    b_Loaded runs[COL_BLOCKS][WARP_TURNS];
} Ahead;

INLINE void load_ahead(Ahead *ahead, const Call *call, Corner at, int end, uint lane) {
    FOR_EACH (c, COL_BLOCKS) {
        int col = at.col + c * BLOCK_COLS + lane / QUAD;
        b_Part line = b_row_part(call, at.batch, col);
        FOR_EACH (turn, WARP_TURNS) {
            b_Part k = b_k_part(call, at.k + turn * MMA_K + lane % QUAD * LANE_RUN);
            ahead->runs[c][turn] =
                b_fetch_at(call, at.batch, line, k, (col < call->n.length) & (at.k < end));
        }
    }
    issue_loads();
}

// Puts B in the order of the codes.
INLINE void take_b(KStepOfB *b, const Ahead *ahead) {
    FOR_EACH (c, COL_BLOCKS) {
        FOR_EACH (turn, WARP_TURNS) {
            Bits run = b_operands(&ahead->runs[c][turn], 0);
            FOR_EACH (pair, 2)
                b->of[c][2 * turn + pair] =
                    pick_bytes(run.word[0], run.word[1], 0x5410 + pair * 0x2222);
        }
    }
}

// Two turns of B take the place of A here, and meet a column of ones for each group. That leaves
// the sums just where a fragment of B has them.
INLINE void add_up_groups(KStepOfB *b, uint lane) {
    enum { TURNS_IN_EIGHT = BLOCK_COLS * GROUP_TURNS };
    FOR_EACH (c, COL_BLOCKS) {
        FOR_EACH (eight, MIN_TURNS) {
            fresh_t sums[LANE_ACCUMULATORS] = {0};
            FOR_EVERY (turn, TURNS_IN_EIGHT, 2) {
                fragment_t ones[2];
                FOR_EACH (i, 2)
                    ones[i] = lane / QUAD == (turn + i) / GROUP_TURNS ? PAIR_OF_ONES : 0;
                mma_sync(sums, &b->of[c][2 * (eight * TURNS_IN_EIGHT + turn)], ones);
            }
            FOR_EACH (i, 2) sums[i] += sums[i + 2];
            uint rounded = b->group_sums[c][2 * eight] = to_pair(sums[0], sums[1]);
            b->group_sums[c][2 * eight + 1] =
                to_pair(sums[0] - first_of_pair(rounded), sums[1] - first_of_pair(rounded >> 16));
        }
    }
}

// A lane's accumulators in 8 columns, after `turns` instructions.
INLINE float4 multiply(const fragment_t *a, const fragment_t *b, int turns) {
    fresh_t fresh[LANE_ACCUMULATORS] = {0};
    FOR_EACH (turn, 2) {
        if (turn < turns) mma_sync(fresh, &a[4 * turn], &b[2 * turn]);
    }
    return (float4)(fresh[0], fresh[1], fresh[2], fresh[3]);
}

// Adds one group to the sums that the block's scale multiplies.
INLINE void add_group(float4 *sums, const Row *rows, const KStepOfB *b, int block, int group,
                      uint lane) {
    int at = block * A_BLOCK_BYTES, first_turn = (block * A_BLOCK_GROUPS + group) * GROUP_TURNS;
    fragment_t a[4 * GROUP_TURNS];
    FOR_EACH (turn, GROUP_TURNS) {
        FOR_EACH (i, 4)
            a[4 * turn + i] =
                read_pair(rows[i % 2], at, group * A_BLOCK_GROUP + turn * MMA_K, i / 2, lane);
    }
    float2 sub_scales =
        (float2)(read_sub_scale(rows[0], at, group), read_sub_scale(rows[1], at, group));
    FOR_EACH (c, COL_BLOCKS) {
        float4 products = multiply(a, &b->of[c][2 * first_turn], GROUP_TURNS);
        sums[c] = A_BLOCK_GROUPS > 1 ? products * sub_scales.xxyy + sums[c] : products;
    }
}

// The sums that the block's min multiplies.
INLINE float4 sums_for_min(const Row *rows, const KStepOfB *b, int c, int block, uint lane) {
    fragment_t a[8];
    FOR_EACH (i, 8)
        a[i] = HAS_SUB_MINS && i / 4 < MIN_TURNS
                   ? read_sub_mins(rows[i % 2], 0, i / 4 * BLOCK_COLS, lane)
                   : PAIR_OF_ONES;
    return HAS_SUB_MINS ? multiply(a, b->group_sums[c], MIN_TURNS)
                        : multiply(a, &b->of[c][2 * block * GROUP_TURNS], GROUP_TURNS);
}

INLINE void add_block(float4 *acc, const Row *rows, const KStepOfB *b, int block, uint lane) {
    float4 sums[COL_BLOCKS];
    FOR_EACH (c, COL_BLOCKS) sums[c] = 0;
    FOR_EACH (group, A_BLOCK_GROUPS) add_group(sums, rows, b, block, group, lane);
    a_Head upper = read_head(rows[0], block * A_BLOCK_BYTES, 0);
    a_Head lower = read_head(rows[1], block * A_BLOCK_BYTES, 0);
    float4 scales = (float4)(a_block_scales(&upper), a_block_scales(&lower));
    FOR_EACH (c, COL_BLOCKS) {
        acc[c] = sums[c] * scales.xxzz + acc[c];
        if (A_MIN_SIGN) acc[c] = sums_for_min(rows, b, c, block, lane) * scales.yyww + acc[c];
    }
}

// A load of B waits behind the ring's copies, so it starts a k-step early if there are registers.
INLINE void multiply_k_step(Ring *ring, Ahead *ahead, const Call *call, Corner at,
                            local acc_t *own_acc, uint lane) {
    KStepOfB b;
    take_b(&b, ahead);
    Corner next = {at.batch, at.row, at.col, at.k + TILE_K};
    if (HOLDS_TWO_STEPS) load_ahead(ahead, call, next, ring->end, lane);
    if (HAS_SUB_MINS) add_up_groups(&b, lane);
    Row rows[2];
    FOR_EACH (r, 2) rows[r].skew = skew_of(row_start(call, at, vector_row(lane, r)));
    NO_UNROLL
    for (int row_block = 0; row_block < ROW_BLOCKS; row_block++) {
        const local uchar *slot = await_oldest(ring);
        FOR_EACH (r, 2) rows[r].start = slot + vector_row(lane, r) * A_PITCH + rows[r].skew;
        local float4 *kept = (local float4 *)(own_acc + acc_offset(row_block * COL_BLOCKS, lane));
        float4 acc[COL_BLOCKS];
        FOR_EACH (c, COL_BLOCKS) acc[c] = kept[c * LANES];
        FOR_EACH (block, WARP_BLOCKS) add_block(acc, rows, &b, block, lane);
        FOR_EACH (c, COL_BLOCKS) kept[c * LANES] = acc[c];
        replace_oldest(ring, call, lane);
    }
    if (!HOLDS_TWO_STEPS) load_ahead(ahead, call, next, ring->end, lane);
}
