// The catalog, as it applies to one device: the family's constants, every kernel entry, and what
// was measured of each on that family.
#ifndef CLGEMM_CATALOG_CATALOG_H
#define CLGEMM_CATALOG_CATALOG_H

#include "design/recipe.h"
#include "ops/problem.h"

typedef struct {
    double launch_ns;   // the least time from one launch to the next
    double gap_ns;      // that the device idles between two kernels
    double memory_rate; // bytes a nanosecond, for the whole device
    double unit_rate;   // bytes a nanosecond from the cache to one unit
    double f32_rate;    // multiply-adds a cycle on one unit
    double f64_rate;    // likewise
    double matrix_rate; // likewise, in f16 on matrix hardware
    double matrix_f64_rate;
    double cache_rate;   // bytes a nanosecond from the cache, for the whole device
    double store_rate;   // bytes of results a nanosecond from one unit
    double partial_rate; // likewise of partial sums, in the product
    double join_rate;    // and in a joining step
    double pack_rate;    // bytes of an input packed in a nanosecond
    double line_ns;      // of a unit, for each line of the cache that it asks for
    double fill_ns;      // for each line outside an input, which the copy engine fills with zeros

    // A unit's cycles for one work-item's load, and what comes on top of it.
    double load_cycles, window_cycles, narrow_cycles, fragment_cycles, relay_cycles;
    double convert_cycles, expand_cycles; // for each element
    double spill_cycles;                  // for each register that does not fit
    double store_cycles;                  // for each store of results
    double finish_cycles, promote_cycles; // for each sum of a tile

    double producer_factor; // how much longer those cycles take where only a producer issues them
    double lone_factor;     // likewise, for a work-item with nothing to hide its waits
    double partial_factor;  // how much longer stores take that each fill only part of a sector
    double stream_factor;   // the share of a stream's reads that go to memory
    double miss_ns;         // the latency of memory, beyond the cache's
    double relay_miss_ns;   // more of it, for each load that a producer holds in registers
    double latency_ns;      // of a step that loads through registers
    double handover_ns;     // for the parts of a split sum to meet in one kernel
    double join_ns;         // or in a second
    double part_ns;         // for each part that is added
} cg_constants;

typedef struct {
    double efficiency; // the share of the family's rate that the main loop reaches
    double step_ns;    // the least time of one step along k, however little else is running
    double tile_ns;    // to start and finish a tile
    double start_ns;   // to start and finish the kernel
} cg_measured;

typedef struct {
    cg_recipe recipe;
    char families[128]; // joined by ","
    bool suits_device;
    cg_measured measured;
} cg_entry;

// A recipe that was found best for one problem.
typedef struct {
    clgemm_problem problem; // in normal form
    cg_recipe recipe;
} cg_tuned;

typedef struct {
    char family[CG_NAME_BYTES];
    cg_constants constants;
    int entry_count, tuned_count;
    cg_entry *entries;
    cg_tuned *tuned;
} cg_catalog;

// Reads the embedded catalog, then `overlay` unless it is NULL. `overlay_name` is for messages.
clgemm_status cg_catalog_load(const cg_facts *facts, const char *overlay, const char *overlay_name,
                              cg_catalog *catalog);
void cg_catalog_free(cg_catalog *catalog);
// The constants and measurements in use, as an overlay.
void cg_catalog_print_constants(const cg_catalog *catalog, cg_text *text);
// Sets the error message and gives NULL if there is no such entry.
const cg_entry *cg_catalog_entry(const cg_catalog *catalog, const char *name);
const cg_recipe *cg_catalog_tuned(const cg_catalog *catalog, const clgemm_problem *normal);

#endif
