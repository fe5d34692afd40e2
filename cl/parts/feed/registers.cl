// A feed brings one input's tile for one k-step into local memory:
//   this_feed_prepare(item)                          once for the kernel
//   this_feed_start(&feed, call, batch, row, item)   once for each tile of D
//   this_feed_load(&feed, call, k, item)             may come before the local tile is free
//   this_feed_copy(&feed, call, k, tile, barrier, item)   starts asynchronous copies
//   this_feed_store(&feed, tile, item)               writes what was loaded
// A loop calls all of them, and each feed leaves empty those that it does not need. This feed goes
// through registers, so it can convert and transpose.
//
// Takes: PLANES, THIS_K_MAJOR, THIS_LOCAL_K_MAJOR, THIS_PLANES, THIS_TILE_BYTES, THIS_VECTOR
// Gives: this_Feed, this_feed_prepare(), this_feed_start(), this_feed_load(), this_feed_copy(),
// this_feed_store(), this_feed_load_whole()

typedef struct {
    int batch, rows_left;
    this_Part rows[THIS_ROW_LOADS];
    this_Loaded loaded[THIS_K_LOADS][THIS_ROW_LOADS];
} this_Feed;

INLINE void this_feed_prepare(int item) {}

INLINE void this_feed_start(this_Feed *feed, const Call *call, int batch, int row, int item) {
    feed->batch = batch;
    feed->rows_left = this_rows_left(call, row, item);
    FOR_EACH (r, THIS_ROW_LOADS)
        feed->rows[r] = this_row_part(call, batch, row + this_row_of(item, r));
}

// Rows past the end are normally not loaded. With tf32x3 there is no register to spare for that
// test, so they load the valid row that the view puts in their place. Their results are never
// stored.
INLINE bool this_wants_row(const this_Feed *feed, int r) {
    return PLANES > 1 || this_has_row(feed->rows_left, r);
}

INLINE void this_feed_load(this_Feed *feed, const Call *call, int k, int item) {
    FOR_EACH (j, THIS_K_LOADS) {
        this_Part along = this_k_part(call, k + this_k_of(item, j));
        FOR_EACH (r, THIS_ROW_LOADS)
            feed->loaded[j][r] = this_fetch_at(call, feed->batch, feed->rows[r], along,
                                               this_in_tile(item, r, j) & this_wants_row(feed, r));
    }
}

// The same for a k-step that does not pass the end of k. Without padding, its loads need no tests,
// since the view gives a valid row for any.
INLINE void this_feed_load_whole(this_Feed *feed, const Call *call, int k, int item) {
    FOR_EACH (j, THIS_K_LOADS) {
        FOR_EACH (r, THIS_ROW_LOADS) {
            if (!this_in_tile(item, r, j)) continue;
            feed->loaded[j][r] =
                this_fetch_known(call, feed->batch, feed->rows[r], k + this_k_of(item, j), true);
        }
    }
}

INLINE void this_feed_copy(this_Feed *feed, const Call *call, int k, local uchar *tile,
                           uint barrier, int item) {}

// Writes a vector in the largest pieces that stay together in local memory.
INLINE void this_store_vector(const Bits *operands, local uchar *tile, int row, int k) {
    enum {
        TOGETHER = THIS_K_MAJOR == THIS_LOCAL_K_MAJOR ? THIS_VECTOR : 1,
        PIECE = TOGETHER * OPERAND_BYTES > PIECE_BYTES ? PIECE_BYTES / OPERAND_BYTES : TOGETHER,
    };
    FOR_EVERY (i, THIS_VECTOR, PIECE) {
        int offset = THIS_K_MAJOR ? this_local_offset(row, k + i) : this_local_offset(row + i, k);
        store_local(tile + offset, PIECE * OPERAND_BYTES, words_from(operands, i * OPERAND_BYTES));
    }
}

INLINE void this_feed_store(this_Feed *feed, local uchar *tile, int item) {
    FOR_EACH (j, THIS_K_LOADS) {
        FOR_EACH (r, THIS_ROW_LOADS) {
            if (!this_in_tile(item, r, j)) continue;
            FOR_EACH (plane, THIS_PLANES) {
                Bits operands = this_operands(&feed->loaded[j][r], plane);
                this_store_vector(&operands, tile + plane * THIS_TILE_BYTES, this_row_of(item, r),
                                  this_k_of(item, j));
            }
        }
    }
}
