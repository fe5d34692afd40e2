// What strip_channels.cl and strip_pixels.cl share, for depthwise convolutions and narrow groups.
// The host puts the groups along n, so A has a stride along n too, and each of its elements serves
// one column. The contract is in strip_product.cl.
//
// Takes: A_BITS, A_ROW_DIMS, BLOCK_DEPTH
// Gives: DEEPEST_BLOCK, Strips, start_block(), fetch_column_ahead(), in_column()

enum { DEEPEST_BLOCK = BLOCK_DEPTH };

typedef struct {
    a_Part along[BLOCK_DEPTH];
} Strips;

INLINE void start_block(const Call *call, const Block *block, Strips *strips) {
    ROLLED
    for (int k = 0; k < block->depth; k++) strips->along[k] = a_k_part(call, block->k + k);
}

// Prefetches what the last tap will read `rows` rows later. That tap is the first to reach new
// memory.
INLINE void fetch_column_ahead(const Call *call, const Block *block, const Strips *strips,
                               offset_t row, int rows, int col) {
    if (block->depth == 0 || A_ROW_DIMS == 0) return;
    long offset = (long)row + strips->along[block->depth - 1].offset +
                  (long)rows * call->a_tensor.row[0] + (long)col * call->channel_stride;
    fetch_now((size_t)call->a_tensor.data + offset * A_BITS / 8);
}

// A column past the end is replaced by the last one.
INLINE a_Part in_column(const Call *call, a_Part k, int col) {
    k.offset += min(col, call->n.length - 1) * call->channel_stride;
    return k;
}
