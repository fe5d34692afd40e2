// A scheme is a plan for ranges before anything is compiled: the recipe for each cell, and the
// kernels that those need. It needs no device.
#ifndef CLGEMM_RUNTIME_RANGES_SCHEME_H
#define CLGEMM_RUNTIME_RANGES_SCHEME_H

#include "runtime/ranges/offers.h"

// With no more sizes than this, each is worked out when the plan is made.
enum { CG_MAX_TABLED_SIZES = 8192, CG_MAX_SPARES = 16, CG_MAX_WITNESSES = 256 };

// Sizes at which a kernel is first needed, or first takes some path. Building and checking every
// witness vouches for the whole scheme.
typedef struct {
    cg_sizes sizes;
    const cg_recipe *recipe;
    bool has_new_kernel;
} cg_witness;

// It must not be moved.
typedef struct {
    cg_grid grid;
    clgemm_problem most;
    cg_draft draft;

    cg_offer cells[CG_MAX_CELLS];
    int spare_count;
    cg_recipe spares[CG_MAX_SPARES]; // for sizes that their cell's recipe cannot run
    cg_kernel_set kernels;
    cg_paths paths[CG_MAX_RANGE_KERNELS];
    int witness_count;
    cg_witness witnesses[CG_MAX_WITNESSES]; // the first has the greatest sizes
    int64_t workspace_bytes;
    int most_launches;
    size_t longest_script;

    // If the draft has a plan and the sizes are few: their scripts, end to end in the grid's order.
    cg_text scripts;
    size_t *starts; // of each, and the end of the last
} cg_scheme;

// `scheme` starts as zeros, and is to be freed whatever the status.
clgemm_status cg_scheme_begin(const cg_job *most, const clgemm_range *ranges, int range_count,
                              cg_scheme *scheme);
void cg_scheme_free(cg_scheme *scheme);
cg_demand cg_demand_of(const clgemm_context *context, const cg_job *most, const cg_scheme *scheme);
// Fills in the scheme, or does so afresh once more entries are barred.
clgemm_status cg_scheme_make(const cg_demand *demand, cg_scheme *scheme);
// Drafts a call with a recipe whose kernels the scheme has, and gives that recipe.
clgemm_status cg_scheme_draft(cg_scheme *scheme, const cg_sizes *sizes, const cg_recipe **recipe);
int cg_scheme_program_count(const cg_scheme *scheme);

#endif
