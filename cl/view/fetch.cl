// An input's view and codec, put together.

INLINE this_Loaded this_fetch_at(const Call *call, int batch, this_Part row, this_Part k,
                                 bool wanted) {
    return this_fetch(call, batch, row.index, k.index, row.offset + k.offset,
                      wanted & this_inside(call, row, k));
}

INLINE Bits this_factors_at(const Call *call, int batch, this_Part row, this_Part k) {
    this_Loaded loaded = this_fetch_at(call, batch, row, k, true);
    return this_factors(&loaded, 0);
}
