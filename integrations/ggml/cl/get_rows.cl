// Row i of `out` is row indices[i] of `in`. An index that is out of range leaves its row unwritten.

kernel void get_rows(TENSOR(out), TENSOR(in), TENSOR(indices)) {
    EACH_ROW(row, rows_of(out)) {
        Place at = place_of(row, out);
        ulong index = get_index(ROW(indices, place_at(at.i2, at.i3, 0)), at.i1);
        if (index >= in.size1) continue;
        Row to = ROW(out, at), from = ROW(in, place_at(index, at.i2, at.i3));
        EACH_COLUMN(i, out.size0) move(to, i, from, i);
    }
}
