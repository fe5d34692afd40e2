// Row i of `in` goes to row indices[i] of `out`, or without indices to row i. It is quantised if
// `out` is. A row whose index is out of range is dropped.

INLINE void quantise(Row to, Row from, ulong block) {
    global uchar *stored = block_at(to, block), *codes = stored + SCALE_BYTES;
    ulong first = block * BLOCK;
    float extreme = 0;
    for (uint i = 0; i < BLOCK; i++) {
        float value = get(from, first + i);
        if (fabs(value) > fabs(extreme)) extreme = value;
    }
    // In q4_0 the extreme takes the code -8, which has no positive twin.
    float scale = to.type == q8_0 ? fabs(extreme) / 127 : extreme / -8;
    float inverse = scale != 0 ? 1 / scale : 0;
    vstore_half_rte(scale, 0, (global half *)stored);
    if (to.type == q8_0) {
        for (uint i = 0; i < BLOCK; i++) codes[i] = (int)round(get(from, first + i) * inverse);
        return;
    }
    for (uint i = 0; i < BLOCK / 2; i++) {
        int low = get(from, first + i) * inverse + 8.5f;
        int high = get(from, first + i + BLOCK / 2) * inverse + 8.5f;
        codes[i] = min(low, 15) | min(high, 15) << 4;
    }
}

kernel void set_rows(TENSOR(out), TENSOR(in), TENSOR(indices)) {
    EACH_ROW(row, rows_of(in)) {
        Place at = place_of(row, in);
        ulong index = at.i1;
        if (HAS(indices))
            index = get_index(REPEATED_ROW(indices, place_at(at.i2, at.i3, 0)), at.i1);
        if (index >= out.size1) continue;
        Row to = ROW(out, place_at(index, at.i2, at.i3)), from = ROW(in, at);
        if (to.type == q8_0 || to.type == q4_0) {
            EACH_COLUMN(block, in.size0 / BLOCK) quantise(to, from, block);
        } else {
            EACH_COLUMN(i, in.size0) move(to, i, from, i);
        }
    }
}
