// For weights of 4 or 8 bits times a few columns, where dequantising takes nearly as long as
// reading. Each warp feeds itself through its own ring in local memory, so no warp waits for
// another until the end. A warp holds one k-step of B in registers, and multiplies each block of A
// by it. The accumulators lie in local memory, so that the loop over the blocks can stay rolled,
// which is faster for tall tiles.
//
// Takes: ACC_ROWS, ACC_RUNS, B_VECTOR, LANES, LOCAL_BYTES, MMA_M, RING_SLOTS, TILE_M, TILE_N
//   RINGS_BYTES  the local memory of all the rings; the accumulators follow it
// Gives: add_products()

enum { WARP_ACCUMULATORS = TILE_M * TILE_N };
STATIC_ASSERT(rings_are_the_hosts, RINGS_BYTES == WARPS * RING_SLOTS * SLOT_BYTES);
STATIC_ASSERT(accumulators_fit_in_local_memory,
              RINGS_BYTES + WARPS * WARP_ACCUMULATORS * sizeof(acc_t) <= LOCAL_BYTES);

// Where a lane's four accumulators of a 16 x 8 block lie. The swizzle avoids bank conflicts, both
// when two rows are written at once and when two columns are read.
INLINE int acc_offset(uint block, uint lane) {
    return (block * LANES + lane % QUAD * (LANES / QUAD) + (lane / QUAD ^ lane % QUAD * 2)) *
           LANE_ACCUMULATORS;
}

INLINE void multiply_k_step(Ring *ring, const Call *call, local acc_t *own_acc, uint lane) {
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

INLINE void reduce_warps(acc_t *acc, const local acc_t *all_acc, uint item) {
    FOR_EACH (run, ACC_RUNS) {
        uint row = acc_row(item, 0), col = acc_col(item, run);
        const local acc_t *first =
            all_acc + acc_offset(col / BLOCK_COLS, row % HALF_ROWS * QUAD + col % BLOCK_COLS / 2) +
            row / HALF_ROWS * 2 + col % 2;
        FOR_EACH (r, ACC_ROWS) {
            FOR_EACH (warp, WARPS)
                acc[acc_index(r, run)] += first[warp * WARP_ACCUMULATORS + r * MMA_M * TILE_N];
        }
    }
    issue_loads(); // otherwise each result would be read only after the one before is stored
}

INLINE void add_products(const Call *call, const Work *work, acc_t *acc, local uchar *memory,
                         uint item) {
    uint warp = from_first_lane(item / LANES), lane = item % LANES;
    Ring ring;
    ring_start(&ring, call, work, memory + warp * RING_SLOTS * SLOT_BYTES, warp, lane);
    local acc_t *all_acc = (local acc_t *)(memory + RINGS_BYTES);
    local acc_t *own_acc = all_acc + warp * WARP_ACCUMULATORS;
    FOR_EACH (block, ROW_BLOCKS * COL_BLOCKS)
        *(local float4 *)(own_acc + acc_offset(block, lane)) = 0;
    NO_UNROLL
    for (int k_step = work->k_step; k_step < work->end; k_step++)
        multiply_k_step(&ring, call, own_acc, lane);
    sync_group();
    clear_accumulators(acc);
    if (item < SLICE_ITEMS) reduce_warps(acc, all_acc, item);
}
