// A method is one way to run a task: its rules, its cost and its kernel. Each has a folder under
// src/methods and cl/methods, and a row in methods/table.c. Other code knows only what is here.
#ifndef CLGEMM_DESIGN_METHOD_H
#define CLGEMM_DESIGN_METHOD_H

#include "design/model.h"
#include "design/paths.h"
#include "ir/task.h"

typedef struct cg_builder cg_builder;             // see emit/step.h
typedef struct cg_register_file cg_register_file; // see parts/registers.h

enum cg_ability {
    // What may be asked of it.
    CG_TAKES_MATRICES = 1 << 0, // an ordinary product, swapped or not
    CG_TAKES_GROUPS = 1 << 1,   // narrow groups that lie along n: swap=groups
    CG_TAKES_PHASES = 1 << 2,   // the stride phases of a data pass (dgrad), in one launch
    CG_TAKES_EMPTY = 1 << 3,    // a product with no results, for the sake of its inputs' sums
    CG_TAKES_COPIES = 1 << 4,   // it may gain from packed inputs, or from channels=last
    CG_SPLITS_K = 1 << 5,       // split-K and stream-K
    CG_OPENS_GEOMETRY = 1 << 6, // geometry=open; it must read its inputs through the views alone
    CG_SUMS_IN_F16 = 1 << 14,   // mma=fma with multiply=f16
    CG_TAKES_TAILS = 1 << 15,   // lines that end within a vector; see ir/tails.h
    CG_SPLITS_F32 = 1 << 20,    // mma=mma_sync with multiply=bf16x3

    // How it works, where that matters to shared code.
    CG_HAS_NO_TILES = 1 << 7,        // each work-item strides over single results
    CG_FITS_TILES = 1 << 8,          // it fits its tile to the problem, and does not compile it in
    CG_SETS_OCCUPANCY = 1 << 9,      // a unit may hold more work-groups than the entry says
    CG_STORES_IN_A_LOOP = 1 << 10,   // its store is never unrolled
    CG_REDUCES_BY_VECTORS = 1 << 11, // it has its own split-K reduction, of a vector at a time
    CG_KEEPS_GROUPS_WHOLE = 1 << 12, // with swap=groups, each group's columns stay along n
    CG_STORES_EACH_K_STEP = 1 << 16, // in a forward or data pass, a k-step is a whole tile
    CG_LOADS_LIKE_A_VENDOR = 1 << 13 // with extensions that no feed names, so it is self-checked
};

// What it needs of a problem. Shared code checks these, and the tests shape their problems by them.
enum cg_requirement {
    CG_NEEDS_K_ADJACENT = 1 << 0,    // in both inputs
    CG_NEEDS_MATRICES = 1 << 1,      // inputs with one stride for each axis, and no padding
    CG_NEEDS_WHOLE_VECTORS = 1 << 2, // inputs whose lines are made of aligned vectors of 16 bytes
    CG_NEEDS_FILTERING = 1 << 3,     // a forward or data pass
    CG_NEEDS_NO_FILTERING = 1 << 4,  // anything else, such as a weights pass
};

// What a recipe gets where it leaves a word out. Zeros mean: no feed, a direct store, a grid, and a
// k-step of 64 or 128 bytes.
typedef struct {
    int feed, schedule;
    int store; // unless this is given, the method stores directly whatever the recipe says
    int k_step_bytes;
} cg_habits;

struct cg_method {
    const char *name;  // of its folders, and of its file in catalog/entries
    cg_task_kind task; // that it runs
    unsigned can;      // cg_ability bits
    cg_habits usual;

    // Checks the recipe and works out the resources. It finds these in the design: `recipe`, with
    // defaults; `multiply`, `shape` and `planes`; and each route's `k_major` and widest `vector`.
    const char *(*design)(const cg_facts *facts, const cg_traits *traits, cg_design *design);
    // Appends the steps that multiply. `seen` is as the kernel sees it: swapped, and with any
    // copies in the place of the inputs.
    clgemm_status (*emit)(cg_builder *builder, const cg_contraction *seen, const cg_design *design);

    // The rest may be NULL.

    // Gives cg_requirement bits. It may read only `mma` and `slices`, either of which may be 0.
    unsigned (*needs)(const cg_recipe *recipe);
    // A quick test that spares the search most of a method's entries. design() has the last word.
    bool (*might_take)(const cg_traits *traits);
    // Replaces cg_schedule_tiles(). It also sets the size of the workspace.
    const char *(*schedule)(const cg_facts *facts, const cg_traits *traits, cg_design *design);
    // Replaces cg_usual_costs().
    cg_costs (*costs)(const cg_model *model, const cg_traits *traits, const cg_design *design);
    // Estimates the registers of a work-item, for a kernel in plain OpenCL C on Intel or AMD.
    int (*registers)(const cg_register_file *file, const cg_traits *traits,
                     const cg_design *design);
    // Replaces cg_usual_paths(), which tells the self-check what code these sizes will run.
    cg_paths (*paths)(const cg_contraction *seen, const cg_design *design);
    // For the self-check's miniatures: the length of k that fills the pipeline, if that is not
    // `stages` k-steps.
    int64_t (*pipeline_depth)(const cg_contraction *seen, const cg_design *design);
    // With CG_FITS_TILES: makes the tile small, for a miniature that will have `tiles_m` of them
    // along m. Each `shift` from 0 should put the tile's edges somewhere else.
    void (*shrink_tile)(int tiles_m, int shift, cg_recipe *recipe);
};

static inline bool cg_method_can(const cg_recipe *recipe, enum cg_ability ability) {
    return recipe->method->can & ability;
}

// The work-groups of all the launches into which a product is cut. Persistent ones must fill the
// device in each launch, so there are more of them than the schedule has.
static inline int64_t cg_whole_grid(const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    int64_t pieces = cg_max(schedule->whole, schedule->workers);
    if (!cg_is_cut(design) || cg_method_can(&design->recipe, CG_HAS_NO_TILES))
        return schedule->groups;
    return cg_max(schedule->groups, cg_min(schedule->groups * design->recipe.launches, pieces));
}

static inline unsigned cg_needs_of(const cg_recipe *recipe) {
    return recipe->method->needs ? recipe->method->needs(recipe) : 0;
}

#endif
