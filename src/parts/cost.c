#include "parts/cost.h"

#include "parts/feed.h"
#include "parts/quantisers.h"
#include "parts/row_sums.h"

enum {
    SCATTERED_LOADS = 4,  // coalesced loads that cost as much as one whose neighbours read far away
    SCATTERED_STORES = 4, // likewise
    TMA_STORE_WIDTH = 16, // results for each instruction
};

// The rows of a tile that hold data, rounded up to 8, 16, 32, 48, 64, 96 and so on. Near sizes then
// score alike, and share their kernels.
static double rows_in_use(const cg_traits *traits, const cg_design *design, int input) {
    enum { EXACT = 4, LEAST_GRAIN = 8 };
    int tile = design->recipe.tile[input];
    int64_t length = traits->length[cg_outer_axis(input)];
    if (length >= tile || length <= EXACT) return (double)cg_min(length, tile);
    int grain = LEAST_GRAIN;
    while (length > (grain == LEAST_GRAIN ? 2 : 4) * (int64_t)grain) grain *= 2;
    return (double)cg_min(cg_round_up(length, grain), tile);
}

double cg_multiply_adds_a_cycle(const cg_constants *constants, int mma, int multiply) {
    if (mma == CG_MMA_DOT) return 2 * constants->f32_rate;
    if (mma <= CG_MMA_FMA) {
        if (multiply == CG_MUL_F64) return constants->f64_rate;
        if (multiply == CG_MUL_F16) return 2 * constants->f32_rate;
        return multiply == CG_MUL_INT32 ? constants->f32_rate / 2 : constants->f32_rate;
    }
    if (cg_multiplies_in_f64(multiply)) return constants->matrix_f64_rate;
    return constants->matrix_rate * 16 / cg_multiply_bits(multiply) /
           (multiply == CG_MUL_TF32X3 || multiply == CG_MUL_BF16X3 ? 3 : 1);
}

// The loads that bring a vector of a block format, whose bytes are seldom aligned to their size.
static int loads_in_vector(const cg_input_traits *from, int vector) {
    const cg_block_format *block = cg_block_of(from->type);
    if (!block) return 1;
    int unit = cg_power_of_two_in(block->bytes, CG_DEFAULT_ALIGNMENT);
    return (int)cg_ceil_div((int64_t)cg_loaded_words(from, vector) * 4, cg_max(unit, 4));
}

// The loads of scales and zero points that a vector needs beyond its first of each.
static int extra_quantiser_loads(const cg_traits *traits, const cg_design *design, int input) {
    const cg_contraction *contraction = traits->contraction;
    if (!cg_dequantises(&traits->inputs[input], design->multiply)) return 0;
    return (cg_quantisers_in_load(contraction, design, input) - 1) *
           (cg_scales_elements(contraction, input) + cg_has(contraction, cg_zero_of(input)));
}

// For each element. On their way to 16 bits, other weights are expanded in pairs; blocks go through
// f32, and those that are not aligned to words come in single shorts.
static double extra_block_cycles(const cg_constants *constants, const cg_input_traits *from,
                                 const cg_design *design) {
    const cg_block_format *block = cg_block_of(from->type);
    if (!block || design->recipe.mma == CG_MMA_FMA || cg_multiply_bits(design->multiply) != 16)
        return 0;
    // These factors were fitted on an H200. A producer has too few work-items to hide short loads.
    bool has_producer = cg_has_producer(design);
    bool loads_shorts = block->bytes % 4 && (has_producer || block->code.high.bits);
    return constants->expand_cycles * ((has_producer ? 1.4 : 2.5) + (loads_shorts ? 3 : 0));
}

static bool has_table_of_codes(const cg_input_traits *from) {
    const cg_block_format *block = cg_block_of(from->type);
    return block && block->table;
}

// For each element that is not stored in the multiply type.
static double decoding_cycles(const cg_constants *constants, const cg_input_traits *from,
                              const cg_design *design) {
    enum { SMALL_FLOAT_FACTOR = 3 }; // on its way to f32, it is first moved into an f16's fields
    enum { TABLE_FACTOR = 3 };
    if (cg_type(from->type)->table) return TABLE_FACTOR * constants->expand_cycles;
    if (cg_dequantises(from, design->multiply)) return constants->expand_cycles;
    bool is_small_float = from->bits <= 8 && !cg_type(from->type)->is_integer;
    return constants->convert_cycles *
           (is_small_float && design->multiply == CG_MUL_F32 ? SMALL_FLOAT_FACTOR : 1);
}

