// Stores from registers, in the rounds of rounds.cl. The contract is in store_direct.cl.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS
// Gives: store_prepare(), store_drain(), store_tile()

INLINE void store_prepare(int item) {}
INLINE void store_drain(int item) {}

// The rounds divide the longer side, so the work for the other is done once.
enum {
    STORE_ROUNDS = 4,
    ROW_STEP = ACC_ROWS > ACC_RUNS ? (ACC_ROWS + STORE_ROUNDS - 1) / STORE_ROUNDS : 0,
    RUN_STEP = ROW_STEP ? 0 : (ACC_RUNS + STORE_ROUNDS - 1) / STORE_ROUNDS,
    ROUND_ROWS = ROW_STEP ? ROW_STEP : ACC_ROWS,
    ROUND_RUNS = RUN_STEP ? RUN_STEP : ACC_RUNS,
    IN_ROUND = ROUND_ROWS * ROUND_RUNS,
    IN_FLIGHT = ACC_RUN < 16 ? 16 / ACC_RUN : 1, // runs that are finished before any is written
};

// A short last round reaches past the tile, and puts those runs past the end of D.
INLINE Place place_of_run(const Call *call, const Work *work, int item, int r, int run) {
    bool is_past = (ACC_ROWS % ROUND_ROWS != 0 && r >= ACC_ROWS) ||
                   (ACC_RUNS % ROUND_RUNS != 0 && run >= ACC_RUNS);
    return (Place){work->batch, result_row(call, work, item, r),
                   is_past ? call->n.length : work->col + acc_col(item, run)};
}

INLINE void store_round(const Call *call, const Work *work, const acc_t *sums, int item,
                        int first_r, int first_run) {
    FOR_EVERY (first, IN_ROUND, IN_FLIGHT) {
        real values[IN_FLIGHT][ACC_RUN];
        Place places[IN_FLIGHT];
        FOR_EACH (i, IN_FLIGHT) {
            int r = (first + i) % ROUND_ROWS, run = (first + i) / ROUND_ROWS;
            if (run >= ROUND_RUNS) continue;
            places[i] = place_of_run(call, work, item, first_r + r, first_run + run);
            finish_run(call, places[i], &sums[acc_index(r, run)], values[i]);
        }
        FOR_EACH (i, IN_FLIGHT) {
            if (first + i < IN_ROUND) write_run(call, places[i], values[i]);
        }
    }
}

INLINE void store_tile(const Call *call, const Work *work, const acc_t *sums,
                       local uchar *store_buffers, int item) {
    acc_t left[ACCUMULATORS];
    FOR_EACH (i, ACCUMULATORS) left[i] = sums[i];
    NO_UNROLL
    for (uint round = 0; round * ROW_STEP < ACC_ROWS && round * RUN_STEP < ACC_RUNS; round++) {
        store_round(call, work, left, item, round * ROW_STEP, round * RUN_STEP);
        move_sums_up(left, ROW_STEP, RUN_STEP);
    }
}
