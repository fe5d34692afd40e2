// A CPU's vector register: LANES factors or sums, which have the same type.
//
// The time that a driver takes to build a program grows with its unrolled length. So the parts for
// CPUs unroll only what must stay in registers, keep other loops as written (ROLLED), and avoid the
// built-in functions that PoCL expands lane by lane: vload, vstore, shuffle and convert.

// PoCL optimises an INLINE function by itself, and again in each of its callers. For a long one
// that only passes work on, or whose arguments are constants, the first time is wasted, and
// INLINE_RAW spares it. Only INLINE_RAW and APART functions may call one: others do not inline it.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define APART static __attribute__((noinline, flatten))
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

enum { CACHE_LINE_BYTES = 64 }; // of the cache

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

// A sum of integers may wrap on its way, or if epilogue/exact.cl is to replace it.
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

// Each round rotates the bits of an element's number in the square by one place.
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

// These ask for a line for the second cache, and for the first. Any address will do. PoCL's
// prefetch() does nothing.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
INLINE void fetch_ahead(size_t address) { __builtin_prefetch((const void *)address, 0, 2); }
INLINE void fetch_now(size_t address) { __builtin_prefetch((const void *)address, 0, 3); }
#else
INLINE void fetch_ahead(size_t address) {}
INLINE void fetch_now(size_t address) {}
#endif

INLINE int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }
INLINE int vectors_in(int elements) { return (uint)(elements + LANES - 1) / LANES; }
