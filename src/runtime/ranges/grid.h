// The sizes that a plan for ranges serves, divided into cells. All sizes in a cell share a recipe.
#ifndef CLGEMM_RUNTIME_RANGES_GRID_H
#define CLGEMM_RUNTIME_RANGES_GRID_H

#include "ops/problem.h"

enum {
    CG_SIZES = CLGEMM_SIZE_K - CLGEMM_SIZE_BATCH + 1,
    CG_MAX_CELLS = 256,
    CG_MAX_INTERVALS = 96
};

typedef struct {
    int64_t of[CG_SIZES]; // in the order of their roles
} cg_sizes;

static inline bool cg_same_sizes(const cg_sizes *a, const cg_sizes *b) {
    for (int size = 0; size < CG_SIZES; size++)
        if (a->of[size] != b->of[size]) return false;
    return true;
}

// One size. It takes the values from `least` to `most` that lie whole steps apart.
typedef struct {
    int64_t least, most;
    int64_t step; // more than 1 where an input comes in blocks
    int count;
    int64_t tops[CG_MAX_INTERVALS]; // the last value of each interval, in rising order
} cg_range;

typedef struct {
    cg_range ranges[CG_SIZES];
    int cell_count;
    int64_t size_count; // of all the combinations; CG_HUGE if they are too many to count
} cg_grid;

// A cell's least and greatest sizes.
typedef struct {
    cg_sizes low, top;
} cg_cell;

// Checks the ranges against the problem, whose own sizes are the greatest. Marks the tensors whose
// lines change in length.
clgemm_status cg_grid_make(clgemm_problem *normal, const clgemm_range *ranges, int count,
                           cg_grid *grid);
// Refuses sizes that are not in the grid.
clgemm_status cg_grid_check(const cg_grid *grid, const cg_sizes *sizes);
// The normal form of `most`, the grid's problem, at other sizes.
clgemm_status cg_grid_resize(const cg_grid *grid, const clgemm_problem *most, const cg_sizes *sizes,
                             clgemm_problem *normal);
cg_sizes cg_grid_most(const cg_grid *grid);

cg_cell cg_grid_cell(const cg_grid *grid, int cell);
int cg_grid_cell_of(const cg_grid *grid, const cg_sizes *sizes);
// The cell `by` intervals further along one size; -1 if there is none.
int cg_grid_neighbour(const cg_grid *grid, int cell, int size, int by);
// The share of all calls that a cell is expected to get.
double cg_grid_weight(const cg_grid *grid, int cell);

// These two number the combinations of sizes, from 0 up to `size_count`.
int64_t cg_grid_number_of(const cg_grid *grid, const cg_sizes *sizes);
cg_sizes cg_grid_sizes_at(const cg_grid *grid, int64_t number);

// Writes the sizes that change, as in " m=17..32". Both ends may be the same.
void cg_grid_print(const cg_grid *grid, const cg_cell *cell, cg_text *text);

#endif
