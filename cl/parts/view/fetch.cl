// An input's view and codec, put together.

INLINE this_Loaded this_fetch_at(const Call *call, int batch, this_Part row, this_Part k,
                                 bool wanted) {
    return this_fetch(call, batch, row.index, k.index, row.offset + k.offset,
                      wanted & this_inside(call, row, k));
}

// Where `k_is_inside` is a constant, a load of a plain matrix needs no test and no zeros.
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
