// Decodes a line of Q, K or V into floats, with zeros up to THIS_PADDED.
//
// Takes: LANES, LINE_PIECE, THIS_BLOCK_LENGTH, THIS_LENGTH, THIS_SCALES_ELEMENTS, THIS_SCALE_AT,
// THIS_TYPE, THIS_VECTOR
//   THIS_IN_BLOCKS  whether its type is a block format
// Gives: THIS_PADDED, THIS_VECTORS, this_read_line()

enum {
    THIS_PADDED = (THIS_LENGTH + LINE_UNIT - 1) / LINE_UNIT * LINE_UNIT,
    THIS_VECTORS = THIS_PADDED / LANES,
    // Only adjacent elements are decoded as vectors.
    THIS_AS_VECTORS = THIS_VECTOR > 1 ? THIS_LENGTH / LINE_UNIT *LINE_UNIT : 0,
};

#if THIS_IN_BLOCKS
INLINE void this_decode_vectors(const Call *call, offset_t line, Vector *to) {
    ROLLED
    for (int col = 0; col < THIS_LENGTH; col += THIS_BLOCK_LENGTH) {
        const global uchar *block = this_block(call, line + col);
        Vector scale = halves_to_floats(UNALIGNED(global, ushort, block + THIS_SCALE_AT));
        FOR_EVERY (i, THIS_BLOCK_LENGTH, LANES)
            to[(col + i) / LANES] = scale * (this_codes(block, i) - THIS_RUN_ZERO);
    }
}
#else
INLINE void this_decode_vectors(const Call *call, offset_t line, Vector *to) {
    LOOP_HINT("unroll 4")
    for (int i = 0; i < THIS_AS_VECTORS / LANES; i++)
        to[i] = DECODE_VECTOR(THIS_TYPE, this_address(call, line), i * LANES);
}
#endif

// Gives how many elements it has read: none if each has a scale of its own.
INLINE int this_read_vectors(const Call *call, const Place *at, Vector *to) {
#if THIS_SCALES_ELEMENTS
    if (call->this_scale_tensor.col) return 0;
#endif
    this_decode_vectors(call, this_offset(call, at), to);
#if THIS_SCALES_ELEMENTS
    float scale = this_scale_value_at(call, at, 0);
    for (int i = 0; i < THIS_AS_VECTORS / LANES; i++) to[i] *= scale;
#endif
    return THIS_AS_VECTORS;
}

INLINE void this_read_line(const Call *call, const Place *at, Vector *to) {
    if (!at->is_inside) {
        for (int i = 0; i < THIS_VECTORS; i++) to[i] = 0;
        return;
    }
    ROLLED
    for (int col = this_read_vectors(call, at, to); col < THIS_PADDED; col += LINE_PIECE)
        this_read(call, at, col, (float *)to + col);
}
