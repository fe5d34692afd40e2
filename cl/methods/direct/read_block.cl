// The reader by Intel's sub-group block reads. It is for an aligned matrix whose adjacent elements
// go to adjacent lanes: A along k, or B along n. A block read checks no bounds. The contract is in
// read_lanes.cl.
//
// Takes: LANES, MMA_K, OPERAND_BITS, THIS_K_MAJOR, THIS_ROW_AXIS, THIS_TILE, THIS_UNIT_OPERANDS,
// TILE_K
//   THIS_LOAD         the built-in function that reads
//   THIS_LOAD_ACROSS  the fragments that one call spans along a line
//   THIS_LOAD_TYPE, THIS_LOAD_VECTOR  what a lane gets for each fragment, and for all of them
// Gives: THIS_READS_PAST_K, this_can_read(), this_read_k_step(), this_prefetch()

enum { THIS_READS_PAST_K = 0 };

INLINE bool this_can_read(const Call *call, int batch, int tile_row) {
    return THIS_K_MAJOR || call->THIS_ROW_AXIS.length - tile_row >= THIS_TILE;
}

// Reads the line at (r, c) of the k-step that starts at (row, k), and deals it to the fragments.
INLINE void this_read_line(this_Fragment fragments[K_BLOCKS][THIS_BLOCKS], const Call *call,
                           int batch, int row, int k, int r, int c) {
    offset_t offset = THIS_K_MAJOR ? this_row_part(call, batch, row + r).offset + k + c
                                   : this_offset(call, batch, row + r, k + c);
    union {
        THIS_LOAD_VECTOR whole;
        THIS_LOAD_TYPE of[THIS_LOAD_ACROSS];
    } read = {THIS_LOAD((const global THIS_LOAD_TYPE *)this_address(call, offset))};
    int j = c / MMA_K, block = r / THIS_BLOCK_ROWS, p = c % THIS_UNIT_OPERANDS;
    FOR_EACH (i, THIS_LOAD_ACROSS) {
        Bits stored = bits_of((uint4)(read.of[i], 0, 0, 0));
        this_unit *unit = THIS_K_MAJOR
                              ? &fragments[j + i][block].unit[r % THIS_BLOCK_ROWS]
                              : &fragments[j][block + i].unit[c % MMA_K / THIS_UNIT_OPERANDS];
        *unit = (p ? *unit : 0) | this_operands(&stored, 0).word[0] << p * OPERAND_BITS;
    }
}

INLINE void this_read_k_step(this_Fragment fragments[K_BLOCKS][THIS_BLOCKS], const Call *call,
                             int batch, int row, int k, uint lane) {
    enum {
        LINES = THIS_K_MAJOR ? WARP_M : TILE_K,
        READS = (THIS_K_MAJOR ? K_BLOCKS : THIS_BLOCKS) / THIS_LOAD_ACROSS, // of each line
        SPAN = THIS_LOAD_ACROSS * (THIS_K_MAJOR ? MMA_K : LANES),
    };
    FOR_EACH (i, LINES * READS) {
        int line = i / READS, along = i % READS * SPAN;
        this_read_line(fragments, call, batch, row, k, THIS_K_MAJOR ? line : along,
                       THIS_K_MAJOR ? along : line);
    }
}

INLINE void this_prefetch(const Call *call, int batch, int tile_row, int k, int warp) {}
