// The kernels with which src/runtime/probe measures a GPU. They are a program by themselves.
//
// The host defines ROUND_FMAS, the multiply-adds of a work-item in a round, ITEM_LOADS, the
// vectors that it reads, and OVER_VULKAN. Each kernel stores only on a condition that never holds,
// so that the compiler must keep its work.

// Under Zink, only the first of these pragmas lets the driver fuse the multiply-adds.
#if OVER_VULKAN
#pragma clang fp contract(fast)
#else
#pragma OPENCL FP_CONTRACT ON
#endif

// Sixteen chains of multiply-adds, with which one work-group keeps a compute unit busy.
kernel void multiply(global uint4 *data, uint rounds) {
    float factor = 1 / (2.0f + rounds), addend = rounds;
    float16 x = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + get_local_id(0);
    for (uint i = 0; i < rounds; i++) {
#pragma unroll
        for (int j = 0; j < ROUND_FMAS / 16; j++) x = x * factor + addend;
    }
    float4 sum = x.lo.lo + x.lo.hi + x.hi.lo + x.hi.hi;
    if (sum.x + sum.y + sum.z + sum.w < 0) *data = 0;
}

// Each work-group has a block of the buffer, and the groups go round its `blocks`.
size_t place_of(uint blocks, int load) {
    return (get_group_id(0) % blocks * ITEM_LOADS + load) * get_local_size(0) + get_local_id(0);
}

// With odd numbers that look random, since some GPUs compress their memory.
kernel void fill(global uint4 *data, uint blocks) {
    const uint4 mixers = (uint4)(0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F);
    for (int i = 0; i < ITEM_LOADS; i++)
        data[place_of(blocks, i)] = (uint)place_of(blocks, i) * mixers | 1;
}

kernel void stream(global uint4 *data, uint blocks) {
    uint4 seen = 0;
#pragma unroll
    for (int i = 0; i < ITEM_LOADS; i++) seen |= data[place_of(blocks, i)];
    if ((seen.x | seen.y | seen.z | seen.w) == 0) *data = 0;
}
