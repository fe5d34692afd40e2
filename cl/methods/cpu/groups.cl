// What the strip parts for depthwise and narrow groups share. The host puts the groups along n, so
// A has a stride along n too, and each of its elements serves one column. The contract is in
// strip_product.cl.

enum { DEEPEST_BLOCK = BLOCK_DEPTH };

typedef struct {
    a_Part along[BLOCK_DEPTH];
} Strips;

INLINE void start_block(const Call *call, const Block *block, Strips *strips) {
    ROLLED for (int k = 0; k < block->depth; k++) strips->along[k] = a_k_part(call, block->k + k);
}

// Asks for what the last tap, which is the first to reach new memory, will read `rows` further on.
INLINE void fetch_column_ahead(const Call *call, const Block *block, const Strips *strips,
                               offset_t row, int rows, int col) {
    if (block->depth == 0 || A_ROW_DIMS == 0) return;
    long offset = (long)row + strips->along[block->depth - 1].offset +
                  (long)rows * call->a_tensor.row[0] + (long)col * call->channel_stride;
    fetch_now((size_t)call->a_tensor.data + offset * A_BITS / 8);
}

// A column past the end stands for the last.
INLINE a_Part in_column(const Call *call, a_Part k, int col) {
    k.offset += min(col, call->n.length - 1) * call->channel_stride;
    return k;
}
