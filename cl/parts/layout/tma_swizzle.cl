// The layout that Hopper's copy engine writes and its matrix units read: lines of 128 bytes, whose
// 16-byte pieces are shuffled by the line's number. The contract is in padded.cl.

INLINE int this_local_offset(int row, int k) {
    uint line = THIS_LOCAL_K_MAJOR ? row : k;
    uint byte = (THIS_LOCAL_K_MAJOR ? k : row) * FACTOR_BYTES;
    uint box = THIS_LOCAL_K_MAJOR ? 0 : byte / LINE_BYTES * (TILE_K * LINE_BYTES);
    return box + line * LINE_BYTES + (byte % LINE_BYTES ^ line % 8 * 16);
}

// How wgmma is told of the 64 or more rows from `row`, and one instruction's k from `k`.
INLINE ulong this_descriptor(uint tile, int row, int k) {
    const uint box_apart = THIS_LOCAL_K_MAJOR ? 1 : TILE_K * LINE_BYTES / 16;
    const uint eight_lines_apart = 8 * LINE_BYTES / 16;
    const uint swizzle_128 = 1;
    uint offset = THIS_LOCAL_K_MAJOR ? row * LINE_BYTES + k * FACTOR_BYTES
                                     : row * FACTOR_BYTES * TILE_K + k * LINE_BYTES;
    uint low = ((tile & 0x3FFFF) >> 4) + (offset >> 4) + (box_apart << 16);
    return as_ulong((uint2)(low, eight_lines_apart | swizzle_128 << 30));
}
