// A CPU's vector register: LANES factors or sums, which have the same type.

#define APART static __attribute__((noinline))
#define ROLLED _Pragma("nounroll")
#define VECTOR_OF(type) JOIN(type, LANES)
#define CONVERT(type, vector) JOIN(convert_, VECTOR_OF(type))(vector)
#define REINTERPRET(type, vector) JOIN(as_, VECTOR_OF(type))(vector)
#define LOAD_VECTOR(from) JOIN(vload, LANES)(0, from)
#define STORE_VECTOR(vector, to) JOIN(vstore, LANES)(vector, 0, to)

// Masks and shuffles take integers as wide as the lanes that they act on.
#if MULTIPLY_F64
#define mask_t long
#define choice_t ulong
#else
#define mask_t int
#define choice_t uint
#endif

enum { LINE_BYTES = 64 }; // of the cache
enum { MOST_LINES = 16 }; // that are read together

typedef VECTOR_OF(wide_t) Vector;
typedef VECTOR_OF(choice_t) Choice;
typedef VECTOR_OF(uint) Codes;

INLINE Codes lane_numbers(void) {
    uint numbers[LANES];
    FOR_EACH (i, LANES) numbers[i] = i;
    return LOAD_VECTOR(numbers);
}

INLINE Vector vector_multiply_add(Vector a, Vector b, Vector sum) {
#if MULTIPLY_INT32
    return REINTERPRET(int, REINTERPRET(uint, a) * REINTERPRET(uint, b) + REINTERPRET(uint, sum));
#else
    return fma(a, b, sum);
#endif
}

// Whole numbers wrap, as they do in every other loop.
INLINE Vector vector_add(Vector a, Vector b) {
#if MULTIPLY_INT32
    return REINTERPRET(int, REINTERPRET(uint, a) + REINTERPRET(uint, b));
#else
    return a + b;
#endif
}

INLINE wide_t sum_of_lanes(Vector vector) {
    Choice lane = CONVERT(choice_t, lane_numbers());
    UNROLL for (int bit = LANES / 2; bit > 0; bit /= 2) {
        vector = vector_add(vector, shuffle(vector, lane ^ (Choice)bit));
    }
    return vector.s0;
}

// Exchanges one bit of the line's number with the same bit of the lane's, for each bit in turn.
INLINE void transpose(Vector *lines) {
    Choice lane = CONVERT(choice_t, lane_numbers());
    UNROLL for (int bit = LANES / 2; bit > 0; bit /= 2) {
        Choice low = (lane & (Choice)~bit) + (lane & (Choice)bit) * (Choice)(LANES / bit);
        FOR_EACH (i, LANES) {
            if (i & bit) continue;
            Vector first = lines[i], second = lines[i + bit];
            lines[i] = shuffle2(first, second, low);
            lines[i + bit] = shuffle2(first, second, low + (Choice)bit);
        }
    }
}

// Asks for a cache line. Any address will do. PoCL's prefetch() does nothing.
INLINE void fetch_ahead(size_t address) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    __builtin_prefetch((const void *)address, 0, 2);
#endif
}

INLINE int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }
