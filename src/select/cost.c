#include "select/cost.h"

#include "methods/cpu/work.h"

#include <math.h>

enum {
    ATOMIC_STORES = 4,      // plain stores that cost as much as one atomic addition
    SCATTERED_LOADS = 4,    // likewise, for a load whose neighbours read far away
    TMA_STORE_WIDTH = 16,   // results for each instruction
    CACHED_BYTES = 64 << 20 // inputs this large miss in any last cache; drivers misreport its size
};

static double least(double a, double b) { return a < b ? a : b; }
static double most(double a, double b) { return a > b ? a : b; }
static double fourth_power(double x) { return x * x * (x * x); }

// Limits that overlap, but never perfectly.
static double overlapped(double a, double b, double c) {
    return sqrt(sqrt(fourth_power(a) + fourth_power(b) + fourth_power(c)));
}

// A rate that a family leaves out is no limit.
static double time_for(double amount, double rate) { return rate > 0 ? amount / rate : 0; }

// The rows of a tile that hold data, rounded up to 8, 16, 32, 48, 64, 96 and so on. Near sizes then
// score alike, and share their kernels.
static double rows_in_use(const cg_traits *traits, const cg_design *design, int input) {
    enum { EXACT = 4, LEAST_STEP = 8 };
    int tile = design->recipe.tile[input];
    int64_t length = traits->length[cg_outer_axis(input)];
    if (length >= tile || length <= EXACT) return (double)cg_min(length, tile);
    int step = LEAST_STEP;
    while (length > (step == LEAST_STEP ? 2 : 4) * (int64_t)step) step *= 2;
    return (double)cg_min(cg_round_up(length, step), tile);
}

static double multiply_adds_a_cycle(const cg_constants *constants, int mma, int multiply) {
    if (mma == CG_MMA_DOT) return 2 * constants->f32_rate;
    if (mma <= CG_MMA_FMA) {
        if (multiply == CG_MUL_F64) return constants->f64_rate;
        return multiply == CG_MUL_INT32 ? constants->f32_rate / 2 : constants->f32_rate;
    }
    if (multiply == CG_MUL_F64 || multiply == CG_MUL_F32_IN_F64) return constants->matrix_f64_rate;
    return constants->matrix_rate * 16 / cg_multiply_bits(multiply) /
           (multiply == CG_MUL_TF32X3 ? 3 : 1);
}

// The cycles that one work-item's loads of an input, for one step, take of its unit.
static double load_cycles(const cg_constants *constants, const cg_traits *traits,
                          const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    const cg_input_traits *from = &traits->inputs[input];
    double each = constants->load_cycles +
                  constants->window_cycles * traits->contraction->operands[input].window_count;
    if (!route->feed && input == CLGEMM_A && from->k_major != route->k_major)
        each *= SCATTERED_LOADS;
    if (!route->feed && input == CLGEMM_B && design->recipe.mma == CG_MMA_SYNC) {
        // Lanes read only the columns that there are, and further apart where A is narrower.
        double used = rows_in_use(traits, design, CLGEMM_B) / design->recipe.tile[1];
        each += constants->fragment_cycles * used *
                (double)cg_max(design->routes[CLGEMM_A].vector / route->vector, 1);
    }
    // Narrow copies pass through the little that is left of the first cache.
    if (route->feed == CG_FEED_ASYNC && route->vector * from->bits < 128 &&
        design->recipe.loop == CG_LOOP_SPECIALISED)
        each += constants->narrow_cycles;
    if (route->feed == CG_FEED_REGISTERS)
        each += constants->relay_cycles * design->planes *
                (route->k_major == route->local_k_major ? 1 : route->vector);
    if (!cg_is_stored_as(from, design->multiply))
        each += route->vector *
                (from->dequantised ? constants->expand_cycles : constants->convert_cycles);
    return each * route->loads;
}

typedef struct {
    double bytes, lines;
    double outside; // lines past the edge of the input
} traffic;

// What one step takes from the cache. A run that is short or misaligned wastes part of a line.
static traffic step_traffic(const cg_traits *traits, const cg_design *design, int input) {
    const cg_input_traits *from = &traits->inputs[input];
    const cg_route *route = &design->routes[input];
    const int *tile = design->recipe.tile;
    double rows = rows_in_use(traits, design, input);
    double depth = (double)cg_max(cg_min(tile[2], traits->length[CG_K]), 1);
    double bytes = rows * depth * from->bits / 8;
    double run = (route->k_major ? depth : rows) * from->bits / 8;
    double outside = (tile[input] * (double)tile[2] * from->bits / 8 - bytes) / CG_LINE_BYTES;
    if (cg_packs(&design->recipe, input))
        return (traffic){bytes, bytes / least(run, CG_LINE_BYTES), outside};
    run = least(run, from->run_bytes);
    double lines = 0;
    // The copy engine takes a line's length at a time, and is slower from the middle of a sector.
    if (route->feed == CG_FEED_TMA) {
        run = least(run, CG_LINE_BYTES);
        lines = bytes / CG_LINE_BYTES * most(1 - (double)from->run_alignment / CG_SECTOR_BYTES, 0);
    }
    double spanned = run * from->spread + most(least(run, CG_LINE_BYTES) - from->run_alignment, 0);
    lines += bytes / run * most(spanned / CG_LINE_BYTES, 1);
    return (traffic){bytes * from->spread, lines, outside};
}

