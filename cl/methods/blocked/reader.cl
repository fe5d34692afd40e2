// Reads a work-item's rows of one input from memory, in vectors along whichever axis is major:
//   this_start(&reader, call, work, item)
//   this_read(&reader, call, batch, k, turn, is_inside, factors)   those for k + turn
// `turn` counts from 0 through a k-step.
//
// Takes: ACC_ROWS, ACC_RUN, THIS_ALONG_K, THIS_IS_A, THIS_K_MAJOR, THIS_VECTOR
// Gives: this_Reader, this_start(), this_read()

enum {
    THIS_ROWS = THIS_IS_A ? ACC_ROWS : ACC_COLS,
    THIS_ALONG_K = THIS_K_MAJOR ? THIS_VECTOR : 1,
    THIS_ACROSS = THIS_K_MAJOR ? 1 : THIS_VECTOR,
    THIS_VECTORS = THIS_ROWS / THIS_ACROSS,
};

typedef struct {
    this_Part rows[THIS_VECTORS];
    this_Loaded loaded[THIS_VECTORS];
} this_Reader;

INLINE void this_start(this_Reader *reader, const Call *call, const Work *work, int item) {
    FOR_EVERY (r, THIS_ROWS, THIS_ACROSS) {
        int row = THIS_IS_A ? work->row + acc_row(item, r)
                            : work->col + acc_col(item, r / ACC_RUN) + r % ACC_RUN;
        reader->rows[r / THIS_ACROSS] = this_row_part(call, work->batch, row);
    }
}

// A vector along k is decoded in every turn, and the compiler keeps only the operand that is used.
INLINE void this_read_vector(this_Reader *reader, int v, const Call *call, int batch, int k,
                             int turn, bool is_inside, factor_t *factors) {
    if (turn % THIS_ALONG_K == 0)
        reader->loaded[v] = this_fetch_known(call, batch, reader->rows[v], k + turn, is_inside);
    Bits operands = this_operands(&reader->loaded[v], 0);
    FOR_EACH (i, THIS_ACROSS)
        factors[v * THIS_ACROSS + i] = factor_at(&operands, turn % THIS_ALONG_K + i);
}

INLINE void this_read(this_Reader *reader, const Call *call, int batch, int k, int turn,
                      bool is_inside, factor_t *factors) {
    WRITTEN_OUT(v, THIS_VECTORS,
                this_read_vector(reader, v, call, batch, k, turn, is_inside, factors));
}
