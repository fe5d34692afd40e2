// Split-K's reduction within the product's kernel. Each warp leaves its part in the workspace, and
// the last to arrive adds them up in order of k. No warp waits. This relies on NVIDIA's memory
// model. The contract is in reduce_none.cl.
//
// Takes: COUNT_BITS
// Gives: reduce_parts()

enum {
    SUM_WORDS = ACCUMULATORS * sizeof(sum_t) / 4,
    PIECE_WORDS = SUM_WORDS % 4 == 0 ? 4 : (SUM_WORDS % 2 == 0 ? 2 : 1),
    PIECE_SUMS = PIECE_WORDS * 4 / sizeof(sum_t),
    PIECES = ACCUMULATORS / PIECE_SUMS,
};

typedef struct __attribute__((aligned(PIECE_WORDS * 4))) {
    sum_t of[PIECE_SUMS];
} Piece;

INLINE global Piece *partial_piece(const Call *call, int slot, int piece, int item) {
    return (global Piece *)call->partials + piece_index(slot, PIECES, piece, item);
}

// Counts this warp's arrival. The last warp resets the counter with the next token, which saves the
// next call that work.
INLINE bool arrives_last(const Call *call, global ulong *counter, ulong seen, int parts) {
    ulong fresh = fresh_counter(call);
    prime_counter(call, counter, seen);
    if (count_after_writes(counter) != fresh + parts - 1) return false;
    *counter = fresh + (1 << COUNT_BITS);
    return true;
}

INLINE bool reduce_parts(const Call *call, const Work *work, sum_t *sums, int item) {
    if (work->split == WHOLE) return true;
    Slots slots = slots_of(&call->schedule, work->split);
    global ulong *counter = counter_of_warp(call, work, item);
    ulong seen = peek_counter(counter);
    FOR_EACH (p, PIECES) {
        Piece piece;
        FOR_EACH (i, PIECE_SUMS) piece.of[i] = sums[p * PIECE_SUMS + i];
        *partial_piece(call, work->slot, p, item) = piece;
    }
    sync_warp();
    int is_last = item % WARP == 0 && arrives_last(call, counter, seen, slots.count);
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
            FOR_EACH (p, PIECES) {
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
