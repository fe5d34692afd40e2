// From a fetched piece to its values, with any scales that change within a head.
//
// Takes: LINE_PIECE, THIS_LENGTH, THIS_SCALES_ELEMENTS
// Gives: this_expand(), this_read()

INLINE void this_expand(const Call *call, const Place *at, int col, const this_Piece *piece,
                        float *values) {
    FOR_EACH (i, LINE_PIECE) values[i] = this_decode(piece, i);
#if THIS_SCALES_ELEMENTS
    if (!at->is_inside || col >= THIS_LENGTH) return;
    if (call->this_scale_tensor.col == 0) {
        float scale = this_scale_value_at(call, at, 0);
        FOR_EACH (i, LINE_PIECE) values[i] *= scale;
        return;
    }
    FOR_EACH (i, LINE_PIECE)
        values[i] *= this_scale_value_at(call, at, min(col + i, THIS_LENGTH - 1));
#endif
}

INLINE void this_read(const Call *call, const Place *at, int col, float *values) {
    this_Piece piece;
    this_fetch(&piece, call, at, col);
    this_expand(call, at, col, &piece, values);
}
