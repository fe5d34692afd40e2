// Dequantises a piece along k, and rounds it to D's type. The contract is in same.cl. Scales are
// raised as in a kernel that dequantises by itself, so the product mends its sums in the same way.
//
// Takes: A_HAS_MIN, A_QUANTISERS, A_TYPE, A_ZERO_TYPE, HAS_A_SCALE, HAS_A_ZERO
// Gives: finish_piece()

INLINE uint4 finish_piece(const Call *call, int batch, int row, int first, const Bits *elements) {
    wide_t values[PIECE];
    Bits scale = no_bits(), zero = no_bits();
    FOR_EACH (i, PIECE) {
        int k = first + i;
        bool inside = (row < call->m.length) & (k < call->k.length);
        wide_t value = CONCAT(decode_, A_TYPE)(elements, i);
#if HAS_A_ZERO
        if (i % (PIECE / A_QUANTISERS) == 0)
            zero = a_zero_load_if(call, inside, a_zero_offset(call, batch, row, k), 1);
        if (!A_HAS_MIN) value -= CONCAT(decode_, A_ZERO_TYPE)(&zero, 0);
#endif
#if HAS_A_SCALE
        if (i % (PIECE / A_QUANTISERS) == 0)
            scale = a_scale_load_if(call, inside, a_scale_offset(call, batch, row, k), 1);
        value *= a_raised_scale(&scale);
#endif
#if A_HAS_MIN
        value += a_raised(CONCAT(decode_, A_ZERO_TYPE)(&zero, 0));
#endif
        values[i] = k < call->k.length ? value : 0;
    }
    Bits operands = put_operands(values, PIECE, 0);
    return words_from(&operands, 0);
}
