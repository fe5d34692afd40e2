// Stores through Hopper's copy engine, which writes whole lines and lets the next tile start
// meanwhile. Each warp sends its 16 rows, 128 bytes of each at a time, through STORE_BUFFERS
// buffers of its own. The contract is in store_direct.cl.

enum {
    D_BYTES = D_BITS / 8,
    BOX_COLS = LINE_BYTES / D_BYTES,
    BOX_RUNS = BOX_COLS / 8,
    BOX_ROWS = 16,
    BUFFER_BYTES = BOX_ROWS * LINE_BYTES,
};

INLINE void store_prepare(const Call *call, local uchar *scratch, int item) {
    if (item / WARP != MAP_OF_D) return;
    MapShape shape = {d_address(call, call->d_tensor.origin),
                      call->n.length,
                      call->m.length,
                      call->batch.length,
                      (ulong)d_row_offset(call, 1) * D_BYTES,
                      (ulong)(d_batch_offset(call, 1) - d_batch_offset(call, 0)) * D_BYTES,
                      BOX_COLS,
                      BOX_ROWS};
    local uchar *draft = scratch + MAP_OF_D * MAP_BYTES;
    draft_map(draft, shape, item % WARP);
    if (item % WARP == 0) DESCRIBE_ELEMENTS(draft, D_MAP_ELEMENT);
    publish_map(map_address(call, MAP_OF_D), draft);
}

INLINE void store_acquire(const Call *call, int item) {
    if (item % WARP == 0) acquire_map(map_address(call, MAP_OF_D));
}

INLINE int buffer_offset(uint row, uint byte) { return row * LINE_BYTES + (byte ^ row % 8 * 16); }

// `runs` holds the upper and the lower row of each run in turn.
INLINE void fill_buffer(local uchar *buffer, const Bits *runs, uint lane) {
#if D_BITS == 16
    FOR_EVERY (run, BOX_RUNS, 2) {
        const Bits *four = runs + 2 * run;
        PTX("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                shared_address(buffer) + buffer_offset(lane % 16, (run + lane / 16) * 16)),
            "r"(four[0].word[0]), "r"(four[1].word[0]), "r"(four[2].word[0]), "r"(four[3].word[0])
            : "memory");
    }
#else
    FOR_EACH (i, 2 * BOX_RUNS)
        store_local(buffer +
                        buffer_offset(i % 2 * 8 + lane / 4, (i / 2 * 8 + lane % 4 * 2) * D_BYTES),
                    2 * D_BYTES, words_from(&runs[i], 0));
#endif
}

INLINE void store_tile(const Call *call, const Work *work, const acc_t *sums, local uchar *staging,
                       int item) {
    enum { BOXES_N = TILE_N / BOX_COLS };
    uint lane = (uint)item % WARP;
    staging += (uint)item / WARP * STORE_BUFFERS * BUFFER_BYTES;
    FOR_EACH (box, BLOCKS_M * BOXES_N) {
        int first_r = box / BOXES_N * 2, first_run = box % BOXES_N * BOX_RUNS;
        Bits runs[2 * BOX_RUNS];
        FOR_EACH (i, 2 * BOX_RUNS) {
            int r = first_r + i % 2, run = first_run + i / 2;
            Place place = {work->batch, work->row + acc_row(item, r),
                           work->col + acc_col(item, run)};
            real values[ACC_RUN];
            finish_run(call, place, &sums[acc_index(r, run)], values);
            runs[i] = encode_values(values, ACC_RUN);
        }
        local uchar *buffer = staging + box % STORE_BUFFERS * BUFFER_BYTES;
        if (lane == 0) PTX("cp.async.bulk.wait_group.read %0;" ::"n"(STORE_BUFFERS - 1) : "memory");
        sync_warp();
        fill_buffer(buffer, runs, lane);
        publish_local_writes();
        sync_warp();
        if (lane == 0)
            PTX("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%2, %3, %4}], [%1];"
                "cp.async.bulk.commit_group;" ::"l"(map_address(call, MAP_OF_D)),
                "r"(shared_address(buffer)), "r"(work->col + first_run * 8),
                "r"(work->row + acc_row(item, first_r)), "r"(work->batch)
                : "memory");
    }
}

// The buffers must outlive the reads; the kernel's end waits for the writes.
INLINE void store_drain(int item) {
    if (item % WARP == 0) PTX("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
