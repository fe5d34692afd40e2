// A box is a warp's 16 rows of results, 128 bytes of each, in a swizzled buffer of local memory. A
// sender, send_tma.cl or send_rows.cl, takes it from there to D:
//   await_buffer(lane)                          waits until the oldest buffer may be filled again
//   send_box(call, place, buffer, lane, is_last)   the last of a row may be narrower, for TMA
// A sender also defines the store_prepare() and store_drain() that store_direct.cl describes.
//
// Takes: ACC_RUN, D_BITS, TMA_LINE_BYTES
//   BOX_ROWS  the rows of a box
// Gives: D_BYTES, BOX_COLS, BOX_RUNS, buffer_offset(), fill_buffer()

enum {
    D_BYTES = D_BITS / 8,
    BOX_COLS = TMA_LINE_BYTES / D_BYTES,
    BOX_RUNS = BOX_COLS / BLOCK_COLS,
};
STATIC_ASSERT(a_box_is_one_block_high, BOX_ROWS == BLOCK_ROWS);

INLINE int buffer_offset(uint row, uint byte) {
    return row * TMA_LINE_BYTES + (byte ^ row % SWIZZLE_LINES * PIECE_BYTES);
}

// `runs` holds the upper and the lower row of each run in turn.
INLINE void fill_buffer(local uchar *buffer, const Bits *runs, uint lane) {
#if D_BITS == 16
    FOR_EVERY (run, BOX_RUNS, 2) {
        const Bits *four = runs + 2 * run;
        PTX("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                shared_address(buffer) +
                buffer_offset(lane % BOX_ROWS, (run + lane / BOX_ROWS) * PIECE_BYTES)),
            "r"(four[0].word[0]), "r"(four[1].word[0]), "r"(four[2].word[0]), "r"(four[3].word[0])
            : "memory");
    }
#else
    FOR_EACH (i, 2 * BOX_RUNS)
        store_local(buffer + buffer_offset(i % 2 * (BOX_ROWS / 2) + lane / QUAD,
                                           (i / 2 * BLOCK_COLS + lane % QUAD * ACC_RUN) * D_BYTES),
                    2 * D_BYTES, words_from(&runs[i], 0));
#endif
}
