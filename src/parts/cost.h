// What a design's parts cost: its loads, its arithmetic and its stores. select/cost.c adds the
// schedule.
#ifndef CLGEMM_PARTS_COST_H
#define CLGEMM_PARTS_COST_H

#include "design/model.h"

#include <math.h>

enum { CG_ATOMIC_STORES = 4 }; // plain stores that cost as much as one atomic addition

cg_costs cg_usual_costs(const cg_model *model, const cg_traits *traits, const cg_design *design);
// Sets `packing` and `launches`.
void cg_price_copies(const cg_constants *constants, const cg_traits *traits,
                     const cg_recipe *recipe, cg_costs *costs);
// To copy an input into `copy_bytes` with k adjacent, whether converted or as it is stored.
double cg_conversion_ns(const cg_constants *constants, const cg_input_traits *from,
                        double copy_bytes);
// Of one unit.
double cg_multiply_adds_a_cycle(const cg_constants *constants, int mma, int multiply);

// These are faster than fmin() and fmax(), which must pass over a NaN.
static inline double cg_least(double a, double b) { return a < b ? a : b; }
static inline double cg_most(double a, double b) { return a > b ? a : b; }
static inline double cg_fourth_power(double x) { return x * x * (x * x); }

// A smooth maximum, for limits that overlap but never perfectly.
static inline double cg_overlapped(double a, double b, double c) {
    return sqrt(sqrt(cg_fourth_power(a) + cg_fourth_power(b) + cg_fourth_power(c)));
}

// A rate that a family leaves out is no limit.
static inline double cg_time_for(double amount, double rate) {
    return rate > 0 ? amount / rate : 0;
}

#endif
