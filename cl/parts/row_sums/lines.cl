// The sums along k of an input's rows, which the product's own work-groups work out before their
// tiles. They read the stored elements again, since operands may have been rounded.
//
// A task is a block of rows and a part of k. In a work-group, `ways` work-items share each row and
// take turns along k. If k has several parts, split-K's reduction kernel adds them up.
//
// Takes: HAS_THIS_SCALE, HAS_THIS_ZERO, ITEMS, LOCAL_BYTES, THIS_HAS_MIN, THIS_IS_A, THIS_ROW_AXIS,
// THIS_SCALE_TYPE, THIS_SUMS_BATCH_DIMS, THIS_SUMS_BITS, THIS_SUMS_TYPE, THIS_TYPE, THIS_ZERO_TYPE
//   THIS_SUMS_ACC_TYPE      the type in which they are added
//   THIS_SUMS_ARE_INTEGERS  whether that is an integer, so that nothing rounds
//   THIS_SUMS_ARE_S32       whether they are stored as s32
//   THIS_SUMS_READ_LENGTH, THIS_SUMS_READ_ALONG_K  the elements in a load, and whether they lie
//                           along k
// Gives: this_add_up(), this_reduce_row_sums()

// The rows that one work-item adds up.
enum { THIS_ITEM_ROWS = THIS_SUMS_READ_ALONG_K ? 1 : THIS_SUMS_READ_LENGTH };
STATIC_ASSERT(this_row_sums_fit_in_local_memory,
              LOCAL_BYTES >= ITEMS * THIS_ITEM_ROWS * sizeof(THIS_SUMS_ACC_TYPE));

// A vector has one scale and one zero point.
INLINE void this_add_vector(const Call *call, int batch, int row, int k,
                            THIS_SUMS_ACC_TYPE *totals) {
    Bits elements =
        this_load_if(call, true, this_offset(call, batch, row, k), THIS_SUMS_READ_LENGTH);
    FOR_EACH (e, THIS_SUMS_READ_LENGTH) {
        THIS_SUMS_ACC_TYPE value = CONCAT(decode_, THIS_TYPE)(&elements, e);
#if HAS_THIS_ZERO
        Bits zero = this_zero_load_if(call, true, this_zero_offset(call, batch, row, k), 1);
        if (!THIS_HAS_MIN) value -= CONCAT(decode_, THIS_ZERO_TYPE)(&zero, 0);
#endif
#if HAS_THIS_SCALE
        Bits scale = this_scale_load_if(call, true, this_scale_offset(call, batch, row, k), 1);
        value *= CONCAT(decode_, THIS_SCALE_TYPE)(&scale, 0);
#endif
#if THIS_HAS_MIN
        value += CONCAT(decode_, THIS_ZERO_TYPE)(&zero, 0);
#endif
        totals[e] += value;
    }
}

INLINE void this_add_chunk(const Call *call, int batch, int row, uint k, uint end, uint stride,
                           THIS_SUMS_ACC_TYPE *totals) {
    enum { TOGETHER = 8 }; // loads in flight
    FOR_EACH (e, THIS_SUMS_READ_LENGTH) totals[e] = 0;
    for (; k + (TOGETHER - 1) * stride < end; k += TOGETHER * stride)
        FOR_EACH (i, TOGETHER) this_add_vector(call, batch, row, k + i * stride, totals);
    for (; k < end; k += stride) this_add_vector(call, batch, row, k, totals);
    FOR_EACH (e, THIS_SUMS_READ_LENGTH - THIS_ITEM_ROWS) totals[0] += totals[e + 1];
}

// Floating-point sums are added in chunks, as in schedule/chunks.cl.
INLINE void this_add_range(const Call *call, int batch, int row, uint k, uint end, uint stride,
                           THIS_SUMS_ACC_TYPE *totals) {
    enum { CHUNK_LOADS = 256 };
    if (THIS_SUMS_ARE_INTEGERS) {
        this_add_chunk(call, batch, row, k, end, stride, totals);
        return;
    }
    THIS_SUMS_ACC_TYPE excess[THIS_ITEM_ROWS], chunk[THIS_SUMS_READ_LENGTH];
    FOR_EACH (e, THIS_ITEM_ROWS) excess[e] = 0;
    NO_UNROLL
    for (; k < end; k += CHUNK_LOADS * stride) {
        this_add_chunk(call, batch, row, k, min(k + CHUNK_LOADS * stride, end), stride, chunk);
        FOR_EACH (e, THIS_ITEM_ROWS)
            ADD_COMPENSATED(THIS_SUMS_ACC_TYPE, totals[e], excess[e], chunk[e]);
    }
}

