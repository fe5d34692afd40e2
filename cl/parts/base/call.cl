// The Call holds a kernel's arguments. The generated bind_call() fills in the members that this
// kernel's parts read, and no others. The Call lives in registers, so an unused member costs
// nothing.
//
// Takes: AXIS_DIMS, CUTS_GRID, HAS_INDICES, N_DIMS, PHASES
//   TENSORS            the names of the Call's tensors: a_tensor, b_tensor, ...
//   MOST_WINDOWS       the most padded dimensions that a tensor has
//   PHASE_VALUES       the most values in which the phases differ
//   POST_OPS           how many post-ops there are
//   HAS_OWN_ARGUMENTS  whether the method has an arguments.cl
// Gives: Window, Tensor, IndexTensor, Schedule, RowSums, Call, group_index(), group_count(),
// phase_value(), group_of()

// One padded dimension of an image. Its coordinate is origin + row_stride * digit `row_dim` of the
// row + col_stride * digit `col_dim` of the column. It is inside from 0 up to `limit`.
typedef struct {
    int row_dim, col_dim, row_stride, col_stride, origin, limit;
} Window;

// For A, B and their scales, a row is an index of m or n, and a column one of k.
typedef struct {
    global uchar *data;
    offset_t origin, matrix, batch[AXIS_DIMS], row[AXIS_DIMS], col[AXIS_DIMS]; // in elements
    Divisor row_block, col_block;
    Window windows[MOST_WINDOWS];
} Tensor;

// See view/indices.cl.
typedef struct {
    global uchar *data;
    offset_t strides[AXIS_DIMS];
    int count, limit;
} IndexTensor;

// See schedule/work.cl.
typedef struct {
    int tiles_m, tiles, k_steps, chunk, whole, workers, slot_skew, reduce_ways;
    Divisor tiles_n, per_batch, band, last_band, per_band, span, share, per_phase, ragged_tile;
} Schedule;

// See row_sums/lines.cl.
typedef struct {
    uint ways, parts, depth;
    global uchar *partials;
} RowSums;

typedef struct {
    Axis batch, m, n, k;
    Schedule schedule;
    uint first_group, groups; // with CUTS_GRID: where this launch starts, and the whole grid
    RowSums a_row_sums, b_row_sums;
    offset_t phases[PHASES][PHASE_VALUES];
    real alpha, beta, post_p[POST_OPS + 1], post_q[POST_OPS + 1];
    ulong seed, token;
    ulong d_start;           // elements from the start of the whole D, if this one is a piece of it
    offset_t channel_stride; // of A from group to group, where the groups lie along n
    global uchar *counters, *partials;
    Tensor TENSORS;
#if HAS_INDICES
    IndexTensor row_ends_tensor, b_index_tensor, a_rows_tensor, d_rows_tensor, k_order_tensor;
#endif
#if HAS_OWN_ARGUMENTS
    OwnArguments own; // from arguments.cl in the method's folder
#endif
} Call;

// A long product is cut into launches that each run some of its work-groups. These two count
// through all the launches.
INLINE size_t group_index(const Call *call) {
    return get_group_id(0) + (CUTS_GRID ? call->first_group : 0);
}
INLINE size_t group_count(const Call *call) { return CUTS_GRID ? call->groups : get_num_groups(0); }

// Where the groups lie along n, they are its last dimension.
INLINE int group_of(const Call *call, int col) {
    return axis_digits(&call->n, N_DIMS, col).of[N_DIMS - 1];
}

// The stride phases of a data pass (dgrad) may share a launch. The generated enter_phase() loads
// one phase's values into the Call with this function. It masks every row of the table, because
// indexing it with a variable would move the whole Call from registers to memory.
INLINE offset_t phase_value(const Call *call, int phase, int value) {
    offset_t found = 0;
    FOR_EACH (p, PHASES) found |= call->phases[p][value] & -(offset_t)(p == phase);
    return found;
}
