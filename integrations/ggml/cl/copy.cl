// Copies and converts elements.
//
// Takes: VARIANT, one of the following
enum {
    SAME_SHAPE,
    REPEAT,  // broadcasts `in` over `out`
    RESHAPE, // keeps the order of the elements, in another shape
};

kernel void copy(TENSOR(out), TENSOR(in)) {
    EACH_ROW(row, rows_of(out)) {
        Place at = place_of(row, out);
        Row to = ROW(out, at);
        EACH_COLUMN(i, out.size0) {
            if (VARIANT == RESHAPE) {
                uint element = row * out.size0 + i;
                move(to, i, ROW(in, place_of(element / in.size0, in)), element % in.size0);
            } else if (VARIANT == REPEAT) {
                move(to, i, REPEATED_ROW(in, at), repeated(i, in.size0));
            } else {
                move(to, i, ROW(in, at), i);
            }
        }
    }
}
