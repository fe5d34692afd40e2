// The small integers inside GGUF's blocks. BitFields and BlockInteger are as in src/ir/types.h.
// They are always constants, as every `count` and `alignment` is, so only one branch of each
// function is compiled. Integers come out four to a word, as unsigned bytes that still include
// their zero.
//
// Takes: nothing
// Gives: BitFields, BlockInteger, StoredIntegers, EACH_BYTE, byte_of_field(), shift_of_field(),
// load_bytes(), load_integers(), no_integers(), four_integers(), four_in_table(), byte_less()

typedef struct {
    int at, bits, span;
} BitFields;

typedef struct {
    BitFields low, high;
    int zero;
} BlockInteger;

// The bytes that hold up to 16 neighbouring integers.
typedef struct {
    uint4 low, high;
} StoredIntegers;

#define EACH_BYTE 0x01010101u

INLINE uint byte_of_field(BitFields fields, uint i) {
    return fields.at + i / (fields.span * 8 / fields.bits) * fields.span + i % fields.span;
}

INLINE uint shift_of_field(BitFields fields, uint i) {
    return i / fields.span % (8 / fields.bits) * fields.bits;
}

// 1, 2, 4, 8 or 16 bytes, which may be less aligned than that.
INLINE uint4 load_bytes(const global uchar *from, int count, int alignment) {
    int unit = count < alignment ? count : alignment;
    Bits bytes = no_bits();
    FOR_EACH (at, PIECE_BYTES) {
        if (at >= count || at % unit != 0) continue;
        Bits piece = load_global(from + at, unit);
        FOR_EACH (w, 4) {
            if (w == 0 || w < unit / 4) bytes.word[(at / 4 + w) % 4] |= piece.word[w] << at % 4 * 8;
        }
    }
    return words_from(&bytes, 0);
}

// Fields with a span of 1 simply follow each other, and those that are wanted lie in 16 bits.
INLINE uint4 load_fields(const global uchar *block, BitFields fields, uint first, int count,
                         int alignment) {
    if (fields.bits == 0) return 0;
    if (fields.span == 1) return load_bytes(block + fields.at + first * fields.bits / 16 * 2, 2, 2);
    return load_bytes(block + byte_of_field(fields, first), count, alignment);
}

// `first` is a multiple of `count`.
INLINE StoredIntegers load_integers(const global uchar *block, BlockInteger kind, uint first,
                                    int count, int alignment) {
    StoredIntegers stored;
    stored.low = load_fields(block, kind.low, first, count, alignment);
    stored.high = load_fields(block, kind.high, first, count, alignment);
    return stored;
}

INLINE StoredIntegers no_integers(void) {
    StoredIntegers stored;
    stored.low = stored.high = 0;
    return stored;
}

INLINE uint word_of(uint4 words, int w) {
    return w == 0 ? words.x : (w == 1 ? words.y : (w == 2 ? words.z : words.w));
}

INLINE uint four_fields(BitFields fields, uint4 loaded, uint first, int w) {
    enum { ONE_BIT_TO_EACH_BYTE = 0x204081 };
    if (fields.bits == 0) return 0;
    if (fields.bits == 8) return word_of(loaded, w) ^ 0x80 * EACH_BYTE;
    uint mask = (1 << fields.bits) - 1;
    if (fields.span > 1)
        return word_of(loaded, w) >> shift_of_field(fields, first) & mask * EACH_BYTE;
    uint packed = loaded.x >> (first + 4 * w) * fields.bits % 16, spread = 0;
    if (fields.bits == 1) return (packed & 15) * ONE_BIT_TO_EACH_BYTE & EACH_BYTE;
    FOR_EACH (i, 4) spread |= (packed >> i * fields.bits & mask) << 8 * i;
    return spread;
}

// Word `w` of those that were loaded from `first` on.
INLINE uint four_integers(BlockInteger kind, const StoredIntegers *stored, uint first, int w) {
    return four_fields(kind.low, stored->low, first, w) |
           four_fields(kind.high, stored->high, first, w) << kind.low.bits;
}

// Sets all the bits of each byte in which this bit is set.
INLINE uint bytes_with_bit(uint bytes, int bit) { return (bytes >> bit & EACH_BYTE) * 0xFF; }
INLINE uint blend(uint mask, uint set, uint clear) { return (set & mask) | (clear & ~mask); }

// Each byte of `codes` picks one of the table's 16. A table in memory would be read lane by lane.
INLINE uint four_in_table(uint4 table, uint codes) {
#ifdef PTX
    uint pairs = (codes | codes >> 4) & 0x00770077, choice = pairs | pairs >> 8;
    return blend(bytes_with_bit(codes, 3), pick_bytes(table.z, table.w, choice),
                 pick_bytes(table.x, table.y, choice));
#else
    uint level[16];
    FOR_EACH (i, 16) level[i] = (word_of(table, i / 4) >> i % 4 * 8 & 0xFF) * EACH_BYTE;
    FOR_EACH (bit, 4) {
        FOR_EACH (i, 8) {
            if (i < 8 >> bit)
                level[i] = blend(bytes_with_bit(codes, bit), level[2 * i + 1], level[2 * i]);
        }
    }
    return level[0];
#endif
}

// Byte `i` of a word, less `zero`. It goes into the fraction of a power of two, since most GPUs
// convert integers at a quarter of their rate or less.
INLINE float byte_less(uint word, int i, int zero) {
#ifdef PTX
    return as_float(pick_bytes(word, as_uint(0x1p23f), 0x7650 + i)) - (0x1p23f + zero);
#else
    // One shift brings both upper bytes into the fraction. Each place has its own power of two.
    int down = i / 2 * 12, place = 8 * i - down;
    float base = 1 << (F32_FRACTION_BITS - place);
    // get_work_dim() is 1. It keeps the base in a register, since an instruction that masks and
    // merges at once has room for only one constant.
    return as_float((word >> down & 0xFF << place) | as_uint(base) * get_work_dim()) -
           (base + zero);
#endif
}
