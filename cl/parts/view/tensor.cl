// Addresses and elements of one tensor. Every tensor has a copy of this file.
//
// Takes: BRANCHES_ON_LOADS, THIS_BATCH_DIMS, THIS_BITS, THIS_BLOCK_BYTES, THIS_BLOCK_LENGTH,
// THIS_COL_AXIS, THIS_COL_BLOCKS, THIS_COL_DIMS, THIS_ROW_AXIS, THIS_ROW_BLOCKS, THIS_ROW_DIMS
//   THIS_READ_ONCE  whether its loads should bypass the L1 cache
//   THIS_MATRIX_LOOKUP, THIS_ROW_LOOKUP, THIS_COL_LOOKUP  defined where an index tensor picks the
//                   matrix, the row or the column: its function from indices.cl
// Gives: this_batch_offset(), this_row_offset(), this_col_offset(), this_offset(), this_address(),
// this_load_if()

INLINE offset_t this_batch_offset(const Call *call, int batch) {
    const Tensor *tensor = &call->this_tensor;
    offset_t offset =
        tensor->origin + axis_offset(&call->batch, tensor->batch, THIS_BATCH_DIMS, batch);
#ifdef THIS_MATRIX_LOOKUP
    offset += THIS_MATRIX_LOOKUP(call, batch) * tensor->matrix;
#endif
    return offset;
}

INLINE offset_t this_row_offset(const Call *call, int row) {
#ifdef THIS_ROW_LOOKUP
    row = THIS_ROW_LOOKUP(call, row);
#endif
    if (THIS_ROW_BLOCKS) row = quotient(row, call->this_tensor.row_block);
    return axis_offset(&call->THIS_ROW_AXIS, call->this_tensor.row, THIS_ROW_DIMS, row);
}

INLINE offset_t this_col_offset(const Call *call, int col) {
#ifdef THIS_COL_LOOKUP
    col = THIS_COL_LOOKUP(call, col);
#endif
    if (THIS_COL_BLOCKS) col = quotient(col, call->this_tensor.col_block);
    return axis_offset(&call->THIS_COL_AXIS, call->this_tensor.col, THIS_COL_DIMS, col);
}

INLINE offset_t this_offset(const Call *call, int batch, int row, int col) {
    return this_batch_offset(call, batch) + this_row_offset(call, row) + this_col_offset(call, col);
}

// In a block format, this is the address of the element's block.
// Where an offset in bytes fits in 32 bits, saying so lets the load add it by itself.
INLINE global uchar *this_address(const Call *call, offset_t offset) {
    if (THIS_BLOCK_LENGTH > 1)
        return call->this_tensor.data + (ulong)offset / THIS_BLOCK_LENGTH * THIS_BLOCK_BYTES;
    if (BRANCHES_ON_LOADS && sizeof(offset_t) == 4 && THIS_BITS <= 16)
        return call->this_tensor.data +
               (THIS_BITS == 4 ? (uint)offset / 2 : (uint)offset * (THIS_BITS / 8));
    return call->this_tensor.data +
           (THIS_BITS == 4 ? (long)(offset >> 1) : (long)offset * (THIS_BITS / 8));
}

// `count` adjacent elements, aligned to their size; zeros unless `wanted`.
INLINE Bits this_load_if(const Call *call, bool wanted, offset_t offset, int count) {
    Bits bits = no_bits();
    const global uchar *from = this_address(call, offset);
    int bytes = (count * THIS_BITS + 7) / 8;
    if (wanted) bits = THIS_READ_ONCE ? load_once(from, bytes) : load_global(from, bytes);
    if (THIS_BITS == 4 && count == 1) bits.word[0] >>= (offset & 1) * 4;
    return bits;
}
