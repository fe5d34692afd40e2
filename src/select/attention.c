#include "select/attention.h"

#include "select/search.h"
#include "select/watchdog.h"

#include <math.h>

enum { MOST_PARTS = 256, MOST_PARTIAL_BYTES = 63 << 20 };

static void try_split(const cg_request *request, const cg_traits *traits, int64_t split,
                      cg_design design, cg_choice *best) {
    bool is_forced = design.recipe.split != 0;
    design.recipe.split = (int)split;
    const char *reason = design.recipe.method->schedule(request->facts, traits, &design);
    if (!reason && (design.workspace.size > request->workspace_limit ||
                    (!is_forced && design.workspace.size > MOST_PARTIAL_BYTES)))
        reason = "it needs more workspace than the limit";
    if (reason) {
        if (best->nanoseconds == 0) best->rejection = reason;
        return;
    }
    cg_model model = {request->facts, &request->catalog->constants, &best->entry->measured};
    double time = cg_attention_nanoseconds(&model, traits, &design);
    if (isnan(time)) time = HUGE_VAL; // from an overlay's absurd constants
    if (best->nanoseconds > 0 && time >= best->nanoseconds) return;
    if (!design.recipe.launches)
        design.recipe.launches = cg_launches_for(request->facts, &design, time);
    best->nanoseconds = time;
    best->rejection = NULL;
    best->design = design;
}

static void try_finishes(const cg_request *request, const cg_traits *traits, int64_t split,
                         cg_design design, cg_choice *best) {
    try_split(request, traits, split, design, best);
    if (split == 1 || design.recipe.finish || !cg_can_finish_last(&design)) return;
    design.recipe.finish = CG_FINISH_LAST;
    try_split(request, traits, split, design, best);
}

// Splitting the keys pays only where the tiles leave units idle. The splits that are tried fill the
// device a few times over, once, or in part.
void cg_search_attention(const cg_request *request, const cg_traits *traits, cg_choice *choice) {
    enum { MOST_WAVES = 4 };
    cg_recipe recipe = cg_recipe_to_search(request, choice->entry);
    cg_design design;
    choice->rejection = cg_design_attention(request->facts, traits, &recipe, &design);
    if (choice->rejection) return;
    try_finishes(request, traits, cg_max(recipe.split, 1), design, choice);
    if (recipe.split || choice->rejection) return;
    const cg_schedule whole = choice->design.schedule;
    int64_t slots = (int64_t)request->facts->units * design.recipe.occupancy;
    int64_t most = cg_min(whole.k_steps, MOST_PARTS);
    for (int64_t filled = MOST_WAVES * slots; filled >= 2 * whole.tiles && most > 1; filled /= 2)
        try_finishes(request, traits, cg_min(filled / whole.tiles, most), design, choice);
}
