#include "select/cost.h"

#include "parts/cost.h"
#include "parts/epilogue_length.h"
#include "parts/row_sums.h"

// Inputs this large miss in any last cache. Drivers misreport its size, so that is not asked.
enum { CACHED_BYTES = 64 << 20 };

// In NCHW, a phase of a stride fills only part of each sector, and the cache takes such stores
// slowly. One instruction's results are neighbours along m, but a run apart along n.
static double partial_sectors_ns(const cg_constants *constants, const cg_traits *traits,
                                 const cg_design *design) {
    bool are_neighbours = traits->d_along_m || design->recipe.swap == CG_SWAP_GROUPS;
    double bytes =
        cg_least(traits->d_pitch * (are_neighbours ? 1 : design->acc_run), CG_SECTOR_BYTES);
    double results = (double)traits->length[CG_BATCH] * (double)traits->length[CG_M] *
                     (double)traits->length[CG_N] * traits->phases;
    return results * bytes * constants->partial_factor / constants->memory_rate;
}

// Row sums read their input before the tiles do. Their waits depend on the schedule, and are in
// row_sums_time().
static double second_reading_ns(const cg_constants *constants, const cg_traits *traits,
                                const cg_design *design) {
    double bytes = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (design->row_sums[input].blocks && traits->inputs[input].bytes > CACHED_BYTES)
            bytes += traits->inputs[input].bytes;
    return bytes / constants->memory_rate;
}

cg_costs cg_kernel_costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    const cg_method *method = design->recipe.method;
    cg_costs costs = (method->costs ? method->costs : cg_usual_costs)(model, traits, design);
    const int *tile = design->recipe.tile;
    costs.passes = cg_passes(traits->contraction);
    if (model->facts->kind == CG_KIND_CPU) return costs;
    costs.memory += partial_sectors_ns(model->constants, traits, design);
    costs.start += second_reading_ns(model->constants, traits, design);
    double finishing = (double)cg_min(tile[0], traits->length[CG_M]) *
                       (double)cg_min(tile[1], traits->length[CG_N]) *
                       cg_epilogue_instructions(traits->contraction) * model->constants->cycle_ns /
                       model->constants->f32_rate;
    bool stores_each_k_step =
        cg_method_can(&design->recipe, CG_STORES_EACH_K_STEP) && traits->contraction->filters;
    *(stores_each_k_step ? &costs.k_step : &costs.store) += finishing;
    costs.reduced += finishing;
    return costs;
}

// The limits on a kernel's time, apart from memory.
typedef struct {
    double busy;    // the busiest unit's work
    double latency; // the same unit's longest chain of waits
    double k_steps; // in that chain
    double exposed; // between tiles, when the unit does nothing else
} limits;

static void add_waves(const cg_facts *facts, const cg_costs *costs, int64_t at_once, int64_t pieces,
                      int64_t most_k_steps, double store, limits *total) {
    if (pieces == 0) return;
    int64_t on_one = cg_ceil_div(pieces, facts->units);
    double each = (double)on_one;
    double rounds = (double)cg_ceil_div(on_one, at_once);
    double k_steps =
        (double)most_k_steps * costs->passes * (costs->mean_depth + (1 - costs->mean_depth) / each);
    // Work-groups that share a unit hide each other's waits; one that is alone shows them all.
    double alone = 1 / cg_least(each, (double)at_once);
    total->busy += each * (k_steps * costs->k_step + store * (1 - alone));
    total->k_steps += rounds * k_steps;
    total->latency += rounds * (k_steps * costs->lone_k_step + costs->tile * (1 - alone));
    total->exposed += (rounds * costs->tile + each * store) * alone;
}

// From the last partial sum to the last result.
static double reduction_time(const cg_facts *facts, const cg_constants *constants,
                             const cg_costs *costs, const cg_design *design, double partial_bytes) {
    const cg_schedule *schedule = &design->schedule;
    double parts = (double)schedule->parts;
    if (design->recipe.finish == CG_FINISH_LAST) // of two parts, the last reads only the other
        return constants->handover_ns +
               (schedule->parts == 2 ? 1 : parts) *
                   (constants->part_ns + partial_bytes / constants->partial_rate) +
               costs->store;
    if (design->recipe.finish == CG_FINISH_ALL) // each reads a tile's worth, while all others do
        return constants->meeting_ns + parts * constants->part_ns +
               partial_bytes / constants->join_rate;
    double all = (double)(schedule->tiles - schedule->whole) *
                 (parts * partial_bytes / constants->join_rate + costs->reduced);
    return constants->join_ns + constants->part_ns * parts / schedule->reduction.ways +
           all / facts->units;
}

// The sums of the inputs' rows come before the tiles, and wait for their loads.
static double row_sums_time(const cg_facts *facts, const cg_constants *constants,
                            const cg_design *design) {
    double time = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_row_sums *sums = &design->row_sums[input];
        if (sums->blocks == 0) continue;
        int parts = cg_parts_of_row_sums(design, input);
        int64_t at_once =
            cg_min(design->schedule.groups, (int64_t)facts->units * design->recipe.occupancy);
        time += (double)cg_ceil_div(sums->blocks * parts, at_once) *
                cg_row_sum_ns(constants, (double)sums->loads / parts);
    }
    return time;
}

// The last term breaks ties where the launch rate is the limit: the least device time then wins.
static double with_launches(const cg_constants *constants, int launches, double device) {
    double host = launches * constants->launch_ns;
    return cg_most(device, host) + cg_least(device, host) * host / (device + host) / 8;
}

