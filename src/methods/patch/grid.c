#include "methods/patch/grid.h"

#include <math.h>
#include <stdlib.h>

enum { BANK_BYTES = 128 };
enum { MOST_PIXELS = 1 << 15 }; // in a patch of A, so that a kernel can divide by a ShortDivisor

cg_cells cg_cells_of(const cg_contraction *seen, const cg_design *design) {
    cg_cells cells;
    cg_shape_cells(seen, design, &cells);
    cg_take_groups(seen, design, state_of(design).groups, &cells);
    return cells;
}

int cg_patch_extent(const cg_cells *cells, const cg_patch_grid *grid, int dim) {
    return grid->cells[dim] * (dim == 0 ? cells->width : 1);
}

static int reach_of(const cg_image_dim *dim) {
    return (int)((dim->taps.size - 1) * llabs(dim->dilation)) + 1;
}

int cg_patch_span(const cg_image *image, const cg_cells *cells, const cg_patch_grid *grid,
                  int dim) {
    const cg_staging *a = &cells->inputs[CLGEMM_A];
    if (dim == 0)
        return (int)cg_round_up((grid->cells[0] - 1) * a->cell_step + cells->window_end,
                                a->is_along_x ? a->vector : 1);
    return (grid->cells[dim] - 1) * (int)image->along[dim].stride + reach_of(&image->along[dim]);
}

int64_t cg_patch_origin(const cg_image *image, const cg_cells *cells, int dim) {
    return cg_window_origin(&image->along[dim]) -
           (dim == 0 ? cells->window_start + cells->window_lead : 0);
}

// Clipping costs a pass over the patch and a barrier, so it must save a fair share of the loads.
cg_patch_box cg_loaded_box(const cg_image *image, const cg_cells *cells, const cg_patch_grid *grid,
                           int input) {
    const double worth_clipping = 0.8;
    cg_patch_box whole = {.pixels = 1};
    cg_patch_box clipped = {.pixels = 1, .is_clipped = true};
    for (int d = 0; d < image->dims; d++) {
        int extent = cg_patch_extent(cells, grid, d);
        int span = input == CLGEMM_A ? cg_patch_span(image, cells, grid, d) : extent;
        int64_t origin = cg_patch_origin(image, cells, d);
        int64_t first = cg_max(-origin, 0);
        int64_t end = cg_min(image->along[d].limit - origin, span);
        bool clips = input == CLGEMM_A && extent >= image->along[d].pixels.size && first < end;
        whole.pixels *= whole.count[d] = span;
        clipped.first[d] = clips ? (int)first : 0;
        clipped.pixels *= clipped.count[d] = clips ? (int)(end - first) : span;
    }
    return clipped.pixels < worth_clipping * whole.pixels ? clipped : whole;
}

// Where it can, a line's padding puts the next row of cells in the banks that would follow its own.
static int line_bytes_of(const cg_image *image, const cg_cells *cells, const cg_patch_grid *grid) {
    int least = cg_pixel_offset(cells, CLGEMM_A, cg_patch_span(image, cells, grid, 0));
    int wanted = grid->cells[0] * cg_cell_bytes(cells, CLGEMM_A) % BANK_BYTES;
    if (grid->cells[0] % (BANK_BYTES / CG_PIECE_BYTES) == 0) return least;
    for (int bytes = least; bytes < least + BANK_BYTES; bytes += CG_PIECE_BYTES)
        if (bytes * image->along[1].stride % BANK_BYTES == wanted) return bytes;
    return least;
}

// The least size that cuts `length` into as few parts as `most` does.
static int16_t even_part(int64_t length, int64_t most) {
    return (int16_t)cg_ceil_div(length, cg_ceil_div(length, most));
}

// Fills y, z and the images in turn. A volume's y leaves z as many lines as it takes itself. Gives
// the lines of A's patch; 0 if they do not fit.
static int stack_lines(const cg_image *image, const cg_cells *cells, int most_rows, int most_lines,
                       cg_patch_grid *grid) {
    int lines = 1;
    for (int d = 1; d < image->dims; d++) {
        const cg_image_dim *dim = &image->along[d];
        bool shares = d == 1 && image->dims == CG_IMAGE_DIMS;
        int room = most_lines / lines;
        if (shares) room = (int)cg_min((int)sqrt(room) + 1, room / reach_of(&image->along[2]));
        if (room < reach_of(dim)) return 0;
        int64_t rows = shares ? (int64_t)sqrt(most_rows) + (most_rows > 1) : most_rows;
        grid->cells[d] =
            even_part(dim->pixels.size, cg_min(rows, (room - reach_of(dim)) / dim->stride + 1));
        most_rows /= grid->cells[d];
        lines *= cg_patch_span(image, cells, grid, d);
    }
    return lines;
}

static cg_patch_grid grid_of_width(const cg_image *image, const cg_cells *cells,
                                   const cg_patch_prices *price, cg_patch_room room,
                                   int16_t across) {
    cg_patch_grid grid = {.cells = {across, 1, 1, 1}, .groups = cells->groups};
    int plane_room = (room.bytes / cells->groups - CG_PLANE_SKEW) / BANK_BYTES * BANK_BYTES;
    grid.line_bytes = line_bytes_of(image, cells, &grid);
    int most_lines = (int)cg_min(plane_room / grid.line_bytes,
                                 MOST_PIXELS / cg_patch_span(image, cells, &grid, 0));
    int lines =
        most_lines > 0 ? stack_lines(image, cells, room.cells / across, most_lines, &grid) : 0;
    if (lines <= 0) return grid;
    int64_t count = 1;
    int in_patch = 1;
    for (int d = 0; d < image->dims; d++) {
        count *= cg_ceil_div(image->along[d].pixels.size, cg_patch_extent(cells, &grid, d));
        in_patch *= grid.cells[d];
    }
    grid.count = (int)count;
    grid.plane_bytes = (int)cg_round_up((int64_t)lines * grid.line_bytes, BANK_BYTES);
    const cg_patch_box box = cg_loaded_box(image, cells, &grid, CLGEMM_A);
    grid.cycles = (float)(box.pixels * (price->pixel + price->line / box.count[0]) +
                          box.is_clipped * grid.groups * grid.plane_bytes * price->cleared_byte +
                          in_patch * price->cell + price->patch);
    return grid;
}

cg_patch_grid cg_cut_patches(const cg_image *image, const cg_cells *cells,
                             const cg_patch_prices *price, cg_patch_room room) {
    int unit = cells->across_unit;
    int64_t in_row = cg_ceil_div(image->along[0].pixels.size, (int64_t)cells->width * unit);
    cg_patch_grid best = {0};
    for (int64_t most = cg_min(room.cells / unit, in_row); most > 0 && room.bytes > 0; most /= 2) {
        cg_patch_grid grid =
            grid_of_width(image, cells, price, room, (int16_t)(even_part(in_row, most) * unit));
        double total = grid.count * (double)grid.cycles;
        if (grid.count && (!best.count || total < best.count * (double)best.cycles)) best = grid;
    }
    return best;
}
