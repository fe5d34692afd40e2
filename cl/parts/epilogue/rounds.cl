// A long store is a loop of a few rounds. Each takes the first sums and then moves the others up,
// since an index that varies would put them all in memory.
//
// Takes: ACC_ROWS, ACC_RUN, ACC_RUNS
// Gives: move_sums_up()

INLINE void move_sums_up(acc_t *sums, int rows, int runs) {
    FOR_EACH (r, ACC_ROWS) {
        FOR_EACH (run, ACC_RUNS) {
            if (r + rows >= ACC_ROWS || run + runs >= ACC_RUNS) continue;
            FOR_EACH (i, ACC_RUN)
                sums[acc_index(r, run) + i] = sums[acc_index(r + rows, run + runs) + i];
        }
    }
}
