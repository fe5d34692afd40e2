// The layout for DPAS. The tile is cut along k into slabs of 32 bytes, one instruction's worth, so
// that any run of a slab's rows is one block of memory. The contract is in padded.cl.

INLINE int this_local_offset(int row, int k) {
    uint byte = k * FACTOR_BYTES;
    return (byte / 32 * THIS_TILE + row) * 32 + byte % 32;
}