// The cycles that one work-item's loads of an input, for one k-step, take of its unit.
static double load_cycles(const cg_constants *constants, const cg_traits *traits,
                          const cg_design *design, int input) {
    const cg_route *route = &design->routes[input];
    const cg_input_traits *from = &traits->inputs[input];
    double each = constants->load_cycles * loads_in_vector(from, route->vector) +
                  constants->window_cycles * traits->contraction->operands[input].window_count;
    if (!route->feed && input == CLGEMM_A && from->k_major != route->k_major)
        each *= SCATTERED_LOADS;
    if (!route->feed && input == CLGEMM_B && design->recipe.mma == CG_MMA_SYNC) {
        // B goes straight into fragments. Lanes past its last column read nothing, and the others
        // read further apart if A's elements are narrower than B's.
        double used = rows_in_use(traits, design, CLGEMM_B) / design->recipe.tile[1];
        each += constants->fragment_cycles * used *
                (double)cg_max(design->routes[CLGEMM_A].vector / route->vector, 1);
    }
    // A narrow cp.async goes through L1, of which a producer's many stages leave little.
    if (route->feed == CG_FEED_ASYNC && route->vector * from->bits < 128 && cg_has_producer(design))
        each += constants->narrow_cycles;
    if (route->feed == CG_FEED_REGISTERS)
        each += constants->relay_cycles * route->planes *
                (route->k_major == route->local_k_major ? 1 : route->vector);
    if (!cg_is_stored_as(from, design->multiply))
        each += route->vector * decoding_cycles(constants, from, design);
    each += extra_block_cycles(constants, from, design) * route->vector;
    if (has_table_of_codes(from)) each += constants->table_cycles * route->vector;
    each += extra_quantiser_loads(traits, design, input) * constants->load_cycles * SCATTERED_LOADS;
    return each * route->loads;
}

typedef struct {
    double bytes, lines;
    double outside; // lines past the edge of the input, that TMA fills with zeros
} traffic;

// Where rows are adjacent, TMA asks for whole boxes of them.
static double rows_in_boxes(const cg_input_traits *from, double rows, int tile) {
    double box = CG_LINE_BYTES * 8 / from->stored_bits;
    return cg_least(ceil(rows / box) * box, tile);
}

// What one k-step takes from the cache. A run that is short or misaligned wastes part of a line.
static traffic k_step_traffic(const cg_traits *traits, const cg_design *design, int input) {
    const cg_input_traits *from = &traits->inputs[input];
    const cg_route *route = &design->routes[input];
    const int *tile = design->recipe.tile;
    double rows = rows_in_use(traits, design, input);
    double depth = (double)cg_max(cg_min(tile[2], traits->length[CG_K]), 1);
    double bytes = rows * depth * from->stored_bits / 8;
    double run = (route->k_major ? depth : rows) * from->stored_bits / 8;
    double asked = route->k_major ? tile[input] : rows_in_boxes(from, rows, tile[input]);
    if (route->k_major && rows < asked && cg_skips_outer_rows(traits->contraction, design, input))
        asked = rows;
    double outside = (asked * tile[2] * from->stored_bits / 8 - bytes) / CG_LINE_BYTES;
    // A tile's narrow last box takes as long as a whole one.
    bool has_boxes = route->feed == CG_FEED_TMA && !route->k_major && run > CG_LINE_BYTES;
    double last_line = has_boxes ? depth * (ceil(run / CG_LINE_BYTES) - run / CG_LINE_BYTES) : 0;
    if (cg_packs(&design->recipe, input))
        return (traffic){bytes, bytes / cg_least(run, CG_LINE_BYTES) + last_line, outside};
    run = cg_least(run, from->run_bytes);
    double lines = 0;
    // TMA reads a line's length at a time, and is slower if that starts in the middle of a sector.
    if (route->feed == CG_FEED_TMA) {
        run = cg_least(run, CG_LINE_BYTES);
        lines = last_line + bytes / CG_LINE_BYTES *
                                cg_most(1 - (double)from->run_alignment / CG_SECTOR_BYTES, 0);
    }
    double spanned =
        run * from->spread + cg_most(cg_least(run, CG_LINE_BYTES) - from->run_alignment, 0);
    lines += bytes / run * cg_most(spanned / CG_LINE_BYTES, 1);
    // Where one warp takes all the taps straight into fragments, half of them hit in L1.
    bool hits_l1 = !route->feed && design->recipe.mma == CG_MMA_SYNC &&
                   design->recipe.slices == 1 && traits->contraction->operands[input].window_count;
    return (traffic){bytes * from->spread, hits_l1 ? lines / 2 : lines, outside};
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
    if (traits->contraction->scatters) width = 1.0 / CG_ATOMIC_STORES;
    return cycle * (stored / width * constants->store_cycles +
                    (double)tile[0] * tile[1] * constants->finish_cycles) +
           cg_time_for(stored * traits->d_bits / 8, constants->store_rate);
}

double cg_conversion_ns(const cg_constants *constants, const cg_input_traits *from,
                        double copy_bytes) {
    static const double share_of_memory_rate = 0.75;
    // `pack_rate` is that of a copy which loads its elements of two bytes one by one.
    double loads = from->bytes * 8 / from->stored_bits / from->vector;
    return cg_most((from->bytes * from->spread + copy_bytes) /
                       (share_of_memory_rate * constants->memory_rate),
                   2 * loads / constants->pack_rate);
}

