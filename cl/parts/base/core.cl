// What every file may use: loops, indices, barriers and raw bits.
//
// Takes: AXIS_DIMS, A_VECTOR, GENERATION, OPERAND_BITS
// Gives: INLINE, LOOP_HINT, NO_UNROLL, UNROLL, FOR_EVERY, FOR_EACH, CONCAT, STATIC_ASSERT,
// PIECE_BYTES, F32_FRACTION_BITS, F32_BIAS, BF16_NAN, BF16_BELOW_HALF_ULP, ADD_COMPENSATED,
// Divisor, Axis, Digits, Bits, quotient(), axis_digits(), axis_offset(), sync_group(),
// closing_barrier(), no_bits(), bits_of(), words_from(), get_field(), set_field(), load_*(),
// store_*(), WRITTEN_OUT

// Intel's GPU compilers of 2022 do not unroll a loop that calls a static function.
#if defined(cl_intel_subgroups) && GENERATION
#define INLINE __attribute__((always_inline))
#elif defined(OPTIMISES_LATE) // from src/runtime/drivers.c
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
// A hint for a loop that is not fully unrolled. src/runtime/drivers.c turns these off for a
// compiler that they break.
#ifdef OMITS_LOOP_HINTS
#define LOOP_HINT(pragma)
#else
#define LOOP_HINT(pragma) _Pragma(pragma)
#endif
#define NO_UNROLL LOOP_HINT("nounroll")
#define UNROLL _Pragma("unroll")
// Unrolled loops from 0 up to a constant `end`. They keep arrays in registers. Skip iterations with
// `continue`: Mesa 25 aborts on an unrolled loop that has a `break` or a `return`.
#define FOR_EVERY(i, end, stride) UNROLL for (int i = 0; i < (end); i += (stride))
#define FOR_EACH(i, end) FOR_EVERY (i, end, 1)
// FOR_EACH for a long statement. OPTIMISES_LATE is set for Mesa from release 26 on, whose clang
// does not optimise. Its own passes ignore the pragma and unroll only short loops, so there the
// first eight turns are written out.
#ifdef OPTIMISES_LATE
#define TURN(i, turn, end, statement)                                                              \
    if (turn < (end)) {                                                                            \
        const int i = turn;                                                                        \
        statement;                                                                                 \
    }
#define TWO_TURNS(i, turn, end, s) TURN(i, turn, end, s) TURN(i, turn + 1, end, s)
#define FOUR_TURNS(i, turn, end, s) TWO_TURNS(i, turn, end, s) TWO_TURNS(i, turn + 2, end, s)
#define WRITTEN_OUT(i, end, statement)                                                             \
    {                                                                                              \
        FOUR_TURNS(i, 0, end, statement)                                                           \
        FOUR_TURNS(i, 4, end, statement) if ((end) > 8) for (int i = 8; i < (end); i++) statement; \
    }
#else
#define WRITTEN_OUT(i, end, statement)                                                             \
    FOR_EACH (i, end) statement
#endif
#define CONCAT_NOW(a, b) a##b
#define CONCAT(a, b) CONCAT_NOW(a, b)

// Kernels write a * b + c, and let the compiler fuse it where that is fast. They avoid fma(), which
// must round once: hardware without the instruction takes a hundred times as long over it.
#pragma OPENCL FP_CONTRACT ON

// OpenCL C 1.2 has no _Static_assert. If the condition is false, the compiler's error names
// `claim`.
#define STATIC_ASSERT(claim, condition) typedef char claim[(condition) ? 1 : -1]

enum { PIECE_BYTES = 16 }; // the widest load or store
enum { F32_FRACTION_BITS = 23, F32_BIAS = 127 };
#define BF16_NAN 0x7FFF
#define BF16_BELOW_HALF_ULP 0x7FFF // in an f32's bits; with the last kept bit, it rounds to even

// Kahan's summation, for scalars and vectors. `excess` is what rounding has added to `total` so
// far. It is zero once the total is not finite, so that an infinity does not turn into NaN.
#define ADD_COMPENSATED(type, total, excess, part)                                                 \
    do {                                                                                           \
        type before = total, addend = (part)-excess;                                               \
        total = before + addend;                                                                   \
        type after = total;                                                                        \
        excess = after - after == (type)0 ? (after - before) - addend : (type)0;                   \
    } while (0)

// ---- Indices

// Divides by multiplying; exact for dividends below 2^31.
typedef struct {
    uint value, magic, shift;
} Divisor;

INLINE int quotient(int x, Divisor by) { return (mul_hi((uint)x, by.magic) + x) >> by.shift; }

