// write_run() stores those values of a run that lie inside D. This variant overwrites D.
//
// Takes: ACC_RUN, D_BITS, D_ROWS_PLACE, D_TAILS, D_VECTOR, HAS_D_ROWS
// Gives: write_first(), write_run()

// Stores the first `count` of a vector's `width` elements, where its line ends within it.
INLINE void write_first(global uchar *to, const Bits *bits, int width, int count) {
    enum { BYTES = (D_BITS + 7) / 8 };
    FOR_EACH (e, width - 1) {
        if (e < count) store_global(to + e * BYTES, BYTES, words_from(bits, e * BYTES));
    }
}

INLINE void write_run(const Call *call, Place place, const real *values) {
    FOR_EVERY (i, ACC_RUN, D_VECTOR) {
        if (place.row >= call->m.length || place.col + i >= call->n.length) continue;
#if HAS_D_ROWS
        if (!d_rows_is_valid(call, ((Place){place.batch, place.row, place.col + i}).D_ROWS_PLACE))
            continue;
#endif
        offset_t offset = d_offset(call, place.batch, place.row, place.col + i);
        Bits bits = encode_values(values + i, D_VECTOR);
        if (D_TAILS && place.col + i + D_VECTOR > call->n.length) {
            write_first(d_address(call, offset), &bits, D_VECTOR, call->n.length - place.col - i);
            continue;
        }
#if D_VECTOR * D_BITS == 4
        store_nibble(d_address(call, offset), offset & 1, bits.word[0]);
#else
        store_global(d_address(call, offset), D_VECTOR * D_BITS / 8, words_from(&bits, 0));
#endif
    }
}
