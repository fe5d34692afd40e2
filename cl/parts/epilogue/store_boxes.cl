// Stores box by box, through local memory. The contract is in store_direct.cl.
//
// Takes: ACC_RUN, ACC_RUNS, LOCAL_BYTES, TILE_N
//   STORE_BUFFERS        how many buffers each warp has
//   STORE_BUFFERS_START  their offset in local memory
//   BUFFER_BYTES         the size of one
// Gives: store_tile()

enum { STORE_BYTES = SLICE_ITEMS / WARP * STORE_BUFFERS * BUFFER_BYTES };
STATIC_ASSERT(buffers_fit_in_local_memory, STORE_BUFFERS_START + STORE_BYTES <= LOCAL_BYTES);

INLINE void store_tile(const Call *call, const Work *work, const acc_t *sums,
                       local uchar *store_buffers, int item) {
    enum { BOXES_N = (TILE_N + BOX_COLS - 1) / BOX_COLS };
    uint lane = (uint)item % WARP;
    store_buffers += (uint)item / WARP * STORE_BUFFERS * BUFFER_BYTES;
    FOR_EACH (box, BLOCKS_M * BOXES_N) {
        int first_r = box / BOXES_N * 2, first_run = box % BOXES_N * BOX_RUNS;
        Bits runs[2 * BOX_RUNS];
        FOR_EACH (i, 2 * BOX_RUNS) {
            int r = first_r + i % 2, run = first_run + i / 2;
            runs[i] = no_bits();
            if (run >= ACC_RUNS) continue;
            Place place = {work->batch, work->row + acc_row(item, r),
                           work->col + acc_col(item, run)};
            real values[ACC_RUN];
            finish_run(call, place, &sums[acc_index(r, run)], values);
            runs[i] = encode_values(values, ACC_RUN);
        }
        local uchar *buffer = store_buffers + box % STORE_BUFFERS * BUFFER_BYTES;
        await_buffer(lane);
        fill_buffer(buffer, runs, lane);
        Place corner = {work->batch, work->row + acc_row(item - lane, first_r),
                        work->col + first_run * BLOCK_COLS};
        send_box(call, corner, buffer, lane, box % BOXES_N == BOXES_N - 1);
    }
}
