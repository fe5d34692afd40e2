// Reads, for a run of results, a tensor that the epilogue uses: C, the bias, a post-op's operand,
// or D's scale or zero point.
//
// Takes: ACC_RUN, THIS_TAILS, THIS_TYPE, THIS_VECTOR
//   THIS_MAY_BE_D  whether it is as large as D, and so may be the same buffer
// Gives: this_read_run()

INLINE void this_read_run(const Call *call, Place place, bool wanted, real *values) {
    // A place outside D is clamped to its edge. But if this tensor is D itself, another work-item
    // may be writing there, so the load is skipped instead.
    int row = THIS_MAY_BE_D ? place.row : min(place.row, call->m.length - 1);
    FOR_EVERY (i, ACC_RUN, THIS_VECTOR) {
#if THIS_TAILS
        Bits bits = this_load_within(call, wanted && row < call->m.length,
                                     this_offset(call, place.batch, row, place.col + i),
                                     call->n.length - place.col - i);
#else
        int col = THIS_MAY_BE_D ? place.col + i : min(place.col + i, call->n.length - THIS_VECTOR);
        bool inside =
            !THIS_MAY_BE_D || (place.row < call->m.length && place.col + i < call->n.length);
        Bits bits = this_load_if(call, wanted && inside, this_offset(call, place.batch, row, col),
                                 THIS_VECTOR);
#endif
        FOR_EACH (e, THIS_VECTOR) values[i + e] = CONCAT(decode_, THIS_TYPE)(&bits, e);
    }
}
