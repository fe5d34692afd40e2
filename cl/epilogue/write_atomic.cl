// Adds a run of values to a D that an earlier step has prepared. The contract is in write.cl.

INLINE void write_run(const Call *call, Place place, const real *values) {
    FOR_EACH (i, ACC_RUN) {
        if (place.row >= call->m.length || place.col + i >= call->n.length) continue;
        add_atomically(
            (global float *)d_address(call, d_offset(call, place.batch, place.row, place.col + i)),
            values[i]);
    }
}
