// Adds to each row the bias of its expert, if it has one.

kernel void add_id(TENSOR(out), TENSOR(in), TENSOR(biases), TENSOR(ids)) {
    EACH_ROW(row, rows_of(out)) {
        Place at = place_of(row, out);
        ulong expert = get_index(ROW(ids, place_at(at.i2, 0, 0)), at.i1);
        bool has_bias = expert < biases.size1;
        Row to = ROW(out, at), from = ROW(in, at);
        Row bias = ROW(biases, place_at(has_bias ? expert : 0, 0, 0));
        EACH_COLUMN(i, out.size0) put(to, i, get(from, i) + (has_bias ? get(bias, i) : 0));
    }
}
