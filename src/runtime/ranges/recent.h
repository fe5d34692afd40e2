// The scripts of the sizes that were drafted last. A model's layers call a plan with the same
// sizes, and sequences that are served together take turns, so most calls need no draft.
#ifndef CLGEMM_RUNTIME_RANGES_RECENT_H
#define CLGEMM_RUNTIME_RANGES_RECENT_H

#include "runtime/ranges/grid.h"
#include "runtime/ranges/script.h"

enum { CG_RECENT_SCRIPTS = 64 };

// Starts as zeros.
typedef struct {
    cg_sizes sizes[CG_RECENT_SCRIPTS];
    size_t lengths[CG_RECENT_SCRIPTS]; // 0 for a place that is still empty
    int oldest;
    size_t room; // for each script
    char *bytes;
} cg_recent;

// Sets memory aside, so that a call allocates none. Longer scripts are not kept.
clgemm_status cg_recent_begin(cg_recent *recent, size_t longest_script);
void cg_recent_free(cg_recent *recent);
// The script stays valid until the next one is added.
bool cg_recent_find(const cg_recent *recent, const cg_sizes *sizes, cg_script *script);
void cg_recent_add(cg_recent *recent, const cg_sizes *sizes, cg_script script);

#endif
