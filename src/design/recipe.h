// A recipe says how to compute; zero in a field leaves it to the selector.
#ifndef CLGEMM_CATALOG_RECIPE_H
#define CLGEMM_CATALOG_RECIPE_H

#include "device/facts.h"

// The pipeline; each has a file in cl/loop.
enum cg_loop {
    CG_LOOP_PLAIN = 1,
    CG_LOOP_STAGED,
    CG_LOOP_SPECIALISED,
    CG_LOOP_DIRECT,
    CG_LOOP_SKINNY,
    CG_LOOP_RINGS,
    CG_LOOP_CHANNELWISE,
    CG_LOOP_SLIDING,
    CG_LOOP_PACKED,
    CG_LOOP_END
};
// How a tile reaches local memory, from the most general way to the fastest.
enum cg_feed { CG_FEED_REGISTERS = 1, CG_FEED_ASYNC, CG_FEED_TMA };
enum cg_store { CG_STORE_DIRECT = 1, CG_STORE_LOCAL, CG_STORE_TMA };
enum cg_schedule_kind { CG_SCHEDULE_GRID = 1, CG_SCHEDULE_PERSISTENT, CG_SCHEDULE_STREAM };
enum cg_order { CG_ORDER_LINEAR = 1, CG_ORDER_BANDED, CG_ORDER_SNAKE, CG_ORDER_HILBERT };
// Who adds up the parts of a split sum: a second kernel, the last part to arrive, or every part.
enum cg_finish { CG_FINISH_STEP = 1, CG_FINISH_LAST, CG_FINISH_ATOMIC };
// Which inputs are first copied to workspace, aligned and in the layout that the kernel wants.
enum cg_pack { CG_PACK_NONE = 1, CG_PACK_A, CG_PACK_B, CG_PACK_BOTH };
// CG_NO and CG_YES come first. Left out, swap puts the adjacent elements of D along n.
// CG_SWAP_GROUPS exchanges n with the batch instead.
enum { CG_SWAP_EITHER = 3, CG_SWAP_GROUPS };

// Whether an image is first copied to workspace with its channels adjacent, in whole vectors.
enum cg_channels { CG_CHANNELS_GIVEN = 1, CG_CHANNELS_LAST };
// Whether a convolution's pattern of padding, and of sizes that are 1, is compiled in.
enum cg_geometry_kind { CG_GEOMETRY_FIXED = 1, CG_GEOMETRY_OPEN };

enum { CG_NAME_BYTES = 48 };

typedef struct {
    char entry[CG_NAME_BYTES];
    int loop, mma;
    int multiply; // a bit for each cg_multiply that may be used
    int tile[3];  // of a work-group: m, n, k
    int warps[2]; // sub-groups along m and n
    int lanes;    // work-items in a sub-group
    int slices;   // sets of sub-groups that share the tile and divide its k
    int stages;   // tiles of A and B in flight
    int resident; // work-groups on one unit at a time
    int promote;  // whether the instruction's sums are moved to full f32 sums at each step
    int feed;     // the fastest that may be used
    int store;    // likewise
    int swap, pack, channels, geometry;
    int schedule, order;
    int band;  // rows of tiles that are walked together, so that they share the cache
    int split; // parts of k; for a stream, the most parts
    int finish;
} cg_recipe;

extern const cg_field cg_recipe_fields[];

clgemm_status cg_recipe_parse(const char *text, cg_recipe *recipe);
void cg_recipe_print(const cg_recipe *recipe, cg_text *text);

static inline bool cg_packs(const cg_recipe *recipe, int input) {
    return recipe->pack && (recipe->pack - CG_PACK_NONE) >> input & 1;
}

#endif
