// The codec of an input that is all ones, whose product with the other gives that one's sums. The
// contract is in same.cl.

typedef bool this_Loaded;

INLINE this_Loaded this_fetch(const Call *call, int batch, int row, int col, offset_t offset,
                              bool inside) {
    return inside;
}

INLINE Bits this_factors(const this_Loaded *loaded, int plane) {
    wide_t value = *loaded;
    return put_factors(&value, 1, plane);
}