// The step that adds up an input for zeros=sums does not split k, so long rows are slow.
static double totals_ns(const cg_constants *constants, const cg_traits *traits,
                        const cg_recipe *recipe, int input) {
    const cg_input_traits *from = &traits->inputs[input];
    int vector = from->k_major ? from->vector : 1;
    // A recipe that leaves packing open is being bounded.
    if (!recipe->pack || cg_packs(recipe, input)) vector = CG_DEFAULT_ALIGNMENT * 8 / from->bits;
    int64_t loads = cg_least_loads_for_row_sum(traits->length[CG_K], vector);
    return cg_most(cg_conversion_ns(constants, from, 0), cg_row_sum_ns(constants, (double)loads));
}

void cg_price_copies(const cg_constants *constants, const cg_traits *traits,
                     const cg_recipe *recipe, cg_costs *costs) {
    costs->packing = 0;
    costs->launches = 1;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_input_traits *from = &traits->inputs[input];
        int passes = (from->total_bytes > 0) + traits->contraction->sums_apart[input];
        if (passes) {
            costs->packing +=
                passes * (totals_ns(constants, traits, recipe, input) + constants->gap_ns);
            costs->launches += passes;
        }
        double bytes = cg_packs(recipe, input) ? from->bytes : (double)from->copy_bytes;
        if (bytes == 0) continue;
        costs->packing +=
            (from->conversion_ns > 0 ? from->conversion_ns : bytes / constants->pack_rate) +
            constants->gap_ns;
        costs->launches++;
    }
}

// A grouped product counts a spare tile for each group; see cl/parts/schedule/ragged.cl.
static double share_of_tiles_in_use(const cg_traits *traits, const cg_design *design) {
    const cg_contraction *contraction = traits->contraction;
    int ragged = cg_ragged_axis(contraction);
    if (ragged < 0) return 1;
    int tile = design->recipe.tile[ragged - CG_M];
    int64_t used = traits->length[CG_BATCH] * cg_ceil_div(traits->length[ragged], tile);
    int64_t counted = contraction->axes[ragged].length / tile +
                      contraction->axes[CG_BATCH].length / cg_passes(contraction);
    return cg_least((double)used / (double)counted, 1);
}

cg_costs cg_usual_costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    const cg_constants *constants = model->constants;
    const cg_measured *measured = model->measured;
    const cg_recipe *recipe = &design->recipe;
    double cycle = model->constants->cycle_ns;
    double outputs = (double)recipe->tile[0] * recipe->tile[1];
    cg_costs costs = {.start = measured->start_ns,
                      .tile = measured->tile_ns,
                      .store = store_time(constants, traits, design, cycle),
                      .memory = traits->output_bytes / constants->memory_rate,
                      .mean_depth = traits->mean_depth * share_of_tiles_in_use(traits, design)};
    // The second kernel's neighbours lie along n, whichever way D does.
    costs.reduced = costs.store * (traits->d_along_m ? SCATTERED_STORES : 1);
    cg_price_copies(constants, traits, recipe, &costs);
    double loading = design->spills * constants->spill_cycles;
    double arriving = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        double bytes = traits->inputs[input].bytes;
        traffic each = k_step_traffic(traits, design, input);
        loading += load_cycles(constants, traits, design, input);
        arriving += each.bytes / constants->unit_rate + each.lines * constants->line_ns;
        if (design->routes[input].feed == CG_FEED_TMA)
            arriving += each.outside * constants->fill_ns;
        if (design->routes[input].feed == CG_FEED_ASYNC && cg_has_producer(design))
            arriving += each.lines * constants->gather_line_ns;
        costs.k_step_bytes += each.bytes;
        costs.memory += bytes / constants->memory_rate;
    }

    double compute = outputs * recipe->tile[2] /
                     cg_multiply_adds_a_cycle(constants, design->recipe.mma, design->multiply) /
                     measured->efficiency;
    if (recipe->promote == CG_YES)
        compute += outputs * constants->promote_cycles * cg_promotion_instructions(traits, design);
    costs.arithmetic = cycle * compute;
    double issue = loading * design->feed_items;
    // A producer's loads overlap the arithmetic. Without one, they take its place in the issue
    // slots.
    bool has_producer = cg_has_producer(design);
    if (has_producer) issue /= cg_producers(design);
    costs.k_step =
        has_producer
            ? cg_overlapped(cycle * compute, cycle * issue * constants->producer_factor, arriving)
            : cg_overlapped(cycle * (compute + issue), 0, arriving);
    costs.lone_k_step =
        measured->step_ns + cycle * (has_producer ? compute : loading * constants->lone_factor);
    if (cg_uses_feed(design, CG_FEED_REGISTERS))
        costs.lone_k_step += constants->latency_ns / (1 + design->loads_ahead);
    costs.input_bytes = traits->inputs[CLGEMM_A].bytes + traits->inputs[CLGEMM_B].bytes;
    costs.miss = constants->miss_ns /
                 (design->routes[CLGEMM_A].feed ? (double)cg_max(recipe->stages - 1, 1) : 1);
    // A producer has too few work-items to keep many narrow loads in flight.
    for (int input = CLGEMM_A; has_producer && input <= CLGEMM_B; input++)
        if (design->routes[input].feed == CG_FEED_REGISTERS)
            costs.miss += constants->relay_miss_ns * design->routes[input].loads;
    return costs;
}
