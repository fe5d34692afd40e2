// Split-K's reduction within the product's kernel. Each warp leaves its part in the workspace, and
// the last to arrive adds them up in order of k. No warp waits. This relies on NVIDIA's memory
// model. The contract is in reduce_none.cl.
//
// Takes: PARTIAL_TILE_BYTES
//   TILE_COUNTERS  the counters that the host has set aside for each split tile
// Gives: reduce_parts()

enum {
    SUM_WORDS = ACCUMULATORS * sizeof(sum_t) / 4,
    PIECE_WORDS = SUM_WORDS % 4 == 0 ? 4 : (SUM_WORDS % 2 == 0 ? 2 : 1),
    PIECE_SUMS = PIECE_WORDS * 4 / sizeof(sum_t),
    COUNT_BITS = 16, // of a counter; the token lies above them
};
STATIC_ASSERT(partial_tiles_are_the_hosts,
              PARTIAL_TILE_BYTES == ACCUMULATORS * SLICE_ITEMS * sizeof(sum_t));
STATIC_ASSERT(each_warp_has_a_counter, SLICE_ITEMS / WARP <= TILE_COUNTERS);

typedef struct __attribute__((aligned(PIECE_WORDS * 4))) {
    sum_t of[PIECE_SUMS];
} Piece;

INLINE global Piece *partial_piece(const Call *call, int slot, int piece, int item) {
    return (global Piece *)call->partials +
           ((long)slot * (ACCUMULATORS / PIECE_SUMS) + piece) * SLICE_ITEMS + item;
}

// Counts this warp's arrival. The workspace may hold anything at first, so a counter is valid only
// while it holds this call's token. A warp that finds another value there resets it. The last warp
// resets it with the next token, which saves the next call that work.
INLINE bool arrives_last(global ulong *counter, ulong token, ulong seen, int parts) {
    ulong fresh = token << COUNT_BITS;
    if (seen >> COUNT_BITS != fresh >> COUNT_BITS)
        PTX("atom.relaxed.gpu.global.cas.b64 %0, [%1], %0, %2;"
            : "+l"(seen)
            : "l"(counter), "l"(fresh)
            : "memory");
    PTX("atom.acq_rel.gpu.global.add.u64 %0, [%1], 1;" : "=l"(seen) : "l"(counter) : "memory");
    if (seen != fresh + parts - 1) return false;
    *counter = fresh + (1 << COUNT_BITS);
    return true;
}

INLINE bool reduce_parts(const Call *call, const Work *work, sum_t *sums, int item) {
    if (work->split == WHOLE) return true;
    Slots slots = slots_of(&call->schedule, work->split);
    global ulong *counter =
        (global ulong *)call->counters + work->split * (SLICE_ITEMS / WARP) + item / WARP;
    ulong seen;
    PTX("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(seen) : "l"(counter) : "memory");
    FOR_EACH (p, ACCUMULATORS / PIECE_SUMS) {
        Piece piece;
        FOR_EACH (i, PIECE_SUMS) piece.of[i] = sums[p * PIECE_SUMS + i];
        *partial_piece(call, work->slot, p, item) = piece;
    }
    sync_warp();
    int is_last = item % WARP == 0 && arrives_last(counter, call->token, seen, slots.count);
    sync_warp();
    if (!from_first_lane(is_last)) return false;

    // Small tiles read several parts at once, to keep enough loads in flight.
    enum { TOGETHER = SUM_WORDS <= 8 ? 8 : (SUM_WORDS <= 16 ? 4 : (SUM_WORDS <= 32 ? 2 : 1)) };
    // Two parts give the same sum in either order, so the warp keeps its own and reads the other.
    bool keeps_own = slots.count == 2;
    if (keeps_own) slots = (Slots){2 * slots.first + 1 - work->slot, 1};
    FOR_EACH (i, ACCUMULATORS) sums[i] = keeps_own ? sums[i] : 0;
    for (int first = 0; first < slots.count; first += TOGETHER) {
        FOR_EACH (part, TOGETHER) {
            FOR_EACH (p, ACCUMULATORS / PIECE_SUMS) {
                Piece piece =
                    *partial_piece(call, slots.first + min(first + part, slots.count - 1), p, item);
                FOR_EACH (i, PIECE_SUMS)
                    sums[p * PIECE_SUMS + i] +=
                        part == 0 || first + part < slots.count ? piece.of[i] : 0;
            }
        }
    }
    return true;
}
