// The feed by Hopper's TMA, for aligned matrices. One work-item asks for a whole tile, and what
// lies outside the matrix arrives as zeros. The contract is in registers.cl.
//
// Takes: THIS_BITS, THIS_COL_DIMS, THIS_IS_A, THIS_K_MAJOR, THIS_ROW_AXIS, THIS_TILE,
// THIS_TILE_BYTES, TILE_K
//   THIS_MAP        the offset of its tensor map in the argument struct
//   THIS_BOX_BYTES  a line of one box. A tile with longer lines comes in several boxes
// Gives: this_Feed, this_feed_prepare(), this_feed_start(), this_feed_load(), this_feed_copy(),
// this_feed_store()

typedef struct {
    offset_t start;
    int row;
} this_Feed;

enum {
    THIS_BOX_LENGTH = THIS_BOX_BYTES * 8 / THIS_BITS,
    THIS_BOXES = (THIS_K_MAJOR ? TILE_K : THIS_TILE) / THIS_BOX_LENGTH,
};

// Each input has a warp of its own, so that the two copies start at the same time.
INLINE bool this_is_issuer(int item) { return item == (THIS_IS_A ? 0 : WARP); }

INLINE void this_feed_prepare(int item) {
    if (this_is_issuer(item)) prefetch_map(THIS_MAP);
}

INLINE void this_feed_start(this_Feed *feed, const Call *call, int batch, int row, int item) {
    *feed = (this_Feed){this_batch_offset(call, batch), row};
}

INLINE void this_feed_load(this_Feed *feed, const Call *call, int k, int item) {}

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
    barrier_arrive_expecting(barrier, THIS_TILE_BYTES);
    int first = THIS_K_MAJOR ? k : feed->row;
    FOR_EACH (box, THIS_BOXES) {
        int along = first + box * THIS_BOX_LENGTH;
        // A box wholly outside the matrix would make TMA read the map's own address, 0. So the
        // first box is read again in its place, and the loop must not use it.
        if (box > 0 && along >= (THIS_K_MAJOR ? call->k.length : call->THIS_ROW_AXIS.length))
            along = first;
        if (THIS_BITS == 4) along >>= 1; // the map counts bytes
        PTX("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
            " [%0], [%1, {%3, %4, %5, %6}], [%2];" ::"r"(shared_address(tile) +
                                                         box * (THIS_TILE_BYTES / THIS_BOXES)),
            "l"(map_address(THIS_MAP)), "r"(barrier), "r"(along), "r"(THIS_K_MAJOR ? feed->row : k),
            "r"(matrix.x), "r"(matrix.y)
            : "memory");
    }
}

INLINE void this_feed_store(this_Feed *feed, local uchar *tile, int item) {}
