// AMD's WMMA, in waves of 32. In gfx11, both halves of a wave pass all of an instruction's k; in
// gfx12, each passes half. The contract is in mfma.cl.
//
// Takes: A_SIGNED, B_SIGNED, FP8_TYPES, GENERATION, MULTIPLY_BF16, MULTIPLY_F16, MULTIPLY_INT8
// Gives: acc_vector_t, INSTRUCTION_K, FRAGMENT_WORDS, ACC_INTERLEAVES, multiply_block(), BIASES_A,
// BIASES_B

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef CONCAT(acc_t, 8) acc_vector_t;
enum { INSTRUCTION_K = 16 };
#define BIASES_A 0
#define BIASES_B 0

#define FOUR_WORDS(w) (uint4)((w)[0], (w)[1], (w)[2], (w)[3])
#if GENERATION >= 1200
enum { FRAGMENT_WORDS = 2 * OPERAND_BYTES, ACC_INTERLEAVES = 0 };
#define WMMA(types) CONCAT(CONCAT(__builtin_amdgcn_wmma_, types), _w32_gfx12)
#define HALVES(w) as_half8(FOUR_WORDS(w))
#define SHORTS(w) as_short8(FOUR_WORDS(w))
#define BYTES(w) (int2)(w[0], w[1])
#else
enum { FRAGMENT_WORDS = 4 * OPERAND_BYTES, ACC_INTERLEAVES = 1 };
#define WMMA(types) __builtin_amdgcn_wmma_##types##_w32
#define HALVES(w) as_half16((uint8)(FOUR_WORDS(w), FOUR_WORDS(w + 4)))
#define SHORTS(w) as_short16((uint8)(FOUR_WORDS(w), FOUR_WORDS(w + 4)))
#define BYTES(w) as_int4(FOUR_WORDS(w))
#endif

INLINE acc_vector_t multiply_block(const uint *a, const uint *b, acc_vector_t acc) {
#if MULTIPLY_F16
    return WMMA(f32_16x16x16_f16)(HALVES(b), HALVES(a), acc);
#elif MULTIPLY_BF16
    return WMMA(f32_16x16x16_bf16)(SHORTS(b), SHORTS(a), acc);
#elif MULTIPLY_INT8
    return WMMA(i32_16x16x16_iu8)(B_SIGNED, BYTES(b), A_SIGNED, BYTES(a), acc, false);
#else
    return WMMA(CONCAT(f32_16x16x16_, FP8_TYPES))(BYTES(b), BYTES(a), acc);
#endif
}
