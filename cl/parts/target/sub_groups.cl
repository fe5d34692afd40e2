// Adds up a value among neighbouring work-items without local memory, as far as the device can:
//   uint width = summed_width(most)      a power of two, up to the constant `most`
//   sum_across(x, width, most)           every work-item gets the sum over its `width` neighbours
// OpenCL does not promise that a sub-group holds neighbours, but the self-check would show
// otherwise.
//
// Takes:
//   HAS_SHUFFLES, HAS_SUB_GROUPS  whether it has cl_khr_subgroup_shuffle, and cl_khr_subgroups
// Gives: summed_width(), sum_across()

#if HAS_SHUFFLES
INLINE uint summed_width(uint most) {
    uint size = get_max_sub_group_size();
    return size & (size - 1) ? 1 : min(size, most);
}

// No call is conditional: PoCL makes a barrier of each, and takes exponential time over such
// barriers.
INLINE acc_t sum_across(acc_t x, uint width, uint most) {
    UNROLL
    for (uint apart = 1; apart < most; apart *= 2) {
        acc_t other = sub_group_shuffle_xor(x, apart & (width - 1));
        x += apart < width ? other : 0;
    }
    return x;
}
#elif HAS_SUB_GROUPS
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

INLINE uint summed_width(uint most) {
    uint size = get_max_sub_group_size();
    return most % size ? 1 : size;
}

INLINE acc_t sum_across(acc_t x, uint width, uint most) {
    acc_t sum = sub_group_reduce_add(x);
    return width > 1 ? sum : x;
}
#else
INLINE uint summed_width(uint most) { return 1; }
INLINE acc_t sum_across(acc_t x, uint width, uint most) { return x; }
#endif
