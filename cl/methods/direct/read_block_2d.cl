// The reader by Intel's 2D block loads, which give zeros outside the matrix. One load brings a
// rectangle of fragments, column by column. The contract is in read_lanes.cl.
//
// Takes: MMA_K, THIS_IS_A, THIS_K_MAJOR, THIS_LOAD, THIS_LOAD_ACROSS, THIS_ROW_AXIS, THIS_TILE,
// TILE_K, WARPS_M, WARPS_N
//   THIS_LOAD_DOWN     the fragments that one load spans across the lines
//   SURFACE_ALIGNMENT  the bytes to which a matrix must be aligned
// Gives: THIS_READS_PAST_K, this_can_read(), this_read_k_step(), this_prefetch()

enum {
    THIS_READS_PAST_K = 1,
    // A load that transposes counts in words.
    THIS_X_OPERANDS = THIS_IS_A == THIS_K_MAJOR ? 1 : 4 / OPERAND_BYTES,
    THIS_LOAD_BLOCKS = THIS_K_MAJOR ? THIS_LOAD_DOWN : THIS_LOAD_ACROSS,
    THIS_LOAD_K_BLOCKS = THIS_K_MAJOR ? THIS_LOAD_ACROSS : THIS_LOAD_DOWN,
    THIS_LOAD_UNITS = THIS_LOAD_ACROSS * THIS_LOAD_DOWN * THIS_UNITS,
};

typedef struct {
    global uchar *base;
    int width, height, pitch; // bytes, lines and bytes
} this_Surface;

// The width must be whole words. The host picks this reader only if it is, or if padding fills the
// last word.
INLINE this_Surface this_surface(const Call *call, int batch) {
    int rows = call->THIS_ROW_AXIS.length, k = call->k.length;
    return (this_Surface){
        this_address(call, this_batch_offset(call, batch)),
        ((THIS_K_MAJOR ? k : rows) * OPERAND_BYTES + 3) & ~3, THIS_K_MAJOR ? rows : k,
        (THIS_K_MAJOR ? this_row_offset(call, 1) : this_col_offset(call, 1)) * OPERAND_BYTES};
}

// The caller promises 16 bytes of alignment only, so the rest is checked here.
INLINE bool this_can_read(const Call *call, int batch, int tile_row) {
    return (size_t)this_surface(call, batch).base % SURFACE_ALIGNMENT == 0;
}

INLINE void this_load_units(this_unit *units, this_Surface from, int row, int k) {
    int2 at = THIS_K_MAJOR ? (int2)((uint)k / THIS_X_OPERANDS, row)
                           : (int2)((uint)row / THIS_X_OPERANDS, k);
#if THIS_IS_A && !THIS_K_MAJOR
    uint pairs[THIS_LOAD_UNITS / 2];
    THIS_LOAD(from.base, from.width, from.height, from.pitch, at, pairs);
    FOR_EACH (i, THIS_LOAD_UNITS) units[i] = pairs[i / 2] >> i % 2 * 16;
#else
    THIS_LOAD(from.base, from.width, from.height, from.pitch, at, units);
#endif
}

INLINE void this_read_k_step(this_Fragment fragments[K_BLOCKS][THIS_BLOCKS], const Call *call,
                             int batch, int row, int k, uint lane) {
    this_Surface surface = this_surface(call, batch);
    FOR_EVERY (j, K_BLOCKS, THIS_LOAD_K_BLOCKS) {
        FOR_EVERY (block, THIS_BLOCKS, THIS_LOAD_BLOCKS) {
            this_unit units[THIS_LOAD_UNITS];
            this_load_units(units, surface, row + block * THIS_BLOCK_ROWS, k + j * MMA_K);
            FOR_EACH (i, THIS_LOAD_UNITS) {
                int down = i / THIS_UNITS % THIS_LOAD_DOWN,
                    across = i / THIS_UNITS / THIS_LOAD_DOWN;
                int along_k = THIS_K_MAJOR ? across : down,
                    along_rows = THIS_K_MAJOR ? down : across;
                fragments[j + along_k][block + along_rows].unit[i % THIS_UNITS] = units[i];
            }
        }
    }
}

// The sub-groups share out the tile's prefetch in boxes.
INLINE void this_prefetch(const Call *call, int batch, int tile_row, int k, int warp) {
    enum {
        BOX_BYTES = 64,
        BOX_LINES = 8,
        ACROSS = ((THIS_K_MAJOR ? TILE_K : THIS_TILE) * OPERAND_BYTES + BOX_BYTES - 1) / BOX_BYTES,
        BOXES = ACROSS * (THIS_K_MAJOR ? THIS_TILE : TILE_K) / BOX_LINES,
    };
    this_Surface from = this_surface(call, batch);
    int2 corner =
        (THIS_K_MAJOR ? (int2)(k, tile_row) : (int2)(tile_row, k)) * (int2)(OPERAND_BYTES, 1);
    FOR_EVERY (first, BOXES, WARPS_M * WARPS_N) {
        uint box = first + warp;
        if (box < BOXES)
            intel_sub_group_2d_block_prefetch_8b_8r32x2c(
                from.base, from.width, from.height, from.pitch,
                corner + (int2)(box % ACROSS * BOX_BYTES, box / ACROSS * BOX_LINES));
    }
}
