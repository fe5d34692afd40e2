// The products of a weights pass (wgrad), which give the gradient of the spread filter. The rows of
// an instruction are a window's elements, and its k runs through the cells of a patch.
//
// The warps that share a group divide its rows among them, and then, if they are more, the cells.
//
// Takes: B_CELL_GAP, MMA_K, OPERAND_BITS, WARP_GROUPS
//   OWN_ROW_BLOCKS  the instruction's blocks of rows that a warp takes in each of its groups
//   ROW_PARTS  the parts into which they divide the rows
// Gives: CELL_SLICES, HALF_ROWS, Sums, Rows, first_row_of(), slice_of(), rows_of(),
// multiply_patch()

enum {
    CELL_SLICES = GROUP_WARPS / ROW_PARTS,
    B_CELL_BYTES = CELL_COLS * OPERAND_BYTES + B_CELL_GAP,
    HALF_ROWS = BLOCK_ROWS / 2,
};

typedef struct {
    acc_t of[WARP_GROUPS][OWN_ROW_BLOCKS][COL_BLOCKS][LANE_ACCUMULATORS];
} Sums;

INLINE uint first_row_of(uint warp) { return warp % ROW_PARTS * (OWN_ROW_BLOCKS * BLOCK_ROWS); }
INLINE uint slice_of(uint warp) { return warp % GROUP_WARPS / ROW_PARTS; }

#if OPERAND_BITS == 16 // ldmatrix transposes both operands
// Where a lane's part of each block of rows lies in a window.
typedef struct {
    int at[OWN_ROW_BLOCKS];
} Rows;

typedef int Cells; // the offset of the lane's cell in an instruction's k

INLINE Rows rows_of(const Call *call, uint item) {
    Rows rows;
    FOR_EACH (r, OWN_ROW_BLOCKS)
        rows.at[r] = piece_offset(call, first_row_of(item / WARP) / PIECE_OPERANDS + 2 * r +
                                            item / HALF_ROWS % 2);
    return rows;
}

INLINE Cells cells_of(const local int *cells, uint lane) {
    return cells[lane % HALF_ROWS + lane / BLOCK_ROWS * HALF_ROWS];
}

INLINE void read_windows(const local uchar *plane, Cells cells, const Rows *rows, int r,
                         fragment_t *a) {
    load_matrices(a, plane, cells + rows->at[r], true);
}

INLINE void read_cells(const local uchar *first_cell, uint lane, fragment_t *b) {
    FOR_EVERY (c, COL_BLOCKS, 2) {
        int block = c + 1 < COL_BLOCKS ? c + lane / MMA_K : c;
        load_matrices(&b[2 * c], first_cell, lane % MMA_K * B_CELL_BYTES + block * PIECE_BYTES,
                      true);
    }
}
#else
typedef struct {
    int at[OWN_ROW_BLOCKS][2];
} Rows;

typedef int2 Cells;

INLINE Rows rows_of(const Call *call, uint item) {
    Rows rows;
    FOR_EACH (r, OWN_ROW_BLOCKS)
        FOR_EACH (low, 2) {
            uint row =
                first_row_of(item / WARP) + r * BLOCK_ROWS + low * HALF_ROWS + item % WARP / QUAD;
            rows.at[r][low] =
                piece_offset(call, row / PIECE_OPERANDS) + row % PIECE_OPERANDS * OPERAND_BYTES;
        }
    return rows;
}

INLINE Cells cells_of(const local int *cells, uint lane) {
    return (int2)(cells[lane % QUAD], cells[lane % QUAD + QUAD]);
}

INLINE void read_windows(const local uchar *plane, Cells cells, const Rows *rows, int r,
                         fragment_t *a) {
    FOR_EACH (i, 4)
        a[i] = *(const local uint *)(plane + (i < 2 ? cells.x : cells.y) + rows->at[r][i % 2]);
}

INLINE void read_cells(const local uchar *first_cell, uint lane, fragment_t *b) {
    FOR_EACH (i, 2 * COL_BLOCKS)
        b[i] = *(const local uint *)(first_cell + (lane % QUAD + i % 2 * QUAD) * B_CELL_BYTES +
                                     (i / 2 * BLOCK_COLS + lane / QUAD) * OPERAND_BYTES);
}
#endif

// `cells` holds the offset of each cell in A's patch. B has zeros for those past the end.
INLINE void multiply_patch(const Call *call, const Rows *rows, const local int *cells,
                           const local uchar *memory, uint item, Sums *sums) {
    uint lane = item % WARP, first_group = first_group_of(item / WARP);
    // All warps make as many turns, since the patch's room is a whole number of them.
    NO_UNROLL
    for (int turn = 0; turn < call->own.cell_count; turn += CELL_SLICES * MMA_K) {
        int first = turn + slice_of(item / WARP) * MMA_K;
        Cells own = cells_of(cells + first, lane);
        FOR_EACH (g, WARP_GROUPS) {
            fragment_t b[2 * (COL_BLOCKS + 1)];
            read_cells(memory + b_plane_offset(call, first_group + g) + first * B_CELL_BYTES, lane,
                       b);
            FOR_EACH (r, OWN_ROW_BLOCKS) {
                fragment_t a[4];
                read_windows(memory + a_plane_offset(call, first_group + g), own, rows, r, a);
                FOR_EACH (c, COL_BLOCKS) mma_sync(sums->of[g][r][c], a, &b[2 * c]);
            }
        }
    }
}