// An axis (batch, m, n or k) counts through several dimensions, the fastest first. An index's
// digits are its coordinates in those dimensions.
typedef struct {
    int length;
    Divisor size[AXIS_DIMS];
} Axis;

typedef struct {
    int of[AXIS_DIMS];
} Digits;

INLINE Digits axis_digits(const Axis *axis, int dims, int index) {
    Digits digits;
    FOR_EACH (d, AXIS_DIMS) {
        int rest = d + 1 < dims ? quotient(index, axis->size[d]) : 0;
        digits.of[d] = d + 1 < dims ? index - rest * (int)axis->size[d].value : index;
        index = rest;
    }
    return digits;
}

// `dims` is how many strides the tensor needs: 0 if it is constant along the axis, and 1 if one
// stride serves all the dimensions.
INLINE offset_t axis_offset(const Axis *axis, const offset_t *strides, int dims, int index) {
    Digits digits = axis_digits(axis, dims, index);
    offset_t offset = 0;
    FOR_EACH (d, AXIS_DIMS) {
        if (d < dims) offset += digits.of[d] * strides[d];
    }
    return offset;
}

// ---- Barriers

// The work-group's barrier. If an optimised basic block holds only a barrier and a branch, PoCL 3.1
// may have the whole work-group follow one work-item's branch. A second barrier prevents that, and
// PoCL merges the two later.
INLINE void sync_group(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__OPTIMIZE__)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// Every kernel that has barriers ends with this. PoCL 3.1 miscompiles one that ends in a branch
// which only some work-items take.
INLINE void closing_barrier(void) { sync_group(); }

// ---- Raw bits. Sizes and positions are constants, so these live in registers.

enum { BITS_WORDS = A_VECTOR * OPERAND_BITS > 256 ? 16 : 8 };
typedef struct {
    uint word[BITS_WORDS];
} Bits;

INLINE Bits no_bits(void) {
    Bits bits;
    FOR_EACH (i, BITS_WORDS) bits.word[i] = 0;
    return bits;
}

INLINE Bits bits_of(uint4 words) {
    Bits bits = no_bits();
    bits.word[0] = words.x;
    bits.word[1] = words.y;
    bits.word[2] = words.z;
    bits.word[3] = words.w;
    return bits;
}

// The bits from byte `first` on. A piece of less than 4 bytes does not straddle words.
INLINE uint4 words_from(const Bits *bits, int first) {
    const uint *word = bits->word;
    int at = first / 4;
    return (uint4)(word[at] >> (first % 4 * 8), word[(at + 1) % BITS_WORDS],
                   word[(at + 2) % BITS_WORDS], word[(at + 3) % BITS_WORDS]);
}

// Field `i` of `width` bits, up to 32, in the low bits of the result.
INLINE uint get_field(const Bits *bits, int i, int width) {
    uint word = bits->word[i * width / 32] >> (i * width % 32);
    return width >= 32 ? word : word & ((1u << (width % 32)) - 1);
}

// The field must be zero, and `code` must fit it.
INLINE void set_field(Bits *bits, int i, int width, uint code) {
    bits->word[i * width / 32] |= code << (i * width % 32);
}

// These move 1, 2, 4, 8 or 16 aligned bytes. OpenCL C 1.2 has no generic pointers, so each address
// space needs its own pair.
#define DEFINE_MOVES(space)                                                                        \
    INLINE Bits load_##space(const space uchar *from, int bytes) {                                 \
        if (bytes == 16) return bits_of(*(const space uint4 *)from);                               \
        if (bytes == 8) return bits_of((uint4)(*(const space uint2 *)from, 0, 0));                 \
        if (bytes == 4) return bits_of((uint4)(*(const space uint *)from, 0, 0, 0));               \
        return bits_of((uint4)(bytes == 2 ? *(const space ushort *)from : *from, 0, 0, 0));        \
    }                                                                                              \
    INLINE void store_##space(space uchar *to, int bytes, uint4 words) {                           \
        if (bytes == 16) *(space uint4 *)to = words;                                               \
        if (bytes == 8) *(space uint2 *)to = words.xy;                                             \
        if (bytes == 4) *(space uint *)to = words.x;                                               \
        if (bytes == 2) *(space ushort *)to = words.x;                                             \
        if (bytes == 1) *to = words.x;                                                             \
    }
DEFINE_MOVES(global)
DEFINE_MOVES(local)

// Stores four bits. It takes atomics, because another work-item may write the byte's other half.
INLINE void store_nibble(global uchar *byte, bool is_high, uint code) {
    uint within = (size_t)byte % 4;
    volatile global uint *word = (volatile global uint *)(byte - within);
    uint shift = within * 8 + is_high * 4;
    atomic_and(word, ~(15u << shift));
    atomic_or(word, code << shift);
}
