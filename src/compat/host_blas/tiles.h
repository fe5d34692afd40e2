// A call in tiles. Each tile of the output is made by a few steps, and each step is a BLAS call on
// tiles. So a device or the system's BLAS can make any of them.
#ifndef CLGEMM_COMPAT_HOST_BLAS_TILES_H
#define CLGEMM_COMPAT_HOST_BLAS_TILES_H

#include "compat/host_blas/call.h"

// On a device, a tile is padded with zeros to a multiple of this. Calls of similar sizes then share
// their plans, and all get the kernels for aligned matrices.
enum { HB_GRAIN = 32 };

// One of m, n and k, in parts of equal size but for the last.
typedef struct {
    int64_t length, size, count;
} hb_cut;

typedef struct {
    hb_call call;
    hb_cut rows, cols, depth;
} hb_tiling;

// Tiles that must be made in order: a column or a row of them in TRMM and TRSM, and otherwise one.
typedef struct {
    int64_t row, col, length;
    int64_t rank; // lower ones go first
    int64_t done; // its first tiles, which the caller's memory now holds
} hb_strip;

// No tile is longer than `most`, a multiple of HB_GRAIN.
hb_tiling hb_tiling_of(const hb_call *call, int64_t most);
// Of the largest padded tile.
int64_t hb_tile_bytes(const hb_tiling *tiling);
// In the order that suits a device which holds `held` tiles. The caller frees them; NULL if memory
// has run out.
hb_strip *hb_list_strips(const hb_tiling *tiling, int64_t held, int64_t *count);
// Step `number` of a strip's tile. False past the last.
bool hb_step_of(const hb_tiling *tiling, const hb_strip *strip, int64_t tile, int64_t number,
                hb_call *step);

#endif
