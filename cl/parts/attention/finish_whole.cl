// How a method hands in a row, for each `row` below call->rows:
//   Ending ending = end_row(call, work, row, softmax, leads);     see close_softmax()
//   store_sums(call, &ending, col, sums, count);                  see write_outputs()
// This variant has seen all of the row's keys, and writes the outputs.
//
// Takes: nothing
// Gives: Ending, end_row(), store_sums()

typedef struct {
    Place row;
    float factor;
} Ending;

INLINE Ending end_row(const Call *call, const Work *work, int row, Softmax softmax, bool leads) {
    Ending ending;
    ending.row = row_place(call, work, row);
    ending.factor = close_softmax(call, &ending.row, softmax, leads);
    return ending;
}

INLINE void store_sums(const Call *call, const Ending *ending, int col, const float *sums,
                       int count) {
    write_outputs(call, &ending->row, col, sums, count, ending->factor);
}
