// The warp-specialised main loop. One warpgroup, the producer, fills a ring of stages, and the
// others, the consumers, multiply them. A stage's `full` barrier opens when its tiles have landed,
// and its `empty` barrier when they have been read. The producer runs ahead into the next tile
// while the consumers store this one. The method says how a stage is multiplied:
//   mma_k_step(acc, stage, depth, item)   `depth` is what is left of k, this k-step included
//   MMA_K_STEPS_IN_FLIGHT                 how many may still be reading their stages after that
//   mma_drain(acc)                        waits for them
//
// A gather may have two producers, which take turns at the k-steps.
//
// For tf32x3 with TMA, the producer's spare warps split each landed tile into two planes. A
// `landed` barrier then comes before `full`; otherwise the two are the same barrier.
//
// Takes: ASYNC_COPIES, A_TILE_BYTES, B_IN_STAGE, B_TILE_BYTES, FEED_ITEMS, ITEMS, KERNEL_ARGUMENTS,
// KERNEL_PARAMETERS, LOCAL_BYTES, PLANES, QUANTISER_GROUPS, QUEUED_K_STEPS, SLICES, STAGES,
// STAGE_BYTES, STORE_BUFFERS_START, TILE_K, TMA_LINE_BYTES
//   RING_START      the offset of the first stage in local memory
//   TMA_FEEDS       how many of the inputs come by TMA
//   FEEDS_STORE     whether either comes through registers, if only its padding
//   LOADS_AHEAD     whether a feed through registers loads one k-step while it converts and stores
//                   the one before
//   PRODUCER_REGISTERS, CONSUMER_REGISTERS  the setmaxnreg instruction for each, or nothing
// Gives: Ring, advance(), full_barrier(), empty_barrier(), stage_tiles(), own_slice(),
// clgemm_main()

enum {
    PRODUCER_ITEMS = ITEMS - SLICES * SLICE_ITEMS,
    PRODUCERS = PRODUCER_ITEMS / FEED_ITEMS,
    SPLITS = PLANES > 1 && TMA_FEEDS == 2,
    SPLITTERS = FEED_ITEMS - 2 * WARP, // all but the two warps that start TMA's copies
    // The barriers lie before RING_START, in a table for each kind.
    BARRIER_BYTES = 8,
    TABLE_BYTES = 128,
    FULL_START = 0,
    EMPTY_START = TABLE_BYTES,
    LANDED_START = SPLITS ? 2 * TABLE_BYTES : FULL_START,
    SWIZZLE_ALIGNMENT = SWIZZLE_LINES * TMA_LINE_BYTES,
    PRODUCER_STORES = FEEDS_STORE || QUANTISER_GROUPS > 0, // each work-item, from its registers
    LANDED_ARRIVALS = TMA_FEEDS + (ASYNC_COPIES + PRODUCER_STORES) * FEED_ITEMS,
};
STATIC_ASSERT(barriers_fit, TABLE_BYTES >= STAGES * BARRIER_BYTES && RING_START >= 3 * TABLE_BYTES);
STATIC_ASSERT(stages_are_aligned, (RING_START | B_IN_STAGE | STAGE_BYTES) % SWIZZLE_ALIGNMENT == 0);

typedef struct {
    int stage, parity;
} Ring;

INLINE void advance(Ring *ring) {
    if (++ring->stage < STAGES) return;
    ring->stage = 0;
    ring->parity ^= 1;
}

INLINE uint full_barrier(local uchar *memory, int stage) {
    return shared_address(memory) + FULL_START + BARRIER_BYTES * stage;
}
INLINE uint landed_barrier(local uchar *memory, int stage) {
    return shared_address(memory) + LANDED_START + BARRIER_BYTES * stage;
}
INLINE uint empty_barrier(local uchar *memory, int stage) {
    return shared_address(memory) + EMPTY_START + BARRIER_BYTES * stage;
}
INLINE local uchar *stage_tiles(local uchar *memory, int stage) {
    return memory + RING_START + stage * STAGE_BYTES;
}

INLINE void load_k_step(const Call *call, a_Feed *a, b_Feed *b, int k_step, int item) {
    a_feed_load(a, call, k_step * TILE_K, item);
    b_feed_load(b, call, k_step * TILE_K, item);
}

