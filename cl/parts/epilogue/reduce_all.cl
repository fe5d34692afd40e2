// Split-K's reduction by all the parts. Each warp leaves its part in the workspace, waits for the
// same warp of the other parts, and then adds up and stores a share of their results. OpenCL may
// run work-groups one by one, so the wait is short: if one warp gives up, the last to arrive does
// everything, with the same results. This relies on NVIDIA's memory model. The contract is in
// reduce_none.cl.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, COUNT_BITS
// Gives: reduce_parts()

// A run of each of two rows.
typedef struct __attribute__((aligned(PIECE_BYTES))) {
    sum_t of[2 * ACC_RUN];
} Piece;

enum {
    PIECES = ACC_ROWS / 2 * ACC_RUNS,
    LOADS = 256 / sizeof(Piece), // in flight
    MOST_TOGETHER = 4,           // pieces that those loads may be for
    GIVEN_UP = 1 << (COUNT_BITS - 1),
    MOST_POLLS = 128,
};

// What a warp must add up.
typedef enum { NOTHING, ITS_SHARE, EVERYTHING } Duty;

INLINE global Piece *partial_piece(const Call *call, int slot, int piece, int item) {
    return (global Piece *)call->partials + piece_index(slot, PIECES, piece, item);
}

// Counts this warp's arrival, as in reduce_last.cl, and waits for the others. GIVEN_UP can be set
// only before the last arrival, and then stays, so all agree on it.
INLINE Duty meet_parts(const Call *call, global ulong *counter, ulong seen, int parts,
                       int patience) {
    ulong fresh = fresh_counter(call);
    prime_counter(call, counter, seen);
    seen = count_after_writes(counter) + 1;
    if (seen == fresh + GIVEN_UP + parts) return EVERYTHING;
    if (seen == fresh + parts)
        PTX("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(counter),
            "l"((ulong)(1 << COUNT_BITS) - parts)
            : "memory");
    for (int polls = 0; seen - fresh < parts; polls++) {
        if (polls >= patience) exchange_if_equal(counter, seen, seen + GIVEN_UP);
        PTX("ld.acquire.gpu.global.b64 %0, [%1];" : "=l"(seen) : "l"(counter) : "memory");
    }
    return seen & GIVEN_UP ? NOTHING : ITS_SHARE;
}

// Adds up the parts of 1 << `shift` pieces, which lie `apart`, into the first of `totals`.
INLINE void add_parts(const Call *call, Slots slots, int first, int apart, int shift, int item,
                      Piece *totals) {
    FOR_EACH (i, MOST_TOGETHER)
        FOR_EACH (e, 2 * ACC_RUN) totals[i].of[e] = 0;
    NO_UNROLL
    for (int done = 0; done < slots.count; done += LOADS >> shift) {
        Piece loaded[LOADS];
        FOR_EACH (i, LOADS) {
            int part = done + (i >> shift), piece = first + (i & ((1 << shift) - 1)) * apart;
            FOR_EACH (e, 2 * ACC_RUN) loaded[i].of[e] = 0;
            if (part < slots.count && piece < PIECES)
                loaded[i] = *partial_piece(call, slots.first + part, piece, item);
        }
        FOR_EACH (i, LOADS)
            FOR_EACH (e, 2 * ACC_RUN) totals[i % MOST_TOGETHER].of[e] += loaded[i].of[e];
    }
    FOR_EACH (e, 2 * ACC_RUN) {
        if (shift < 2) totals[0].of[e] += totals[2].of[e], totals[1].of[e] += totals[3].of[e];
        if (shift < 1) totals[0].of[e] += totals[1].of[e];
    }
}

INLINE void store_piece(const Call *call, const Work *work, int piece, const Piece *total,
                        int item) {
    FOR_EACH (r, 2) {
        Place place = {work->batch, work->row + acc_row(item, piece / ACC_RUNS * 2 + r),
                       work->col + acc_col(item, piece % ACC_RUNS)};
        real values[ACC_RUN];
        finish_run(call, place, &total->of[r * ACC_RUN], values);
        write_run(call, place, values);
    }
}

// With few parts, several pieces are added up together, to keep enough loads in flight.
INLINE void reduce_pieces(const Call *call, const Work *work, Slots slots, int first, int apart,
                          int item) {
    int shift = (slots.count <= LOADS / 2) + (slots.count <= LOADS / 4);
    NO_UNROLL
    for (; first < PIECES; first += apart << shift) {
        Piece totals[MOST_TOGETHER];
        add_parts(call, slots, first, apart, shift, item, totals);
        FOR_EACH (i, MOST_TOGETHER) {
            if (i < 1 << shift && first + i * apart < PIECES)
                store_piece(call, work, first + i * apart, &totals[i], item);
        }
    }
}

INLINE bool reduce_parts(const Call *call, const Work *work, sum_t *sums, int item) {
    if (work->split == WHOLE) return true;
    Slots slots = slots_of(&call->schedule, work->split);
    global ulong *counter = counter_of_warp(call, work, item);
    ulong seen = peek_counter(counter);
    FOR_EACH (p, PIECES) {
        Piece piece;
        FOR_EACH (e, 2 * ACC_RUN)
            piece.of[e] =
                sums[acc_index(p / ACC_RUNS * 2 + e / ACC_RUN, p % ACC_RUNS) + e % ACC_RUN];
        *partial_piece(call, work->slot, p, item) = piece;
    }
    sync_warp();
    // A work-group that has more parts to come must not keep them waiting.
    int patience = call->schedule.workers <= group_count(call) ? MOST_POLLS : 0;
    Duty duty = NOTHING;
    if (item % WARP == 0) duty = meet_parts(call, counter, seen, slots.count, patience);
    sync_warp();
    duty = from_first_lane(duty);
    if (duty != NOTHING)
        reduce_pieces(call, work, slots, duty == ITS_SHARE ? work->slot - slots.first : 0,
                      duty == ITS_SHARE ? slots.count : 1, item);
    return false;
}
