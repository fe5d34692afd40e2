// What a patch kernel has compiled in: the shape of a cell, and how a pixel lies in local memory.
// It follows from the channels and the filter, whatever the images' sizes are. The words are those
// of cl/methods/patch/patches.cl.
#ifndef CLGEMM_METHODS_PATCH_CELLS_H
#define CLGEMM_METHODS_PATCH_CELLS_H

#include "design/design.h"

enum { CG_PIECE_BYTES = 16, CG_BLOCK_ROWS = 16, CG_BLOCK_COLS = 8, CG_PLANE_SKEW = 64 };

// An input that passes through local memory; cl/methods/patch/stage.cl describes these.
typedef struct {
    int channels, padded, run, vector;
    int cell_step, cell_gap;
    bool is_interleaved, is_along_x, copies_runs;
} cg_staging;

typedef struct {
    int operand_bytes;
    int width, outputs, col_blocks;                        // of a cell
    int window_gap, window_start, window_lead, window_end; // in pixels of A
    int line_pieces, pieces;                               // of a window
    int groups;                                            // in a tile
    int stored_pixels;                                     // of D, in one vector along x
    int across_unit;      // the cells in a line of a patch are a multiple of this, for the sake of
                          // vectors
    cg_staging inputs[2]; // B has one only in a weights pass
} cg_cells;

// The recipe's `stages` gives the most blocks of columns. This leaves `groups` to the next two.
const char *cg_shape_cells(const cg_contraction *seen, const cg_design *design, cg_cells *cells);
// The fewest groups with which a tile moves whole sectors and whole runs.
int cg_usual_groups(const cg_contraction *seen, const cg_cells *cells);
void cg_take_groups(const cg_contraction *seen, const cg_design *design, int groups,
                    cg_cells *cells);

// Where an image's first window starts. A negative dilation is turned round, along with the order
// of the taps.
static inline int64_t cg_window_origin(const cg_image_dim *dim) {
    return dim->origin + cg_min((dim->taps.size - 1) * dim->dilation, 0);
}

static inline bool cg_is_exact_in_f32(const cg_contraction *seen) {
    return cg_sums_integers(seen) &&
           (double)seen->axes[CG_K].length * cg_largest_product(seen) <= 0x1p23;
}

// Whether a pixel's results are adjacent in D.
static inline bool cg_interleaves_results(const cg_contraction *seen) {
    return seen->operands[CLGEMM_D].stride[CG_N][0] == 1;
}

static inline int cg_pixel_offset(const cg_cells *cells, int input, int x) {
    const cg_staging *staging = &cells->inputs[input];
    return x * staging->padded * cells->operand_bytes + x / staging->cell_step * staging->cell_gap;
}

// From one cell to the next.
static inline int cg_cell_bytes(const cg_cells *cells, int input) {
    return cg_pixel_offset(cells, input, cells->inputs[input].cell_step);
}

// The pixels in a visit. Short runs share the work of finding their line.
static inline int cg_turns_for(int run) { return run > 4 ? 1 : (run > 2 ? 2 : 4); }

static inline int cg_turns_of(const cg_staging *staging) {
    if (staging->is_along_x) return staging->vector;
    return staging->copies_runs ? 1 : cg_turns_for(staging->run);
}

static inline int cg_runs_in_pixel(const cg_cells *cells, int input) {
    return cells->groups * cells->inputs[input].padded / cells->inputs[input].run;
}

// Of an instruction's k, in a forward or data pass.
static inline int cg_window_blocks(const cg_cells *cells) { return (cells->pieces + 1) / 2; }

// Of an instruction's rows, in a weights pass.
static inline int cg_gradient_blocks(const cg_cells *cells) {
    return (int)cg_ceil_div(cells->pieces * CG_PIECE_BYTES / cells->operand_bytes, CG_BLOCK_ROWS);
}

// A forward or data pass stages only A.
static inline int cg_last_staged(const cg_contraction *seen) {
    return seen->filters ? CLGEMM_A : CLGEMM_B;
}

// From one pixel's sums to the next in local memory. The padding avoids bank conflicts.
static inline int cg_sum_pixel_words(const cg_cells *cells) {
    return cells->outputs + (cells->outputs < CG_BLOCK_COLS ? 0 : 4);
}

// From one group's to the next.
static inline int cg_sum_plane_words(const cg_cells *cells, int pixels) {
    return pixels * cg_sum_pixel_words(cells) +
           (int)cg_max(2 * cg_min(cells->outputs, CG_BLOCK_COLS), cells->stored_pixels);
}

#endif
