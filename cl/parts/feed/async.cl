// The feed by NVIDIA's cp.async, which gathers vectors from any view without using registers. The
// contract is in registers.cl.
//
// Takes: OPERAND_BITS, THIS_TAILS, THIS_VECTOR
//   THIS_PADS_WITH_ZERO_POINT  whether its codec is zero_padded.cl
// Gives: this_Feed, this_feed_prepare(), this_feed_start(), this_feed_load(), this_feed_copy(),
// this_feed_store()

typedef struct {
    int rows_left;
    uint padding;
    this_Part rows[THIS_ROW_LOADS];
} this_Feed;

INLINE void this_feed_prepare(int item) {}

INLINE void this_feed_start(this_Feed *feed, const Call *call, int batch, int row, int item) {
    feed->rows_left = this_rows_left(call, row, item);
#if THIS_PADS_WITH_ZERO_POINT
    feed->padding = this_padding(call);
#endif
    FOR_EACH (r, THIS_ROW_LOADS)
        feed->rows[r] = this_row_part(call, batch, row + this_row_of(item, r));
}

INLINE void this_feed_load(this_Feed *feed, const Call *call, int k, int item) {}

INLINE void this_copy_vector(uint to, const global uchar *from, bool inside) {
#if THIS_VECTOR * OPERAND_BITS == 128 // a whole piece
    copy_piece(to, from, inside);
#else
    PTX("{.reg .pred outside; setp.eq.u32 outside, %2, 0;"
        " cp.async.ca.shared.global [%0], [%1], %3, outside;}" ::"r"(to),
        "l"(from), "r"((uint)inside), "n"(THIS_VECTOR * OPERAND_BYTES));
#endif
}

#if THIS_TAILS
// Reads the first `count` elements, and writes zeros for the rest.
INLINE void this_copy_first(uint to, const global uchar *from, uint count) {
#if THIS_VECTOR * OPERAND_BITS == 128
    PTX("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
        "r"(count * OPERAND_BYTES));
#else
    PTX("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(to), "l"(from),
        "r"(count * OPERAND_BYTES), "n"(THIS_VECTOR * OPERAND_BYTES));
#endif
}
#endif

INLINE void this_feed_copy(this_Feed *feed, const Call *call, int k, local uchar *tile,
                           uint barrier, int item) {
    FOR_EACH (j, THIS_K_LOADS) {
        this_Part along = this_k_part(call, k + this_k_of(item, j));
        FOR_EACH (r, THIS_ROW_LOADS) {
            if (!this_in_tile(item, r, j)) continue;
            int place = this_local_offset(this_row_of(item, r), this_k_of(item, j));
            uint to = shared_address(tile) + place;
            const global uchar *from = this_address(call, feed->rows[r].offset + along.offset);
            bool inside =
                this_has_row(feed->rows_left, r) & this_inside(call, feed->rows[r], along);
#if THIS_TAILS
            this_copy_first(to, from,
                            inside ? min(this_left(call, feed->rows[r], along), THIS_VECTOR) : 0);
#else
            if (THIS_PADS_WITH_ZERO_POINT && !inside && along.index < call->k.length)
                store_local(tile + place, THIS_VECTOR, (uint4)feed->padding);
            else
                this_copy_vector(to, from, inside);
#endif
        }
    }
}

INLINE void this_feed_store(this_Feed *feed, local uchar *tile, int item) {}
