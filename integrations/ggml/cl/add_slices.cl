// Sums `in` along dimension 1 with weights: the outputs of a token's experts.

kernel void add_slices(TENSOR(out), TENSOR(in), TENSOR(weights)) {
    EACH_ROW(token, out.size1) {
        Row to = ROW(out, place_at(token, 0, 0));
        EACH_COLUMN(i, out.size0) {
            float sum = 0;
            for (uint slice = 0; slice < in.size1; slice++) {
                Place at = place_at(slice, token, 0);
                sum += get(ROW(in, at), i) * get(ROW(weights, at), 0);
            }
            put(to, i, sum);
        }
    }
}
