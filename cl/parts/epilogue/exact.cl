// The loops add integers in 32 bits. That is enough as long as each s32 zero point lies in the
// range of its input's type. A sum with any other zero point is worked out again here, exactly and
// slowly.
//
// Takes: ACC_RUN, REAL_IS_INTEGER
// Gives: replace_unfit_sums()

// A product fits in 64 bits, but the sum may need 94. So the products' high and low words are added
// up separately.
INLINE real exact_sum(const Call *call, int batch, int row, int col) {
    const long word = 1L << 32, largest_high = 1L << 30;
    Lines lines = lines_of(call, batch, row, col);
    long high = 0, low = 0;
    NO_UNROLL
    for (int k = 0; k < call->k.length; k++) {
        long product = product_at(call, batch, &lines, k);
        high += product >> 32;
        low += product & (word - 1);
    }
    high += low >> 32;
    low &= word - 1;
    // An integer this large saturates D in any case.
    if (REAL_IS_INTEGER) high = clamp(high, -largest_high, largest_high);
    if (high < -largest_high || high > largest_high) return (real)high * (real)word + (real)low;
    return high * word + low;
}

INLINE void replace_unfit_sums(const Call *call, Place place, real *sums) {
    int row = min(place.row, call->m.length - 1);
    bool row_fits = a_zeros_fit(call, place.batch, row);
    uint unfit = 0;
    FOR_EACH (i, ACC_RUN) {
        int col = min(place.col + i, call->n.length - 1);
        unfit |= (uint) !(row_fits & b_zeros_fit(call, place.batch, col)) << i;
    }
    if (unfit == 0 || place.row >= call->m.length) return;
    NO_UNROLL
    for (int i = 0; i < min(call->n.length - place.col, (int)ACC_RUN); i++) {
        if (!(unfit >> i & 1)) continue;
        real exact = exact_sum(call, place.batch, row, place.col + i);
        FOR_EACH (e, ACC_RUN) sums[e] = e == i ? exact : sums[e];
    }
}
