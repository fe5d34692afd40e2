// Writes outputs of 16 bits from NVIDIA's accumulators. A lane's own pairs would fill half a sector
// at a time, so each quad first exchanges them, and a lane writes 16 bytes. The contract is in
// store_runs.cl.
//
// Takes: D_LENGTH, D_TYPE, OWN_COLS, OWN_ROWS
// Gives: store_rows()

// Word i of lane j changes places with word j of lane i. A choice by `?:` would become an indexed
// load, and move the words to memory.
INLINE void transpose_in_quad(uint *words, uint item) {
    enum { FIRST = 0x3210, SECOND = 0x7654 };
    FOR_EACH (round, 2)
        FOR_EACH (i, QUAD) {
            const int apart = 1 << round;
            if (i & apart) continue;
            uint choice = item & apart ? SECOND : FIRST;
            uint sent = pick_bytes(words[i + apart], words[i], choice);
            uint got = as_uint(from_lane_apart(as_float(sent), apart));
            words[i] = pick_bytes(words[i], got, choice);
            words[i + apart] = pick_bytes(got, words[i + apart], choice);
        }
}

INLINE void store_rows(const Call *call, const Work *work, const Softmax *softmax, Sums sums,
                       uint item) {
    enum { RUN = COL_RUN * QUAD };
    FOR_EACH (r, OWN_ROWS) {
        int row = work->row + own_row(item, r);
        bool is_inside = row < call->rows;
        Ending ending = end_row(call, work, row, softmax[r], is_inside && leads_row(item));
        global uchar *line = d_address(call, d_offset(call, &ending.row) + item % QUAD * RUN);
        FOR_EVERY (c, OWN_COLS, RUN) {
            float values[RUN];
            Bits bits = no_bits();
            FOR_EACH (i, RUN) values[i] = c + i < OWN_COLS ? sums[r][c + i] * ending.factor : 0;
            FOR_EACH (i, RUN) CONCAT(encode_, D_TYPE)(&bits, i, values, RUN);
            transpose_in_quad(bits.word, item);
            // As in write_outputs(), a row without keys may hold NaN.
            uint4 words = ending.factor == 0 ? (uint4)0 : words_from(&bits, 0);
            if (is_inside && c * QUAD + item % QUAD * RUN < D_LENGTH)
                store_global(line + c * QUAD * sizeof(ushort), PIECE_BYTES, words);
        }
    }
}
