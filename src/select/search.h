// The search for one entry's best design.
#ifndef CLGEMM_SELECT_SEARCH_H
#define CLGEMM_SELECT_SEARCH_H

#include "select/choice.h"

// An entry that cannot come within this factor of the leader is scored without searching further.
#define CG_HOPELESS 1.25

enum {
    CG_AS_GIVEN,
    CG_SWAPPED,
    CG_COPIED,
    CG_COPIED_SWAPPED,
    CG_GROUPS_ALONG_N,
    CG_WHOLE_GROUPS,
    CG_ORIENTATIONS
};

// The ways in which a kernel may see the contraction.
typedef struct {
    cg_contraction swapped, channels_last[2], by_groups, whole_groups;
    cg_traits traits[CG_ORIENTATIONS];
    bool has_copies, has_narrow_groups, has_whole_groups;
} cg_orientations;

void cg_orient(const cg_contraction *contraction, cg_orientations *seen);
// A time that the entry, as the catalog gives it, cannot beat. `traits` are those of a contraction,
// and then of the same swapped.
double cg_search_bound(const cg_request *request, const cg_traits *traits, const cg_entry *entry);
// The entry's recipe, with the forced words in the place of its own.
cg_recipe cg_recipe_to_search(const cg_request *request, const cg_entry *entry);
// Fills in the choice for its entry. `leader` is the best time of other entries, so far.
void cg_search(const cg_request *request, const cg_orientations *seen, double leader,
               cg_choice *choice);
// Likewise for one recipe, on inputs that it sees as such a pair of `traits` says.
void cg_search_as(const cg_request *request, const cg_traits *traits, const cg_recipe *recipe,
                  double leader, cg_choice *choice);

#endif
