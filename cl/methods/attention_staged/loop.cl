// The staged kernel. All work-items load tiles of K and V into local memory, each while they
// multiply by the other. The instruction's file adds to the contract of attention/operands.cl:
//   hold_queries(&queries, tile, item)            takes what it needs from Q's tile
//   multiply_keys(scores, &queries, tile, item)
//   pass_weights(&weights, scores, memory, item)  a barrier follows, before they are used
//   add_values(sums, &weights, tile, item)
// Slices of the work-group divide each tile's keys, and are merged at the end.
//
// Takes: BANK_BYTES, ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LOCAL_BYTES, OWN_COLS,
// OWN_ROWS, SLICES, TILE_N
//   KEYS_START, VALUES_START  of those tiles in local memory. They may be the same, and may lie
//                             over Q's, which starts at 0
// Gives: clgemm_main()

INLINE void add_tiles(const Call *call, const Work *work, Softmax *softmax, Sums sums,
                      local uchar *memory, uint item) {
    local uchar *keys = memory + KEYS_START, *values = memory + VALUES_START;
    a_Feed query_feed;
    b_Feed key_feed;
    v_Feed value_feed;
    Queries queries;
    a_begin_feed(&query_feed, call, work, work->row, memory, item);
    a_end_feed(&query_feed, call, work, work->row, memory, item);
    sync_group();
    hold_queries(&queries, memory, item);
    if (KEYS_START == 0) sync_group();
    if (work->keys.begin < work->keys.end)
        b_begin_feed(&key_feed, call, work, work->keys.begin, keys, item);
    for (int key = work->keys.begin; key < work->keys.end; key += TILE_N) {
        Scores scores;
        Weights weights;
        Masks masks;
        Shrinks shrinks;
        b_end_feed(&key_feed, call, work, key, keys, item);
        sync_group();
        v_begin_feed(&value_feed, call, work, key, values, item);
        fetch_masks(&masks, call, work, key, item);
        multiply_keys(scores, &queries, keys, item);
        weigh_tile(call, work, key, scores, &masks, softmax, &shrinks, memory, item);
        pass_weights(&weights, scores, memory, item);
        v_end_feed(&value_feed, call, work, key, values, item);
        sync_group();
        b_begin_feed(&key_feed, call, work, key + TILE_N, keys, item);
        shrink_sums(sums, &shrinks);
        add_values(sums, &weights, values, item);
        if (KEYS_START == VALUES_START) sync_group();
    }
    AWAIT_COPIES(0);
}

// The first slice takes in the others, in their order.
INLINE void merge_slices(const Call *call, Softmax *softmax, Sums sums, local uchar *memory,
                         uint item) {
    enum { OTHERS = ITEMS - SLICE_ITEMS, ROW_FLOATS = OWN_COLS + 2 };
    STATIC_ASSERT(slices_fit, 4 * OTHERS * OWN_ROWS * ROW_FLOATS <= LOCAL_BYTES);
    local float *table = (local float *)memory;
    sync_group();
    FOR_EACH (r, OWN_ROWS) {
        if (item < SLICE_ITEMS) continue;
        local float *own = table + r * ROW_FLOATS * OTHERS + (item - SLICE_ITEMS);
        FOR_EACH (c, OWN_COLS) own[c * OTHERS] = sums[r][c];
        own[OWN_COLS * OTHERS] = softmax[r].peak;
        own[(OWN_COLS + 1) * OTHERS] = softmax[r].total;
    }
    sync_group();
    NO_UNROLL
    for (uint other = item; other < OTHERS && item < SLICE_ITEMS; other += SLICE_ITEMS) {
        FOR_EACH (r, OWN_ROWS) {
            const local float *from = table + r * ROW_FLOATS * OTHERS + other;
            Softmax theirs = {from[OWN_COLS * OTHERS], from[(OWN_COLS + 1) * OTHERS]};
            float2 factors = merge(call, &softmax[r], theirs);
            FOR_EACH (c, OWN_COLS)
                sums[r][c] = sums[r][c] * factors.x + from[c * OTHERS] * factors.y;
        }
    }
}

kernel KERNEL_ATTRIBUTES FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(BANK_BYTES)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = (uint)get_local_id(0) % ITEMS;
    Work work = take_work(&call, group_index(&call));
    drop_masked_end(&call, &work, (local int *)memory, item);
    Softmax softmax[OWN_ROWS];
    Sums sums;
    begin_rows(softmax, sums);
    add_tiles(&call, &work, softmax, sums, memory, item);
    add_up_totals(softmax, memory, item);
    if (SLICES > 1) merge_slices(&call, softmax, sums, memory, item);
    if (item < SLICE_ITEMS) store_rows(&call, &work, softmax, sums, item);
    closing_barrier();
}
