// Attention on Hopper, warp-specialised. One work-item of the first warpgroup asks TMA for tiles of
// K and V, and each other warpgroup takes 64 rows. The softmax of a tile runs while the tensor
// cores add the values of the tile before, and the warpgroups take turns to start their products.
//
// Tiles are counted back from the last key. So none reaches past a sequence's length, where NaN
// may lie, and the ragged one begins before key 0 or among hidden keys.
//
// Takes: CONSUMER_REGISTERS, HAS_MASK, ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LANES,
// LOCAL_BYTES, MMA_M, OWN_ROWS, PRODUCER_REGISTERS, STAGES, TILE_N, TMA_LINE_BYTES
// Gives: clgemm_main()

enum { CONSUMERS = SLICE_ITEMS / LANES };
STATIC_ASSERT(one_warpgroup_produces, ITEMS == SLICE_ITEMS + LANES);

INLINE uint steps_of(const Work *work) {
    return (uint)(work->keys.end - work->keys.begin + TILE_N - 1) / TILE_N;
}
INLINE int key_of(const Work *work, int step) { return work->keys.end - (step + 1) * TILE_N; }

INLINE void produce(const Call *call, const Work *work, uint first, uint end, local uchar *memory) {
    NO_UNROLL
    for (uint step = first; step < end; step++) {
        b_request(call, work, key_of(work, step), memory, step);
        v_request(call, work, key_of(work, step), memory, step);
    }
}

// Each consumer has a named barrier, at which it waits for the one before it. Barrier 0 is the
// work-group's.
INLINE void take_turn(uint consumer) {
    PTX("bar.sync %0, %1;" ::"r"(1 + consumer), "n"(2 * LANES) : "memory");
}

INLINE void pass_turn(uint consumer) {
    PTX("bar.arrive %0, %1;" ::"r"(1 + (consumer + 1) % CONSUMERS), "n"(2 * LANES) : "memory");
}

// There is at least one tile. The first has no values before it, and the last no scores after it.
INLINE void add_tiles(const Call *call, const Work *work, Softmax *softmax, Sums sums,
                      local uchar *memory, uint item) {
    uint consumer = from_first_lane(item / LANES), steps = steps_of(work);
    float factor = score_factor(call, work), shrinks[OWN_ROWS];
    Scores scores;
    Weights weights;
    if (consumer == CONSUMERS - 1) pass_turn(consumer);
    b_await(memory, 0);
    take_turn(consumer);
    begin_scores(scores, shared_address(memory), consumer * MMA_M, b_stage(memory, 0));
    pass_turn(consumer);
    await_scores(scores, false);
    b_release(memory, 0, item);
    weigh_tile(call, work, factor, key_of(work, 0), scores, softmax, shrinks, memory, item);
    pass_weights(&weights, scores, memory, item);
    NO_UNROLL
    for (uint step = 1; step < steps; step++) {
        b_await(memory, step);
        take_turn(consumer);
        begin_scores(scores, shared_address(memory), consumer * MMA_M, b_stage(memory, step));
        v_await(memory, step - 1);
        begin_sums(sums, &weights, v_stage(memory, step - 1));
        pass_turn(consumer);
        await_scores(scores, true);
        b_release(memory, step, item);
        weigh_tile(call, work, factor, key_of(work, step), scores, softmax, shrinks, memory, item);
        finish_weighing(softmax);
        await_sums(sums);
        v_release(memory, step - 1, item);
        shrink_sums(sums, shrinks);
        pass_weights(&weights, scores, memory, item);
    }
    v_await(memory, steps - 1);
    begin_sums(sums, &weights, v_stage(memory, steps - 1));
    await_sums(sums);
}

INLINE void consume(const Call *call, const Work *work, local uchar *memory, uint item) {
    Softmax softmax[OWN_ROWS];
    Sums sums;
    begin_rows(softmax, sums);
    if (steps_of(work) > 0) add_tiles(call, work, softmax, sums, memory, item);
    add_up_totals(softmax, memory, item);
    store_rows(call, work, softmax, sums, item);
}

// Q's tile starts local memory. All work-items load it, while the first keys are on their way.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(SWIZZLE_LINES * TMA_LINE_BYTES)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = (uint)get_local_id(0) % ITEMS;
    Work work = take_work(&call, group_index(&call));
    if (HAS_MASK) drop_masked_end(&call, &work, (local int *)memory, item);
    a_Feed queries;
    a_begin_feed(&queries, &call, &work, work.row, memory, item);
    if (item == 0) {
        b_prepare_ring(memory);
        v_prepare_ring(memory);
        publish_local_writes();
        produce(&call, &work, 0, min(steps_of(&work), (uint)STAGES), memory);
    }
    a_end_feed(&queries, &call, &work, work.row, memory, item);
    publish_local_writes();
    sync_group();

    if (item < LANES) {
        PTX(SM90A(PRODUCER_REGISTERS));
        if (item == 0) produce(&call, &work, STAGES, steps_of(&work), memory);
    } else {
        PTX(SM90A(CONSUMER_REGISTERS));
        consume(&call, &work, memory, (item - LANES) % SLICE_ITEMS);
    }
}
