// Reads mma.sync's fragments from a local tile. It takes 16 rows by MMA_K at a time, which are one
// block of A or two of B, as four quarters in the order of the instruction's registers.
//
// Takes: MMA_K, THIS_IS_A, THIS_LOCAL_K_MAJOR
//   THIS_READS_ELEMENTS  whether ldmatrix cannot serve, so that each lane loads single elements
// Gives: this_lane_offset(), this_read_fragments()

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

// `start` includes the lane's offset, so the rest of each address is a constant.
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
