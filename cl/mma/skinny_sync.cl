// mma.sync on fragments that come straight from memory, where k is adjacent in both inputs. The
// order of a sum's terms is free, so a lane simply takes LANE_K adjacent values of k from each of
// its rows, the same from A as from B. The contract is in loop/skinny.cl.

enum {
    LANE_K = A_VECTOR > B_VECTOR ? A_VECTOR : B_VECTOR,
    QUAD_K = 4 * LANE_K,
    TURNS = SLICE_K / QUAD_K,
    FRAGMENT_K = MMA_K / 8, // values of k in one fragment
};

typedef struct {
    int batch;
    a_Part rows[ACC_ROWS];
    b_Part cols[ACC_RUNS];
    acc_t sums[ACCUMULATORS];
} Stream;

INLINE fragment_t fragment_at(const Bits *factors, int k) {
#if MULTIPLY_F64
    return decode_f64(factors, k);
#else
    return factors->word[k / FRAGMENT_K];
#endif
}

INLINE void stream_start(Stream *stream, const Call *call, const Work *work, uint item) {
    item %= SLICE_ITEMS;
    stream->batch = work->batch;
    FOR_EACH (r, ACC_ROWS)
        stream->rows[r] = a_row_part(call, work->batch, work->row + acc_row(item, r));
    FOR_EACH (run, ACC_RUNS)
        stream->cols[run] =
            b_row_part(call, work->batch, work->col + warp_col(item) + run * 8 + item % LANES / 4);
    clear_sums(stream->sums);
}

INLINE void multiply_turn(acc_t *sums, a_Loaded a[ACC_ROWS][LANE_K / A_VECTOR],
                          b_Loaded b[ACC_RUNS][LANE_K / B_VECTOR]) {
    fragment_t from_b[ACC_RUNS][LANE_K / FRAGMENT_K];
    FOR_EACH (run, ACC_RUNS) {
        FOR_EACH (v, LANE_K / B_VECTOR) {
            Bits factors = b_factors(&b[run][v], 0);
            FOR_EVERY (k, B_VECTOR, FRAGMENT_K)
                from_b[run][(v * B_VECTOR + k) / FRAGMENT_K] = fragment_at(&factors, k);
        }
    }
    FOR_EVERY (r, ACC_ROWS, 2) {
        fragment_t from_a[2 * LANE_K / FRAGMENT_K]; // the upper and the lower row in turn
        FOR_EACH (i, 2 * LANE_K / A_VECTOR) {
            Bits factors = a_factors(&a[r + i % 2][i / 2], 0);
            FOR_EVERY (k, A_VECTOR, FRAGMENT_K)
                from_a[(i / 2 * A_VECTOR + k) / FRAGMENT_K * 2 + i % 2] = fragment_at(&factors, k);
        }
        FOR_EVERY (f, LANE_K / FRAGMENT_K, 2)
            FOR_EACH (run, ACC_RUNS)
                mma_sync(&sums[acc_index(r, run)], &from_a[2 * f], &from_b[run][f]);
    }
}

// All of A's loads go out first, since they come from memory. B comes from the cache, and where it
// is wider than A, a few turns of it are all that the registers hold.
INLINE void stream_step(Stream *stream, const Call *call, int k, uint item) {
    enum { B_TURNS = B_BITS > A_BITS ? 1 : TURNS };
    a_Loaded a[TURNS][ACC_ROWS][LANE_K / A_VECTOR];
    k += item / SLICE_ITEMS * SLICE_K + item % 4 * LANE_K;
    FOR_EACH (turn, TURNS)
        FOR_EACH (r, ACC_ROWS)
            FOR_EVERY (e, LANE_K, A_VECTOR)
                a[turn][r][e / A_VECTOR] = a_fetch_at(call, stream->batch, stream->rows[r],
                                                      a_k_part(call, k + turn * QUAD_K + e), true);
    FOR_EVERY (first, TURNS, B_TURNS) {
        b_Loaded b[B_TURNS][ACC_RUNS][LANE_K / B_VECTOR];
        FOR_EACH (turn, B_TURNS)
            FOR_EACH (run, ACC_RUNS)
                FOR_EVERY (e, LANE_K, B_VECTOR)
                    b[turn][run][e / B_VECTOR] =
                        b_fetch_at(call, stream->batch, stream->cols[run],
                                   b_k_part(call, k + (first + turn) * QUAD_K + e), true);
        if (first == 0) issue_loads();
        FOR_EACH (turn, B_TURNS) multiply_turn(stream->sums, a[first + turn], b[turn]);
    }
}

INLINE void stream_finish(const Stream *stream, acc_t *sums, local uchar *memory, uint item) {
    FOR_EACH (i, ACCUMULATORS) sums[i] = stream->sums[i];
    join_slices(sums, memory, item % SLICE_ITEMS, item / SLICE_ITEMS);
}
