// For groups whose pixels are closer together than their channels: a vector is several pixels of
// one channel, and a patch is a square that is transposed at the end. All channels share the run's
// places and masks. The contract is in strip_product.cl.

INLINE void read_pixels(const Call *call, int batch, const a_Run *run, a_Part k, int col,
                        Vector *vectors) {
    // The channels' offsets lie between those of the first and the last.
    if (a_is_loadable(call, run, in_column(call, k, col)) &&
        a_is_loadable(call, run, in_column(call, k, col + LANES - 1))) {
        FOR_EACH (c, LANES) vectors[c] = a_load(call, batch, run, in_column(call, k, col + c));
        return;
    }
    Vector gathered[LANES];
    ROLLED for (int c = 0; c < LANES; c++) {
        gathered[c] = a_gather(call, batch, run, in_column(call, k, col + c));
    }
    FOR_EACH (c, LANES) vectors[c] = gathered[c];
}

INLINE void multiply_strip(const Call *call, const Tile *tile, const Block *block, Strips *strips,
                           int row, Vector *patches) {
    a_Run run = a_run(call, tile->batch, tile->row + row);
    ROLLED for (int p = 0; p * LANES < tile->cols; p++) {
        const wide_t *b = (const wide_t *)panel_of(block, p);
        Vector sums[LANES] = {0};
        ROLLED for (int k = 0; k < block->depth; k++) {
            Vector a[LANES];
            read_pixels(call, tile->batch, &run, strips->along[k], tile->col + p * LANES, a);
            FOR_EACH (c, LANES) sums[c] = vector_multiply_add(a[c], b[k * LANES + c], sums[c]);
        }
        transpose(sums);
        keep_patch(block, sums, patches + p * PATCH_VECTORS);
    }
}
