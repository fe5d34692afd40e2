// For groups whose channels are closer together than their pixels: a vector is several channels of
// one pixel. The contract is in strip_product.cl.
//
// Takes: LANES
//   CHANNELS_ARE_VECTORS  whether the channels are adjacent in A
// Gives: multiply_strip()

// `whole` is a constant: whether all lanes are known to be adjacent channels.
INLINE Vector read_channels(const Call *call, int batch, a_Part row, a_Part k, int col,
                            bool whole) {
    if (whole || (CHANNELS_ARE_VECTORS && col + LANES <= call->n.length)) {
        a_Quantisers quantisers = a_quantisers(call, batch, 0, 0);
        return a_dequantised(a_elements(call, 0, row.offset + k.offset + col), &quantisers);
    }
    wide_t operands[LANES] = {0};
    ROLLED
    for (int i = 0; i < min(call->n.length - col, LANES); i++) {
        operands[i] = a_operand(call, batch, 0, 0, row.offset + in_column(call, k, col + i).offset);
    }
    return LANES_AT(private, wide_t, operands);
}

// `vectors` is a constant too.
INLINE void multiply_channels(const Call *call, int batch, const Block *block, const Strips *strips,
                              a_Part row, int col, const Vector *panel, int vectors, bool whole,
                              Vector *acc) {
    ROLLED
    for (int k = 0; k < block->depth; k++) {
        Vector a[PANEL_VECTORS];
        FOR_EACH (v, vectors) a[v] = 0;
        if (a_inside(call, row, strips->along[k]))
            FOR_EACH (v, vectors)
                a[v] = read_channels(call, batch, row, strips->along[k], col + v * LANES, whole);
        FOR_EACH (v, vectors)
            acc[v] = vector_multiply_add(a[v], panel[k * block->pitch + v], acc[v]);
    }
}

INLINE_RAW void multiply_strip(const Call *call, const Tile *tile, const Block *block,
                               Strips *strips, int row, Vector *patches) {
    enum { PIXELS_AHEAD = 4 };
    a_Part pixel = a_row_part(call, tile->batch, tile->row + row);
    ROLLED
    for (int p = 0; p * PANEL_COLS < tile->cols; p++) {
        int col = tile->col + p * PANEL_COLS, end = tile->col + tile->cols;
        const Vector *panel = panel_of(block, p);
        FOR_EACH (v, PANEL_VECTORS)
            fetch_column_ahead(call, block, strips, pixel.offset, PIXELS_AHEAD, col + v * LANES);
        Vector acc[PANEL_VECTORS] = {0};
        if (CHANNELS_ARE_VECTORS && col + PANEL_COLS <= end) {
            multiply_channels(call, tile->batch, block, strips, pixel, col, panel, PANEL_VECTORS,
                              true, acc);
        } else {
            Vector edge[PANEL_VECTORS] = {0};
            ROLLED
            for (int v = 0; v < PANEL_VECTORS && col + v * LANES < end; v++) {
                multiply_channels(call, tile->batch, block, strips, pixel, col + v * LANES,
                                  panel + v, 1, false, &edge[v]);
            }
            FOR_EACH (v, PANEL_VECTORS) acc[v] = edge[v];
        }
        keep_patch(block, acc, 1, PANEL_VECTORS, patches + p * PATCH_VECTORS);
    }
}
