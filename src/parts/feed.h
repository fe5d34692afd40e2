// Feeds bring the tiles of A and B into local memory: through registers, by cp.async or by TMA. See
// cl/parts/feed, and cl/parts/layout for where the operands then lie.
#ifndef CLGEMM_PARTS_FEED_H
#define CLGEMM_PARTS_FEED_H

#include "emit/emitter.h"

// The loads for which a work-item is expected to keep an address in a register.
enum { CG_HELD_ADDRESSES = 16 };

// Chooses the feed and the local layout of both inputs. The design needs its `feed_items`.
const char *cg_design_feeds(const cg_facts *facts, const cg_traits *traits, cg_design *design);
// The same for one input.
const char *cg_design_feed(const cg_facts *facts, const cg_traits *traits, int input,
                           cg_design *design);
// The fastest feed that the recipe, the device and the input's route allow.
int cg_fastest_feed(const cg_facts *facts, const cg_traits *traits, const cg_design *design,
                    int input);
// Deals out the vectors of an input's tile to the `feed_items`, as cl/parts/feed/share.cl does.
const char *cg_share_tile(int input, cg_design *design);

static inline int cg_consumer_items(const cg_recipe *recipe) {
    return recipe->warps[0] * recipe->warps[1] * recipe->slices * recipe->lanes;
}
// In a design that has a producer: the warpgroups that take turns at loading a k-step.
static inline int cg_producers(const cg_design *design) {
    return (int)cg_max((design->items - cg_consumer_items(&design->recipe)) / CG_WARPGROUP, 1);
}

// Whether TMA leaves a stage's rows past the end of a k-major input as they were. A ragged axis
// ends where the host cannot know, and a stale NaN would send a sum of weights to be mended.
bool cg_skips_outer_rows(const cg_contraction *contraction, const cg_design *design, int input);

// The registers that hold loaded elements on their way to local memory, and their addresses.
int cg_feed_registers(const cg_traits *traits, const cg_design *design);
// The local memory for one k-step of A and B.
static inline int cg_tiles_bytes(const cg_design *design) {
    const cg_route *a = &design->routes[CLGEMM_A];
    const cg_route *b = &design->routes[CLGEMM_B];
    return a->planes * a->tile_bytes + b->planes * b->tile_bytes;
}
// With their quantisers, after which the next stage must be aligned for TMA's swizzle.
static inline int cg_stage_bytes(const cg_design *design) {
    int64_t each_group =
        design->routes[CLGEMM_A].quantiser_bytes + design->routes[CLGEMM_B].quantiser_bytes;
    return cg_tiles_bytes(design) +
           (int)cg_round_up(design->quantiser_groups * each_group, CG_SWIZZLE_ALIGNMENT);
}

// The layout and the feed of each input that passes through local memory.
void cg_add_feeds(const cg_emitter *emitter);
// The same for one input, with a layout of the caller's choice.
void cg_add_feed(const cg_emitter *emitter, int input, const char *layout);
// Only the dealing of a tile's vectors to work-items, for a method that does its own loading.
void cg_add_share(const cg_emitter *emitter, int input);
// The macros that lay out a ring of `stages`, each with a tile of A and then one of B.
void cg_define_stages(const cg_emitter *emitter);

// wgmma truncates f32 to tf32, so its feed must round. TMA and registers can; cp.async cannot.
static inline bool cg_feed_must_round(const cg_design *design) {
    return design->multiply == CG_MUL_TF32 && design->recipe.mma == CG_MMA_WGMMA;
}

// Adds feed/pin.cl where that pays, and defines PINS_ADDRESSES.
void cg_add_pins(const cg_emitter *emitter);

#endif
