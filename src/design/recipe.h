// A recipe says how to compute a product. Zero in a field leaves that choice to the selector.
// catalog/recipe_text.h reads and writes recipes, and docs/catalog.md explains their words.
#ifndef CLGEMM_DESIGN_RECIPE_H
#define CLGEMM_DESIGN_RECIPE_H

#include "device/facts.h"

typedef struct cg_method cg_method; // see method.h

// How a tile reaches local memory, from the most general way to the fastest.
enum cg_feed { CG_FEED_REGISTERS = 1, CG_FEED_ASYNC, CG_FEED_TMA };
// How results reach D: straight from registers, in rows through local memory, or by TMA.
enum cg_store { CG_STORE_DIRECT = 1, CG_STORE_LOCAL, CG_STORE_TMA };
enum cg_schedule_kind { CG_SCHEDULE_GRID = 1, CG_SCHEDULE_PERSISTENT, CG_SCHEDULE_STREAM_K };
enum cg_order { CG_ORDER_LINEAR = 1, CG_ORDER_BANDED, CG_ORDER_SNAKE, CG_ORDER_HILBERT };
// Who does split-K's reduction: a second kernel, the last part to arrive, each part atomically, or
// all the parts once they have met.
enum cg_finish { CG_FINISH_STEP = 1, CG_FINISH_LAST, CG_FINISH_ATOMIC, CG_FINISH_ALL };
// Which inputs are first packed: copied to the workspace, aligned and laid out for the kernel.
// `convert` and `transpose` take the same values.
enum cg_pack { CG_PACK_NONE = 1, CG_PACK_A, CG_PACK_B, CG_PACK_BOTH };
// The values of `swap` after CG_NO and CG_YES, which say whether A and B are exchanged. Left out,
// it puts D's adjacent elements along n. CG_SWAP_GROUPS exchanges n with the batch instead.
enum { CG_SWAP_EITHER = 3, CG_SWAP_GROUPS };
// Whether an image is first copied to the workspace with its channels adjacent, in whole vectors.
enum cg_channels { CG_CHANNELS_GIVEN = 1, CG_CHANNELS_LAST };
// Who takes integer zero points off: the codec, from each element, or the epilogue, from each sum.
enum cg_zeros { CG_ZEROS_ELEMENTS = 1, CG_ZEROS_SUMS };
// Whether a convolution's pattern of padding, and of sizes that are 1, is compiled in.
enum cg_geometry_kind { CG_GEOMETRY_FIXED = 1, CG_GEOMETRY_OPEN };

enum { CG_NAME_BYTES = 48, CG_MAX_SPLIT = 4096, CG_MAX_PIECES = 64, CG_MAX_LAUNCHES = 4096 };

// A method may give `warps`, `lanes` and `stages` a meaning of its own, which its folder explains.
typedef struct {
    char entry[CG_NAME_BYTES];
    const cg_method *method; // the word "loop"
    int mma;
    int multiply;  // a bit for each cg_multiply that may be used
    int tile[3];   // of a work-group: m, n, and the k of one k-step
    int warps[2];  // sub-groups along m and n
    int lanes;     // work-items in a sub-group
    int slices;    // sets of sub-groups that share the tile and divide its k (sliced-K)
    int stages;    // k-steps that are in flight
    int occupancy; // work-groups on one unit at a time; the word "resident"
    int promote;   // whether each k-step's result is added to separate f32 accumulators
    int feed;      // the fastest that may be used
    int store;     // likewise
    int swap, pack, channels, geometry, zeros;
    // Inputs that are first copied with k adjacent: as operands of the multiply type, or as they
    // are stored. These name the problem's own A and B, whereas `pack` names them after any swap.
    int convert, transpose;
    int pieces[2]; // of D along m and n, which are computed in turn, so that their copies are small
    int relayout;  // whether tasks of their own first copy inputs into another layout
    int schedule, order;
    int band;  // rows of tiles that are walked together, so that they share the cache
    int split; // split-K's parts; for stream-K, the most parts of a tile
    int finish;
    int launches; // into which the product's grid is cut, so that each is short
} cg_recipe;

// `inputs` is a cg_pack, or 0.
static inline bool cg_includes(int inputs, int input) {
    return inputs && (inputs - CG_PACK_NONE) >> input & 1;
}
static inline bool cg_packs(const cg_recipe *recipe, int input) {
    return cg_includes(recipe->pack, input);
}
// The problem's own input that the kernel sees as `input`, and the other way round.
static inline int cg_unswapped(const cg_recipe *recipe, int input) {
    return recipe->swap == CG_YES ? CLGEMM_B - input : input;
}
// Whether split-K's parts meet within the product's kernel, at counters in the workspace.
static inline bool cg_parts_meet(int finish) {
    return finish == CG_FINISH_LAST || finish == CG_FINISH_ALL;
}
static inline bool cg_converts_or_transposes(const cg_recipe *recipe) {
    return recipe->convert > CG_PACK_NONE || recipe->transpose > CG_PACK_NONE;
}

#endif
