// Split-K's reduction by a second kernel. The product's kernel leaves each part in the workspace,
// and clgemm_reduce adds them up in a fixed order. The contract is in reduce_none.cl.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, TILE_M, TILE_N
//   PARTIAL_TILE_BYTES  the workspace that the host has set aside for one part
//   REDUCE_ITEMS        the work-items in a group of the second kernel
//   REDUCE_RUNS         the adjacent runs that one of them loads at once, as a piece
//   REDUCE_LOADS        the loads that it has in flight
//   REDUCE_SHARES       whether several work-items may share the parts of a piece
//   REDUCE_REPEATS      whether the grid may be too small to give each piece its own work-items
// Gives: reduce_parts(), clgemm_reduce()

typedef struct __attribute__((aligned(ACC_RUN * sizeof(sum_t)))) {
    sum_t of[ACC_RUN];
} Run;
STATIC_ASSERT(partial_tiles_are_the_hosts,
              PARTIAL_TILE_BYTES == TILE_M * (TILE_N / ACC_RUN) * sizeof(Run));

INLINE global Run *partial_run(const Call *call, int slot, uint row, uint col) {
    return (global Run *)call->partials + ((long)slot * TILE_M + row) * (TILE_N / ACC_RUN) +
           col / ACC_RUN;
}

INLINE bool reduce_parts(const Call *call, const Work *work, sum_t *sums, int item) {
    if (work->split == WHOLE) return true;
    FOR_EACH (r, ACC_ROWS) {
        FOR_EACH (run, ACC_RUNS) {
            int row = acc_row(item, r), col = acc_col(item, run);
            Run part;
            FOR_EACH (i, ACC_RUN) part.of[i] = sums[acc_index(r, run) + i];
            if (work->row + row < call->m.length && work->col + col < call->n.length)
                *partial_run(call, work->slot, row, col) = part;
        }
    }
    return false;
}

// Adjacent runs, as many as one load brings.
typedef struct __attribute__((aligned(REDUCE_RUNS * sizeof(Run)))) {
    sum_t of[REDUCE_RUNS * ACC_RUN];
} Piece;

INLINE void add_piece(Piece *total, const Piece *part, bool counts) {
    FOR_EACH (i, REDUCE_RUNS * ACC_RUN) total->of[i] += counts ? part->of[i] : 0;
}

// Adds up the parts `way`, `way + ways`, ... of one piece.
INLINE Piece add_parts(const Call *call, Slots slots, int way, int ways, int row, int col) {
    Piece total;
    FOR_EACH (i, REDUCE_RUNS * ACC_RUN) total.of[i] = 0; // Mesa would clear a struct in memory
    for (int first = way; first < slots.count; first += REDUCE_LOADS * ways) {
        Piece parts[REDUCE_LOADS];
        FOR_EACH (p, REDUCE_LOADS) {
            int slot = slots.first + min(first + p * ways, slots.count - 1);
            parts[p] = *(global Piece *)partial_run(call, slot, row, col);
        }
        FOR_EACH (p, REDUCE_LOADS) add_piece(&total, &parts[p], first + p * ways < slots.count);
    }
    return total;
}

enum { PIECE_COLS = REDUCE_RUNS * ACC_RUN, ROW_PIECES = TILE_N / PIECE_COLS };

// The work-group reduces the pieces from `first`, with `ways` work-items for each.
INLINE void reduce_pieces(const Call *call, uint first, uint ways, local Piece *totals) {
    uint pieces = REDUCE_ITEMS / ways, item = get_local_id(0), way = item / pieces;
    uint id = first + item - way * pieces;
    int split = id / (TILE_M * ROW_PIECES), row = id / ROW_PIECES % TILE_M,
        col = id % ROW_PIECES * PIECE_COLS;
    Work work = whole_tile(call, min(call->schedule.whole + split, call->schedule.tiles - 1));
    Slots slots = slots_of(&call->schedule, split);
    if (call->schedule.whole + split >= call->schedule.tiles || slots.count == 1 ||
        work.row + row >= call->m.length || work.col + col >= call->n.length)
        slots.count = 0;

    Piece total = add_parts(call, slots, way, ways, row, col);
#if REDUCE_SHARES
    totals[item] = total;
    sync_group();
    for (uint other = 1; way == 0 && other < ways; other++) {
        Piece part = totals[item + other * pieces];
        add_piece(&total, &part, true);
    }
#endif
    FOR_EACH (run, REDUCE_RUNS) {
        if (way > 0 || slots.count == 0) continue;
        Place place = {work.batch, work.row + row, work.col + col + run * ACC_RUN};
        real values[ACC_RUN];
        finish_run(call, place, &total.of[run * ACC_RUN], values);
        write_run(call, place, values);
    }
    if (REDUCE_SHARES) closing_barrier();
}

kernel void clgemm_reduce(KERNEL_PARAMETERS) {
    local Piece totals[REDUCE_SHARES ? REDUCE_ITEMS : 1];
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    reduce_row_sums(&call);
    uint ways = REDUCE_SHARES ? call.schedule.reduce_ways : 1, at_once = REDUCE_ITEMS / ways;
    uint pieces = (call.schedule.tiles - call.schedule.whole) * (TILE_M * ROW_PIECES);
    uint first = get_group_id(0) * at_once;
    do {
        reduce_pieces(&call, first, ways, totals);
        first += get_num_groups(0) * at_once;
    } while (REDUCE_REPEATS && first < pieces);
}
