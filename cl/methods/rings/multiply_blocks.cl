// Multiplies weights in one of GGUF's block formats. The contract is in loop.cl. The instruction
// takes the codes, which are exact in 16 bits, and the scales are applied to its sums in f32. A min
// multiplies the sum of B over its group. B comes straight from global memory, in any type.
//
// Takes: A_BLOCK_BYTES, A_BLOCK_GROUP, A_BLOCK_GROUPS, A_BLOCK_LENGTH, A_CODE, A_MIN_SIGN, A_PITCH,
// A_SUB_SCALE, B_VECTOR, LANES, MMA_K
// Gives: multiply_k_step()

enum { WARP_TURNS = WARP_K / MMA_K, GROUP_TURNS = A_BLOCK_GROUP / MMA_K };
STATIC_ASSERT(a_lane_loads_its_run_of_b, B_VECTOR == LANE_RUN && MMA_K == QUAD * LANE_RUN);

typedef struct {
    fragment_t of[COL_BLOCKS][WARP_TURNS][2];
    float2 sums[COL_BLOCKS][WARP_K / A_BLOCK_GROUP]; // of each group, in the lane's two columns
} KStepOfB;

INLINE void load_b(KStepOfB *b, const Call *call, Corner at, uint lane) {
    FOR_EACH (c, COL_BLOCKS) {
        int col = at.col + c * BLOCK_COLS + lane / QUAD;
        b_Part line = b_row_part(call, at.batch, col);
        b_Loaded loaded[WARP_TURNS];
        FOR_EACH (turn, WARP_TURNS) {
            b_Part k = b_k_part(call, at.k + turn * MMA_K + lane % QUAD * LANE_RUN);
            loaded[turn] = b_fetch_at(call, at.batch, line, k, col < call->n.length);
        }
        FOR_EACH (turn, WARP_TURNS) {
            Bits operands = b_operands(&loaded[turn], 0);
            FOR_EACH (i, 2) b->of[c][turn][i] = operands.word[i];
        }
    }
}

// The sums of one group's products, in 8 columns.
INLINE float4 group_sums(const fragment_t *a, const KStepOfB *b, int c, int group) {
    fresh_t fresh[LANE_ACCUMULATORS] = {0};
    FOR_EACH (turn, GROUP_TURNS) mma_sync(fresh, &a[4 * turn], b->of[c][group * GROUP_TURNS + turn]);
    return (float4)(fresh[0], fresh[1], fresh[2], fresh[3]);
}

INLINE void add_up_groups(KStepOfB *b) {
    fragment_t ones[4 * GROUP_TURNS];
    FOR_EACH (i, 4 * GROUP_TURNS) ones[i] = PAIR_OF_ONES;
    FOR_EACH (c, COL_BLOCKS) {
        FOR_EACH (group, WARP_K / A_BLOCK_GROUP) b->sums[c][group] = group_sums(ones, b, c, group).xy;
    }
}

// Two of four codes, less their zero, as in codec/pairs_of_integers.cl. A whole byte does not fit
// bf16's fraction.
INLINE uint pair_of_codes(uint codes, int pair) {
    if (IS_BF16 && A_CODE.zero >= PAIR_BASE)
        return to_pair(byte_less(codes, 2 * pair, A_CODE.zero), byte_less(codes, 2 * pair + 1, A_CODE.zero));
    uint bias = (PAIR_OF_BASES | PAIR_OF_MINUS_ZEROS) + A_CODE.zero * INTO_BOTH_HALVES;
    return fma_pairs(pick_bytes(codes, PAIR_OF_BASES, 0x5150 + pair * 0x0202), PAIR_OF_ONES, bias);
}

// For the lane's two rows.
INLINE float2 sub_scales_of(const Row *rows, int block, int group, bool are_mins) {
    float values[2];
    FOR_EACH (r, 2) {
        a_Head head = read_head(rows[r], block, group / 4 * 4);
        values[r] = byte_less(a_sub_scales(&head, group / 4 * 4, are_mins), group % 4,
                              are_mins ? 0 : A_SUB_SCALE.zero);
    }
    return (float2)(values[0], values[1]);
}

// What a block's scale and its min multiply.
typedef struct {
    float4 by_scale[COL_BLOCKS], by_min[COL_BLOCKS];
} BlockSums;

INLINE void add_group(BlockSums *sums, const Row *rows, const KStepOfB *b, int block, int group, uint lane) {
    int at = block * A_BLOCK_BYTES, in_warp = block * A_BLOCK_GROUPS + group;
    fragment_t a[4 * GROUP_TURNS];
    FOR_EACH (turn, GROUP_TURNS) {
        FOR_EACH (r, 2) {
            uint codes = read_codes(rows[r], at, group * A_BLOCK_GROUP + turn * MMA_K, lane);
            FOR_EACH (pair, 2) a[4 * turn + 2 * pair + r] = pair_of_codes(codes, pair);
        }
    }
    FOR_EACH (c, COL_BLOCKS) {
        float4 of_codes = group_sums(a, b, c, in_warp);
        float4 of_b = A_MIN_SIGN ? b->sums[c][in_warp].xyxy : (float4)0;
        if (A_BLOCK_GROUPS > 1) {
            of_codes = of_codes * sub_scales_of(rows, at, group, false).xxyy + sums->by_scale[c];
            if (A_MIN_SIGN) of_b = of_b * sub_scales_of(rows, at, group, true).xxyy + sums->by_min[c];
        }
        sums->by_scale[c] = of_codes;
        sums->by_min[c] = of_b;
    }
}

INLINE void add_block(float4 *acc, const Row *rows, const KStepOfB *b, int block, uint lane) {
    BlockSums sums;
    FOR_EACH (c, COL_BLOCKS) sums.by_scale[c] = sums.by_min[c] = 0;
    FOR_EACH (group, A_BLOCK_GROUPS) add_group(&sums, rows, b, block, group, lane);
    a_Head upper = read_head(rows[0], block * A_BLOCK_BYTES, 0);
    a_Head lower = read_head(rows[1], block * A_BLOCK_BYTES, 0);
    float4 scales = (float4)(a_block_scales(&upper), a_block_scales(&lower));
    FOR_EACH (c, COL_BLOCKS) {
        float4 scaled = sums.by_scale[c] * scales.xxzz;
        if (A_MIN_SIGN)
            acc[c] += sums.by_min[c] * scales.yyww + scaled;
        else
            acc[c] = sums.by_scale[c] * scales.xxzz + acc[c];
    }
}

INLINE void multiply_k_step(Ring *ring, const Call *call, Corner at, local acc_t *own_acc, uint lane) {
    KStepOfB b;
    load_b(&b, call, at, lane);
    if (A_MIN_SIGN) add_up_groups(&b);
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
}
