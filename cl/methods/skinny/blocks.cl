// The products of a run of GGUF's blocks with one column. The run is RUN_VECTORS vectors in one
// group, so its scales are loaded and decoded once. The contract is in fma.cl.
//
// Takes: A_BLOCK_BYTES, A_BLOCK_LENGTH, A_MIN_SIGN, A_VECTOR, B_VECTOR,
// RUN_VECTORS
// Gives: RUN_ROWS, VectorOfA, RunOfB, load_a(), load_b(), multiply_vector()

enum { RUN_ROWS = 1, RUN_K = RUN_VECTORS * A_VECTOR };

typedef struct {
    a_Head head;
    StoredIntegers codes[RUN_VECTORS];
    uint first;
} VectorOfA;

typedef struct {
    b_Loaded of[RUN_K / B_VECTOR];
} RunOfB;

// A row starts with a whole block, so its address stays the same from one k-step to the next.
INLINE void load_a(VectorOfA *to, const Call *call, int batch, a_Part row, int k, bool is_inside) {
    const global uchar *block = a_address(call, row.offset) +
                                (size_t)a_k_part(call, k).offset / A_BLOCK_LENGTH * A_BLOCK_BYTES;
    bool wanted = is_inside || k < call->k.length;
    a_Excerpt excerpt;
    to->first = (uint)k & (A_BLOCK_LENGTH - RUN_K);
    FOR_EACH (v, RUN_VECTORS) {
        a_load_excerpt(&excerpt, block, to->first | v * A_VECTOR, A_VECTOR, wanted);
        if (v == 0) to->head = excerpt.head;
        to->codes[v] = excerpt.codes;
    }
}

INLINE void load_b(RunOfB *to, const Call *call, int batch, b_Part col, int k, bool is_inside) {
    FOR_EVERY (e, RUN_K, B_VECTOR)
        to->of[e / B_VECTOR] = b_fetch_known(call, batch, col, k + e, is_inside);
}

INLINE a_Excerpt excerpt_of(const VectorOfA *a, int v) {
    a_Excerpt excerpt;
    excerpt.head = a->head;
    excerpt.codes = a->codes[v];
    excerpt.first = a->first | v * A_VECTOR;
    return excerpt;
}

// Without a min, the sum is scaled instead of each code.
INLINE acc_t add_piece(acc_t sum, const VectorOfA *a, float2 scales, const RunOfB *b, int first) {
    Bits from_b = b_operands(&b->of[first / B_VECTOR], 0);
    a_Excerpt excerpt = excerpt_of(a, first / A_VECTOR);
    FOR_EACH (e, B_VECTOR) {
        float code = a_code(&excerpt, first % A_VECTOR + e);
        sum = multiply_add(A_MIN_SIGN ? code * scales.x + scales.y : code, get_operand(&from_b, e),
                           sum);
    }
    return sum;
}

INLINE void multiply_vector(acc_t *acc, const VectorOfA *a, const RunOfB *b) {
    a_Excerpt excerpt = excerpt_of(a, 0);
    float2 scales = a_scale_and_min(&excerpt);
    acc_t sum = A_MIN_SIGN ? *acc : 0;
    WRITTEN_OUT(i, RUN_K / B_VECTOR, sum = add_piece(sum, a, scales, b, i * B_VECTOR));
    *acc = A_MIN_SIGN ? sum : multiply_add(sum, scales.x, *acc);
}
