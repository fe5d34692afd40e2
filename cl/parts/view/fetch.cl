// Reads an input's operands, by putting its view and its codec together.
//
// Takes: THIS_WINDOWS
// Gives: this_fetch_at(), this_fetch_known(), this_operands_at()

INLINE this_Loaded this_fetch_at(const Call *call, int batch, this_Part row, this_Part k,
                                 bool wanted) {
    return this_fetch(call, batch, row.index, k.index, row.offset + k.offset,
                      wanted & this_inside(call, row, k));
}

// For a loop that knows when it is compiled that k is in range. An unpadded input then needs no
// bounds test, and no zeros to fall back on.
INLINE this_Loaded this_fetch_known(const Call *call, int batch, this_Part row, int k,
                                    bool k_is_inside) {
    this_Part along = this_k_part(call, k);
    return this_fetch(call, batch, row.index, k, row.offset + along.offset,
                      (k_is_inside && !THIS_WINDOWS) || this_inside(call, row, along));
}

INLINE Bits this_operands_at(const Call *call, int batch, this_Part row, this_Part k) {
    this_Loaded loaded = this_fetch_at(call, batch, row, k, true);
    return this_operands(&loaded, 0);
}