static double store_time(const cg_constants *constants, const cg_traits *traits,
                         const cg_design *design, double cycle) {
    const int *tile = design->recipe.tile;
    double stored = rows_in_use(traits, design, CLGEMM_A) * rows_in_use(traits, design, CLGEMM_B);
    double width = (double)cg_min(traits->d_vector, design->acc_run);
    if (design->recipe.store == CG_STORE_TMA) width = TMA_STORE_WIDTH;
    if (design->recipe.store == CG_STORE_LOCAL) width = 2 + traits->d_vector;
    if (design->recipe.store == CG_STORE_DIRECT && traits->d_is_adjacent &&
        traits->d_vector < design->acc_run)
        width /= constants->partial_factor;
    if (traits->contraction->scatters) width = 1.0 / ATOMIC_STORES;
    return cycle * (stored / width * constants->store_cycles +
                    (double)tile[0] * tile[1] * constants->finish_cycles) +
           time_for(stored * traits->d_bits / 8, constants->store_rate);
}

void cg_price_copies(const cg_constants *constants, const cg_traits *traits,
                     const cg_recipe *recipe, cg_costs *costs) {
    costs->packing = 0;
    costs->launches = 1;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        double bytes = cg_packs(recipe, input) ? from->bytes : (double)from->copy_bytes;
        if (bytes == 0) continue;
        costs->packing += bytes / constants->pack_rate + constants->gap_ns;
        costs->launches++;
    }
}

// A CPU's tiles are counted in vector instructions.
static void price_packed(const cg_constants *constants, const cg_measured *measured, double cycle,
                         const cg_traits *traits, const cg_design *design, cg_costs *costs) {
    const int *tile = design->recipe.tile;
    cg_cpu_prices prices = cg_cpu_prices_of(traits, design);
    cg_cpu_work work = cg_cpu_tile_work(&prices, cg_min(tile[0], traits->length[CG_M]),
                                        cg_min(tile[1], traits->length[CG_N]));
    double instruction = cycle * prices.lanes /
                         multiply_adds_a_cycle(constants, design->recipe.mma, design->multiply);
    double compute = instruction * work.multiplies + cycle * work.loads * constants->load_cycles;
    // The last step may be a short one.
    double depth = (double)prices.depth / (double)cg_ceil_div(prices.depth, tile[2]);
    costs->step =
        depth * overlapped(compute / measured->efficiency, work.bytes / constants->unit_rate, 0);
    costs->store = cycle * work.stores * constants->store_cycles;
}

cg_costs cg_kernel_costs(const cg_facts *facts, const cg_constants *constants,
                         const cg_measured *measured, const cg_traits *traits,
                         const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    double cycle = 1000.0 / facts->clock_mhz;
    double outputs = (double)recipe->tile[0] * recipe->tile[1];
    cg_costs costs = {.start = measured->start_ns,
                      .tile = measured->tile_ns,
                      .store = store_time(constants, traits, design, cycle),
                      .memory = traits->output_bytes / constants->memory_rate,
                      .mean_depth = traits->mean_depth};
    cg_price_copies(constants, traits, recipe, &costs);
    double loading = design->spills * constants->spill_cycles;
    double arriving = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        double bytes = traits->inputs[input].bytes;
        traffic each = step_traffic(traits, design, input);
        loading += load_cycles(constants, traits, design, input);
        arriving += each.bytes / constants->unit_rate + each.lines * constants->line_ns;
        if (design->routes[input].feed == CG_FEED_TMA)
            arriving += each.outside * constants->fill_ns;
        costs.step_bytes += each.bytes;
        costs.memory += bytes / constants->memory_rate;
    }
    if (design->recipe.loop == CG_LOOP_PACKED) {
        price_packed(constants, measured, cycle, traits, design, &costs);
        return costs;
    }
    double compute = outputs * recipe->tile[2] /
                     multiply_adds_a_cycle(constants, design->recipe.mma, design->multiply) /
                     measured->efficiency;
    if (recipe->promote == CG_YES) compute += outputs * constants->promote_cycles;
    costs.arithmetic = cycle * compute;
    double issue = loading * design->feed_items;
    // A producer issues its loads beside the arithmetic; any other work-item, instead of it.
    bool has_producer = design->feed_items < design->items;
    costs.step = has_producer ? overlapped(cycle * compute,
                                           cycle * issue * constants->producer_factor, arriving)
                              : overlapped(cycle * (compute + issue), 0, arriving);
    costs.lone_step =
        measured->step_ns + cycle * (has_producer ? compute : loading * constants->lone_factor);
    if (cg_uses_feed(design, CG_FEED_REGISTERS))
        costs.lone_step += constants->latency_ns / (1 + design->loads_ahead);
    costs.input_bytes = traits->inputs[CLGEMM_A].bytes + traits->inputs[CLGEMM_B].bytes;
    costs.miss = constants->miss_ns /
                 (design->routes[CLGEMM_A].feed ? (double)cg_max(recipe->stages - 1, 1) : 1);
    // A producer has too few work-items to keep many narrow loads in flight.
    for (int input = CLGEMM_A; has_producer && input <= CLGEMM_B; input++)
        if (design->routes[input].feed == CG_FEED_REGISTERS)
            costs.miss += constants->relay_miss_ns * design->routes[input].loads;
    return costs;
}

