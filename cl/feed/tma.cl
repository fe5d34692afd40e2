// The feed by Hopper's copy engine, for aligned matrices. One work-item asks for a whole tile, and
// what lies outside the matrix arrives as zeros. The contract is in registers.cl.

typedef struct {
    int matrix, row;
} this_Feed;

enum {
    THIS_BOX_LENGTH = LINE_BYTES / FACTOR_BYTES,
    THIS_BOXES = THIS_K_MAJOR ? 1 : THIS_TILE / THIS_BOX_LENGTH,
};

// Each input has a warp of its own, so that the two maps are made at the same time.
INLINE bool this_is_issuer(int item) { return item == THIS_MAP * WARP; }

INLINE void this_feed_prepare(const Call *call, local uchar *scratch, int item) {
    if (item / WARP != THIS_MAP) return;
    int rows = call->THIS_ROW_AXIS.length;
    MapShape shape = {
        this_address(call, call->this_tensor.origin),
        THIS_K_MAJOR ? call->k.length : rows,
        THIS_K_MAJOR ? rows : call->k.length,
        THIS_BATCH_DIMS ? call->batch.length : 1,
        (ulong)(THIS_K_MAJOR ? this_row_offset(call, 1) : this_col_offset(call, 1)) * FACTOR_BYTES,
        (ulong)(this_batch_offset(call, 1) - this_batch_offset(call, 0)) * FACTOR_BYTES,
        THIS_BOX_LENGTH,
        THIS_K_MAJOR ? THIS_TILE : TILE_K};
    local uchar *draft = scratch + THIS_MAP * MAP_BYTES;
    draft_map(draft, shape, item % WARP);
    if (this_is_issuer(item)) DESCRIBE_ELEMENTS(draft, THIS_MAP_ELEMENT);
    publish_map(map_address(call, THIS_MAP), draft);
    if (this_is_issuer(item)) acquire_map(map_address(call, THIS_MAP));
}

INLINE void this_feed_start(this_Feed *feed, const Call *call, int batch, int row, int item) {
    *feed = (this_Feed){THIS_BATCH_DIMS ? batch : 0, row};
}

INLINE void this_feed_load(this_Feed *feed, const Call *call, int k, int item) {}

INLINE void this_feed_copy(this_Feed *feed, const Call *call, int k, local uchar *tile,
                           uint barrier, int item) {
    if (!this_is_issuer(item)) return;
    barrier_arrive_expecting(barrier, THIS_TILE_BYTES);
    FOR_EACH (box, THIS_BOXES) {
        int row = feed->row + box * THIS_BOX_LENGTH;
        PTX("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
            " [%0], [%1, {%3, %4, %5}], [%2];" ::"r"(shared_address(tile) +
                                                     box * TILE_K * LINE_BYTES),
            "l"(map_address(call, THIS_MAP)), "r"(barrier), "r"(THIS_K_MAJOR ? k : row),
            "r"(THIS_K_MAJOR ? row : k), "r"(feed->matrix)
            : "memory");
    }
}

INLINE void this_feed_store(this_Feed *feed, local uchar *tile, int item) {}
