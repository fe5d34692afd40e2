// With finish=last, the work-group that is the last to leave a part of a tile merges all its parts,
// in their order. That saves a launch, and no work-group waits for another.
//
// Takes: TILE_M
//   FINISHES_LAST  whether the recipe says so
// Gives: prepare_arrival(), reduce_if_last()

#if FINISHES_LAST
enum { ARRIVAL_BARRIER = 15, VERDICT_BARRIER = 14 }; // named ones; loop.cl takes the first few

INLINE int head_number(const Call *call, const Work *work) {
    return work->sequence * call->heads.value + work->head;
}

INLINE global ulong *arrivals_of(const Call *call, const Work *work) {
    return counter_at(call, head_number(call, work) * call->tiles.value + work->row / TILE_M);
}

INLINE void meet_consumers_and_primer(bool waits) {
    if (waits)
        PTX("bar.sync %0, %1;" ::"n"(ARRIVAL_BARRIER), "n"(SLICE_ITEMS + WARP) : "memory");
    else
        PTX("bar.arrive %0, %1;" ::"n"(ARRIVAL_BARRIER), "n"(SLICE_ITEMS + WARP) : "memory");
}

// One warp of the producer calls this, so that the consumers need not wait for the counter.
INLINE void prepare_arrival(const Call *call, const Work *work, uint item) {
    global ulong *arrivals = arrivals_of(call, work);
    if (item % WARP == 0) prime_counter(call, arrivals, peek_counter(arrivals));
    sync_warp();
    meet_consumers_and_primer(false);
}

INLINE void reduce_if_last(const Call *call, const Work *work, uint item) {
    meet_consumers_and_primer(true);
    uint is_last =
        item == 0 && count_of(count_after_writes(arrivals_of(call, work))) == call->parts.value - 1;
    sync_warp();
    PTX("{.reg .pred p; setp.ne.u32 p, %0, 0; bar.red.or.pred p, %1, %2, p; selp.u32 %0, 1, 0, p;}"
        : "+r"(is_last)
        : "n"(VERDICT_BARRIER), "n"(SLICE_ITEMS)
        : "memory");
    if (!is_last) return;
    int first = head_number(call, work) * call->rows + work->row;
    uint runs = min(call->rows - work->row, TILE_M) * PARTIAL_RUNS;
    for (uint run = item; run < runs; run += SLICE_ITEMS)
        reduce_run(call, first + run / PARTIAL_RUNS, run % PARTIAL_RUNS * PARTIAL_RUN);
}
#else
INLINE void prepare_arrival(const Call *call, const Work *work, uint item) {}
INLINE void reduce_if_last(const Call *call, const Work *work, uint item) {}
#endif
