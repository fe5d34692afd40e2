// The store for a D whose rows are adjacent, as they are where the weights are B. A lane writes its
// two rows together, and a warp whole sectors. The contract is in parts/epilogue/store_direct.cl.
//
// Takes: ACC_RUN, ACC_RUNS, D_BITS
// Gives: store_prepare(), store_drain(), store_tile()

INLINE void store_prepare(int item) {}
INLINE void store_drain(int item) {}

// The host has made sure that m is even.
INLINE void write_pair(const Call *call, Place place, real first, real second) {
    const real pair[2] = {first, second};
    Bits bits = encode_values(pair, 2);
    if (place.row < call->m.length && place.col < call->n.length)
        store_global(d_address(call, d_offset(call, place.batch, place.row, place.col)),
                     2 * D_BITS / 8, words_from(&bits, 0));
}

// Several runs are finished before any is written, so that their reads are in flight together.
INLINE void store_tile(const Call *call, const Work *work, const acc_t *sums,
                       local uchar *store_buffers, int item) {
    enum { TOGETHER = ACC_RUNS % 4 == 0 ? 4 : (ACC_RUNS % 2 == 0 ? 2 : 1) };
    bool are_swapped = acc_row(item, 0) & 1;
    int row = work->row + acc_row(item, 0) - are_swapped;
    FOR_EVERY (first, ACC_RUNS, TOGETHER) {
        real values[TOGETHER][2][ACC_RUN];
        FOR_EACH (i, 2 * TOGETHER) {
            int r = i % 2, run = first + i / 2;
            Place place = {work->batch, row + (r ^ are_swapped), work->col + acc_col(item, run)};
            finish_run(call, place, &sums[acc_index(r, run)], values[i / 2][r]);
        }
        FOR_EACH (i, TOGETHER * ACC_RUN) {
            int run = i / ACC_RUN, col = work->col + acc_col(item, first + run) + i % ACC_RUN;
            real own = values[run][0][i % ACC_RUN], other = values[run][1][i % ACC_RUN];
            write_pair(call, (Place){work->batch, row, col}, are_swapped ? other : own,
                       are_swapped ? own : other);
        }
    }
}
