// The products of one result, one at a time, for the slow paths that work a sum out again.
//
// Takes: GROUPS_ALONG_N, element_t
// Gives: Lines, lines_of(), product_at()

typedef struct {
    a_Part a;
    b_Part b;
} Lines;

INLINE Lines lines_of(const Call *call, int batch, int row, int col) {
    Lines lines = {a_row_part(call, batch, row), b_row_part(call, batch, col)};
    if (GROUPS_ALONG_N) lines.a.offset += group_of(call, col) * call->channel_stride;
    return lines;
}

INLINE element_t product_at(const Call *call, int batch, const Lines *lines, int k) {
    return a_element(call, batch, lines->a, k) * b_element(call, batch, lines->b, k);
}
