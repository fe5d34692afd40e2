// Multiplies all of a sub-group's blocks of xe.cl, for one block of k.
//
// Takes: nothing
// Gives: multiply_blocks()

INLINE void multiply_blocks(acc_t *acc, const a_Fragment *a, const b_Fragment *b) {
    FOR_EACH (i, B_BLOCKS * A_BLOCKS) {
        int run = i / A_BLOCKS, block = i % A_BLOCKS;
        multiply_block(&acc[acc_index(A_BLOCK_ROWS * block, run)], &a[block], &b[run]);
    }
}
