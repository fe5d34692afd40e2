// A design is a recipe worked out for one contraction on one device, with every resource that
// follows from it. A function that works on one gives NULL, or its reason for rejecting it.
#ifndef CLGEMM_DESIGN_DESIGN_H
#define CLGEMM_DESIGN_DESIGN_H

#include "design/traits.h"

#include <string.h>

enum {
    CG_WARP = 32,
    CG_WARPGROUP = 128,
    CG_TMA_LINE_BYTES = 128,                      // a line of a tile that TMA has swizzled
    CG_SWIZZLE_ALIGNMENT = 8 * CG_TMA_LINE_BYTES, // of such a tile
    CG_STORED_BOX_LENGTH = 128, // the elements in a line of TMA's box, where they stay as stored
    CG_WORKSPACE_ALIGNMENT = 128,
    CG_F16_SUM_DEPTH = 32, // the most products that are added up in f16
    CG_STATE_BYTES = 32,
};

// How one input gets from memory to the multiplier.
typedef struct {
    int feed;           // a cg_feed, or 0 if the input does not pass through local memory
    bool k_major;       // in memory, after any packing
    bool local_k_major; // in local memory
    // Whether scales that change along k multiply each block's accumulators, not its operands.
    bool scales_accumulators;
    int vector;          // elements in one load
    int loads;           // by one work-item for one k-step
    int fast_items;      // work-items that load side by side, along the major axis
    int pitch;           // bytes from one line of the local tile to the next
    int swizzle;         // bytes in the pieces that a line permutes to avoid bank conflicts, or 0
    int tile_bytes;      // of one plane of the local tile
    int planes;          // into which each operand is split there
    bool stays_stored;   // the local tile holds elements, which the consumers expand along k
    int quantiser_bytes; // that a stage holds beside the tile, for each group of k
    int64_t copy_bytes;  // of the input's copy in the workspace, if it has one
} cg_route;

// How the rows of an input are added up, if the problem asks for their sums.
typedef struct {
    int ways;             // work-items that share a row
    int64_t rows, blocks; // in the whole batch; a work-group takes a block of rows at a time
    int64_t loads;        // by one work-item for one block
} cg_row_sums;

// The second kernel of split-K, which adds up the parts piece by piece.
typedef struct {
    int items; // in a work-group
    int runs;  // of accumulators in a piece
    int ways;  // work-items that share a piece
    int64_t pieces;
} cg_reduction;

// Which work-group does what. The first `whole` tiles are not split. The k-steps of the others lie
// end to end, `span` for each tile, and each of `workers` takes `share` of them.
typedef struct {
    int64_t tiles_m, tiles_n, tiles;
    int64_t k_steps; // of a whole tile
    int64_t whole, span, share, workers;
    int64_t parts;  // the most into which one tile is split
    int64_t groups; // that are launched
    int64_t chunk;  // k-steps after which a long sum's accumulators start afresh, or 0
    cg_reduction reduction;
} cg_schedule;

// Bytes that the design's temporaries take. They get their places when the steps are emitted.
typedef struct {
    int64_t size;
    int64_t for_split_k; // of those
} cg_workspace;

typedef struct {
    cg_recipe recipe; // with nothing left open
    int multiply;
    int shape[3];                    // of one instruction
    int items;                       // in a work-group
    int feed_items;                  // those of them that load tiles
    int acc_rows, acc_runs, acc_run; // a work-item's accumulators: rows of runs of adjacent columns
    int chains;                      // accumulators among which one result's products are divided
    bool widens_sums;                // whether finished sums of integers have 64 bits
    bool takes_fnuz;                 // whether the instruction has its own fp8; see codec/fnuz.cl
    bool loads_ahead;                // whether a feed through registers holds two k-steps
    int planes;                      // 2 where each operand is split into a high and a low part
    int quantiser_groups;            // of k in a k-step, whose quantisers are staged; or 0
    int producer_registers, consumer_registers; // of a work-item; zeros if all have the same
    int spills; // registers of a work-item that are expected not to fit
    int local_bytes;
    int store_buffers;  // for each sub-group, where results leave through local memory
    int64_t covered[3]; // the lengths of m, n and k, or more if the method rounds them up
    cg_route routes[2];
    cg_row_sums row_sums[2];
    cg_schedule schedule;
    cg_workspace workspace;
    unsigned char state[CG_STATE_BYTES]; // the method's own; see CG_STATE
} cg_design;

// Gives a method state_of(design) and keep_state(design, state), for a struct of its own. The state
// lies inside the design, so that the search can copy designs and allocate nothing.
#define CG_STATE(type)                                                                             \
    static inline type state_of(const cg_design *design) {                                         \
        type state;                                                                                \
        memcpy(&state, design->state, sizeof state);                                               \
        return state;                                                                              \
    }                                                                                              \
    static inline void keep_state(cg_design *design, type state) {                                 \
        memcpy(design->state, &state, sizeof state);                                               \
    }                                                                                              \
    _Static_assert(sizeof(type) <= CG_STATE_BYTES, "the state must fit in a design")

// The room that a temporary of `bytes` takes in the workspace.
static inline int64_t cg_room_for(int64_t bytes) {
    return cg_round_up(bytes, CG_WORKSPACE_ALIGNMENT);
}

// The most work-items in a launch. For a CPU's limit, see launch_idle() in the runtime's build.c.
static inline int64_t cg_widest_grid(const cg_facts *facts) {
    return facts->kind == CG_KIND_CPU ? 65024 : INT32_MAX / 2;
}

// The most k-steps that one work-group takes in one tile.
static inline int64_t cg_most_k_steps(const cg_schedule *schedule) {
    return schedule->whole > 0 ? schedule->k_steps : schedule->share;
}

static inline bool cg_is_split(const cg_design *design) { return design->schedule.workers > 0; }
static inline bool cg_is_cut(const cg_design *design) { return design->recipe.launches > 1; }
// Whether some work-items only load, while the others only multiply.
static inline bool cg_has_producer(const cg_design *design) {
    return design->feed_items < design->items;
}
// Whether it adds up short runs of products in f16, by packed multiply-adds.
static inline bool cg_sums_in_f16(const cg_design *design) {
    return design->recipe.mma == CG_MMA_FMA && design->multiply == CG_MUL_F16;
}
static inline int cg_accumulators(const cg_design *design) {
    return design->acc_rows * design->acc_runs * design->acc_run;
}
static inline int cg_accumulator_registers(const cg_design *design) {
    return cg_accumulators(design) * cg_accumulator_bytes(design->multiply) / 4;
}
// Of a finished sum, and of one of split-K's partial sums.
static inline int cg_sum_bytes(const cg_design *design) {
    return design->widens_sums ? (int)sizeof(int64_t) : cg_accumulator_bytes(design->multiply);
}
static inline bool cg_uses_feed(const cg_design *design, int feed) {
    return design->routes[CLGEMM_A].feed == feed || design->routes[CLGEMM_B].feed == feed;
}

#endif
