// The products of one vector of A, by 8-bit dot products on the words as they are stored. A has 4
// or 8 bits, and no scale changes within a vector. The contract is in fma.cl.
//
// Takes: A_BITS, A_STORED_SIGNED, A_VECTOR, B_VECTOR, TILE_N
// Gives: RUN_ROWS, VectorOfA, RunOfB, load_a(), load_b(), multiply_vector()

enum { RUN_ROWS = 1, PIECE_WORDS = PIECE_BYTES / 4 };
STATIC_ASSERT(vectors_are_whole, A_VECTOR *A_BITS == 8 * PIECE_BYTES && B_VECTOR == PIECE_BYTES);

typedef struct {
    Bits stored;
    acc_t scale;
} VectorOfA;

typedef struct {
    Bits of[A_VECTOR / B_VECTOR];
    acc_t scale;
} RunOfB;

INLINE void load_a(VectorOfA *to, const Call *call, int batch, a_Part row, int k, bool is_inside) {
    to->stored = a_fetch_known(call, batch, row, k, is_inside);
    to->scale = a_block_scale(call, batch, row, k, is_inside);
}

INLINE void load_b(RunOfB *to, const Call *call, int batch, b_Part col, int k, bool is_inside) {
    FOR_EVERY (e, A_VECTOR, B_VECTOR)
        to->of[e / B_VECTOR] = b_fetch_known(call, batch, col, k + e, is_inside);
    to->scale = b_block_scale(call, batch, col, k, is_inside);
}

#if A_BITS == 4
// A mask turns a word's even nibbles into bytes, and another its odd ones, so B's bytes are sorted
// to match. A signed nibble goes to the top of its byte, where it counts sixteenfold.
INLINE int dot_word(uint word, const Bits *b, int first, int sum) {
    const uint low = 0x0F0F0F0F;
    uchar8 bytes = as_uchar8((uint2)(b->word[first], b->word[first + 1]));
    sum = dot4((word & low) << 4 * A_STORED_SIGNED, as_uint(bytes.even), sum);
    return dot4((word & ~low) >> 4 * !A_STORED_SIGNED, as_uint(bytes.odd), sum);
}

INLINE int dot_vectors(const Bits *a, const Bits *b) {
    int sum = 0;
    WRITTEN_OUT(i, PIECE_WORDS, sum = dot_word(a->word[i], &b[i / 2], i % 2 * 2, sum));
    return sum >> 4 * A_STORED_SIGNED;
}
#else
INLINE int dot_vectors(const Bits *a, const Bits *b) {
    int sum = 0;
    FOR_EACH (i, PIECE_WORDS) sum = dot4(a->word[i], b->word[i], sum);
    return sum;
}
#endif

INLINE void multiply_vector(acc_t *acc, const VectorOfA *a, const RunOfB *b) {
    WRITTEN_OUT(c, TILE_N,
                acc[c] += (acc_t)dot_vectors(&a->stored, b[c].of) * a->scale * b[c].scale);
}