typedef struct {
    a_scale_Queue a_scales;
    a_zero_Queue a_zeros;
    b_scale_Queue b_scales;
} Queues;

INLINE void fill_queues(Queues *queues, const Call *call, const Work *work, int k, int item) {
    a_scale_fill_queue(&queues->a_scales, call, work->batch, work->row, k, item);
    a_zero_fill_queue(&queues->a_zeros, call, work->batch, work->row, k, item);
    b_scale_fill_queue(&queues->b_scales, call, work->batch, work->col, k, item);
}

INLINE void stage_queued(const Queues *queues, uint turn, local uchar *stage, int item) {
    a_scale_stage(&queues->a_scales, turn, stage, item);
    a_zero_stage(&queues->a_zeros, turn, stage, item);
    b_scale_stage(&queues->b_scales, turn, stage, item);
}

// `skips` says whether the last k-step was the other producer's.
INLINE void produce(Call *call, local uchar *memory, uint skips, int item) {
    if (TMA_FEEDS == 2 && !PRODUCER_STORES && (uint)item / WARP >= 2) return;

    Ring ring = {0, 0};
    Cursor cursor = first_cursor(call);
    for (Work work; next_work(call, &cursor, &work);) {
        a_Feed a;
        b_Feed b;
        a_feed_start(&a, call, work.batch, work.row, item);
        b_feed_start(&b, call, work.batch, work.col, item);
        Queues queues;
        if (LOADS_AHEAD) load_k_step(call, &a, &b, work.k_step, item);
        for (int k_step = work.k_step; k_step < work.end; k_step++) {
            local uchar *tiles = stage_tiles(memory, ring.stage);
            uint landed = landed_barrier(memory, ring.stage);
            skips ^= PRODUCERS - 1;
            if (skips) {
                advance(&ring);
                continue;
            }
            a_Feed a_held = a;
            b_Feed b_held = b;
            if (k_step + LOADS_AHEAD < work.end)
                load_k_step(call, &a, &b, k_step + LOADS_AHEAD, item);
            uint turn = (uint)(k_step - work.k_step) % QUEUED_K_STEPS;
            if (turn == 0) fill_queues(&queues, call, &work, k_step * TILE_K, item);
            barrier_await(empty_barrier(memory, ring.stage), ring.parity ^ 1);
            a_feed_copy(&a, call, k_step * TILE_K, tiles, landed, item);
            b_feed_copy(&b, call, k_step * TILE_K, tiles + B_IN_STAGE, landed, item);
            if (ASYNC_COPIES) barrier_arrive_after_copies(landed);
            a_feed_store(LOADS_AHEAD ? &a_held : &a, tiles, item);
            b_feed_store(LOADS_AHEAD ? &b_held : &b, tiles + B_IN_STAGE, item);
            stage_queued(&queues, turn, tiles, item);
            if (PRODUCER_STORES) barrier_arrive(landed);
            advance(&ring);
        }
    }
    if (ASYNC_COPIES) PTX("cp.async.wait_all;" ::: "memory");
}

// The tensor cores ignore the low bits of an f32, so the tile as it landed serves as the high
// plane. Only the remainders need writing.
INLINE void write_low_plane(local uchar *tile, int bytes, int item) {
    enum { PASS_BYTES = PIECE_BYTES * SPLITTERS, TOGETHER = 8 };
    local float4 *high = (local float4 *)tile + item;
    local float4 *low = (local float4 *)(tile + bytes) + item;
    FOR_EVERY (first, bytes / PASS_BYTES, TOGETHER) {
        float4 values[TOGETHER];
        FOR_EACH (i, TOGETHER) {
            if (first + i < bytes / PASS_BYTES) values[i] = high[(first + i) * SPLITTERS];
        }
        FOR_EACH (i, TOGETHER) {
            if (first + i < bytes / PASS_BYTES)
                low[(first + i) * SPLITTERS] =
                    values[i] - as_float4(as_uint4(values[i]) & TF32_BITS);
        }
    }
}

INLINE void split_operands(Call *call, local uchar *memory, int item) {
    Ring ring = {0, 0};
    Cursor cursor = first_cursor(call);
    for (Work work; next_work(call, &cursor, &work);) {
        for (int k_step = work.k_step; k_step < work.end; k_step++) {
            local uchar *tiles = stage_tiles(memory, ring.stage);
            barrier_await(landed_barrier(memory, ring.stage), ring.parity);
            write_low_plane(tiles, A_TILE_BYTES, item);
            write_low_plane(tiles + B_IN_STAGE, B_TILE_BYTES, item);
            publish_local_writes();
            barrier_arrive(full_barrier(memory, ring.stage));
            advance(&ring);
        }
    }
}

