// A layout places a tile's factors in local memory. Along the major axis, each aligned 16 bytes
// stay together.
//   this_local_offset(row, k)           in bytes
//   this_moved_offset(offset, row, k)   for mma.sync: that of the place so much further on
// This one pads each line.

INLINE int this_local_offset(int row, int k) {
    return THIS_LOCAL_K_MAJOR ? row * THIS_PITCH + k * OPERAND_BYTES
                              : k * THIS_PITCH + row * OPERAND_BYTES;
}

INLINE int this_moved_offset(int offset, int row, int k) {
    return offset + this_local_offset(row, k);
}
