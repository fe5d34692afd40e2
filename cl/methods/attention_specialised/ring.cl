// A ring of stages for Q, K or V. A stage's `full` barrier opens when its tile has landed, and its
// `empty` barrier when every warp of the consumers has read it. `turn` counts the tiles that have
// gone through the ring.
//
// Takes: THIS_TILE_BYTES
//   THIS_STAGES                           in the ring
//   THIS_RING_START, THIS_BARRIERS_START  in local memory
// Gives: this_stage(), this_barrier(), this_prepare_ring(), this_await(), this_await_room(),
// this_release()

INLINE uint this_stage(local uchar *memory, uint turn) {
    return shared_address(memory) + THIS_RING_START + turn % THIS_STAGES * THIS_TILE_BYTES;
}

INLINE uint this_barrier(local uchar *memory, uint turn, bool is_full) {
    return shared_address(memory) + THIS_BARRIERS_START +
           sizeof(ulong) * (turn % THIS_STAGES * 2 + is_full);
}

INLINE void this_prepare_ring(local uchar *memory, int producers, int readers) {
    FOR_EACH (stage, THIS_STAGES) {
        barrier_init(this_barrier(memory, stage, true), producers);
        barrier_init(this_barrier(memory, stage, false), readers);
    }
}

INLINE void this_await(local uchar *memory, uint turn) {
    barrier_await(this_barrier(memory, turn, true), turn / THIS_STAGES % 2);
}

INLINE void this_await_room(local uchar *memory, uint turn) {
    barrier_await(this_barrier(memory, turn, false), turn / THIS_STAGES % 2 ^ 1);
}

INLINE void this_release(local uchar *memory, uint turn, uint item) {
    if (item % WARP == 0) barrier_arrive(this_barrier(memory, turn, false));
}
