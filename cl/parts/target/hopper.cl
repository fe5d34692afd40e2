// Hopper's mbarriers, which lie in local memory, and the tensor maps that describe a matrix to TMA.
//
// Takes:
//   TMA_LINE_BYTES    a line of a tile that TMA has swizzled
//   VALUES_IN_PTX     the PTX name of the argument struct; defined only if it holds tensor maps
//   MAP_ADDRESS_UNIT  the stride, in bytes, of a map's third dimension
// Gives: SWIZZLE_LINES, barrier_init(), barrier_arrive(), barrier_arrive_expecting(),
// barrier_arrive_after_copies(), barrier_await(), publish_local_writes(), map_address(),
// prefetch_map(), map_coordinates(), EVICT_NORMAL, EVICT_FIRST, is_elected()

INLINE void barrier_init(uint barrier, int arrivals) {
    PTX("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void barrier_arrive(uint barrier) {
    PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Arrives, and makes the barrier wait for that many bytes from TMA too.
INLINE void barrier_arrive_expecting(uint barrier, int bytes) {
    PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
        : "memory");
}

// Arrives once this work-item's asynchronous copies have landed.
INLINE void barrier_arrive_after_copies(uint barrier) {
    PTX("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

INLINE void barrier_await(uint barrier, int parity) {
    PTX("{.reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
        " @!done bra again;}" ::"r"(barrier),
        "r"(parity)
        : "memory");
}

// True in one lane of a whole warp, always the same. Unlike a test of the lane's number, it tells
// ptxas that an instruction which takes the warp's uniform registers needs no loop over the lanes.
INLINE bool is_elected(void) {
    uint elected;
    PTX("{.reg .pred one; elect.sync _|one, 0xffffffff; selp.u32 %0, 1, 0, one;}" : "=r"(elected));
    return elected;
}

// Makes ordinary writes to local memory visible to TMA and to wgmma.
INLINE void publish_local_writes(void) { PTX("fence.proxy.async.shared::cta;" ::: "memory"); }

// The policies for the cache that createpolicy would give.
#define EVICT_NORMAL 0x1000000000000000UL
#define EVICT_FIRST 0x12F0000000000000UL

// TMA's swizzle pattern repeats after this many lines.
enum { SWIZZLE_LINES = TMA_LINE_BYTES / PIECE_BYTES };

#ifdef VALUES_IN_PTX
// The maps lie in the kernel's argument struct, and `map` is an offset into it. This takes PTX,
// because a pointer in OpenCL C would point to a private copy of the struct.
INLINE ulong map_address(int map) {
    ulong values;
    __asm__(SM90A("mov.u64 %0, " VALUES_IN_PTX "; cvta.param.u64 %0, %0;") : "=l"(values));
    return values + map;
}

INLINE void prefetch_map(int map) { PTX("prefetch.tensormap [%0];" ::"l"(map_address(map))); }

// The host cannot know a buffer's address, so a map describes a matrix at address 0. Two more
// coordinates, in units of 16 bytes and of 4 GiB, move it to where it really is. One map therefore
// serves any buffer, and each matrix of a batch.
INLINE uint2 map_coordinates(const global uchar *matrix) {
    return (uint2)((uint)(ulong)matrix / MAP_ADDRESS_UNIT, (ulong)matrix >> 32);
}
#endif
