// How the staged kernel of attention divides its tiles among work-items, and lays them out.
#ifndef CLGEMM_METHODS_ATTENTION_STAGED_LAYOUT_H
#define CLGEMM_METHODS_ATTENTION_STAGED_LAYOUT_H

#include "parts/attention_tiles.h"

enum { CG_ATTENTION_STEP = 16 }; // the k of each matrix instruction

typedef struct {
    cg_lane_share share;
    cg_line_tile tiles[CG_O_LINE];
    int pitch[CG_O_LINE]; // bytes
    bool is_swizzled[CG_O_LINE];
    bool holds_queries; // in registers, so that the tiles of K and V can lie over Q's
    int keys_start, values_start, exchange_start, local_bytes;
    int registers; // of a work-item, roughly
} cg_staging;

// Gives NULL, or why the instruction's blocks do not fit the tile. The design needs its `items`.
const char *cg_stage_attention(const cg_facts *facts, const cg_contraction *scores,
                               const cg_design *design, cg_staging *staging);

#endif
