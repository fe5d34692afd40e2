// The indices that sort each row, as many as `out` holds. Each element counts those that come
// before it, which for a router's short rows is quicker than the barriers of a sorting network.
//
// Takes: VARIANT, one of the following
enum { ASCENDING, DESCENDING };

// Unlike floats, keys are always ordered, so that every place gets an index even among NaNs.
INLINE int key_of(float value) {
    int bits = as_int(value), key = bits < 0 ? -(bits & INT_MAX) : bits;
    return VARIANT == ASCENDING ? key : -key;
}

kernel void argsort(TENSOR(out), TENSOR(in)) {
    EACH_ROW(row, rows_of(in)) {
        Place at = place_of(row, in);
        Row from = ROW(in, at);
        EACH_COLUMN(i, in.size0) {
            int key = key_of(get(from, i));
            uint rank = 0;
            for (uint j = 0; j < in.size0; j++) {
                int other = key_of(get(from, j));
                rank += (other < key) | ((other == key) & (j < i));
            }
            if (rank < out.size0) put_int(ROW(out, at), rank, i);
        }
    }
}
