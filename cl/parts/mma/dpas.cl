// Multiplies a block of xe.cl on Intel's XMX, with DPAS.
//
// Takes: A_SIGNED, B_SIGNED, LANES, MULTIPLY_INT8, MULTIPLY_TF32
//   DPAS  the built-in function for these operand types
// Gives: multiply_block()

// Accessing the accumulators as a vector keeps each block's registers together between k-steps.
typedef CONCAT(acc_t, 8) __attribute__((aligned(4), may_alias)) acc_vector_t;

#if MULTIPLY_TF32
#define UNIT(u, i) rounded_for_tf32((u)[i])
#else
#define UNIT(u, i) (u)[i]
#endif
#define FOUR(u) UNIT(u, 0), UNIT(u, 1), UNIT(u, 2), UNIT(u, 3)
#define EIGHT(u) FOUR(u), FOUR(u + 4)

#if MULTIPLY_TF32
#define A_OPERAND(u) as_float4((uint4)(FOUR(u)))
#elif LANES == 16 && MULTIPLY_INT8 && !A_SIGNED
#define A_OPERAND(u) (ushort8)(EIGHT(u))
#elif LANES == 16
#define A_OPERAND(u) as_short8((ushort8)(EIGHT(u)))
#elif MULTIPLY_INT8 && !A_SIGNED
#define A_OPERAND(u) (uint8)(EIGHT(u))
#else
#define A_OPERAND(u) as_int8((uint8)(EIGHT(u)))
#endif

#if MULTIPLY_TF32
#define B_OPERAND(u) as_float8((uint8)(EIGHT(u)))
#elif MULTIPLY_INT8 && !B_SIGNED
#define B_OPERAND(u) (uint8)(EIGHT(u))
#else
#define B_OPERAND(u) as_int8((uint8)(EIGHT(u)))
#endif

INLINE void multiply_block(acc_t *acc, const a_Fragment *a, const b_Fragment *b) {
    *(acc_vector_t *)acc = DPAS(A_OPERAND(a->unit), B_OPERAND(b->unit), *(acc_vector_t *)acc);
}