// The limits on a kernel's time, apart from memory.
typedef struct {
    double busy;    // the busiest unit's work
    double latency; // the same unit's longest chain of waits
    double steps;   // in that chain
    double exposed; // between tiles, when the unit does nothing else
} limits;

static void add_waves(const cg_facts *facts, const cg_costs *costs, int64_t at_once, int64_t pieces,
                      int64_t most_steps, double store, limits *total) {
    if (pieces == 0) return;
    int64_t on_one = cg_ceil_div(pieces, facts->units);
    double each = (double)on_one;
    double rounds = (double)cg_ceil_div(on_one, at_once);
    double steps = (double)most_steps * (costs->mean_depth + (1 - costs->mean_depth) / each);
    // Work-groups that share a unit hide each other's waits; one that is alone shows them all.
    double alone = 1 / least(each, (double)at_once);
    total->busy += each * (steps * costs->step + store * (1 - alone));
    total->steps += rounds * steps;
    total->latency += rounds * (steps * costs->lone_step + costs->tile * (1 - alone));
    total->exposed += (rounds * costs->tile + each * store) * alone;
}

// From the last partial sum to the last result.
static double joining_time(const cg_facts *facts, const cg_constants *constants,
                           const cg_costs *costs, const cg_design *design, double partial_bytes) {
    const cg_schedule *schedule = &design->schedule;
    double parts = (double)schedule->parts;
    if (design->recipe.finish == CG_FINISH_LAST) // of two parts, it reads only the other
        return constants->handover_ns +
               (schedule->parts == 2 ? 1 : parts) *
                   (constants->part_ns + partial_bytes / constants->partial_rate) +
               costs->store;
    double all = (double)(schedule->tiles - schedule->whole) *
                 (parts * partial_bytes / constants->join_rate + costs->store);
    return constants->join_ns + constants->part_ns * parts / schedule->join_ways +
           all / facts->units;
}

// The sums of the inputs' rows come before the tiles, and wait for their loads.
static double totals_time(const cg_facts *facts, const cg_constants *constants,
                          const cg_design *design) {
    enum { LOADS_IN_FLIGHT = 8 };
    double waits = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_totals *totals = &design->totals[input];
        if (totals->blocks == 0) continue;
        int parts = cg_parts_of_totals(design, input);
        int64_t at_once =
            cg_min(design->schedule.groups, (int64_t)facts->units * design->recipe.resident);
        waits += (double)cg_ceil_div(totals->blocks * parts, at_once) *
                 (1 + (double)totals->loads / parts / LOADS_IN_FLIGHT);
    }
    return waits * (constants->latency_ns + constants->miss_ns);
}

// Among designs that the launch rate limits, the one that frees the device first wins.
static double with_launches(const cg_constants *constants, int launches, double device) {
    double host = launches * constants->launch_ns;
    return most(device, host) + least(device, host) * host / (device + host) / 8;
}

