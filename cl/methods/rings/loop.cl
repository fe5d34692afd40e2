// For weights of 4 or 8 bits and a few columns, where expanding takes nearly as long as reading.
// Each warp feeds itself through a ring of its own, so none waits for another until the end. It
// holds a step of B in registers, and streams A past it. Its sums lie in local memory, so that the
// loop over the rows can stay rolled, which is faster for tall tiles.

enum { RINGS_BYTES = WARPS * STAGES * SLOT_BYTES, WARP_SUMS = TILE_M * TILE_N };

// Where the four sums lie that a lane has in a block of 16 x 8. No bank is used twice when two rows
// are written at once, or two columns read.
INLINE int sums_offset(uint block, uint lane) {
    return (block * LANES + lane % 4 * 8 + (lane / 4 ^ lane % 4 * 2)) * 4;
}

INLINE void stream_step(Ring *ring, const Call *call, local acc_t *own_sums, uint lane) {
    StepOfB b;
    FOR_EACH (slot, B_SLOTS) {
        Bits vectors[B_SLOT_PIECES];
        ring_take_b(ring, call, vectors, lane);
        FOR_EACH (i, B_SLOT_PIECES) {
            int vector = slot / COL_BLOCKS * B_SLOT_PIECES + i;
            set_fragments(&b.of[slot % COL_BLOCKS][vector * B_VECTOR / 2], &vectors[i]);
        }
    }
    NO_UNROLL for (int block = 0; block < ROW_BLOCKS; block++) {
        a_Loaded a[LANE_VECTORS];
        ring_take_a(ring, call, a, lane);
        local float4 *kept = (local float4 *)(own_sums + sums_offset(block * COL_BLOCKS, lane));
        float4 sums[COL_BLOCKS];
        FOR_EACH (c, COL_BLOCKS) sums[c] = kept[c * LANES];
        multiply_block(sums, a, &b);
        FOR_EACH (c, COL_BLOCKS) kept[c * LANES] = sums[c];
    }
}

INLINE void join_warps(acc_t *sums, const local acc_t *all_sums, uint item) {
    FOR_EACH (run, ACC_RUNS) {
        uint row = acc_row(item, 0), col = acc_col(item, run);
        const local acc_t *first =
            all_sums + sums_offset(col / 8, row % 8 * 4 + col % 8 / 2) + row / 8 * 2 + col % 2;
        FOR_EACH (r, ACC_ROWS) {
            FOR_EACH (warp, WARPS)
                sums[acc_index(r, run)] += first[warp * WARP_SUMS + r * MMA_M * TILE_N];
        }
    }
    issue_loads(); // or each result would be read only once the one before is stored
}

INLINE void add_products(const Call *call, const Work *work, acc_t *sums, local uchar *memory,
                         uint item) {
    uint warp = from_first_lane(item / LANES), lane = item % LANES;
    Ring ring;
    ring_start(&ring, call, work, memory + warp * STAGES * SLOT_BYTES, warp, lane);
    local acc_t *all_sums = (local acc_t *)(memory + RINGS_BYTES);
    local acc_t *own_sums = all_sums + warp * WARP_SUMS;
    FOR_EACH (block, ROW_BLOCKS * COL_BLOCKS)
        *(local float4 *)(own_sums + sums_offset(block, lane)) = 0;
    NO_UNROLL for (int step = work->step; step < work->end; step++)
        stream_step(&ring, call, own_sums, lane);
    sync_group();
    clear_sums(sums);
    if (item < SLICE_ITEMS) join_warps(sums, all_sums, item);
}
