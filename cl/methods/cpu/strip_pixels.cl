// For groups whose pixels are closer together than their channels. A vector is several pixels of
// one channel, and a patch is a square that is transposed at the end. All channels share the run's
// offsets and masks. The contract is in strip_product.cl.
//
// Takes: LANES
// Gives: multiply_strip()

// Adds one tap of LANES channels, from `col`. They all exist, and are loadable.
INLINE void add_tap(const Call *call, const a_Run *run, a_Part tap, int col, const wide_t *weights,
                    const a_Quantisers *quantisers, Vector *acc) {
    Mask inside = a_lanes_inside(call, run, tap);
    ROLLED
    for (int s = 0; s < run->segments; s++) {
        Mask own = lane_numbers() >= run->first_lanes[s];
        if (s + 1 < run->segments) own &= lane_numbers() < run->first_lanes[s + 1];
        offset_t offset = run->starts[s] + tap.offset + col * call->channel_stride;
        FOR_EACH (c, LANES) {
            Vector a = a_dequantised(a_load_segment(call, offset), quantisers);
            acc[c] =
                choose(own, vector_multiply_add(choose(inside, a, 0), weights[c], acc[c]), acc[c]);
            offset += call->channel_stride;
        }
    }
}

INLINE_RAW void multiply_strip(const Call *call, const Tile *tile, const Block *block,
                               Strips *strips, int row, Vector *patches) {
    enum { PIXELS_AHEAD = 3 * LANES };
    a_Run run;
    a_find_run(call, tile->batch, tile->row + row, &run);
    a_Quantisers quantisers = a_quantisers(call, tile->batch, 0, 0);
    ROLLED
    for (int p = 0; p * LANES < tile->cols; p++) {
        int col = tile->col + p * LANES;
        ROLLED
        for (int c = 0; c < LANES; c++) {
            fetch_column_ahead(call, block, strips, run.starts[0], PIXELS_AHEAD, col + c);
            if (a_lane_stride(call) == 2)
                fetch_column_ahead(call, block, strips, run.starts[0], PIXELS_AHEAD + LANES / 2,
                                   col + c);
        }
        Vector acc[LANES] = {0};
        ROLLED
        for (int k = 0; k < block->depth; k++) {
            const wide_t *weights = (const wide_t *)(panel_of(block, p) + k);
            a_Part tap = strips->along[k];
            // The channels' offsets lie between those of the first and the last.
            if (col + LANES <= call->n.length && a_is_loadable(&run, in_column(call, tap, col)) &&
                a_is_loadable(&run, in_column(call, tap, col + LANES - 1))) {
                add_tap(call, &run, tap, col, weights, &quantisers, acc);
                continue;
            }
            Vector a[LANES];
            ROLLED
            for (int c = 0; c < LANES; c++) {
                a[c] = a_read(call, tile->batch, &run, in_column(call, tap, col + c), &quantisers);
            }
            FOR_EACH (c, LANES) acc[c] = vector_multiply_add(a[c], weights[c], acc[c]);
        }
        transpose(acc);
        keep_patch(block, acc, LANES, 1, patches + p * PATCH_VECTORS);
    }
}
