// Attention on Hopper, warp-specialised. The first warpgroup produces tiles, and each other one
// takes 64 rows. The softmax of a tile runs while the tensor cores add the values of the tile
// before, and the consumers take turns to start their products. This pipeline runs on from one
// piece of work into the next.
//
// Takes: ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LANES, LOCAL_BYTES, MMA_M, OWN_ROWS,
// PERSISTS, TMA_LINE_BYTES
//   PRODUCER_SHARE, CONSUMER_SHARE  of a work-item's registers; zeros if all have the same
// Gives: clgemm_main()

enum { CONSUMERS = SLICE_ITEMS / LANES };
enum { KEY_PRODUCER = 0, VALUE_PRODUCER = WARP, FIRST_LOADER = LANES - LOADERS };
STATIC_ASSERT(one_warpgroup_produces, ITEMS == SLICE_ITEMS + LANES);

// Where a consumer stands.
typedef struct {
    local uchar *memory;
    uint item, consumer;
    uint piece, turn; // in the ring of Q, and in that of K; V is one behind
} Stand;

// Each consumer has a named barrier, at which it waits for the one before it. Barrier 0 is the
// work-group's.
INLINE void take_turn(uint consumer) {
    if (CONSUMERS > 1) PTX("bar.sync %0, %1;" ::"r"(1 + consumer), "n"(2 * LANES) : "memory");
}

INLINE void pass_turn(uint consumer) {
    uint next = (consumer + 1) % CONSUMERS;
    if (CONSUMERS > 1) PTX("bar.arrive %0, %1;" ::"r"(1 + next), "n"(2 * LANES) : "memory");
}

// Gives the weights of the next tile of keys. Unless that is the first, the values of the tile
// before are added meanwhile.
INLINE void take_step(const Call *call, const Work *work, Stand *at, uint step, bool is_first,
                      Softmax *softmax, Weights *weights, Sums sums, Shrinks *shrinks) {
    Scores scores;
    Masks masks;
    fetch_masks(&masks, call, work, key_of(work, step), at->item);
    b_await(at->memory, at->turn);
    take_turn(at->consumer);
    begin_scores(scores, a_stage(at->memory, at->piece), at->consumer * MMA_M,
                 b_stage(at->memory, at->turn));
    if (!is_first) v_await(at->memory, at->turn - 1);
    if (!is_first) begin_sums(sums, weights, v_stage(at->memory, at->turn - 1));
    pass_turn(at->consumer);
    await_scores(scores, !is_first);
    b_release(at->memory, at->turn, at->item);
    weigh_tile(call, work, key_of(work, step), scores, &masks, softmax, shrinks, at->memory,
               at->item);
    if (!is_first) {
        finish_weighing(softmax);
        await_sums(sums);
        v_release(at->memory, at->turn - 1, at->item);
    }
    pass_weights(weights, scores, at->memory, at->item);
    at->turn++;
}

// Goes on to the next piece, if there is one. Its first step completes this one's sums.
INLINE bool change_piece(const Call *call, Work *work, Stand *at, Softmax *softmax,
                         Weights *weights, Sums sums) {
    Work next;
    Softmax fresh[OWN_ROWS];
    Shrinks shrinks;
    if (PERSISTS) a_release(at->memory, at->piece, at->item);
    if (!await_piece(at->memory, ++at->piece, &next)) return false;
    a_await(at->memory, at->piece);
    publish_local_writes();
    FOR_EACH (r, OWN_ROWS) fresh[r] = no_keys();
    take_step(call, &next, at, 0, false, fresh, weights, sums, &shrinks);
    add_up_totals(softmax, at->memory, at->item);
    store_rows(call, work, softmax, sums, at->item);
    begin_rows(softmax, sums);
    FOR_EACH (r, OWN_ROWS) softmax[r] = fresh[r];
    *work = next;
    return true;
}

// Leaves the last piece to be stored.
INLINE void add_pieces(const Call *call, Work *work, Softmax *softmax, Sums sums,
                       local uchar *memory, uint item) {
    Stand at = {memory, item, from_first_lane(item / LANES), 0, 0};
    Weights weights;
    Shrinks shrinks;
    if (PERSISTS) a_await(memory, 0);
    if (at.consumer == CONSUMERS - 1) pass_turn(at.consumer);
    take_step(call, work, &at, 0, true, softmax, &weights, sums, &shrinks);
    do {
        NO_UNROLL
        for (uint step = 1; step < steps_of(work); step++) {
            take_step(call, work, &at, step, false, softmax, &weights, sums, &shrinks);
            shrink_sums(sums, &shrinks);
        }
    } while (change_piece(call, work, &at, softmax, &weights, sums));
    v_await(memory, at.turn - 1);
    begin_sums(sums, &weights, v_stage(memory, at.turn - 1));
    await_sums(sums);
}

INLINE void consume(const Call *call, Work *work, local uchar *memory, uint item) {
    Softmax softmax[OWN_ROWS];
    Sums sums;
    begin_rows(softmax, sums);
    if (steps_of(work) > 0) add_pieces(call, work, softmax, sums, memory, item);
    add_up_totals(softmax, memory, item);
    store_rows(call, work, softmax, sums, item);
    reduce_if_last(call, work, item);
}

// Q's ring starts local memory. All work-items load its first tile, while the first keys and values
// are on their way.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(SWIZZLE_LINES * TMA_LINE_BYTES)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = (uint)get_local_id(0) % ITEMS;
    Work work = take_work(&call, group_index(&call));
    drop_masked_end(&call, &work, (local int *)memory, item);
    if (item == KEY_PRODUCER) b_begin_producing(&call, &work, memory);
    if (item == VALUE_PRODUCER) v_begin_producing(&call, &work, memory);
    a_Feed queries;
    a_begin_feed(&queries, &call, &work, work.row, memory, item);
    if (item == KEY_PRODUCER) b_fill_ring(&call, &work, memory);
    if (item == VALUE_PRODUCER) v_fill_ring(&call, &work, memory);
    if (item == FIRST_LOADER && PERSISTS) prepare_posts(memory);
    a_end_feed(&queries, &call, &work, work.row, memory, item);
    publish_local_writes();
    sync_group();

    if (item < LANES) {
        if (PRODUCER_SHARE) PTX(SM90A("setmaxnreg.dec.sync.aligned.u32 %0;")::"n"(PRODUCER_SHARE));
        if (item == KEY_PRODUCER) b_produce(&call, &work, memory);
        if (item == VALUE_PRODUCER) v_produce(&call, &work, memory);
        if (item >= LANES - WARP) prepare_arrival(&call, &work, item);
        if (item >= FIRST_LOADER) bring_pieces(&call, memory, item % LOADERS);
    } else {
        if (CONSUMER_SHARE) PTX(SM90A("setmaxnreg.inc.sync.aligned.u32 %0;")::"n"(CONSUMER_SHARE));
        consume(&call, &work, memory, (item - LANES) % SLICE_ITEMS);
    }
}
