// The numbers that go into the cost model, and those that come out of it for one design.
#ifndef CLGEMM_DESIGN_MODEL_H
#define CLGEMM_DESIGN_MODEL_H

#include "design/design.h"

// Of a family of devices. A rate of bytes is for a nanosecond.
typedef struct {
    double cycle_ns;    // of the device; no catalog gives it
    double launch_ns;   // the least time from one launch to the next
    double gap_ns;      // that the device idles between two kernels
    double memory_rate; // bytes from memory, for the whole device
    double unit_rate;   // bytes from the cache to one unit
    double f32_rate;    // multiply-adds a cycle on one unit
    double f64_rate;    // likewise
    double matrix_rate; // likewise, in f16 on tensor cores, XMX or matrix cores
    double matrix_f64_rate;
    double cache_rate;     // bytes from the cache, for the whole device
    double store_rate;     // bytes of results from one unit
    double partial_rate;   // bytes of split-K's partial sums from one unit, in the product's kernel
    double join_rate;      // and in the reduction's
    double pack_rate;      // bytes of an input that are packed
    double line_ns;        // of a unit, for each line of the cache that it asks for
    double gather_line_ns; // more, for each line that a producer gathers with cp.async
    double fill_ns;        // for each line outside an input, which TMA fills with zeros

    // A unit's cycles for one work-item's load, and what comes on top of it.
    double load_cycles, window_cycles, narrow_cycles, fragment_cycles, relay_cycles;
    double convert_cycles, expand_cycles; // for each element
    double table_cycles;                  // more, where a block format looks its codes up
    double spill_cycles;                  // for each register that does not fit
    double store_cycles;                  // for each store of results
    double finish_cycles, promote_cycles; // for each accumulator of a tile

    double producer_factor; // how much longer those cycles take where only a producer issues them
    double lone_factor;     // likewise, for a work-item with nothing to hide its waits
    double partial_factor;  // how much longer stores take that each fill only part of a sector
    double stream_factor;   // the share of stream-K's reads that go to memory
    double miss_ns;         // the latency of memory, beyond the cache's
    double relay_miss_ns;   // more of it, for each load that a producer holds in registers
    double latency_ns;      // of a k-step that loads through registers
    double handover_ns;     // for split-K's parts to meet in one kernel
    double meeting_ns;      // or to meet there, and all wait for the last
    double join_ns;         // or in a second
    double part_ns;         // for each part that is added
} cg_constants;

// Of one catalog entry on that family.
typedef struct {
    double efficiency; // the share of the family's rate that the main loop reaches
    double step_ns;    // the least time of one k-step, however little else is running
    double tile_ns;    // to start and finish a tile
    double start_ns;   // to start and finish the kernel
} cg_measured;

typedef struct {
    const cg_facts *facts;
    const cg_constants *constants;
    const cg_measured *measured;
} cg_model;

// The parts of a design's time that do not depend on its schedule. Times are in nanoseconds.
typedef struct {
    double k_step;       // for which one k-step of one work-group keeps a unit busy
    double arithmetic;   // the part of that which would remain if loading were free
    double lone_k_step;  // the time of a k-step when nothing else runs to hide its waits
    double store;        // for which storing one tile keeps a unit busy
    double reduced;      // likewise in split-K's second kernel
    double tile;         // the latency of starting and finishing one
    double start;        // and that of the kernel
    double memory;       // to read and write each tensor once
    double k_step_bytes; // that one k-step reads
    double input_bytes;
    double miss;       // what a k-step waits longer if its inputs come from memory
    double mean_depth; // of the tiles, as a share of the deepest
    int passes;        // over each tile: two with a gate
    double packing;    // for the copies of the inputs
    int launches;      // of those copies, and of the product
} cg_costs;

#endif
