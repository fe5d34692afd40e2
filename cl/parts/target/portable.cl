// A target gives the few operations that some devices have a faster way to do:
//   half_to_float(code)
//   to_f16_pair(low, high), to_bf16_pair(low, high)   round two floats to nearest even, in a word
//   quick_exp2(x), quick_reciprocal(x)    within a few units of the last place
//   add_atomically(address, value)
//   load_once(address, bytes)             as load_global(), for what is read once and in order
//   issue_loads()                         keeps the compiler from delaying earlier loads
//   commit_copies(), AWAIT_COPIES(n)      all but the last n groups of asynchronous copies are done
//   FIXED_GROUP_SIZE                      the attribute of a kernel that runs in groups of ITEMS
// A target defines COMPARISONS_KEEP_NAN if its compiler is known to respect NaN in `x < 0 ? 0 : x`.
// A target that defines WIDENS_E4M3 has widen_e4m3(codes) too. This one is plain OpenCL C 1.2,
// and follows driver_halves.cl or own_halves.cl.
//
// Takes: ITEMS
// Gives: FIXED_GROUP_SIZE, AWAIT_COPIES, to_f16_pair(), to_bf16_pair(), quick_exp2(),
// quick_reciprocal(), add_atomically(), load_once(), issue_loads(), commit_copies()

#define FIXED_GROUP_SIZE __attribute__((reqd_work_group_size(ITEMS, 1, 1)))

INLINE uint float_to_bf16(float value) {
    uint bits = as_uint(value);
    return isnan(value) ? BF16_NAN : (bits + BF16_BELOW_HALF_ULP + (bits >> 16 & 1)) >> 16;
}

INLINE uint to_f16_pair(float low, float high) {
    return float_to_half(low) | float_to_half(high) << 16;
}
INLINE uint to_bf16_pair(float low, float high) {
    return float_to_bf16(low) | float_to_bf16(high) << 16;
}

INLINE float quick_exp2(float x) { return exp2(x); }
INLINE float quick_reciprocal(float x) { return 1 / x; }

INLINE void add_atomically(global float *address, float value) {
    volatile global uint *word = (volatile global uint *)address;
    uint seen = 0;
    for (uint expected = 1; seen != expected;) {
        expected = seen;
        seen = atomic_cmpxchg(word, expected, as_uint(as_float(expected) + value));
    }
}

INLINE Bits load_once(const global uchar *from, int bytes) { return load_global(from, bytes); }

INLINE void issue_loads(void) {}
INLINE void commit_copies(void) {}
#define AWAIT_COPIES(n)
