// The blocks of xe.cl by fused multiply-add. A broadcast from a fixed lane costs nothing there: the
// instruction reads that lane's register.

INLINE void multiply_block(acc_t *sums, const a_Fragment *a, const b_Fragment *b) {
    FOR_EACH (i, MMA_K * A_BLOCK_ROWS) {
        int k = i / A_BLOCK_ROWS, r = i % A_BLOCK_ROWS, at = r * MMA_K + k;
        uint factor = sub_group_broadcast(a->unit[at / LANES], at % LANES);
        sums[r] = multiply_add(JOIN(as_, wide_t)(factor), JOIN(as_, wide_t)(b->unit[k]), sums[r]);
    }
}
