// The groups of a grouped product, whose ends are an index tensor.
//
// Takes: nothing
// Gives: group_start(), last_group_from()

// The start of the group after the last is the end of them all.
INLINE int group_start(const Call *call, int group) {
    return group == 0 ? 0 : clamp(row_ends_at(call, group - 1), 0, call->row_ends_tensor.limit);
}

// The last group for which start / tile + spare * group is at most `position`. That grows from
// group to group, so a binary search finds it. Ends that decrease give some group, and no more
// harm.
INLINE int last_group_from(const Call *call, Divisor tile, int spare, int position) {
    int low = 0;
    for (int high = call->row_ends_tensor.count - 1; low < high;) {
        int middle = high - (high - low) / 2;
        bool is_early = quotient(group_start(call, middle), tile) + spare * middle <= position;
        low = is_early ? middle : low;
        high = is_early ? high : middle - 1;
    }
    return low;
}
