// Normalises each row, then applies a weight and a bias if there are any. A work-group takes a row.
//
// Takes: VARIANT, one of the following
enum { RMS, LAYER, L2 };

INLINE bool is_vector(Row row, ulong first, uint length) {
    return row.step == 1 && first + PACK <= length && (size_t)row.data % sizeof(float8) == 0;
}

// Elements from `first` on. Those beyond the row's length are `padding`.
INLINE float8 get_pack(Row row, ulong first, uint length, float padding) {
    if (row.type == f32 && is_vector(row, first, length))
        return ((global float8 *)row.data)[first / PACK];
    float values[PACK];
    for (uint i = 0; i < PACK; i++) values[i] = first + i < length ? get(row, first + i) : padding;
    return (float8)(values[0], values[1], values[2], values[3], values[4], values[5], values[6],
                    values[7]);
}

INLINE void put_pack(Row row, ulong first, uint length, float8 pack) {
    if (row.type == f32 && is_vector(row, first, length)) {
        ((global float8 *)row.data)[first / PACK] = pack;
    } else if (row.type == f16 && is_vector(row, first, length)) {
        ushort8 bits;
        vstore_half8_rte(pack, 0, (half *)&bits);
        ((global ushort8 *)row.data)[first / PACK] = bits;
    } else {
        float values[PACK] = {pack.s0, pack.s1, pack.s2, pack.s3,
                              pack.s4, pack.s5, pack.s6, pack.s7};
        for (uint i = 0; i < PACK; i++)
            if (first + i < length) put(row, first + i, values[i]);
    }
}

INLINE float sum_of(float8 pack, local float *shared) {
    return group_sum(dot(pack.lo + pack.hi, (float4)1), shared);
}

kernel void norm(TENSOR(out), TENSOR(in), TENSOR(weight), TENSOR(bias), Scalars scalars) {
    local float shared[MOST_LANES];
    float epsilon = scalars.p;
    uint length = in.size0, packs = (length + PACK - 1) / PACK;
    EACH_ROW(row, rows_of(out)) {
        Place at = place_of(row, out);
        Row to = ROW(out, at), from = ROW(in, at);
        Row weights = REPEATED_ROW(weight, at), biases = REPEATED_ROW(bias, at);
        // Weights come from memory, not the cache, so the first are on their way during the sums.
        ulong own = get_global_id(0), next = own + get_global_size(0);
        float8 own_weights = get_pack(weights, own * PACK, length, 0),
               next_weights = get_pack(weights, next * PACK, length, 0);
        float8 sums = 0, squares = 0;
        float mean = 0;
        if (VARIANT == LAYER) {
            EACH_COLUMN(i, packs) sums += get_pack(from, i * PACK, length, 0);
            mean = sum_of(sums, shared) / length;
        }
        EACH_COLUMN(i, packs) {
            float8 deviations = get_pack(from, i * PACK, length, mean) - mean;
            squares += deviations * deviations;
        }
        float total = sum_of(squares, shared);
        float scale =
            1 / (VARIANT == L2 ? fmax(sqrt(total), epsilon) : sqrt(total / length + epsilon));
        EACH_COLUMN(i, packs) {
            float8 values = (get_pack(from, i * PACK, length, 0) - mean) * scale;
            if (HAS(weight))
                values *= i == own    ? own_weights
                          : i == next ? next_weights
                                      : get_pack(weights, i * PACK, length, 0);
            if (HAS(bias)) values += get_pack(biases, i * PACK, length, 0);
            put_pack(to, i * PACK, length, values);
        }
    }
}