// Whether this matrix of the batch repeats an earlier one. A broadcast input has only one set of
// sums.
INLINE bool this_is_repeat(const Call *call, int batch) {
    if (THIS_SUMS_BATCH_DIMS < 2) return THIS_SUMS_BATCH_DIMS == 0 && batch > 0;
    Digits digits = axis_digits(&call->batch, THIS_SUMS_BATCH_DIMS, batch);
    bool is_repeat = false;
    FOR_EACH (d, THIS_SUMS_BATCH_DIMS)
        is_repeat |= digits.of[d] > 0 && call->this_sums_tensor.batch[d] == 0;
    return is_repeat;
}

INLINE void this_write_total(const Call *call, int batch, int row, THIS_SUMS_ACC_TYPE total) {
    real value = total;
    Bits bits = no_bits();
    CONCAT(encode_, THIS_SUMS_TYPE)(&bits, 0, &value, 1);
    // A `real` may have too few digits for an s32.
    if (THIS_SUMS_ARE_S32 && THIS_SUMS_ARE_INTEGERS) bits.word[0] = saturated(total);
    offset_t offset = this_sums_offset(call, batch, row, 0);
    if (THIS_SUMS_BITS == 4)
        store_nibble(this_sums_address(call, offset), offset & 1, bits.word[0]);
    else
        store_global(this_sums_address(call, offset), THIS_SUMS_BITS / 8, words_from(&bits, 0));
}

INLINE global THIS_SUMS_ACC_TYPE *this_partial_total(const Call *call, int part, int batch,
                                                     int row) {
    return (global THIS_SUMS_ACC_TYPE *)call->this_row_sums.partials +
           ((long)part * call->batch.length + batch) * call->THIS_ROW_AXIS.length + row;
}

INLINE void this_add_up_block(const Call *call, int batch, uint first_row, int part,
                              local THIS_SUMS_ACC_TYPE *shared) {
    const RowSums *plan = &call->this_row_sums;
    uint item = get_local_id(0), lanes = ITEMS / plan->ways, rows = call->THIS_ROW_AXIS.length;
    uint way = THIS_SUMS_READ_ALONG_K ? item % plan->ways : item / lanes;
    uint lane = THIS_SUMS_READ_ALONG_K ? item / plan->ways : item % lanes;
    uint row = first_row + lane * THIS_ITEM_ROWS, start = part * plan->depth;
    uint turn = THIS_SUMS_READ_LENGTH / THIS_ITEM_ROWS, block = lanes * THIS_ITEM_ROWS;
    bool is_wanted = !this_is_repeat(call, batch), takes_part = item < lanes * plan->ways;
    THIS_SUMS_ACC_TYPE totals[THIS_SUMS_READ_LENGTH];
    FOR_EACH (e, THIS_SUMS_READ_LENGTH) totals[e] = 0;
    if (is_wanted && takes_part && row < rows)
        this_add_range(call, batch, row, start + way * turn,
                       min(start + plan->depth, (uint)call->k.length), plan->ways * turn, totals);
    FOR_EACH (e, THIS_ITEM_ROWS) {
        if (takes_part) shared[way * block + lane * THIS_ITEM_ROWS + e] = totals[e];
    }
    sync_group();
    for (uint at = item; is_wanted && at < block && first_row + at < rows; at += ITEMS) {
        THIS_SUMS_ACC_TYPE total = 0;
        for (int other = 0; other < plan->ways; other++) total += shared[other * block + at];
        if (plan->parts > 1)
            *this_partial_total(call, part, batch, first_row + at) = total;
        else
            this_write_total(call, batch, first_row + at, total);
    }
    sync_group();
}

// B's tasks start from the last work-group, which has the fewest of A's.
INLINE void this_add_up(const Call *call, local uchar *memory) {
    const RowSums *plan = &call->this_row_sums;
    uint block = ITEMS / plan->ways * THIS_ITEM_ROWS;
    uint blocks = (call->THIS_ROW_AXIS.length + block - 1) / block;
    ulong tasks = (ulong)(THIS_SUMS_BATCH_DIMS ? call->batch.length : 1) * plan->parts * blocks;
    uint group = THIS_IS_A ? group_index(call) : group_count(call) - 1 - group_index(call);
    for (ulong task = group; task < tasks; task += group_count(call)) {
        uint range = task / blocks;
        this_add_up_block(call, range / plan->parts, (task - (ulong)range * blocks) * block,
                          range % plan->parts, (local THIS_SUMS_ACC_TYPE *)memory);
    }
}

// The host splits k only where the rows are few, so their count fits in an int.
INLINE void this_reduce_row_sums(const Call *call) {
    int rows = call->THIS_ROW_AXIS.length, parts = call->this_row_sums.parts;
    for (int at = get_global_id(0); parts > 1 && at < call->batch.length * rows;
         at += get_global_size(0)) {
        if (this_is_repeat(call, at / rows)) continue;
        THIS_SUMS_ACC_TYPE total = 0;
        LOOP_HINT("unroll 16")
        for (int part = 0; part < parts; part++)
            total += *this_partial_total(call, part, at / rows, at % rows);
        this_write_total(call, at / rows, at % rows, total);
    }
}
