// The sum of each row, divided by p. A work-group takes a row.

kernel void sum_rows(TENSOR(out), TENSOR(in), Scalars scalars) {
    local float shared[MOST_LANES];
    EACH_ROW(row, rows_of(in)) {
        Place at = place_of(row, in);
        Row from = ROW(in, at);
        float sum = 0;
        EACH_COLUMN(i, in.size0) sum += get(from, i);
        sum = group_sum(sum, shared);
        if (get_local_id(0) == 0) put(ROW(out, at), 0, sum / scalars.p);
    }
}
