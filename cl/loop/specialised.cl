// One warpgroup produces tiles and the others consume them, around a ring of stages. A stage's
// `full` barrier opens when its tiles have landed, and its `empty` barrier when they have been
// read. The producer runs ahead into the next tile while the consumers store this one.

enum {
    // The first KiB of local memory holds the barriers and the drafts of the tensor maps.
    FULL_START = 0,
    EMPTY_START = 128,
    STORE_READY = 256,
    DRAFTS_START = 384,
    RING_START = 1024,
    B_START = PLANES * A_TILE_BYTES,
    STAGE_BYTES = B_START + PLANES * B_TILE_BYTES,
    STAGING_START = RING_START + STAGES * STAGE_BYTES,
    FULL_ARRIVALS = TMA_FEEDS + (ASYNC_COPIES + REGISTER_FEEDS) * FEED_ITEMS,
};

typedef struct {
    int stage, phase;
} Ring;

INLINE void advance(Ring *ring) {
    if (++ring->stage < STAGES) return;
    ring->stage = 0;
    ring->phase ^= 1;
}

INLINE uint full_barrier(local uchar *memory, int stage) {
    return shared_address(memory) + FULL_START + 8 * stage;
}
INLINE uint empty_barrier(local uchar *memory, int stage) {
    return shared_address(memory) + EMPTY_START + 8 * stage;
}
INLINE local uchar *stage_tiles(local uchar *memory, int stage) {
    return memory + RING_START + stage * STAGE_BYTES;
}

INLINE void load_step(const Call *call, a_Feed *a, b_Feed *b, int step, int item) {
    a_feed_load(a, call, step * TILE_K, item);
    b_feed_load(b, call, step * TILE_K, item);
}

// With LOADS_AHEAD, one step's loads are under way while the one before is converted and stored.
INLINE void produce(const Call *call, local uchar *memory, int item) {
    a_feed_prepare(call, memory + DRAFTS_START, item);
    b_feed_prepare(call, memory + DRAFTS_START, item);
    store_prepare(call, memory + DRAFTS_START, item);
    if (item == MAP_OF_D * WARP) barrier_arrive(shared_address(memory) + STORE_READY);
    if (TMA_FEEDS == 2 && item != MAP_OF_A * WARP && item != MAP_OF_B * WARP) return;

    Ring ring = {0, 0};
    Cursor cursor = first_cursor();
    for (Work work; next_work(call, &cursor, &work);) {
        a_Feed a;
        b_Feed b;
        a_feed_start(&a, call, work.batch, work.row, item);
        b_feed_start(&b, call, work.batch, work.col, item);
        if (LOADS_AHEAD) load_step(call, &a, &b, work.step, item);
        for (int step = work.step; step < work.end; step++) {
            local uchar *tiles = stage_tiles(memory, ring.stage);
            uint full = full_barrier(memory, ring.stage);
            a_Feed a_held = a;
            b_Feed b_held = b;
            if (step + LOADS_AHEAD < work.end) load_step(call, &a, &b, step + LOADS_AHEAD, item);
            barrier_await(empty_barrier(memory, ring.stage), ring.phase ^ 1);
            a_feed_copy(&a, call, step * TILE_K, tiles, full, item);
            b_feed_copy(&b, call, step * TILE_K, tiles + B_START, full, item);
            if (ASYNC_COPIES) barrier_arrive_after_copies(full);
            a_feed_store(LOADS_AHEAD ? &a_held : &a, tiles, item);
            b_feed_store(LOADS_AHEAD ? &b_held : &b, tiles + B_START, item);
            if (REGISTER_FEEDS) barrier_arrive(full);
            advance(&ring);
        }
    }
    if (ASYNC_COPIES) PTX("cp.async.wait_all;" ::: "memory");
}

INLINE void consume(const Call *call, local uchar *memory, uint item) {
    bool releases = item % WARP == 0;
    barrier_await(shared_address(memory) + STORE_READY, 0);
    store_acquire(call, item);

    Ring ring = {0, 0};
    Cursor cursor = first_cursor();
    for (Work work; next_work(call, &cursor, &work);) {
        acc_t sums[ACCUMULATORS];
        clear_sums(sums);
        int previous = 0;
        for (int step = work.step; step < work.end; step++) {
            local uchar *tiles = stage_tiles(memory, ring.stage);
            barrier_await(full_barrier(memory, ring.stage), ring.phase);
            // A producer that fenced would wait for its loads.
            if (TMA_FEEDS < 2) publish_local_writes();
            mma_step(sums, tiles, tiles + B_START, item, 0);
            if (releases && (!MMA_STEPS_IN_FLIGHT || step > work.step))
                barrier_arrive(empty_barrier(memory, MMA_STEPS_IN_FLIGHT ? previous : ring.stage));
            previous = ring.stage;
            advance(&ring);
        }
        mma_drain(sums);
        if (releases && MMA_STEPS_IN_FLIGHT) barrier_arrive(empty_barrier(memory, previous));
        if (join_parts(call, &work, sums, item))
            store_tile(call, &work, sums, memory + STAGING_START, item);
    }
    store_drain(item);
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(1024)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = get_local_id(0);
    if (item == 0) {
        FOR_EACH (stage, STAGES) {
            barrier_init(full_barrier(memory, stage), FULL_ARRIVALS);
            barrier_init(empty_barrier(memory, stage), SLICE_ITEMS / WARP);
        }
        barrier_init(shared_address(memory) + STORE_READY, 1);
        publish_local_writes();
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (item < FEED_ITEMS) {
        PTX(SM90A(PRODUCER_REGISTERS));
        produce(&call, memory, item % FEED_ITEMS);
    } else {
        PTX(SM90A(CONSUMER_REGISTERS));
        consume(&call, memory, (item - FEED_ITEMS) % SLICE_ITEMS);
    }
}
