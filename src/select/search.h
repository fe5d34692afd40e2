// The search for one entry's best design.
#ifndef CLGEMM_SELECT_SEARCH_H
#define CLGEMM_SELECT_SEARCH_H

#include "select/choice.h"

enum { CG_AS_GIVEN, CG_SWAPPED, CG_COPIED, CG_COPIED_SWAPPED, CG_GROUPS_ALONG_N, CG_ORIENTATIONS };

// The ways in which a kernel may see the contraction.
typedef struct {
    cg_contraction swapped, channels_last[2], by_groups;
    cg_traits traits[CG_ORIENTATIONS];
    bool has_copies, has_narrow_groups;
} cg_orientations;

void cg_orient(const cg_contraction *contraction, cg_orientations *seen);
// A time that the entry, as the catalog gives it, cannot beat.
double cg_search_bound(const cg_request *request, const cg_orientations *seen,
                       const cg_entry *entry);
// Fills in the choice for its entry. `leader` is the best time of other entries, so far.
void cg_search(const cg_request *request, const cg_orientations *seen, double leader,
               cg_choice *choice);

#endif
