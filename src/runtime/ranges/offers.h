// What could serve each cell of a grid: the kernel that is best somewhere, tried everywhere.
#ifndef CLGEMM_RUNTIME_RANGES_OFFERS_H
#define CLGEMM_RUNTIME_RANGES_OFFERS_H

#include "runtime/ranges/draft.h"

enum { CG_MAX_BARRED = 64, CG_PROGRAM_WORDS = 4, CG_MAX_KITS = 256 };

// What a plan for ranges is asked to serve.
typedef struct {
    const clgemm_context *context;
    const cg_plan_options *options;
    const clgemm_problem *most; // at the greatest sizes
    const cg_grid *grid;
    bool tries_every_size; // when it is made; if not, only the corners of its cells
    int barred_count;      // entries that failed to build, or failed their self-check
    char barred[CG_MAX_BARRED][CG_NAME_BYTES];
} cg_demand;

typedef struct {
    cg_recipe recipe; // whole
    double nanoseconds;
} cg_offer;

// A set of programs, with a bit for each.
typedef struct {
    uint64_t words[CG_PROGRAM_WORDS];
} cg_program_set;

// A kit is the programs that some recipe needs, with the best offer that they make for each cell.
typedef struct {
    cg_program_set programs;
    cg_offer *offers; // with 0 nanoseconds where there is none
} cg_kit;

typedef struct {
    cg_offer exact[CG_MAX_CELLS]; // what an ordinary plan takes at each cell's greatest sizes
    int kit_count;
    cg_kit kits[CG_MAX_KITS];
    int program_count;
    uint64_t digests[64 * CG_PROGRAM_WORDS]; // of the program that each bit stands for
} cg_offers;

// Padding may make equal recipes seem to differ, which at worst repeats some work.
static inline bool cg_same_recipe(const cg_recipe *a, const cg_recipe *b) {
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

// What an ordinary plan takes at these sizes, to which the draft is then set.
clgemm_status cg_exact_offer(const cg_demand *demand, cg_draft *draft, const cg_sizes *sizes,
                             cg_offer *offer);
// `offers` starts as zeros. Free it whatever the status.
clgemm_status cg_gather_offers(const cg_demand *demand, cg_draft *draft, cg_offers *offers);
void cg_offers_free(cg_offers *offers);

#endif
