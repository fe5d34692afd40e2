// Turing's own mma.sync instructions, which are smaller than Ampere's.
//
// Takes: A_SIGNED, B_SIGNED, MULTIPLY_INT8
// Gives: mma_m8n8k16(), mma_m16n8k8()

#if MULTIPLY_INT8
#if A_SIGNED
#define A_INTEGER ".s8"
#else
#define A_INTEGER ".u8"
#endif
#if B_SIGNED
#define B_INTEGER ".s8"
#else
#define B_INTEGER ".u8"
#endif

INLINE void mma_m8n8k16(acc_t *acc, uint a, uint b) {
    PTX("mma.sync.aligned.m8n8k16.row.col.s32" A_INTEGER B_INTEGER
        ".s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(acc[0]), "+r"(acc[1])
        : "r"(a), "r"(b));
}
#else
INLINE void mma_m16n8k8(acc_t *acc, const uint *a, uint b) {
    PTX("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(acc[0]), "+f"(acc[1]), "+f"(acc[2]), "+f"(acc[3])
        : "r"(a[0]), "r"(a[1]), "r"(b));
}
#endif
