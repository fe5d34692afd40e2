// One work-item for each element of D. It takes every valid problem on any OpenCL 1.2 device.
//
// Takes: ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LONG_SUM, PASSES, PHASES, RAGGED_M, RAGGED_N,
// TILE_K
// Gives: clgemm_main()

INLINE acc_t add_products(const Call *call, Place place, int first, int end) {
    a_Part a_row = a_row_part(call, place.batch, place.row);
    b_Part b_row = b_row_part(call, place.batch, place.col);
    acc_t sum = 0;
    for (int k = first; k < end; k++) {
        Bits a = a_operands_at(call, place.batch, a_row, a_k_part(call, k));
        Bits b = b_operands_at(call, place.batch, b_row, b_k_part(call, k));
        sum = multiply_add(get_operand(&a, 0), get_operand(&b, 0), sum);
    }
    return sum;
}

// A long sum goes in chunks, as in schedule/chunks.cl.
INLINE sum_t add_chunks(const Call *call, Place place) {
    if (!LONG_SUM) return add_products(call, place, 0, call->k.length);
    sum_t total = 0, excess = 0;
    for (int k = 0, depth; k < call->k.length; k += depth) {
        depth = min(call->schedule.chunk * TILE_K, call->k.length - k);
        ADD_COMPENSATED(sum_t, total, excess, add_products(call, place, k, k + depth));
    }
    return total;
}

// Finds a grouped product's matrix. False for a row after the last group.
INLINE bool find_group(const Call *call, Place *place) {
#if RAGGED_M || RAGGED_N
    int row = RAGGED_M ? place->row : place->col;
    place->batch = last_group_from(call, (Divisor){1, 0, 0}, 0, row);
    return row < group_start(call, place->batch + 1);
#else
    return true;
#endif
}

INLINE void compute(const Call *call, Place place) {
    sum_t sum;
    real value;
#if PASSES > 1
    int first = place.batch * PASSES;
    NO_UNROLL
    for (int pass = 0; pass < PASSES; pass++) {
        place.batch = first + pass;
        sum = add_chunks(call, place);
        gate_run(call, place, &sum, &value);
    }
#else
    sum = add_chunks(call, place);
#endif
    finish_run(call, place, &sum, &value);
    write_run(call, place, &value);
}

kernel void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    ADD_UP_ROWS(&call);
    ulong matrices = RAGGED_M || RAGGED_N ? 1 : call.batch.length / PASSES;
    ulong elements = matrices * call.m.length * call.n.length;
    ulong first = (ulong)group_index(&call) * ITEMS + get_local_id(0);
    for (ulong at = first; at < elements * PHASES; at += (ulong)group_count(&call) * ITEMS) {
        ulong line = at / call.n.length;
        ulong matrix = line / call.m.length;
        enter_phase(&call, matrix / call.batch.length);
        Place place = {PHASES > 1 ? matrix % call.batch.length : matrix, line % call.m.length,
                       at % call.n.length};
        if (find_group(&call, &place)) compute(&call, place);
    }
    if (HAS_ROW_SUMS) closing_barrier();
}