double cg_nanoseconds(const cg_facts *facts, const cg_constants *constants, const cg_costs *costs,
                      const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    const cg_schedule *schedule = &design->schedule;
    int launches = costs->launches;
    int64_t at_once = recipe->loop == CG_LOOP_PLAIN ? facts->unit_items : recipe->resident;
    double joining = 0;
    limits kernel = {0};
    add_waves(facts, costs, at_once, schedule->whole, schedule->steps, costs->store, &kernel);
    if (cg_is_split(design)) {
        double partial_bytes = (double)recipe->tile[0] * recipe->tile[1] * cg_sum_bytes(design);
        if (recipe->finish == CG_FINISH_ATOMIC) partial_bytes *= ATOMIC_STORES;
        bool straddles = schedule->span % schedule->share != 0;
        add_waves(facts, costs, at_once, schedule->workers, schedule->share,
                  partial_bytes / constants->partial_rate * (1 + straddles) +
                      straddles * costs->tile,
                  &kernel);
        joining = joining_time(facts, constants, costs, design, partial_bytes);
        launches += recipe->finish != CG_FINISH_LAST;
        // A stream's workers are at different places along k, so they share little in the cache.
        if (straddles) {
            double alone = (double)schedule->workers * (double)schedule->share * costs->step_bytes /
                           constants->memory_rate;
            joining +=
                constants->stream_factor * alone * least(costs->input_bytes / CACHED_BYTES, 1);
        }
    }
    double read =
        (double)schedule->tiles * (double)schedule->steps * costs->mean_depth * costs->step_bytes;
    double cached = time_for(read, constants->cache_rate);
    kernel.latency += kernel.steps * costs->miss * sqrt(least(costs->input_bytes / (read + 1), 1));
    // The chain of a work-group that has its unit to itself includes the unit's work.
    double working = at_once == 1 ? overlapped(most(kernel.busy, kernel.latency), cached, 0)
                                  : overlapped(kernel.busy, kernel.latency, cached);
    double running = overlapped(working + kernel.exposed, costs->memory, 0) +
                     totals_time(facts, constants, design);
    return with_launches(constants, launches,
                         costs->packing + constants->gap_ns + costs->start + running + joining);
}

static double least_time(const cg_constants *constants, const cg_costs *costs, int launches,
                         double running, double joining) {
    return with_launches(constants, launches,
                         costs->packing + constants->gap_ns + costs->start +
                             most(running, costs->memory) + joining);
}

double cg_least_nanoseconds(const cg_facts *facts, const cg_constants *constants,
                            const cg_costs *costs, const cg_traits *traits,
                            const cg_recipe *recipe) {
    const int *tile = recipe->tile;
    double each = (double)cg_ceil_div(traits->length[CG_M], tile[0]) *
                  (double)cg_ceil_div(traits->length[CG_N], tile[1]) *
                  (double)traits->length[CG_BATCH] / facts->units;
    // Other loops never have more work-groups on a unit than their entry says.
    bool fills_unit = recipe->loop == CG_LOOP_PLAIN || recipe->loop == CG_LOOP_DIRECT;
    double at_once = (double)cg_max(fills_unit ? facts->unit_items : recipe->resident, 1);
    double steps = (double)traits->length[CG_K] / (double)cg_max(tile[2], 1);
    // The tiles of the last wave may be split, which stores them in another way.
    double busy = each * steps * costs->step + most(each - at_once, 0) * costs->store;
    double waits = most(each / at_once, 1) * costs->tile;
    return least_time(constants, costs, costs->launches, most(busy + waits / at_once, waits), 0);
}

double cg_least_when_split(const cg_constants *constants, const cg_costs *costs,
                           const cg_design *design, int64_t parts, int finish) {
    double steps = (double)design->schedule.steps / (double)parts;
    double running = costs->tile + steps * costs->lone_step;
    if (finish != CG_FINISH_LAST)
        return least_time(constants, costs, costs->launches + 1, running, constants->join_ns);
    return least_time(constants, costs, costs->launches, running,
                      constants->handover_ns + costs->store);
}

double cg_entry_bound(const cg_facts *facts, const cg_constants *constants, const cg_entry *entry,
                      const cg_traits *traits) {
    cg_recipe unit_step = entry->recipe;
    unit_step.tile[2] = 1;
    const int *tile = unit_step.tile;
    int allowed = unit_step.multiply & traits->multiplies;
    if (!allowed || !tile[0] || !tile[1]) return 0;
    int fastest = 1;
    while (!(allowed >> fastest & 1)) fastest++;
    double bits = 0;
    double stored = (double)cg_min(tile[0], traits->length[CG_M]) *
                    (double)cg_min(tile[1], traits->length[CG_N]) * traits->d_bits / 8;
    cg_costs costs = {.start = entry->measured.start_ns,
                      .tile = entry->measured.tile_ns,
                      .store = time_for(stored, constants->store_rate),
                      .memory = traits->output_bytes / constants->memory_rate,
                      .launches = 1};
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        bits += (double)cg_min(tile[input], traits->length[cg_outer_axis(input)]) *
                traits->inputs[input].bits;
        costs.memory += traits->inputs[input].bytes / constants->memory_rate;
    }
    double cycles = (double)tile[0] * tile[1] /
                    multiply_adds_a_cycle(constants, unit_step.mma, fastest) /
                    entry->measured.efficiency;
    costs.step =
        overlapped(cycles * 1000 / facts->clock_mhz,
                   bits / 8 * (1 / constants->unit_rate + constants->line_ns / CG_LINE_BYTES), 0);
    return cg_least_nanoseconds(facts, constants, &costs, traits, &unit_step);
}
