// Decodes the scales, or the zero points, of some groups along k in LANES columns of B.
//
// Takes: BLOCK_DEPTH, B_SHARING_LANES, LANES, THIS_TYPE
//   THIS_FOLLOWS_GROUPS   whether each group has its own, and they are adjacent in memory
//   THIS_FOLLOWS_COLUMNS  likewise for each column
// Gives: this_List, this_listed(), this_list()

// A block may start and end inside a group.
enum { THIS_MOST_GROUPS = BLOCK_DEPTH / B_SHARING_LANES + 2 };

typedef struct {
    wide_t values[LANES * THIS_MOST_GROUPS];
} this_List;

INLINE wide_t *this_listed(this_List *list, int column, int group) {
    return list->values +
           (THIS_FOLLOWS_COLUMNS ? group * LANES + column : column * THIS_MOST_GROUPS + group);
}

INLINE void this_list_vector(const Call *call, int batch, int col, int group, wide_t *to) {
    offset_t offset = this_offset(call, batch, col, group * B_SHARING_LANES);
    fetch_ahead((size_t)this_address(call, offset) + CACHE_LINE_BYTES);
    LANES_AT(private, wide_t, to) = DECODE_VECTOR(THIS_TYPE, call->this_tensor.data, offset);
}

INLINE void this_list(const Call *call, int batch, int col, int first, int count, this_List *list) {
    int cols = min(call->n.length - col, LANES);
    if (THIS_FOLLOWS_COLUMNS && cols == LANES) {
        ROLLED
        for (int g = 0; g < count; g++)
            this_list_vector(call, batch, col, first + g, this_listed(list, 0, g));
        return;
    }
    ROLLED
    for (int c = 0; c < cols; c++) {
        int g = 0;
        ROLLED
        for (; THIS_FOLLOWS_GROUPS && !THIS_FOLLOWS_COLUMNS && g + LANES <= count; g += LANES)
            this_list_vector(call, batch, col + c, first + g, this_listed(list, c, g));
        ROLLED
        for (; g < count; g++) {
            offset_t offset = this_offset(call, batch, col + c, (first + g) * B_SHARING_LANES);
            Bits bits = this_load_if(call, true, offset, 1);
            *this_listed(list, c, g) = CONCAT(decode_, THIS_TYPE)(&bits, 0);
        }
    }
}