INLINE int own_slice(void) {
    return SLICES > 1 ? from_first_lane((get_local_id(0) - PRODUCER_ITEMS) / SLICE_ITEMS) : 0;
}

#ifdef OWN_PRODUCTS // a method that defines it gives this later, and adds up its slices there
INLINE void add_products(const Call *call, const Work *work, acc_t *acc, Ring *ring,
                         local uchar *memory, uint item);
#else
INLINE void add_products(const Call *call, const Work *work, acc_t *acc, Ring *ring,
                         local uchar *memory, uint item) {
    bool releases = item % WARP == 0;
    clear_accumulators(acc);
    int previous = 0;
    for (int k_step = work->k_step; k_step < work->end; k_step++) {
        local uchar *tiles = stage_tiles(memory, ring->stage);
        barrier_await(full_barrier(memory, ring->stage), ring->parity);
        // The consumers fence, because a fence would make the producer wait for its loads.
        if (TMA_FEEDS < 2) publish_local_writes();
        mma_k_step(acc, tiles, call->k.length - k_step * TILE_K, item);
        if (releases && (!MMA_K_STEPS_IN_FLIGHT || k_step > work->k_step))
            barrier_arrive(empty_barrier(memory, MMA_K_STEPS_IN_FLIGHT ? previous : ring->stage));
        previous = ring->stage;
        advance(ring);
    }
    mma_drain(acc);
    if (releases && MMA_K_STEPS_IN_FLIGHT) barrier_arrive(empty_barrier(memory, previous));
}
#endif

INLINE void consume(Call *call, local uchar *memory, uint item) {
    store_prepare(item);
    Gates gates;
    Ring ring = {0, 0};
    Cursor cursor = first_cursor(call);
    for (Work work; next_work(call, &cursor, &work);) {
        acc_t acc[ACCUMULATORS];
        Running running;
        Work chunk = first_chunk(call, &work, &running);
        do {
            add_products(call, &chunk, acc, &ring, memory, item);
        } while (next_chunk(call, &work, &chunk, acc, &running));
        if (own_slice() > 0) continue;
        finish_work(call, &work, finished_sums(acc, &running), gates, memory + STORE_BUFFERS_START,
                    item);
    }
    store_drain(item);
}

// By two warps that start no copies, side by side.
INLINE void init_barriers(local uchar *memory, uint item) {
    if (item == 2 * WARP) {
        FOR_EACH (stage, STAGES) barrier_init(landed_barrier(memory, stage), LANDED_ARRIVALS);
        publish_local_writes(); // TMA counts its bytes on these
    }
    if (item == 3 * WARP) {
        FOR_EACH (stage, STAGES) {
            if (SPLITS) barrier_init(full_barrier(memory, stage), SPLITTERS);
            barrier_init(empty_barrier(memory, stage), SLICES * SLICE_ITEMS / WARP);
        }
    }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(SWIZZLE_ALIGNMENT)));
    // The shuffle tells ptxas that the warp's number, and all that follows from it, is uniform.
    uint warp = from_first_lane(get_local_id(0) / WARP);
    uint item = warp * WARP | get_local_id(0) % WARP;
    a_feed_prepare(item);
    b_feed_prepare(item);
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
#if HAS_ROW_SUMS
    add_up_rows(&call, memory + RING_START);
    publish_local_writes(); // TMA writes there next
#endif
    init_barriers(memory, item);
    sync_group();

    if (warp < PRODUCER_ITEMS / WARP) {
        PTX(SM90A(PRODUCER_REGISTERS));
        if (SPLITS && item >= FEED_ITEMS - SPLITTERS)
            split_operands(&call, memory, item % SPLITTERS);
        else
            produce(&call, memory, item / FEED_ITEMS % PRODUCERS, item % FEED_ITEMS);
    } else {
        PTX(SM90A(CONSUMER_REGISTERS));
        consume(&call, memory, (item - PRODUCER_ITEMS) % SLICE_ITEMS);
    }
}