double cg_nanoseconds(const cg_facts *facts, const cg_constants *constants, const cg_costs *costs,
                      const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_schedule *schedule = &design->schedule;
    int launches = costs->launches;
    int64_t at_once =
        cg_method_can(recipe, CG_HAS_NO_TILES) ? facts->unit_items : recipe->occupancy;
    double reducing = 0;
    limits kernel = {0};
    add_waves(facts, costs, at_once, schedule->whole, schedule->k_steps, costs->store, &kernel);
    if (cg_is_split(design)) {
        double partial_bytes = (double)recipe->tile[0] * recipe->tile[1] * cg_sum_bytes(design);
        if (recipe->finish == CG_FINISH_ATOMIC) partial_bytes *= CG_ATOMIC_STORES;
        bool straddles = schedule->span % schedule->share != 0;
        add_waves(facts, costs, at_once, schedule->workers, schedule->share,
                  partial_bytes / constants->partial_rate * (1 + straddles) +
                      straddles * costs->tile,
                  &kernel);
        reducing = reduction_time(facts, constants, costs, design, partial_bytes);
        launches += !cg_parts_meet(recipe->finish);
        // Stream-K's workers are at different places along k, so they share little in the cache.
        if (straddles) {
            double alone = (double)schedule->workers * (double)schedule->share *
                           costs->k_step_bytes / constants->memory_rate;
            reducing +=
                constants->stream_factor * alone * cg_least(costs->input_bytes / CACHED_BYTES, 1);
        }
    }
    double read = (double)schedule->tiles * (double)schedule->k_steps * costs->passes *
                  costs->mean_depth * costs->k_step_bytes;
    double cached = cg_time_for(read, constants->cache_rate);
    kernel.latency +=
        kernel.k_steps * costs->miss * sqrt(cg_least(costs->input_bytes / (read + 1), 1));
    // A work-group that has its unit to itself does the unit's work between its waits, so the two
    // are no separate limits.
    double working = at_once == 1 ? cg_overlapped(cg_most(kernel.busy, kernel.latency), cached, 0)
                                  : cg_overlapped(kernel.busy, kernel.latency, cached);
    double running = cg_overlapped(working + kernel.exposed, costs->memory, 0) +
                     row_sums_time(facts, constants, design);
    return with_launches(constants, launches,
                         costs->packing + constants->gap_ns + costs->start + running + reducing);
}

static double least_time(const cg_constants *constants, const cg_costs *costs, int launches,
                         double running, double reducing) {
    return with_launches(constants, launches,
                         costs->packing + constants->gap_ns + costs->start +
                             cg_most(running, costs->memory) + reducing);
}

double cg_least_nanoseconds(const cg_facts *facts, const cg_constants *constants,
                            const cg_costs *costs, const cg_traits *traits,
                            const cg_recipe *recipe) {
    const int *tile = recipe->tile;
    double each = (double)cg_ceil_div(traits->length[CG_M], tile[0]) *
                  (double)cg_ceil_div(traits->length[CG_N], tile[1]) *
                  (double)traits->length[CG_BATCH] / facts->units;

    bool fills_unit = cg_method_can(recipe, CG_SETS_OCCUPANCY);
    double at_once = (double)cg_max(fills_unit ? facts->unit_items : recipe->occupancy, 1);
    double k_steps = (double)traits->length[CG_K] / (double)cg_max(tile[2], 1);
    // The last wave's stores are left out, since split-K may replace them.
    double busy = each * k_steps * costs->k_step + cg_most(each - at_once, 0) * costs->store;
    double waits = cg_most(each / at_once, 1) * costs->tile;
    return least_time(constants, costs, costs->launches, cg_most(busy + waits / at_once, waits), 0);
}

double cg_least_when_split(const cg_constants *constants, const cg_costs *costs,
                           const cg_design *design, int64_t parts, int finish) {
    double k_steps = (double)design->schedule.k_steps / (double)parts;
    double running = costs->tile + k_steps * costs->lone_k_step;
    if (!cg_parts_meet(finish))
        return least_time(constants, costs, costs->launches + 1, running, constants->join_ns);
    return least_time(constants, costs, costs->launches, running,
                      finish == CG_FINISH_ALL ? constants->meeting_ns
                                              : constants->handover_ns + costs->store);
}

double cg_entry_bound(const cg_facts *facts, const cg_constants *constants, const cg_entry *entry,
                      const cg_traits *traits) {
    cg_recipe recipe = entry->recipe;
    recipe.tile[2] = 1;
    const int *tile = recipe.tile;
    int allowed = recipe.multiply & traits->multiplies;
    if (!allowed || !tile[0] || !tile[1]) return 0;
    int fastest = 1;
    while (!(allowed >> fastest & 1)) fastest++;
    double bits = 0;
    double stored = (double)cg_min(tile[0], traits->length[CG_M]) *
                    (double)cg_min(tile[1], traits->length[CG_N]) * traits->d_bits / 8;
    cg_costs costs = {.start = entry->measured.start_ns,
                      .tile = entry->measured.tile_ns,
                      .store = cg_time_for(stored, constants->store_rate),
                      .memory = traits->output_bytes / constants->memory_rate};
    cg_price_copies(constants, traits, &recipe, &costs);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        bits += (double)cg_min(tile[input], traits->length[cg_outer_axis(input)]) *
                traits->inputs[input].bits;
        costs.memory += traits->inputs[input].bytes / constants->memory_rate;
    }
    double cycles = (double)tile[0] * tile[1] /
                    cg_multiply_adds_a_cycle(constants, recipe.mma, fastest) /
                    entry->measured.efficiency;
    costs.k_step = cg_overlapped(
        cycles * constants->cycle_ns,
        bits / 8 * (1 / constants->unit_rate + constants->line_ns / CG_LINE_BYTES), 0);
    return cg_least_nanoseconds(facts, constants, &costs, traits, &recipe);
}
