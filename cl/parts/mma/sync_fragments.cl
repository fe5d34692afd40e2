// Reads 16 rows by MMA_K of a local tile as four quarters: one block of A, or two of B. The order
// of the quarters is the one in which the instruction wants its registers.

INLINE int this_quarter_row(uint quarter) { return (THIS_IS_A ? quarter % 2 : quarter / 2) * 8; }
INLINE int this_quarter_k(uint quarter) {
    return (THIS_IS_A ? quarter / 2 : quarter % 2) * (MMA_K / 2);
}

// What a lane adds to the address of every block that it reads.
INLINE uint this_lane_offset(uint lane) {
    if (THIS_READS_ELEMENTS) return this_local_offset(lane / QUAD, lane % QUAD);
    return this_local_offset(this_quarter_row(lane / 8) + (THIS_LOCAL_K_MAJOR ? lane % 8 : 0),
                             this_quarter_k(lane / 8) + (THIS_LOCAL_K_MAJOR ? 0 : lane % 8));
}

// `start` has the lane's offset in it, so that the rest of each address is a constant.
INLINE void this_read_fragments(fragment_t *out, const local uchar *tile, int start, int row,
                                int k) {
#if THIS_READS_ELEMENTS
    FOR_EACH (quarter, 4) {
        int offset =
            this_moved_offset(start, row + this_quarter_row(quarter), k + this_quarter_k(quarter));
        out[quarter] = *(const local fragment_t *)(tile + offset);
    }
#else
    load_matrices(out, tile, this_moved_offset(start, row, k), !THIS_LOCAL_K_MAJOR);
#endif
}
