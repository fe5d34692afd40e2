#include "select/watchdog.h"

#include <math.h>

// A launch that is predicted to pass the first is cut into launches of the second, which leaves
// room for a device that is slower than predicted.
static const double longest_ns = 5e8, usual_ns = 2.5e8;

static bool is_too_long(const cg_facts *facts, double nanoseconds) {
    return facts->display == CG_YES && nanoseconds > longest_ns;
}

static int64_t wanted_launches(double nanoseconds) {
    return (int64_t)fmin(ceil(nanoseconds / usual_ns), CG_MAX_LAUNCHES);
}

// The pieces of work that the device runs at once.
static int64_t wave_of(const cg_facts *facts, const cg_design *design) {
    bool has_no_tiles = cg_method_can(&design->recipe, CG_HAS_NO_TILES);
    return (int64_t)facts->units * (has_no_tiles ? facts->unit_items : design->recipe.occupancy);
}

static int64_t waves_of(const cg_facts *facts, const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    return cg_max(cg_ceil_div(cg_max(schedule->whole, schedule->workers), wave_of(facts, design)),
                  1);
}

int cg_launches_for(const cg_facts *facts, const cg_design *design, double nanoseconds) {
    if (!is_too_long(facts, nanoseconds)) return 0;
    int64_t launches = cg_min(wanted_launches(nanoseconds), waves_of(facts, design));
    return launches > 1 ? (int)launches : 0;
}

int64_t cg_split_for_short_waves(const cg_facts *facts, const cg_design *design,
                                 double nanoseconds) {
    if (!is_too_long(facts, nanoseconds) ||
        !is_too_long(facts, nanoseconds / (double)waves_of(facts, design)))
        return 0;
    return cg_ceil_div(wanted_launches(nanoseconds) * wave_of(facts, design),
                       cg_max(design->schedule.tiles, 1));
}
