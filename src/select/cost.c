#include "select/cost.h"

#include <math.h>

enum { ATOMIC_STORES = 4 }; // plain stores that cost as much as one atomic addition

// Two limits that overlap, but never perfectly.
static double overlapped(double a, double b) { return sqrt(sqrt(a * a * a * a + b * b * b * b)); }

static double multiply_adds_a_cycle(const cg_constants *constants, const cg_design *design) {
    int multiply = design->multiply;
    if (design->recipe.mma == CG_MMA_DOT) return 2 * constants->f32_rate;
    if (design->recipe.mma == CG_MMA_FMA) {
        if (multiply == CG_MUL_F64) return constants->f64_rate;
        return multiply == CG_MUL_INT32 ? constants->f32_rate / 2 : constants->f32_rate;
    }
    if (multiply == CG_MUL_F64 || multiply == CG_MUL_F32_IN_F64) return constants->matrix_f64_rate;
    return constants->matrix_rate * 16 / cg_multiply_bits(multiply) /
           (multiply == CG_MUL_TF32X3 ? 3 : 1);
}

// In units of one plain load.
static double load_work(const cg_traits *traits, const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    const cg_input_traits *from = &traits->inputs[input];
    double each = 1 + 0.5 * traits->contraction->operands[input].window_count;
    if (!route->feed && input == CLGEMM_A && from->k_major != route->k_major)
        each *= 4; // scattered
    if (route->feed == CG_FEED_REGISTERS)
        each += route->k_major == route->local_k_major ? 1 : route->vector;
    if (!cg_is_stored_as(from, design->multiply))
        each += route->vector * (from->dequantised ? 1.0 : 0.5);
    return each * route->loads * design->feed_items;
}

cg_costs cg_kernel_costs(const cg_facts *facts, const cg_constants *constants,
                         const cg_measured *measured, const cg_traits *traits,
                         const cg_design *design) {
    const int *tile = design->recipe.tile;
    double cycle = 1000.0 / facts->clock_mhz;
    double outputs = (double)tile[0] * tile[1];
    cg_costs costs = {.lone_step = measured->step_ns,
                      .tile = measured->tile_ns,
                      .memory = traits->output_bytes / constants->memory_rate,
                      .launches = 1};
    double loads = 0;
    double step_bytes = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        loads += load_work(traits, design, input);
        step_bytes += (double)cg_min(tile[input], traits->length[cg_outer_axis(input)]) * tile[2] *
                      from->bits / 8;
        costs.memory += from->bytes / constants->memory_rate;
        if (!cg_packs(&design->recipe, input)) continue;
        costs.packing += 3 * from->bytes / constants->memory_rate + constants->gap_ns;
        costs.launches++;
    }
    double compute =
        cycle * outputs * tile[2] / multiply_adds_a_cycle(constants, design) / measured->efficiency;
    double issue = cycle * loads * constants->load_cycles;
    // A producer issues its loads beside the arithmetic; any other work-item, instead of it.
    compute = design->feed_items < design->items ? overlapped(compute, 2 * issue) : compute + issue;
    costs.step = overlapped(compute, step_bytes / constants->unit_rate);

    double stored = (double)cg_min(tile[0], traits->length[CG_M]) *
                    (double)cg_min(tile[1], traits->length[CG_N]);
    double width = design->recipe.store == CG_STORE_TMA
                       ? 16
                       : (double)cg_min(traits->d_vector, design->acc_run);
    if (traits->contraction->scatters) width = 1.0 / ATOMIC_STORES;
    costs.store = cycle * stored / width * constants->store_cycles +
                  stored * traits->d_bits / 8 / constants->unit_rate;
    return costs;
}

// The time for the busiest unit to get through `pieces`, each of `steps`.
static double waves(const cg_facts *facts, const cg_costs *costs, int resident, int64_t pieces,
                    int64_t steps, double store) {
    int64_t each = cg_ceil_div(pieces, facts->units);
    int64_t rounds = cg_ceil_div(each, resident);
    double busy = (double)each * ((double)steps * costs->step + store);
    double latency = (double)rounds * ((double)steps * costs->lone_step + costs->tile);
    // Work-groups that share a unit hide each other's waits.
    return overlapped(
        busy + (double)rounds * costs->tile / (double)cg_max(cg_min(each, resident), 1), latency);
}

double cg_nanoseconds(const cg_facts *facts, const cg_constants *constants, const cg_costs *costs,
                      const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_schedule *schedule = &design->schedule;
    int launches = costs->launches;
    double kernel =
        waves(facts, costs, recipe->resident, schedule->whole, schedule->steps, costs->store);
    double finish = 0;
    if (cg_is_split(design)) {
        double partial_bytes =
            (double)recipe->tile[0] * recipe->tile[1] * cg_accumulator_bytes(design->multiply);
        double partial = partial_bytes / constants->unit_rate;
        if (recipe->finish == CG_FINISH_ATOMIC) partial *= ATOMIC_STORES;
        bool straddles = schedule->span % schedule->share != 0;
        kernel += waves(facts, costs, recipe->resident, schedule->workers, schedule->share,
                        partial * (1 + straddles));
        double all = (double)(schedule->tiles - schedule->whole) *
                     ((double)schedule->parts * partial + costs->store);
        if (recipe->finish == CG_FINISH_LAST) {
            finish = constants->handover_ns * (1 + (double)schedule->parts / 8) +
                     (double)schedule->parts * partial + costs->store;
        } else {
            finish = 2 * constants->gap_ns +
                     constants->handover_ns * (double)schedule->parts / 32 / schedule->join_ways +
                     2 * all / facts->units;
            launches++;
        }
    }
    double device = costs->packing + overlapped(kernel, costs->memory) + finish + constants->gap_ns;
    // Among designs that the launch rate limits, the one that frees the device first wins.
    return overlapped(device, launches * constants->launch_ns);
}
