// Reads and multiplies the blocks of xe.cl, from local tiles in the layout of layout/slabs.cl. The
// contract is in tile.cl.
//
// Takes: LANES, OPERAND_BITS
// Gives: READS_AHEAD, Fragments, mma_read(), mma_multiply()

// A second set of fragments would spill, and an EU has other threads to run while one waits.
#define READS_AHEAD 0

INLINE a_Fragment read_a(const local uchar *block) {
#if LANES == 8
    uint8 units = intel_sub_group_block_read8((const local uint *)block);
#elif OPERAND_BITS == 32
    uint4 units = intel_sub_group_block_read4((const local uint *)block);
#else
    ushort8 units = intel_sub_group_block_read_us8((const local ushort *)block);
#endif
    a_Fragment a;
    FOR_EACH (e, A_UNITS) a.unit[e] = units[e];
    return a;
}

INLINE b_Fragment read_b(const local uchar *column) {
    Bits halves[2] = {load_local(column, PIECE_BYTES),
                      load_local(column + PIECE_BYTES, PIECE_BYTES)};
    b_Fragment b;
    FOR_EACH (e, B_UNITS) b.unit[e] = halves[e / 4].word[e % 4];
    return b;
}

typedef struct {
    a_Fragment a[A_BLOCKS];
    b_Fragment b[B_BLOCKS];
} Fragments;

INLINE void mma_read(Fragments *to, const local uchar *a_tile, const local uchar *b_tile, uint item,
                     int slice, int k) {
    a_tile += a_local_offset(warp_row(item), slice * SLICE_K);
    b_tile += b_local_offset(acc_col(item, 0), slice * SLICE_K);
    FOR_EACH (block, A_BLOCKS)
        to->a[block] = read_a(a_tile + a_local_offset(A_BLOCK_ROWS * block, k));
    FOR_EACH (run, B_BLOCKS) to->b[run] = read_b(b_tile + b_local_offset(B_BLOCK_ROWS * run, k));
}

INLINE void mma_multiply(acc_t *acc, Fragments *from) { multiply_blocks(acc, from->a, from->b); }
