// Reads an input's operands, by putting its view and its codec together.
//
// Takes: THIS_K_MAJOR, THIS_TAILS, THIS_ROW_AXIS, THIS_VECTOR, THIS_WINDOWS
// Gives: this_left(), this_fetch_at(), this_fetch_known(), this_operands_at()

#if THIS_TAILS
// The elements of a line from here on. The codec of an input with tails takes them as they are
// stored.
INLINE int this_left(const Call *call, this_Part row, this_Part k) {
    return THIS_K_MAJOR ? call->k.length - k.index : call->THIS_ROW_AXIS.length - row.index;
}
#endif

INLINE this_Loaded this_fetch_at(const Call *call, int batch, this_Part row, this_Part k,
                                 bool wanted) {
#if THIS_TAILS
    return this_load_within(call, wanted & this_inside(call, row, k), row.offset + k.offset,
                            this_left(call, row, k));
#else
    return this_fetch(call, batch, row.index, k.index, row.offset + k.offset,
                      wanted & this_inside(call, row, k));
#endif
}

// For a loop that knows when it is compiled that k is in range. An unpadded input then needs no
// bounds test, and no zeros to fall back on.
INLINE this_Loaded this_fetch_known(const Call *call, int batch, this_Part row, int k,
                                    bool k_is_inside) {
    this_Part along = this_k_part(call, k);
#if THIS_TAILS
    return this_load_within(
        call, k_is_inside || this_inside(call, row, along), row.offset + along.offset,
        THIS_K_MAJOR && k_is_inside ? THIS_VECTOR : this_left(call, row, along));
#else
    return this_fetch(call, batch, row.index, k, row.offset + along.offset,
                      (k_is_inside && !THIS_WINDOWS) || this_inside(call, row, along));
#endif
}

INLINE Bits this_operands_at(const Call *call, int batch, this_Part row, this_Part k) {
    this_Loaded loaded = this_fetch_at(call, batch, row, k, true);
    return this_operands(&loaded, 0);
}
