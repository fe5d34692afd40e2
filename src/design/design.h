// A recipe worked out for one contraction on one device: whether it is legal there, and every
// resource that follows from it. Functions here give NULL, or the reason for a rejection.
#ifndef CLGEMM_CATALOG_DESIGN_H
#define CLGEMM_CATALOG_DESIGN_H

#include "design/traits.h"

enum {
    CG_WARP = 32,
    CG_WARPGROUP = 128,
    CG_SWIZZLE_BYTES = 128, // a line of a swizzled tile
    CG_WORKSPACE_ALIGNMENT = 128,
    CG_JOIN_LOADS = 8, // that a work-item of the joining step has in flight
};

// How one input gets from memory to the multiplier.
typedef struct {
    int feed;             // 0 where it does not pass through local memory
    int reader;           // of the direct loop: a cg_reader
    bool k_major;         // in memory, after any packing
    int vector;           // elements in one load
    bool local_k_major;   // in local memory
    int pitch;            // bytes from one line of the local tile to the next
    int shuffle;          // bytes in the pieces that each line shuffles in place of padding, or 0
    int tile_bytes;       // of one plane of the local tile
    bool scales_sums;     // whether the scales of groups along k multiply partial sums, not factors
    int64_t packed_bytes; // of its copy in the workspace, if any
    int fast_items;       // work-items side by side along the major axis
    int loads;            // by one work-item for one step
} cg_route;

// How the sliding loop cuts the pixels, which lie along `axis`, into strips.
typedef struct {
    int axis, pixels; // no pixels in another loop
    int taps;         // in a column of the filter
    int slide;        // the taps by which a window moves from one pixel to the next
    int span;         // the elements that a column meets along a strip
    int words;        // registers of a work-item that its loads fill
    int64_t count;
} cg_strips;

// What a slot of the rings loop holds after a block of A.
typedef struct {
    bool shares_quantisers; // whether the four lanes of a row have the same scale and zero point
    int quantiser_at[2];    // bytes into the slot, of the scales and of the zero points
} cg_ring;

// How the rows of an input are added up, if the problem asks for their sums.
typedef struct {
    int ways;             // work-items that share a row
    int64_t rows, blocks; // in the whole batch; a work-group takes a block at a time
    int64_t loads;        // by one work-item for one block
} cg_totals;

// Tiles before `whole` are done in one piece. The rest lie end to end, `span` steps each, and each
// of `workers` takes `share` steps of that line.
typedef struct {
    int64_t tiles_m, tiles_n, tiles, steps;
    int64_t whole, span, share, workers;
    int64_t parts;  // the most pieces of one tile
    int64_t groups; // that are launched
    int64_t chunk;  // steps after which a long sum's accumulators start afresh, or 0
    // Of the joining step:
    int join_items; // in a work-group
    int join_runs;  // of sums in the piece that a work-item loads
    int join_ways;  // the work-items that share a piece
    int64_t join_pieces;
} cg_schedule;

// Byte offsets into the workspace.
typedef struct {
    int64_t packed[2], counters, partials, totals[2], size;
} cg_workspace;

typedef struct {
    cg_recipe recipe; // with nothing left open
    int multiply;
    int shape[3];                    // of one instruction
    int items;                       // in a work-group
    int feed_items;                  // of them, those that load tiles
    int acc_rows, acc_runs, acc_run; // a work-item sums rows of runs of adjacent columns
    int chains;                      // accumulators that take turns at one result's products
    bool widens_sums;                // whether finished sums of integers have 64 bits
    int planes;                      // 2 where each factor is split into a high and a low part
    bool loads_ahead;                // whether a producer holds the loads of two steps
    int spills;                      // registers of a work-item that are expected not to fit
    int local_bytes;
    int store_buffers; // for each sub-group, where results leave through local memory
    int producer_registers, consumer_registers; // 0 where all work-items have the same number
    cg_route routes[2];
    cg_strips strips;
    cg_ring ring;
    cg_totals totals[2];
    cg_schedule schedule;
    cg_workspace workspace;
} cg_design;

// Rewrites the contraction as a kernel with this recipe sees it. False if it has no such form.
bool cg_see_as(const cg_recipe *recipe, cg_contraction *contraction);
// Only a loop that reads its inputs through the views alone can leave a geometry open.
bool cg_can_open_geometry(const cg_recipe *recipe, const cg_contraction *contraction);
// Everything but the schedule and the workspace. `recipe` has `swap` and `pack` settled.
const char *cg_design_kernel(const cg_facts *facts, const cg_traits *traits,
                             const cg_recipe *recipe, cg_design *design);
// The rest, from the design's schedule, split and finish. It may be called again with others.
const char *cg_design_schedule(const cg_facts *facts, const cg_traits *traits, cg_design *design);

// The parts of k into which the sums of an input's rows are split, once there is a schedule.
int cg_parts_of_totals(const cg_design *design, int input);

// The most work-items in a launch. For a CPU's, see launch_idle() in runtime/build.c.
static inline int64_t cg_widest_grid(const cg_facts *facts) {
    return facts->kind == CG_KIND_CPU ? 65024 : INT32_MAX / 2;
}

// The registers that each work-item may have on NVIDIA, where a unit has four equal files of them.
static inline int cg_register_limit(const cg_facts *facts, const cg_design *design) {
    int64_t items = cg_round_up((int64_t)design->items * design->recipe.resident, CG_WARPGROUP);
    return (int)cg_min(cg_max(facts->unit_registers / items / 8 * 8, 24), 255);
}

// A first test, which spares most problems the designing of the many entries for narrow weights.
static inline bool cg_loop_takes_a(int loop, const cg_traits *traits) {
    return loop != CG_LOOP_RINGS || traits->inputs[CLGEMM_A].bits <= 8;
}

// The most steps along k that one work-group takes in one tile.
static inline int64_t cg_most_steps(const cg_schedule *schedule) {
    return schedule->whole > 0 ? schedule->steps : schedule->share;
}

static inline bool cg_is_split(const cg_design *design) { return design->schedule.workers > 0; }
static inline int cg_accumulators(const cg_design *design) {
    return design->acc_rows * design->acc_runs * design->acc_run;
}
// Of a finished sum, and of a part of a split one.
static inline int cg_sum_bytes(const cg_design *design) {
    return design->widens_sums ? (int)sizeof(int64_t) : cg_accumulator_bytes(design->multiply);
}
static inline bool cg_uses_feed(const cg_design *design, int feed) {
    return design->routes[CLGEMM_A].feed == feed || design->routes[CLGEMM_B].feed == feed;
}
// For A's scale or zero point. A scale that is constant along k waits for the epilogue instead.
static inline bool cg_travels_with_a(const cg_contraction *contraction, int slot) {
    return slot == CLGEMM_A_SCALE ? cg_scales_elements(contraction, CLGEMM_A)
                                  : cg_has(contraction, slot);
}
static inline bool cg_has_tensor_map(const cg_design *design, int slot) {
    if (slot <= CLGEMM_B) return design->routes[slot].feed == CG_FEED_TMA;
    return slot == CLGEMM_D && design->recipe.store == CG_STORE_TMA;
}

#endif
