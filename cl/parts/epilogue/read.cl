// Reads a tensor that takes part in finishing a run of results. Its vectors are THIS_VECTOR long.

INLINE void this_read_run(const Call *call, Place place, bool wanted, real *values) {
    // A tensor as large as D may be D itself, so no place is read that another work-item writes.
    int row = THIS_MAY_BE_D ? place.row : min(place.row, call->m.length - 1);
    FOR_EVERY (i, ACC_RUN, THIS_VECTOR) {
        int col = THIS_MAY_BE_D ? place.col + i : min(place.col + i, call->n.length - THIS_VECTOR);
        bool inside =
            !THIS_MAY_BE_D || (place.row < call->m.length && place.col + i < call->n.length);
        Bits bits = this_load_if(call, wanted && inside, this_offset(call, place.batch, row, col),
                                 THIS_VECTOR);
        FOR_EACH (e, THIS_VECTOR) values[i + e] = CONCAT(decode_, THIS_TYPE)(&bits, e);
    }
}
