// The host's side of the kernels of attention that multiply tiles in local memory.
#ifndef CLGEMM_PARTS_ATTENTION_TILES_H
#define CLGEMM_PARTS_ATTENTION_TILES_H

#include "parts/attention_kernel.h"

// How a tile of Q, K or V lies in local memory, and how it gets there.
typedef struct {
    int lines, width; // its rows or keys, and the operands in each
    bool is_transposed, is_async;
} cg_line_tile;

// A work-item's share, as cl/parts/attention/operands.cl describes it.
typedef struct {
    int rows, keys, cols;
    int depth;
} cg_lane_share;

// The registers that a feed holds between its beginning and its end.
int cg_held_registers(const cg_contraction *scores, const cg_design *design, int line,
                      cg_line_tile tile);

void cg_add_lane_share(const cg_emitter *emitter, cg_lane_share share);
// The tile's layout must have been added.
void cg_add_line_feed(const cg_emitter *emitter, int line, cg_line_tile tile);
// From products to stored rows. The instruction's file must have been added.
void cg_add_tile_softmax(const cg_emitter *emitter);

#endif
