// Ampere's mma.sync, put together from Turing's smaller ones. The contract is in
// sync_instruction.cl.
//
// Takes: MULTIPLY_INT8
// Gives: fragment_t, mma_sync(), USES_F64_MMA

#define USES_F64_MMA 0
typedef uint fragment_t;

INLINE void mma_sync(acc_t *acc, const fragment_t *a, const fragment_t *b) {
    FOR_EACH (k, 2) {
#if MULTIPLY_INT8
        FOR_EACH (m, 2) mma_m8n8k16(&acc[2 * m], a[2 * k + m], b[k]);
#else
        mma_m16n8k8(acc, &a[2 * k], b[k]);
#endif
    }
}
