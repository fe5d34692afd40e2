// Sends boxes to a D that no tensor map can describe. Neighbouring lanes write adjacent vectors, so
// the cache gets whole sectors, which it takes several times faster than partial ones. The contract
// is in box.cl.
//
// Takes: BOX_ROWS, TMA_LINE_BYTES
//   D_WIDEST_VECTOR     the most adjacent elements of D that can be stored at once
//   D_WIDEST_TAILS      whether a row may end within such a vector
// Gives: store_prepare(), store_drain(), await_buffer(), send_box()

INLINE void store_prepare(int item) {}
INLINE void store_drain(int item) {}
INLINE void await_buffer(uint lane) { sync_warp(); }

INLINE void send_box(const Call *call, Place place, const local uchar *buffer, uint lane,
                     bool is_last) {
    enum {
        BYTES = D_WIDEST_VECTOR * D_BYTES,
        ROW_LANES = TMA_LINE_BYTES / BYTES < WARP ? TMA_LINE_BYTES / BYTES : WARP,
    };
    sync_warp();
    FOR_EVERY (first_byte, TMA_LINE_BYTES, ROW_LANES * BYTES) {
        uint byte = first_byte + lane % ROW_LANES * BYTES;
        int col = place.col + byte / D_BYTES;
        offset_t start = d_batch_offset(call, place.batch) + d_col_offset(call, col);
        int rows = col < call->n.length ? call->m.length - place.row : 0;
        LOOP_HINT("unroll 4")
        for (int first = 0; first < BOX_ROWS; first += WARP / ROW_LANES) {
            int row = first + lane / ROW_LANES;
            Bits bits = load_local(buffer + buffer_offset(row, byte), BYTES);
            if (D_WIDEST_TAILS && row < rows && col + D_WIDEST_VECTOR > call->n.length)
                write_first(d_address(call, start + d_row_offset(call, place.row + row)), &bits,
                            D_WIDEST_VECTOR, call->n.length - col);
            else if (row < rows)
                store_global(d_address(call, start + d_row_offset(call, place.row + row)), BYTES,
                             words_from(&bits, 0));
        }
    }
}
