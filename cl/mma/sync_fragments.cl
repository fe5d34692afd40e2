// Reads 16 rows by MMA_K of a local tile as four quarters: one block of A, or two of B. The order
// of the quarters is the one in which the instruction wants its registers.

INLINE int this_quarter_row(uint quarter) { return (THIS_IS_A ? quarter % 2 : quarter / 2) * 8; }
INLINE int this_quarter_k(uint quarter) {
    return (THIS_IS_A ? quarter / 2 : quarter % 2) * (MMA_K / 2);
}

INLINE void this_read_fragments(fragment_t *out, const local uchar *tile, int row, int k,
                                uint lane) {
#if FACTOR_BITS == 64 || (FACTOR_BITS == 32 && !THIS_LOCAL_K_MAJOR)
    FOR_EACH (quarter, 4) {
        int offset = this_local_offset(row + this_quarter_row(quarter) + lane / 4,
                                       k + this_quarter_k(quarter) + lane % 4);
        out[quarter] = *(const local fragment_t *)(tile + offset);
    }
#else
    row += this_quarter_row(lane / 8) + (THIS_LOCAL_K_MAJOR ? lane % 8 : 0);
    k += this_quarter_k(lane / 8) + (THIS_LOCAL_K_MAJOR ? 0 : lane % 8);
    load_matrices(out, tile, this_local_offset(row, k), !THIS_LOCAL_K_MAJOR);
#endif
}
