// The 128-byte swizzle that TMA writes and wgmma reads: in each line of 128 bytes, the 16-byte
// pieces are permuted by the line's number. A tile with longer lines lies in several boxes. The
// contract is in padded.cl.
//
// Takes: THIS_LOCAL_K_MAJOR, THIS_TILE, TILE_K, TMA_LINE_BYTES
// Gives: this_local_offset(), this_descriptor()

enum {
    THIS_BOX_APART = (THIS_LOCAL_K_MAJOR ? THIS_TILE : TILE_K) * TMA_LINE_BYTES,
    THIS_HAS_ONE_BOX = THIS_LOCAL_K_MAJOR && TILE_K * OPERAND_BYTES == TMA_LINE_BYTES,
};

INLINE int this_local_offset(int row, int k) {
    uint line = THIS_LOCAL_K_MAJOR ? row : k;
    uint byte = (THIS_LOCAL_K_MAJOR ? k : row) * OPERAND_BYTES;
    uint box = THIS_HAS_ONE_BOX ? 0 : byte / TMA_LINE_BYTES * THIS_BOX_APART;
    return box + line * TMA_LINE_BYTES +
           (byte % TMA_LINE_BYTES ^ line % SWIZZLE_LINES * PIECE_BYTES);
}

// wgmma's matrix descriptor for the operands that start at `row` and `k` of a tile.
INLINE ulong this_descriptor(uint tile, int row, int k) {
    const uint box_apart = THIS_LOCAL_K_MAJOR ? 1 : THIS_BOX_APART / PIECE_BYTES;
    const uint eight_lines_apart = SWIZZLE_LINES * TMA_LINE_BYTES / PIECE_BYTES;
    const uint swizzle_128 = 1;
    enum { ADDRESS_MASK = 0x3FFFF };
    uint byte = k * OPERAND_BYTES;
    uint offset = THIS_LOCAL_K_MAJOR ? byte / TMA_LINE_BYTES * THIS_BOX_APART +
                                           row * TMA_LINE_BYTES + byte % TMA_LINE_BYTES
                                     : row * OPERAND_BYTES * TILE_K + k * TMA_LINE_BYTES;
    uint low = ((tile & ADDRESS_MASK) >> 4) + (offset >> 4) + (box_apart << 16);
    return as_ulong((uint2)(low, eight_lines_apart | swizzle_128 << 30));
}
