// The products of a forward or data pass (dgrad). The rows of an instruction are cells, and its k
// runs through their windows. The spread filter lies in local memory as fragments.
//
// Takes: B_K_MAJOR, CELL_OUTPUTS, CELL_WIDTH, ITEMS, PROMOTES_TO_INTEGERS, OWN_ROW_BLOCKS,
// TILE_GROUPS, TILE_K, TILE_N, WARP_GROUPS
//   EXACT_IN_F32  whether a whole sum of integers is, so that it needs no promotion
// Gives: FILTER_BYTES, PIECE_TABLE_ENTRIES, held_t, Sums, first_cell_of(), spread_filter(),
// multiply_patch()

enum {
    FRAGMENT_BYTES = 8, // of one lane, for a block of the filter
    FILTER_BLOCK_BYTES = WARP * FRAGMENT_BYTES,
    GROUP_FILTER_BYTES = WINDOW_BLOCKS * COL_BLOCKS * FILTER_BLOCK_BYTES,
    FILTER_BYTES = TILE_GROUPS * GROUP_FILTER_BYTES,
    PIECE_TABLE_ENTRIES = 2 * WINDOW_BLOCKS,
};

INLINE int filter_offset(uint group, uint element, uint col) {
    uint byte = element * OPERAND_BYTES;
    uint block = byte / BLOCK_BYTES * COL_BLOCKS + col / BLOCK_COLS;
    uint lane = col % BLOCK_COLS * QUAD + byte % PIECE_BYTES / 4;
    return group * GROUP_FILTER_BYTES + block * FILTER_BLOCK_BYTES + lane * FRAGMENT_BYTES +
           byte % BLOCK_BYTES / PIECE_BYTES * 4 + byte % 4;
}

INLINE uint2 weight_at(uint number) {
    return B_K_MAJOR ? (uint2)(number / TILE_K, number % TILE_K)
                     : (uint2)(number % TILE_N, number / TILE_N);
}

// Each weight goes to one column for each pixel of a cell.
INLINE void spread_filter(const Call *call, int first_col, local uchar *filter, uint item) {
    enum { WEIGHTS = TILE_N * TILE_K, NEEDED = (WEIGHTS + ITEMS - 1) / ITEMS, MOST_AHEAD = 12 };
    enum { TURNS = (NEEDED + MOST_AHEAD - 1) / MOST_AHEAD, AHEAD = (NEEDED + TURNS - 1) / TURNS };
    clear_local(filter, FILTER_BYTES, item);
    sync_group();
    NO_UNROLL
    for (uint first = item; first < WEIGHTS; first += AHEAD * ITEMS) {
        b_Loaded loaded[AHEAD];
        FOR_EACH (i, AHEAD) {
            uint2 at = weight_at(min(first + i * ITEMS, WEIGHTS - 1u));
            int col = first_col + at.x;
            loaded[i] = b_fetch_at(call, 0, b_row_part(call, 0, min(col, call->n.length - 1)),
                                   b_k_part(call, at.y), col < call->n.length);
        }
        issue_loads();
        FOR_EACH (i, AHEAD) {
            if (first + i * ITEMS >= WEIGHTS) continue;
            uint2 at = weight_at(first + i * ITEMS);
            Bits weight = b_operands(&loaded[i], 0);
            LOOP_HINT("unroll 2")
            for (int p = 0; p < CELL_WIDTH; p++)
                store_local(filter + filter_offset(at.x / CELL_OUTPUTS,
                                                   window_element(call, at.y, p),
                                                   p * CELL_OUTPUTS + at.x % CELL_OUTPUTS),
                            OPERAND_BYTES, words_from(&weight, 0));
        }
    }
}

#define PROMOTES_BLOCKS (PROMOTES_TO_INTEGERS && !EXACT_IN_F32)
#if PROMOTES_BLOCKS
typedef acc_t held_t;
#else
typedef fresh_t held_t;
#endif

typedef struct {
    held_t of[WARP_GROUPS][OWN_ROW_BLOCKS][COL_BLOCKS][LANE_ACCUMULATORS];
} Sums;

// Of a warp's blocks of rows, which follow each other.
INLINE int first_cell_of(uint warp) { return warp % GROUP_WARPS * (OWN_ROW_BLOCKS * BLOCK_ROWS); }

INLINE void multiply_block(held_t *acc, const fragment_t *a, const fragment_t *b) {
#if PROMOTES_BLOCKS
    // Adding the shifter leaves a small sum as an integer in the fraction's bits.
    const float shifter = 0x1.8p23f;
    fresh_t fresh[LANE_ACCUMULATORS] = {0, 0, 0, 0};
    mma_sync(fresh, a, b);
    FOR_EACH (i, LANE_ACCUMULATORS)
        acc[i] = as_int((uint)acc[i] + as_uint(fresh[i] + shifter) - as_uint(shifter));
#else
    mma_sync(acc, a, b);
#endif
}

// `cells` holds the offset of the lane's cell in each block of rows, and `pieces` that of each
// piece of a window.
INLINE void multiply_patch(const Call *call, const int *cells, const local int *pieces,
                           const local uchar *memory, uint item, Sums *sums) {
    uint lane = item % WARP, first_group = first_group_of(item / WARP);
    FOR_EACH (g, WARP_GROUPS)
        FOR_EACH (r, OWN_ROW_BLOCKS)
            FOR_EACH (c, COL_BLOCKS)
                FOR_EACH (i, LANE_ACCUMULATORS) sums->of[g][r][c][i] = 0;
    LOOP_HINT("unroll 2")
    for (int block = 0; block < WINDOW_BLOCKS; block++) {
        int piece = pieces[2 * block + lane / BLOCK_ROWS];
        FOR_EACH (g, WARP_GROUPS) {
            const local uchar *filter = memory + (first_group + g) * GROUP_FILTER_BYTES +
                                        block * COL_BLOCKS * FILTER_BLOCK_BYTES;
            Bits b[COL_BLOCKS];
            FOR_EACH (c, COL_BLOCKS)
                b[c] = load_local(filter + c * FILTER_BLOCK_BYTES + lane * FRAGMENT_BYTES,
                                  FRAGMENT_BYTES);
            int start = a_plane_offset(call, first_group + g) + piece;
            FOR_EACH (r, OWN_ROW_BLOCKS) {
                fragment_t a[4];
                load_matrices(a, memory, start + cells[r], false);
                FOR_EACH (c, COL_BLOCKS) multiply_block(sums->of[g][r][c], a, b[c].word);
            }
        }
    }
}
