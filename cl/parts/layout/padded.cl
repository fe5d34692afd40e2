// A layout places a tile's operands in local memory. Along the major axis, each aligned piece of 16
// bytes stays together.
//   this_local_offset(row, k)           in bytes
//   this_moved_offset(offset, row, k)   for mma.sync: the offset `row` and `k` on from `offset`
// This layout avoids bank conflicts by padding each line.
//
// Takes: THIS_LOCAL_K_MAJOR, THIS_PITCH
// Gives: this_local_offset(), this_moved_offset()

INLINE int this_local_offset(int row, int k) {
    return THIS_LOCAL_K_MAJOR ? row * THIS_PITCH + k * OPERAND_BYTES
                              : k * THIS_PITCH + row * OPERAND_BYTES;
}

INLINE int this_moved_offset(int offset, int row, int k) {
    return offset + this_local_offset(row, k);
}
