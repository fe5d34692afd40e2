// Multiplies a block of xe.cl by fma, for types or GPUs without XMX. A broadcast from a fixed lane
// costs nothing on Intel's GPUs: the instruction reads that lane's register.
//
// Takes: LANES, MMA_K
// Gives: multiply_block()

INLINE void multiply_block(acc_t *acc, const a_Fragment *a, const b_Fragment *b) {
    FOR_EACH (i, MMA_K * A_BLOCK_ROWS) {
        int k = i / A_BLOCK_ROWS, r = i % A_BLOCK_ROWS, at = r * MMA_K + k;
        uint operand = sub_group_broadcast(a->unit[at / LANES], at % LANES);
        acc[r] =
            multiply_add(CONCAT(as_, wide_t)(operand), CONCAT(as_, wide_t)(b->unit[k]), acc[r]);
    }
}
