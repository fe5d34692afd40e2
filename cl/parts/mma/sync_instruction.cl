// One mma.sync: a 16 x MMA_K block of A in four registers, times MMA_K x 8 of B in two.
//
// Takes: MULTIPLY_F64, MULTIPLY_TF32, WIDENS_OPERANDS
//   MMA_INSTRUCTION  the PTX text of mma.sync or of wgmma, for these types
//   PTX_ACC          PTX_ACC(x) passes an accumulator to inline PTX, to be read and written
// Gives: fragment_t, mma_sync(), USES_F64_MMA

#if MULTIPLY_F64
typedef double fragment_t;
#define FRAGMENT(x) "d"(x)
#elif WIDENS_OPERANDS
typedef uint fragment_t;
#define FRAGMENT(x) "d"((double)as_float(x))
#elif MULTIPLY_TF32
typedef uint fragment_t;
#define FRAGMENT(x) "r"(rounded_for_tf32(x))
#else
typedef uint fragment_t;
#define FRAGMENT(x) "r"(x)
#endif

// The f64 instruction takes no fixed time, so a reader must wait for its result. In a loop without
// branches, ptxas 12.9 to 13.2 may leave out that wait if the result is from the previous turn. An
// accumulator that it spills there then loses a product now and then, and only on a busy unit.
// With issue_loads() anywhere in the loop, it waits. tests/vendor/scoreboards.py looks for this.
#define USES_F64_MMA (MULTIPLY_F64 || WIDENS_OPERANDS)

INLINE void mma_sync(fresh_t *acc, const fragment_t *a, const fragment_t *b) {
    PTX(MMA_INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : PTX_ACC(acc[0]), PTX_ACC(acc[1]), PTX_ACC(acc[2]), PTX_ACC(acc[3])
        : FRAGMENT(a[0]), FRAGMENT(a[1]), FRAGMENT(a[2]), FRAGMENT(a[3]), FRAGMENT(b[0]),
          FRAGMENT(b[1]));
}
