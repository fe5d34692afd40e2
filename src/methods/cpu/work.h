// Counts the work of one tile. The rules fit tiles by these counts, and
// the cost model turns them into time.
#ifndef CLGEMM_METHODS_CPU_WORK_H
#define CLGEMM_METHODS_CPU_WORK_H

#include "design/model.h"
#include "methods/cpu/blocks.h"

// In units of one vector instruction.
typedef struct {
    double multiplies, loads; // for each value of k
    double stores;            // once
    double bytes;             // read from beyond the core's caches, for each value of k
} cg_cpu_work;

// What it takes to read one input.
typedef struct {
    bool k_major;
    double run;    // to find where a vector's lanes lie
    double line;   // to start on a line
    double vector; // to bring one in
    double bytes;  // of an element, or less where windows overlap
} cg_cpu_reading;

// The part of the counts that does not depend on the tile.
typedef struct {
    cg_cpu_form form;
    int lanes, strip, panel_vectors;
    int64_t depth;
    double runs, lines; // that start, for each value of k
    bool a_is_in_place;
    cg_cpu_reading inputs[2];
    double store; // of one vector
} cg_cpu_prices;

// The design needs its register tile and its routes' directions.
cg_cpu_prices cg_cpu_prices_of(const cg_traits *traits, const cg_design *design);
cg_cpu_work cg_cpu_tile_work(const cg_cpu_prices *prices, int64_t rows, int64_t cols);
cg_costs cg_cpu_costs(const cg_model *model, const cg_traits *traits, const cg_design *design);

#endif
