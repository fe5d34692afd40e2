// A ring of stages for K or V, which TMA fills. A stage's `full` barrier opens when its tile has
// landed, and its `empty` barrier when every warp of the consumers has read it.
//
// Takes: STAGES, THIS_BITS, THIS_BOX_BYTES, THIS_MAP, THIS_TILE_BYTES, TILE_N
//   THIS_RING_START, THIS_BARRIERS_START  in local memory
// Gives: this_stage(), this_prepare_ring(), this_request(), this_await(), this_release()

enum { THIS_BOX = TILE_N * THIS_BOX_BYTES, THIS_BOXES = THIS_TILE_BYTES / THIS_BOX };

INLINE uint this_stage(local uchar *memory, uint step) {
    return shared_address(memory) + THIS_RING_START + step % STAGES * THIS_TILE_BYTES;
}

INLINE uint this_barrier(local uchar *memory, uint step, bool is_full) {
    return shared_address(memory) + THIS_BARRIERS_START +
           sizeof(ulong) * (step % STAGES * 2 + is_full);
}

INLINE void this_prepare_ring(local uchar *memory) {
    prefetch_map(THIS_MAP);
    FOR_EACH (stage, STAGES) {
        barrier_init(this_barrier(memory, stage, true), 1);
        barrier_init(this_barrier(memory, stage, false), SLICE_ITEMS / WARP);
    }
}

// Keys before 0, and columns past the head size, arrive as zeros.
INLINE void this_request(const Call *call, const Work *work, int first, local uchar *memory,
                         uint step) {
    Place head = {work->sequence, work->head, 0, 0, 0, true};
    uint2 matrix = map_coordinates(this_address(call, this_offset(call, &head)));
    uint full = this_barrier(memory, step, true);
    barrier_await(this_barrier(memory, step, false), step / STAGES % 2 ^ 1);
    barrier_arrive_expecting(full, THIS_TILE_BYTES);
    FOR_EACH (box, THIS_BOXES)
        PTX("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
            " [%0], [%1, {%3, %4, %5, %6}], [%2];" ::"r"(this_stage(memory, step) + box * THIS_BOX),
            "l"(map_address(THIS_MAP)), "r"(full), "r"(box * THIS_BOX_BYTES * 8 / THIS_BITS),
            "r"(first), "r"(matrix.x), "r"(matrix.y)
            : "memory");
}

INLINE void this_await(local uchar *memory, uint step) {
    barrier_await(this_barrier(memory, step, true), step / STAGES % 2);
}

INLINE void this_release(local uchar *memory, uint step, uint item) {
    if (item % WARP == 0) barrier_arrive(this_barrier(memory, step, false));
}
