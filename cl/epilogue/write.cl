// write_run() puts a run of values into D, as far as it lies inside. This one overwrites.

// Half a byte, whose other half may be another work-item's.
INLINE void write_nibble(const Call *call, offset_t offset, uint code) {
    global uchar *byte = d_address(call, offset);
    uint within = (size_t)byte % 4;
    volatile global uint *word = (volatile global uint *)(byte - within);
    uint shift = within * 8 + (offset & 1) * 4;
    atomic_and(word, ~(15u << shift));
    atomic_or(word, code << shift);
}

INLINE void write_run(const Call *call, Place place, const real *values) {
    FOR_EVERY (i, ACC_RUN, D_VECTOR) {
        if (place.row >= call->m.length || place.col + i >= call->n.length) continue;
        offset_t offset = d_offset(call, place.batch, place.row, place.col + i);
        Bits bits = encode_values(values + i, D_VECTOR);
#if D_VECTOR * D_BITS == 4
        write_nibble(call, offset, bits.word[0]);
#else
        store_global(d_address(call, offset), D_VECTOR * D_BITS / 8, words_from(&bits, 0));
#endif
    }
}
