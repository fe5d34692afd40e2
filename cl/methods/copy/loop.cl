// Copies an input, A, to D: the same elements in aligned lines, padded with zeros. Each work-item
// gathers a few bytes of a line. Neighbouring work-items follow whichever axis is adjacent in A, so
// that their reads coalesce.
//
// Takes: A_BITS, A_K_MAJOR, HAS_BATCH, KERNEL_ARGUMENTS, KERNEL_PARAMETERS
//   COPY_K_MAJOR  whether k is adjacent in D
//   COPY_BYTES    what one work-item writes
// Gives: clgemm_main()

enum {
    STORE_BYTES = COPY_BYTES < PIECE_BYTES ? COPY_BYTES : PIECE_BYTES,
    PIECE = STORE_BYTES * 8 / A_BITS,
    PIECES = COPY_BYTES / STORE_BYTES,
};

INLINE uint4 gather_piece(const Call *call, offset_t line, int first, int length) {
    Bits piece = no_bits();
    FOR_EACH (i, PIECE) {
        offset_t along =
            COPY_K_MAJOR ? a_col_offset(call, first + i) : a_row_offset(call, first + i);
        Bits element = a_load_if(call, first + i < length, line + along, 1);
#if A_BITS == 64
        piece.word[2 * i] = element.word[0];
        piece.word[2 * i + 1] = element.word[1];
#else
        set_field(&piece, i, A_BITS, get_field(&element, 0, A_BITS));
#endif
    }
    return words_from(&piece, 0);
}

kernel void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    int length = COPY_K_MAJOR ? call.k.length : call.m.length;
    // Here the schedule's tile is what one work-item writes. Neighbours take adjacent columns of
    // tiles.
    const Schedule *schedule = &call.schedule;
    for (long at = get_global_id(0); at < (long)schedule->per_batch.value * call.batch.length;
         at += get_global_size(0)) {
        int batch = HAS_BATCH ? at / schedule->per_batch.value : 0;
        int2 position = tile_position(schedule, at - (long)batch * schedule->per_batch.value);
        int line = COPY_K_MAJOR == A_K_MAJOR ? position.x : position.y;
        int first = (COPY_K_MAJOR == A_K_MAJOR ? position.y : position.x) * PIECE * PIECES;
        offset_t from = a_batch_offset(&call, batch) +
                        (COPY_K_MAJOR ? a_row_offset(&call, line) : a_col_offset(&call, line));
        offset_t to = first + (COPY_K_MAJOR ? d_offset(&call, batch, line, 0)
                                            : d_offset(&call, batch, 0, line));
        uint4 pieces[PIECES];
        FOR_EACH (p, PIECES) pieces[p] = gather_piece(&call, from, first + p * PIECE, length);
        FOR_EACH (p, PIECES) store_global(d_address(&call, to + p * PIECE), STORE_BYTES, pieces[p]);
    }
}
