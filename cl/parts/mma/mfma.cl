// AMD's MFMA. This file and wmma.cl each give amd.cl:
//   acc_vector_t     a lane's ACC_RUN accumulators of one block
//   INSTRUCTION_K    the values of k that one instruction adds up
//   FRAGMENT_WORDS   the words of one input that a lane passes to the instruction
//   ACC_INTERLEAVES  whether the lanes take the result's rows in turn, and not in runs
//   BIASES_A, BIASES_B   whether it multiplies that input less 128
//   multiply_block(a, b, acc)   passes B to the instruction first, which transposes the block
//
// Takes: A_SIGNED, B_SIGNED, GENERATION, MULTIPLY_BF16, MULTIPLY_F16, MULTIPLY_F32, MULTIPLY_F64,
// MULTIPLY_INT8, OPERAND_BITS
//   FP8_TYPES  for fp8, the types of B and of A as the instruction's name has them
// Gives: acc_vector_t, INSTRUCTION_K, FRAGMENT_WORDS, ACC_INTERLEAVES, multiply_block(), BIASES_A,
// BIASES_B

typedef CONCAT(acc_t, 4) acc_vector_t;
enum {
    INSTRUCTION_K = OPERAND_BITS >= 32 ? 4 : (OPERAND_BITS == 8 && GENERATION >= 940 ? 32 : 16),
    FRAGMENT_WORDS = INSTRUCTION_K * OPERAND_BYTES / 16,
    ACC_INTERLEAVES = OPERAND_BITS == 64,
};

#if MULTIPLY_F16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define MFMA __builtin_amdgcn_mfma_f32_16x16x16f16
#define FRAGMENT(w) as_half4((uint2)(w[0], w[1]))
#elif MULTIPLY_BF16
#define MFMA __builtin_amdgcn_mfma_f32_16x16x16bf16_1k
#define FRAGMENT(w) as_short4((uint2)(w[0], w[1]))
#elif MULTIPLY_F32
#define MFMA __builtin_amdgcn_mfma_f32_16x16x4f32
#define FRAGMENT(w) as_float(w[0])
#elif MULTIPLY_F64
#define MFMA __builtin_amdgcn_mfma_f64_16x16x4f64
#define FRAGMENT(w) as_double((uint2)(w[0], w[1]))
#elif !MULTIPLY_INT8
#define MFMA CONCAT(__builtin_amdgcn_mfma_f32_16x16x32_, FP8_TYPES)
#define FRAGMENT(w) as_long((uint2)(w[0], w[1]))
#elif GENERATION >= 940
#define MFMA __builtin_amdgcn_mfma_i32_16x16x32_i8
#define FRAGMENT(w) as_long((uint2)(w[0], w[1]))
#else
#define MFMA __builtin_amdgcn_mfma_i32_16x16x16i8
#define FRAGMENT(w) as_int(w[0])
#endif

// The instruction takes only signed bytes, so 128 is taken off an unsigned operand. amd.cl makes up
// for that.
#define BIASES_A (MULTIPLY_INT8 && !A_SIGNED)
#define BIASES_B (MULTIPLY_INT8 && !B_SIGNED)

INLINE acc_vector_t multiply_block(const uint *a, const uint *b, acc_vector_t acc) {
#if MULTIPLY_INT8
    const long signs = 0x8080808080808080;
    return MFMA(FRAGMENT(b) ^ (BIASES_B ? signs : 0), FRAGMENT(a) ^ (BIASES_A ? signs : 0), acc, 0,
                0, 0);
#else
    return MFMA(FRAGMENT(b), FRAGMENT(a), acc, 0, 0, 0);
#endif
}
