// A CPU's vector register, which holds LANES operands or accumulators of the same type.
//
// The time that a driver takes to build a program grows with its unrolled length. So the CPU's
// files unroll only what must stay in registers, and mark other loops as ROLLED. They also avoid
// the built-in functions that PoCL expands lane by lane: vload, vstore, shuffle and convert.
//
// Takes: LANES, MULTIPLY_F64, MULTIPLY_INT32
// Gives: APART, INLINE_RAW, VECTOR_OF, REINTERPRET, ROLLED, CONVERT, UNALIGNED, LANES_AT,
// CACHE_LINE_BYTES, Vector, SumVector, Codes, Indices, Mask, lane_numbers(), choose(),
// vector_multiply_add(), vector_add(), add_pairs(), transpose(), fetch_ahead(), fetch_now(),
// round_up(), vectors_in()

// APART marks a function that is never inlined. INLINE_RAW saves build time: PoCL optimises an
// INLINE function by itself, and again in each caller, but an INLINE_RAW one only in its callers.
// That suits a long function that only passes work on, or whose arguments are constants. Only
// INLINE_RAW and APART functions may call one, because others do not inline it.
#ifdef POCL_DEVICE_ADDRESS_BITS
// Without a least width, LLVM halves AVX-512's vectors in a function that passes none by value.
#define APART static __attribute__((noinline, flatten, min_vector_width(512)))
#define INLINE_RAW static __attribute__((optnone, flatten))
#else
#define APART static __attribute__((noinline))
#define INLINE_RAW INLINE
#endif
#define VECTOR_OF(type) CONCAT(type, LANES)
#define REINTERPRET(type, vector) CONCAT(as_, VECTOR_OF(type))(vector)
#ifdef __clang__
#define ROLLED LOOP_HINT("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#define CONVERT(type, vector) __builtin_convertvector(vector, VECTOR_OF(type))
#else
#define ROLLED NO_UNROLL
#define CONVERT(type, vector) CONCAT(convert_, VECTOR_OF(type))(vector)
#endif
// What lies at an address that need not be aligned, to read or to assign.
#define UNALIGNED(space, type, address)                                                            \
    (((space struct __attribute__((packed)) { type value; } *)(address))->value)
#define LANES_AT(space, type, address) UNALIGNED(space, VECTOR_OF(type), address)

enum { CACHE_LINE_BYTES = 64 };

typedef VECTOR_OF(wide_t) Vector;
typedef VECTOR_OF(sum_t) SumVector; // finished sums, which may be wider
typedef VECTOR_OF(uint) Codes;
typedef VECTOR_OF(int) Indices;
typedef VECTOR_OF(int) Mask; // as a comparison gives it

INLINE Indices lane_numbers(void) {
    int numbers[LANES];
    FOR_EACH (i, LANES) numbers[i] = i;
    return LANES_AT(private, int, numbers);
}

INLINE Vector choose(Mask mask, Vector set, Vector clear) {
#if MULTIPLY_F64
    return CONVERT(long, mask) ? set : clear;
#else
    return mask ? set : clear;
#endif
}

INLINE Vector vector_multiply_add(Vector a, Vector b, Vector sum) {
#if MULTIPLY_INT32
    return REINTERPRET(int, REINTERPRET(uint, a) * REINTERPRET(uint, b) + REINTERPRET(uint, sum));
#else
    return a * b + sum;
#endif
}

// Integers are added as unsigned. A sum may wrap on its way to a result that fits, or before
// epilogue/exact.cl replaces it.
INLINE Vector vector_add(Vector a, Vector b) {
#if MULTIPLY_INT32
    return REINTERPRET(int, REINTERPRET(uint, a) + REINTERPRET(uint, b));
#else
    return a + b;
#endif
}

// The sums of neighbouring lanes: those of `low`, and then those of `high`.
INLINE Vector add_pairs(Vector low, Vector high) {
    return vector_add((Vector)(low.even, high.even), (Vector)(low.odd, high.odd));
}

// Transposes a square of LANES vectors. Each round rotates the bits of every element's index by one
// place, until the row's bits and the column's have changed places.
INLINE void transpose(Vector *lines) {
    ROLLED
    for (int turned = 1; turned < LANES; turned *= 2) {
        Vector before[LANES];
        FOR_EACH (i, LANES) before[i] = lines[i];
        FOR_EACH (i, LANES / 2) {
            lines[i] = (Vector)(before[2 * i].even, before[2 * i + 1].even);
            lines[i + LANES / 2] = (Vector)(before[2 * i].odd, before[2 * i + 1].odd);
        }
    }
}

// These prefetch a cache line, into L2 and into L1. Any address is safe. PoCL's own prefetch() does
// nothing.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
INLINE void fetch_ahead(size_t address) { __builtin_prefetch((const void *)address, 0, 2); }
INLINE void fetch_now(size_t address) { __builtin_prefetch((const void *)address, 0, 3); }
#else
INLINE void fetch_ahead(size_t address) {}
INLINE void fetch_now(size_t address) {}
#endif

INLINE int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }
INLINE int vectors_in(int elements) { return (uint)(elements + LANES - 1) / LANES; }
