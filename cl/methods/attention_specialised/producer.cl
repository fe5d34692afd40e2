// One work-item asks TMA for all the tiles of K, and another for those of V.
//
// Takes: PERSISTS, THIS_BITS, THIS_BOX_BYTES, THIS_MAP, THIS_STAGES, THIS_TILE_BYTES, TILE_N
// Gives: this_begin_producing(), this_fill_ring(), this_produce()

enum { THIS_BOX = TILE_N * THIS_BOX_BYTES, THIS_BOXES = THIS_TILE_BYTES / THIS_BOX };

// NaN may lie after a piece's keys. So the matrix is moved back until its end is theirs, and what
// follows arrives as zeros, as do columns past the head size. A box must start inside the matrix:
// otherwise TMA reads the map's own address, 0.
INLINE void this_request(const Call *call, const Work *work, uint step, local uchar *memory,
                         uint turn) {
    int back = call->keys - work->keys.end, first = key_of(work, step) + back;
    Place start = {work->sequence, work->head, 0, 0, -back, true};
    uint2 matrix = map_coordinates(this_address(call, this_offset(call, &start)));
    uint full = this_barrier(memory, turn, true);
    this_await_room(memory, turn);
    if (PERSISTS && work->keys.begin == work->keys.end) {
        barrier_arrive(full);
        return;
    }
    barrier_arrive_expecting(full, THIS_TILE_BYTES);
    FOR_EACH (box, THIS_BOXES)
        PTX("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
            " [%0], [%1, {%3, %4, %5, %6}], [%2];" ::"r"(this_stage(memory, turn) + box * THIS_BOX),
            "l"(map_address(THIS_MAP)), "r"(full), "r"(box * THIS_BOX_BYTES * 8 / THIS_BITS),
            "r"(first), "r"(matrix.x), "r"(matrix.y)
            : "memory");
}

// The first tiles need no consumer, so they set out before the work-group's barrier: one ahead of
// the queries, and the others behind them.
INLINE void this_begin_producing(const Call *call, const Work *work, local uchar *memory) {
    prefetch_map(THIS_MAP);
    this_prepare_ring(memory, 1, SLICE_ITEMS / WARP);
    publish_local_writes();
    if (steps_of(work) > 0) this_request(call, work, 0, memory, 0);
}

INLINE uint this_early_steps(const Work *work) { return min(steps_of(work), (uint)THIS_STAGES); }

INLINE void this_fill_ring(const Call *call, const Work *work, local uchar *memory) {
    NO_UNROLL
    for (uint step = 1; step < this_early_steps(work); step++)
        this_request(call, work, step, memory, step);
}

INLINE void this_produce(const Call *call, Work *work, local uchar *memory) {
    uint piece = 0, step = this_early_steps(work), turn = step;
    do {
        if (PERSISTS) a_release(memory, piece, 0);
        NO_UNROLL
        for (; step < steps_of(work); step++) this_request(call, work, step, memory, turn++);
        step = 0;
    } while (await_piece(memory, ++piece, work));
}
