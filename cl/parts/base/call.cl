// The Call holds a kernel's arguments. It lives in registers, so what is not used costs nothing.

// A coordinate that may fall into the padding: origin plus a step for a digit of each axis.
typedef struct {
    int row_dim, col_dim, row_stride, col_stride, origin, limit;
} Window;

// For A, B and their scales, a row is an index of m or n, and a column one of k.
typedef struct {
    global uchar *data;
    offset_t origin, batch[AXIS_DIMS], row[AXIS_DIMS], col[AXIS_DIMS]; // in elements
    Divisor row_block, col_block;
    Window windows[MOST_WINDOWS];
} Tensor;

// See schedule/work.cl.
typedef struct {
    int tiles_m, tiles, k_steps, chunk, whole, workers, slot_skew, reduce_ways;
    Divisor tiles_n, per_batch, band, last_band, per_band, span, share, per_phase;
} Schedule;

// See row_sums/lines.cl.
typedef struct {
    uint ways, parts, depth;
    global uchar *partials;
} RowSums;

// The generated bind_call() fills in what the kernel's parts use, and no more.
typedef struct {
    Axis batch, m, n, k;
    Schedule schedule;
    RowSums a_row_sums, b_row_sums;
    offset_t phases[PHASES][PHASE_VALUES];
    real alpha, beta, post_p[POST_OPS + 1], post_q[POST_OPS + 1];
    ulong seed, token;
    offset_t channel_stride; // of A along n, where the groups lie along n
    global uchar *counters, *partials;
    Tensor TENSORS;
#if HAS_OWN_ARGUMENTS
    OwnArguments own; // from arguments.cl in the method's folder
#endif
} Call;

// The phases of a data pass may share a launch. The generated enter_phase() makes the call that of
// one of them, value by value. An index that is no constant would put the whole call in memory.
INLINE offset_t phase_value(const Call *call, int phase, int value) {
    offset_t found = 0;
    FOR_EACH (p, PHASES) found |= call->phases[p][value] & -(offset_t)(p == phase);
    return found;
}
