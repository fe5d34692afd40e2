// Multiplies a slice's part of a stage of stored weights by one of 16-bit operands.
//
// A wgmma leaves other instructions only about half of its time, so what counts is how few those
// are. Where a group is long and the tile narrow, it takes fewer to scale the group's sums than its
// weights. f32 activations always go that way: B lies in three planes of bf16, which add up to it
// exactly, and the weights less their zero points are exact too, so no product is rounded.
//
// Takes: ACC_RUN, A_SCALES_ELEMENTS, A_SCALE_TYPE, B_PLANES, B_TILE_BYTES, MMA_K, QUANTISER_K,
// SLICES, TMA_LINE_BYTES, WARPS_M
//   SUMS_GROUPS  whether each group is added up apart, and its sums then scaled
// Gives: BOX_K, Part, multiply_part()

enum {
    BOX_K = TMA_LINE_BYTES / OPERAND_BYTES, // of B
    SUM_K = B_PLANES > 1 && QUANTISER_K > BOX_K ? BOX_K : QUANTISER_K,
    // More than two consumers have few registers each, and hide each other's waits.
    IS_CROWDED = WARPS_M * SLICES > 2,
    // What is expanded, and then multiplied while the next is expanded.
    BATCH_K = IS_CROWDED || (SUMS_GROUPS && SUM_K < BOX_K) ? TURN_K : BOX_K,
    READ_AHEAD = IS_CROWDED ? TURN_K : SLICE_K,
};

typedef struct {
    const local uchar *a;
    uint b;
    const Quantisers *quantisers;
    int step; // within their stretch
} Part;

// A lane's two rows in the group in hand.
typedef struct {
    Bits scales[2];
    a_Expansion expansions[2];
} Group;

INLINE void begin_group(Group *group, const Part *part, int k) {
    FOR_EACH (r, 2) {
        group->scales[r] = scale_of(part->quantisers, r, part->step, k);
        group->expansions[r] =
            a_expansion(group->scales[r], zero_of(part->quantisers, r, part->step, k));
    }
}

INLINE void add_scaled(acc_t *acc, fresh_t *fresh, const Group *group) {
    wgmma_await(fresh);
    FOR_EACH (i, ACCUMULATORS) {
#if A_SCALES_ELEMENTS
        acc[i] += fresh[i] * CONCAT(decode_, A_SCALE_TYPE)(&group->scales[i / ACC_RUN % 2], 0);
#else
        acc[i] += fresh[i];
#endif
    }
}

INLINE void multiply_batch(acc_t *sums, Group *group, const WeightsOfTurn *turns, const Part *part,
                           int first, uint item) {
    Fragments fragments[BATCH_K / MMA_K];
    FOR_EACH (i, BATCH_K / MMA_K) {
        int k = first + i * MMA_K;
        if (k % QUANTISER_K == 0) begin_group(group, part, k);
        fragments[i] = expand(group->expansions, &turns[k / TURN_K], k, item);
    }
    wgmma_begin();
    FOR_EACH (i, BATCH_K / MMA_K) {
        int k = first + i * MMA_K;
        FOR_EACH (turn, B_PLANES) // the smallest first
            wgmma(sums, fragments[i], part->b + (B_PLANES - 1 - turn) * B_TILE_BYTES, k,
                  !SUMS_GROUPS || turn > 0 || k % SUM_K > 0);
    }
    wgmma_commit();
}

// `depth` is a constant: SLICE_K, or one box. Unless SUMS_GROUPS, the last batch stays in flight.
INLINE void multiply_part(acc_t *acc, const Part *part, int depth, uint item) {
    WeightsOfTurn turns[SLICE_K / TURN_K];
    FOR_EVERY (k, READ_AHEAD, TURN_K) {
        if (k < depth) read_turn(&turns[k / TURN_K], part->a, k, item);
    }
    Group group;
    fresh_t fresh[ACCUMULATORS];
    FOR_EVERY (k, SLICE_K, BATCH_K) {
        if (k >= depth) continue;
        int ahead = k + READ_AHEAD, end = k + BATCH_K;
        if (ahead < depth) read_turn(&turns[ahead % SLICE_K / TURN_K], part->a, ahead, item);
        multiply_batch(SUMS_GROUPS ? fresh : acc, &group, turns, part, k, item);
        if (SUMS_GROUPS && (end % SUM_K == 0 || end == depth))
            add_scaled(acc, fresh, &group);
        else if (!SUMS_GROUPS || IS_CROWDED)
            WGMMA_AWAIT_ALL_BUT(1);
    }
}
