// One work-item for each row. It takes every valid problem of attention on any OpenCL 1.2 device.
//
// Takes: A_LENGTH, D_LENGTH, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LINE_PIECE, TILE_N
// Gives: clgemm_main()

enum {
    PADDED_DIM = (A_LENGTH + LINE_PIECE - 1) / LINE_PIECE * LINE_PIECE,
    PADDED_VALUE_DIM = (D_LENGTH + LINE_PIECE - 1) / LINE_PIECE * LINE_PIECE
};

INLINE float multiply_key(const Call *call, const Place *key, const float *query) {
    float product = 0;
    NO_UNROLL
    for (int col = 0; col < PADDED_DIM; col += LINE_PIECE) {
        float values[LINE_PIECE];
        b_read(call, key, col, values);
        FOR_EACH (i, LINE_PIECE) product += query[col + i] * values[i];
    }
    return product;
}

INLINE void add_value(const Call *call, const Place *key, float shrink, float weight, float *sums) {
    NO_UNROLL
    for (int col = 0; col < PADDED_VALUE_DIM; col += LINE_PIECE) {
        float values[LINE_PIECE];
        v_read(call, key, col, values);
        FOR_EACH (i, LINE_PIECE) sums[col + i] = sums[col + i] * shrink + weight * values[i];
    }
}

INLINE Softmax attend(const Call *call, const Work *work, const Place *row, const float *query,
                      Span keys, float *sums) {
    float factor = score_factor(call, work);
    Softmax softmax = no_keys();
    for (int col = 0; col < PADDED_VALUE_DIM; col++) sums[col] = 0;
    for (int key = keys.begin; key < keys.end; key++) {
        Place at = key_place(call, work, key);
        float score = score_of(call, row, key, factor, multiply_key(call, &at, query));
        float shrink = raise_peak(call, &softmax, score);
        float weight = weight_of(call, score, softmax.peak);
        softmax.total += weight;
        add_value(call, &at, shrink, weight, sums);
    }
    return softmax;
}

// The keys are added up TILE_N at a time, so that the error of a long row grows slowly.
INLINE void do_row(const Call *call, const Work *work, int number) {
    Place row = row_place(call, work, number);
    Span keys = visible_keys(call, work, &row);
    float query[PADDED_DIM], sums[PADDED_VALUE_DIM], fresh[PADDED_VALUE_DIM];
    NO_UNROLL
    for (int col = 0; col < PADDED_DIM; col += LINE_PIECE) a_read(call, &row, col, query + col);
    for (int col = 0; col < PADDED_VALUE_DIM; col++) sums[col] = 0;
    Softmax softmax = no_keys();
    for (int key = keys.begin; key < keys.end; key += TILE_N) {
        Span chunk = {key, min(key + TILE_N, keys.end)};
        float2 factors = merge(call, &softmax, attend(call, work, &row, query, chunk, fresh));
        for (int col = 0; col < PADDED_VALUE_DIM; col++)
            sums[col] = sums[col] * factors.x + fresh[col] * factors.y;
    }
    Ending ending = end_row(call, work, number, softmax, true);
    NO_UNROLL
    for (int col = 0; col < PADDED_VALUE_DIM; col += LINE_PIECE)
        store_sums(call, &ending, col, sums + col, LINE_PIECE);
}

kernel void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    for (uint index = group_index(&call); index < call.pieces; index += group_count(&call)) {
        Work work = take_work(&call, index);
        int row = work.row + get_local_id(0);
        if (row < call.rows) do_row(&call, &work, row);
    }
}
