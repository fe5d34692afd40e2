// How the images are cut into patches.
#ifndef CLGEMM_METHODS_PATCH_GRID_H
#define CLGEMM_METHODS_PATCH_GRID_H

#include "methods/patch/cells.h"

// The method's state.
typedef struct {
    int16_t cells[CG_IMAGE_DIMS]; // of a patch, along each dimension
    int line_bytes, plane_bytes;  // of A's patch
    int groups;                   // in a tile
    int count;                    // of patches
    float cycles;                 // of a unit, for one of them
} cg_patch_grid;

CG_STATE(cg_patch_grid);

// Those of a finished design.
cg_cells cg_cells_of(const cg_contraction *seen, const cg_design *design);

// A unit's cycles for one patch are the sum of these, each times its count. Pixels and lines are
// A's.
typedef struct {
    double pixel, line, cleared_byte, cell, patch;
} cg_patch_prices;

// What a kernel has room for.
typedef struct {
    int cells;
    int bytes; // for A's patch
} cg_patch_room;

// The output pixels of a patch along one dimension, and the pixels of A that they meet.
int cg_patch_extent(const cg_cells *cells, const cg_patch_grid *grid, int dim);
int cg_patch_span(const cg_image *image, const cg_cells *cells, const cg_patch_grid *grid, int dim);

// The part of an input's patch that a kernel loads. The rest of it is padding in every patch.
typedef struct {
    int first[CG_IMAGE_DIMS], count[CG_IMAGE_DIMS];
    int pixels;
    bool is_clipped;
} cg_patch_box;

cg_patch_box cg_loaded_box(const cg_image *image, const cg_cells *cells, const cg_patch_grid *grid,
                           int input);
// The coordinate in A at which the first patch starts.
int64_t cg_patch_origin(const cg_image *image, const cg_cells *cells, int dim);

// The grid with the fewest cycles in all. Its count is 0 if no patch fits.
cg_patch_grid cg_cut_patches(const cg_image *image, const cg_cells *cells,
                             const cg_patch_prices *price, cg_patch_room room);

#endif
