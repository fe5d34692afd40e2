// Stores box by box, through local memory. The contract is in store_direct.cl.
//
// Takes: ACC_RUN, ACC_RUNS, LOCAL_BYTES, TILE_N
//   STORE_BUFFERS        how many buffers each warp has
//   STORE_BUFFERS_START  their offset in local memory
//   BUFFER_BYTES         the size of one
//   STORES_IN_ROUNDS     whether the store is a loop, as rounds.cl says
// Gives: store_tile()

enum { STORE_BYTES = SLICE_ITEMS / WARP * STORE_BUFFERS * BUFFER_BYTES };
STATIC_ASSERT(buffers_fit_in_local_memory, STORE_BUFFERS_START + STORE_BYTES <= LOCAL_BYTES);

enum { BOXES_N = (TILE_N + BOX_COLS - 1) / BOX_COLS };

typedef struct {
    int down, across;
} Box;

// Stores the tile's `box`, whose sums lie where those of the box `held` began.
INLINE void store_box(const Call *call, const Work *work, const acc_t *sums, local uchar *buffers,
                      int item, Box box, Box held, uint turn) {
    uint lane = (uint)item % WARP;
    int first_r = box.down * 2, first_run = box.across * BOX_RUNS;
    bool is_last = box.across == BOXES_N - 1;
    Bits runs[2 * BOX_RUNS];
    FOR_EACH (i, 2 * BOX_RUNS) {
        int r = i % 2, run = i / 2;
        runs[i] = no_bits();
        if (is_last && (BOXES_N - 1) * BOX_RUNS + run >= ACC_RUNS) continue;
        Place place = {work->batch, work->row + acc_row(item, first_r + r),
                       work->col + acc_col(item, first_run + run)};
        real values[ACC_RUN];
        finish_run(call, place, &sums[acc_index(held.down * 2 + r, held.across * BOX_RUNS + run)],
                   values);
        runs[i] = encode_values(values, ACC_RUN);
    }
    local uchar *buffer = buffers + turn % STORE_BUFFERS * BUFFER_BYTES;
    await_buffer(lane);
    fill_buffer(buffer, runs, lane);
    Place corner = {work->batch, work->row + acc_row(item - lane, first_r),
                    work->col + first_run * BLOCK_COLS};
    send_box(call, corner, buffer, lane, is_last);
}

INLINE void store_tile(const Call *call, const Work *work, const acc_t *sums,
                       local uchar *store_buffers, int item) {
    store_buffers += (uint)item / WARP * STORE_BUFFERS * BUFFER_BYTES;
#if STORES_IN_ROUNDS
    // A round is a column of boxes, or one box where there is only one column.
    enum { GOES_DOWN = BOXES_N == 1, IN_ROUND = GOES_DOWN ? 1 : BLOCKS_M };
    acc_t left[ACCUMULATORS];
    FOR_EACH (i, ACCUMULATORS) left[i] = sums[i];
    NO_UNROLL
    for (uint round = 0; round < BLOCKS_M * BOXES_N / IN_ROUND; round++) {
        FOR_EACH (i, IN_ROUND)
            store_box(call, work, left, store_buffers, item,
                      GOES_DOWN ? (Box){round, 0} : (Box){i, round}, (Box){i, 0},
                      round * IN_ROUND + i);
        move_sums_up(left, GOES_DOWN ? 2 : 0, GOES_DOWN ? 0 : BOX_RUNS);
    }
#else
    FOR_EACH (turn, BLOCKS_M * BOXES_N) {
        Box box = {turn / BOXES_N, turn % BOXES_N};
        store_box(call, work, sums, store_buffers, item, box, box, turn);
    }
#endif
}
