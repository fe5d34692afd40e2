// How a sub-group of an Intel GPU holds one block: 8 rows by LANES columns, over 32 bytes of k.
// Each lane has a column of the sums and of B. The rows of A lie end to end, and are dealt out to
// the lanes a unit at a time. An instruction part adds
//   multiply_block(sums, &a, &b)

#define KERNEL_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(LANES)))
#define UNROLLS_LONG_LOOPS 0 // the compilers of 2022 do not
// The broadcast shows every compiler that one copy of each address will do for all lanes. Nor does
// a compiler move it, so what follows from it holds no registers before that point.
#define OWN_WARP (sub_group_broadcast(get_sub_group_id(), 0) % (ITEMS / LANES))
#define OWN_LANE (get_sub_group_local_id() % LANES)
#define OWN_ITEM (OWN_WARP * LANES | OWN_LANE)

#if A_UNIT_OPERANDS * OPERAND_BITS == 16
typedef ushort a_unit;
#else
typedef uint a_unit;
#endif
typedef uint b_unit;

enum {
    A_BLOCK_ROWS = XE_BLOCK_ROWS,
    A_BLOCKS = ACC_ROWS / A_BLOCK_ROWS,
    A_ROW_UNITS = XE_BLOCK_BYTES / sizeof(a_unit),
    A_UNITS = A_BLOCK_ROWS * A_ROW_UNITS / LANES,
    B_BLOCK_ROWS = LANES,
    B_BLOCKS = ACC_RUNS,
    B_UNITS = XE_BLOCK_BYTES / sizeof(b_unit),
    K_BLOCKS = SLICE_K / MMA_K,
};
STATIC_ASSERT(units_of_b_are_words, B_UNIT_OPERANDS *OPERAND_BYTES == sizeof(b_unit));

typedef struct {
    a_unit unit[A_UNITS];
} a_Fragment;

typedef struct {
    b_unit unit[B_UNITS];
} b_Fragment;

// Where in its block a lane's unit `e` starts.
INLINE int a_unit_row(int e, uint lane) {
    return e * (LANES / A_ROW_UNITS) + (LANES > A_ROW_UNITS ? lane / A_ROW_UNITS : 0);
}
INLINE int a_unit_k(int e, uint lane) { return lane % A_ROW_UNITS * A_UNIT_OPERANDS; }
INLINE int b_unit_row(int e, uint lane) { return lane; }
INLINE int b_unit_k(int e, uint lane) { return e * B_UNIT_OPERANDS; }

INLINE int acc_row(uint item, int r) { return warp_row(item) + r; }
INLINE int acc_col(uint item, int run) { return warp_col(item) + run * LANES + item % LANES; }
INLINE int acc_index(int r, int run) { return run * ACC_ROWS + r; }
