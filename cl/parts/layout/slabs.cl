// The layout for DPAS. The tile is cut along k into slabs of 32 bytes, one instruction's worth, so
// that any run of a slab's rows is one block of memory. The contract is in padded.cl.
//
// Takes: MMA_K, THIS_TILE
// Gives: this_local_offset()

INLINE int this_local_offset(int row, int k) {
    enum { SLAB_BYTES = MMA_K * OPERAND_BYTES };
    uint byte = k * OPERAND_BYTES;
    return (byte / SLAB_BYTES * THIS_TILE + row) * SLAB_BYTES + byte % SLAB_BYTES;
}
