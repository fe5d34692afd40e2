// The feed by Hopper's TMA, for aligned matrices. One work-item asks for a whole tile. What lies
// past the end of k arrives as zeros. Rows past the end may keep what the stage held before, which
// reaches only sums that are never stored. The contract is in registers.cl.
//
// Takes: THIS_BITS, THIS_COL_DIMS, THIS_IS_A, THIS_K_MAJOR, THIS_ROW_AXIS, THIS_TILE,
// THIS_TILE_BYTES, TILE_K
//   THIS_MAP         the offset of its tensor map in the argument struct
//   THIS_EDGE_MAP    if defined, that of a map whose box has only the rows of the last tile
//   THIS_NARROW_MAP  if defined, that of a map for a tile's last box, whose lines are shorter
//   THIS_BOX_BYTES   a line of one box. A tile with longer lines comes in several boxes
// Gives: this_Feed, this_feed_prepare(), this_feed_start(), this_feed_load(), this_feed_copy(),
// this_feed_store()

typedef struct {
    offset_t start;
    int row, rows; // the first that is asked for, and how many are
} this_Feed;

enum {
    THIS_BOX_LENGTH = THIS_BOX_BYTES * 8 / THIS_BITS,
    THIS_BOXES = ((THIS_K_MAJOR ? TILE_K : THIS_TILE) + THIS_BOX_LENGTH - 1) / THIS_BOX_LENGTH,
    THIS_BOX_LINES = THIS_K_MAJOR ? THIS_TILE : TILE_K,
};

// Each input has a warp of its own, so that the two copies start at the same time.
INLINE bool this_is_issuer(uint item) { return item / WARP == (THIS_IS_A ? 0 : 1) && is_elected(); }

INLINE int this_map_of(int box, int rows) {
#if defined(THIS_EDGE_MAP)
    if (rows < THIS_TILE) return THIS_EDGE_MAP;
#elif defined(THIS_NARROW_MAP)
    if (box == THIS_BOXES - 1) return THIS_NARROW_MAP;
#endif
    return THIS_MAP;
}

INLINE void this_feed_prepare(int item) {
    if (!this_is_issuer(item)) return;
    prefetch_map(THIS_MAP);
    if (this_map_of(THIS_BOXES - 1, 0) != THIS_MAP) prefetch_map(this_map_of(THIS_BOXES - 1, 0));
}

INLINE void this_feed_start(this_Feed *feed, const Call *call, int batch, int row, int item) {
    uint inside = min(call->THIS_ROW_AXIS.length - row, THIS_TILE);
#ifdef THIS_EDGE_MAP
    int rows = inside;
#else
    uint boxes = (inside + THIS_BOX_LENGTH - 1) / THIS_BOX_LENGTH;
    int rows = THIS_K_MAJOR ? THIS_TILE : min((int)boxes * THIS_BOX_LENGTH, THIS_TILE);
#endif
    *feed = (this_Feed){this_batch_offset(call, batch), row, rows};
}

INLINE void this_feed_load(this_Feed *feed, const Call *call, int k, int item) {}

// Lines that will not be read again are the first to leave the cache, which keeps D there. A single
// wave reads each line at about the same time, until a long k lets its tiles drift apart.
INLINE ulong this_cache_policy(const Call *call) {
    enum { IN_STEP = 512 }; // k-steps
    const Schedule *schedule = &call->schedule;
    int readers = THIS_IS_A ? (int)schedule->tiles_n.value : schedule->tiles_m;
    offset_t pitch = THIS_K_MAJOR ? this_row_offset(call, 1) : this_col_offset(call, 1);
    bool is_one_wave = schedule->tiles <= group_count(call) && schedule->k_steps <= IN_STEP;
    bool shares_lines = pitch % THIS_BOX_LENGTH != 0; // with the next box
    return (readers == 1 || is_one_wave) && !shares_lines ? EVICT_FIRST : EVICT_NORMAL;
}

INLINE void this_feed_copy(this_Feed *feed, const Call *call, int k, local uchar *tile,
                           uint barrier, int item) {
    if (!this_is_issuer(item)) return;
    offset_t start = feed->start;
    if (THIS_COL_DIMS > 1) { // the further dimensions of k choose among matrices
        int within = axis_digits(&call->k, THIS_COL_DIMS, k).of[0];
        start += this_col_offset(call, k) - within * call->this_tensor.col[0];
        k = within;
    }
    uint2 matrix = map_coordinates(this_address(call, start));
    barrier_arrive_expecting(barrier, feed->rows * (TILE_K * THIS_BITS / 8));
    int first = THIS_K_MAJOR ? k : feed->row;
    LOOP_HINT("unroll 4")
    for (int box = 0; box < THIS_BOXES; box++) {
        // A box wholly outside the matrix would make TMA read the map's own address, 0. Past the
        // end of k, the first box is read again in its place, and the loop must not use it.
        if (!THIS_K_MAJOR && box > 0 && box * THIS_BOX_LENGTH >= feed->rows) continue;
        int along = first + box * THIS_BOX_LENGTH;
        if (THIS_K_MAJOR && box > 0 && along >= call->k.length) along = first;
        if (THIS_BITS == 4) along >>= 1; // the map counts bytes
        PTX("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
            ".L2::cache_hint [%0], [%1, {%3, %4, %5, %6}], [%2], %7;" ::"r"(
                shared_address(tile) + box * (THIS_TILE_BYTES / THIS_BOXES)),
            "l"(map_address(this_map_of(box, feed->rows))), "r"(barrier), "r"(along),
            "r"(THIS_K_MAJOR ? feed->row : k), "r"(matrix.x), "r"(matrix.y),
            "l"(this_cache_policy(call))
            : "memory");
    }
}

INLINE void this_feed_store(this_Feed *feed, local uchar *tile, int item) {}
