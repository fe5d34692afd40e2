// A copy writes an input, A, to D in aligned lines that are padded with zeros. The lines run along
// k or along m. A piece is the elements of a line that one store writes.
//
// Takes: A_VECTOR, D_BITS, HAS_BATCH
//   COPY_K_MAJOR  whether k is adjacent in D
//   COPY_BYTES    those of a line that one work-item writes
// Gives: STORE_BYTES, PIECE, line_count(), line_length(), load_vector(), store_piece(),
// tile_count(), locate_tile()

enum {
    STORE_BYTES = COPY_BYTES < PIECE_BYTES ? COPY_BYTES : PIECE_BYTES,
    PIECE = STORE_BYTES * 8 / D_BITS,
};

INLINE int line_count(const Call *call) { return COPY_K_MAJOR ? call->m.length : call->k.length; }
INLINE int line_length(const Call *call) { return COPY_K_MAJOR ? call->k.length : call->m.length; }

// A_VECTOR adjacent elements, from element `at` of a line on. Zeros outside A.
INLINE Bits load_vector(const Call *call, int batch, int line, int at) {
    offset_t offset =
        COPY_K_MAJOR ? a_offset(call, batch, line, at) : a_offset(call, batch, at, line);
    return a_load_if(call, (line < line_count(call)) & (at < line_length(call)), offset, A_VECTOR);
}

INLINE void store_piece(const Call *call, int batch, int line, int first, uint4 piece) {
    offset_t start = COPY_K_MAJOR ? d_offset(call, batch, line, 0) : d_offset(call, batch, 0, line);
    if (line < line_count(call)) store_global(d_address(call, start + first), STORE_BYTES, piece);
}

INLINE long tile_count(const Call *call) {
    return (long)call->schedule.per_batch.value * call->batch.length;
}

// The row and column of a tile in its matrix, and its index in the batch.
INLINE int3 locate_tile(const Call *call, long tile) {
    int batch = HAS_BATCH ? tile / call->schedule.per_batch.value : 0;
    int2 position =
        tile_position(&call->schedule, tile - (long)batch * call->schedule.per_batch.value);
    return (int3)(position.x, position.y, batch);
}
