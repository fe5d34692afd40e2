// How a sub-group of an Intel GPU holds one block of 8 rows by LANES columns. Each lane has one
// column of the accumulators, and one of B. The rows of A lie end to end, and are dealt out to the
// lanes in units of 16 or 32 bits. dpas.cl or xe_fma.cl adds multiply_block(acc, &a, &b).
//
// Takes: ACC_ROWS, ACC_RUNS, ITEMS, LANES, MMA_K, OPERAND_BITS
//   XE_BLOCK_ROWS, XE_BLOCK_BYTES  a block's rows of A, and its bytes along k
//   A_UNIT_OPERANDS, B_UNIT_OPERANDS  the operands in one unit
// Gives: KERNEL_ATTRIBUTES, UNROLLS_LONG_LOOPS, OWN_WARP, OWN_LANE, OWN_ITEM, a_unit, b_unit,
// A_BLOCK_ROWS, A_BLOCKS, A_UNITS, B_BLOCK_ROWS, B_BLOCKS, B_UNITS, K_BLOCKS, a_Fragment,
// b_Fragment, a_unit_row(), a_unit_k(), b_unit_row(), b_unit_k(), acc_row(), acc_col(), acc_index()

#define KERNEL_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(LANES)))
#define UNROLLS_LONG_LOOPS 0 // Intel's compilers of 2022 leave them rolled
// The broadcast tells the compiler that all lanes have the same value, so it keeps one copy of each
// address. Compilers also do not hoist it, so values that depend on it take no registers earlier.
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
STATIC_ASSERT(units_of_b_are_words, sizeof(b_unit) == B_UNIT_OPERANDS * OPERAND_BYTES);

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
