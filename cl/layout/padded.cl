// A layout places a tile's factors in local memory: this_local_offset(row, k) is in bytes. Along
// the major axis, each aligned 16 bytes stay together. This one pads each line.

INLINE int this_local_offset(int row, int k) {
    return THIS_LOCAL_K_MAJOR ? row * THIS_PITCH + k * FACTOR_BYTES
                              : k * THIS_PITCH + row * FACTOR_BYTES;
}
