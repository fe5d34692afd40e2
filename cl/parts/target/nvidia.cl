// The target for NVIDIA's driver, which accepts inline PTX. The contract is in portable.cl, and
// that of dot4() in dot.cl.
//
// Takes: ASYNC_COPIES, A_SIGNED, B_SIGNED, GENERATION
// Gives: PTX, SM90A, COMPARISONS_KEEP_NAN, FIXED_GROUP_SIZE, WARP, BLOCK_ROWS, BLOCK_COLS, QUAD,
// LANE_ACCUMULATORS, WIDENS_E4M3, AWAIT_COPIES, shared_address(), sync_warp(), from_first_lane(),
// half_to_float(), to_f16_pair(), to_bf16_pair(), widen_e4m3(), quick_exp2(), quick_reciprocal(),
// pick_bytes(), dot4(), add_atomically(), load_once(), issue_loads(), copy_piece(),
// copy_part_of_piece(), copy_word(), commit_copies()

#define PTX __asm__ volatile
// For an instruction that needs sm_90a. The driver targets plain sm_90, so the line stays a PTX
// comment until the host retargets the binary.
#define SM90A(line) "//@" line "\n"

#define COMPARISONS_KEEP_NAN

// Empty, because with a required size ptxas would ignore the build option that limits registers.
#define FIXED_GROUP_SIZE

enum { WARP = 32 };

// A tensor core's block of accumulators, in one warp. Four adjacent lanes, a quad, share its rows.
enum {
    BLOCK_ROWS = 16,
    BLOCK_COLS = 8,
    QUAD = 4,
    LANE_ACCUMULATORS = BLOCK_ROWS * BLOCK_COLS / WARP
};

INLINE uint shared_address(const local void *pointer) { return (uint)(ulong)pointer; }
INLINE void sync_warp(void) { PTX("bar.warp.sync 0xffffffff;" ::: "memory"); }

INLINE uint from_first_lane(uint value) {
    PTX("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(value)::"memory");
    return value;
}

INLINE float half_to_float(uint code) {
    float value;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((ushort)code));
    return value;
}

#if GENERATION >= 80
INLINE uint to_f16_pair(float low, float high) {
    uint pair;
    __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
    return pair;
}

INLINE uint to_bf16_pair(float low, float high) {
    uint pair;
    __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
    return pair;
}
#else
INLINE uint to_f16_pair(float low, float high) {
    uint pair;
    __asm__("{.reg .b16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h};}"
            : "=r"(pair)
            : "f"(low), "f"(high));
    return pair;
}

INLINE uint to_bf16_pair(float low, float high) {
    uint2 bits = as_uint2((float2)(low, high));
    uint2 codes = select((bits + BF16_BELOW_HALF_ULP + (bits >> 16 & 1)) >> 16, (uint2)BF16_NAN,
                         isnan(as_float2(bits)));
    return codes.x | codes.y << 16;
}
#endif

#if GENERATION >= 90
#define WIDENS_E4M3
// From two codes of e4m3 to two of f16.
INLINE uint widen_e4m3(uint codes) {
    uint pair;
    __asm__("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((ushort)codes));
    return pair;
}
#endif

INLINE float quick_exp2(float x) {
    __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

INLINE float quick_reciprocal(float x) {
    __asm__("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// Each hexadecimal digit of `choice` names a byte: 0 to 3 of `a`, or 4 to 7 of `b`.
INLINE uint pick_bytes(uint a, uint b, uint choice) {
    __asm__("prmt.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(choice));
    return a;
}

INLINE int dot4(uint a, uint b, int sum) {
    if (A_SIGNED && B_SIGNED) __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    if (A_SIGNED && !B_SIGNED) __asm__("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    if (!A_SIGNED && B_SIGNED) __asm__("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    if (!A_SIGNED && !B_SIGNED)
        __asm__("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

INLINE void add_atomically(global float *address, float value) {
    PTX("red.global.add.f32 [%0], %1;" ::"l"(address), "f"(value) : "memory");
}

// This load bypasses L1, which is kept for data that is read again. L2 fetches 256 bytes at a time.
INLINE Bits load_once(const global uchar *from, int bytes) {
#if GENERATION >= 80
    Bits bits = no_bits();
    if (bytes < 16) return load_global(from, bytes);
    PTX("ld.global.nc.L1::no_allocate.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(bits.word[0]), "=r"(bits.word[1]), "=r"(bits.word[2]), "=r"(bits.word[3])
        : "l"(from));
    return bits;
#else
    return load_global(from, bytes);
#endif
}

// pmevent only signals a profiler, but ptxas moves no load past it.
INLINE void issue_loads(void) { PTX("pmevent 0;" ::: "memory"); }

#if ASYNC_COPIES
// Starts a cp.async of 16 bytes. Unless `inside`, it reads nothing and writes zeros.
INLINE void copy_piece(uint to, const global uchar *from, bool inside) {
    PTX("{.reg .pred outside; setp.eq.u32 outside, %2, 0;"
        " cp.async.cg.shared.global.L2::128B [%0], [%1], 16, outside;}" ::"r"(to),
        "l"(from), "r"((uint)inside));
}

// Reads the first `bytes` of a piece, and writes zeros for the rest.
INLINE void copy_part_of_piece(uint to, const global uchar *from, uint bytes) {
    PTX("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes));
}

// Reads the first `bytes` of a word, and writes zeros for the rest.
INLINE void copy_word(uint to, const global uchar *from, uint bytes) {
    PTX("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(bytes));
}

INLINE void commit_copies(void) { PTX("cp.async.commit_group;" ::: "memory"); }
#define AWAIT_COPIES(n) PTX("cp.async.wait_group %0;" ::"n"(n) : "memory")
#else
INLINE void commit_copies(void) {}
#define AWAIT_COPIES(n)
#endif
