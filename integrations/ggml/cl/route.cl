// Sorts the slots of ids (used, tokens) by expert, for a grouped product. Each sorted slot gets the
// row that it reads, of (in_rows, tokens), and the row that it writes. A work-group takes an
// expert, and one more takes the slots that have none, whose rows of `out` it clears.

INLINE uint expert_of(Row ids_of_token, uint slot, uint experts) {
    return min((uint)get_int(ids_of_token, slot), experts);
}

// The sum of `value` over the work-items before this one.
INLINE uint sum_before(uint value, local uint *shared) {
    uint sum = 0;
#if !SERIAL
    shared[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint lane = 0; lane < get_local_id(0); lane++) sum += shared[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return sum;
}

kernel void route(TENSOR(ends), TENSOR(reads), TENSOR(writes), TENSOR(out), TENSOR(ids),
                  uint in_rows) {
    local float sums[MOST_LANES];
    local uint counts[MOST_LANES];
    Place origin = place_at(0, 0, 0);
    uint experts = ends.size0, used = ids.size0, lane = get_local_id(0), lanes = get_local_size(0);
    uint share = (ids.size1 + lanes - 1) / lanes;
    uint first = lane * share, end = min(first + share, ids.size1);
    EACH_ROW(expert, experts + 1) {
        uint lower = 0, own = 0;
        for (uint token = first; token < end; token++)
            for (uint slot = 0; slot < used; slot++) {
                uint other = expert_of(ROW(ids, place_at(token, 0, 0)), slot, experts);
                lower += other < expert;
                own += other == expert;
            }
        uint next = (uint)group_sum(lower, sums) + sum_before(own, counts);
        for (uint token = first; token < end; token++)
            for (uint slot = 0; slot < used; slot++) {
                if (expert_of(ROW(ids, place_at(token, 0, 0)), slot, experts) != expert) continue;
                put_int(ROW(reads, origin), next, token * in_rows + slot % in_rows);
                put_int(ROW(writes, origin), next++, token * used + slot);
                if (expert < experts) continue;
                for (uint i = 0; i < out.size0; i++) put(ROW(out, place_at(slot, token, 0)), i, 0);
            }
        if (lane == lanes - 1 && expert < experts) put_int(ROW(ends, origin), expert, next);
    }
}
