#include "methods/cpu/work.h"

#include "parts/cost.h"

#include <math.h>

// Prices in vector instructions, from profiles of the files in cl/methods/cpu.
enum {
    LOAD = 1,
    DECODE = 1,         // from another type, and again for each scale or zero point
    MASKED_LOAD = 4,    // of one segment of a listed run
    LISTED_READ = 2,    // beside its segments
    LANE = 3,           // that is read alone
    FIND_SEGMENT = 25,  // of a listed run
    LINE = 10,          // for each of its dimensions
    PACK = 11,          // a vector, once it is read
    TRANSPOSE = 7,      // for each vector of a square
    ADD_LANES = 5,      // of one column's products with one row
    PATCH = 50,         // to start one and keep its accumulators
    STRIP = 160,        // to find its rows, and what follows them
    PIXEL = 30,         // the strip of the channels' form
    CHANNEL_TAP = 4,    // one tap of one vector in that form
    STORE = 6,          // a vector of adjacent values
    STORE_LANE = 2,     // any other value
    STORE_ATOMIC = 30,  // likewise
    FMA_LATENCY = 8,    // the least for one k, whose multiply-adds wait for the last k's
    LONGEST_LINE = 256, // elements that are packed at a time
};

// The pieces into which stretches of `length` cut a vector, on average.
static double pieces_of_vector(int lanes, int64_t length, const cg_axis *axis) {
    if (length >= axis->length) return 1;
    if (axis->length <= lanes) return (double)cg_ceil_div(axis->length, length);
    return 1 + (double)(lanes - 1) / (double)length;
}

// The indices of an axis that follow one another at its first stride.
static int64_t even_length(const cg_contraction *contraction, int slot, int axis) {
    const cg_axis *along = &contraction->axes[axis];
    const int64_t *strides = contraction->operands[slot].stride[axis];
    int64_t length = along->size[0];
    for (int d = 1; d < along->dims && strides[d] == strides[0] * length; d++)
        length *= along->size[d];
    return length;
}

static cg_cpu_reading reading_of(const cg_traits *traits, const cg_design *design, int input) {
    const cg_contraction *contraction = traits->contraction;
    int lanes = design->recipe.lanes;
    int axis = cg_cpu_run_axis(design, input);
    int line_axis = CG_K + cg_outer_axis(input) - axis;
    double decode = DECODE * (!cg_is_stored_as(&traits->inputs[input], design->multiply) +
                              2 * traits->inputs[input].dequantised);
    cg_cpu_reading reading = {.k_major = axis == CG_K,
                              .line = LINE * contraction->axes[line_axis].dims,
                              .vector = (LANE + decode) * lanes};
    const cg_input_traits *from = &traits->inputs[input];
    double elements = (double)traits->length[CG_BATCH] * (double)traits->length[axis] *
                      (double)traits->length[line_axis];
    if (input == CLGEMM_A && design->recipe.swap == CG_SWAP_GROUPS)
        elements *= (double)traits->length[CG_N];
    reading.bytes = cg_overlaps_itself(contraction, input)
                        ? fmin(from->bytes / fmax(elements, 1), from->stored_bits / 8)
                        : from->stored_bits / 8;
    bool vectors = cg_cpu_reads_vectors(contraction, design, input);
    if (cg_cpu_runs_are_even(contraction, design, input)) {
        if (vectors) reading.vector = LOAD + decode;
        return reading;
    }
    const cg_axis *along = &contraction->axes[axis];
    int64_t stride = contraction->operands[input].stride[axis][0];
    double segments = pieces_of_vector(lanes, even_length(contraction, input, axis), along);
    reading.run = FIND_SEGMENT * (1 + pieces_of_vector(lanes, along->size[0], along));
    if (vectors && (stride == 1 || stride == 2) && segments <= CG_CPU_MOST_SEGMENTS)
        reading.vector = LISTED_READ + segments * (double)stride * (MASKED_LOAD + decode);
    return reading;
}

static double store_price(const cg_contraction *contraction, cg_cpu_form form, int lanes) {
    if (contraction->scatters) return STORE_ATOMIC * lanes;
    int axis = form == CG_CPU_PIXELS ? CG_M : CG_N;
    if (contraction->operands[CLGEMM_D].stride[axis][0] != 1) return STORE + STORE_LANE * lanes;
    double broken =
        pieces_of_vector(lanes, even_length(contraction, CLGEMM_D, axis), &contraction->axes[axis]);
    return STORE + fmin(broken - 1, 1) * STORE_LANE * lanes;
}

// How often something that happens once in `stretch` values of k does so for each.
static double once_in(const cg_cpu_prices *prices, int64_t stretch) {
    return (double)cg_ceil_div(prices->depth, stretch) / (double)prices->depth;
}

cg_cpu_prices cg_cpu_prices_of(const cg_traits *traits, const cg_design *design) {
    const cg_contraction *contraction = traits->contraction;
    const cg_recipe *recipe = &design->recipe;
    cg_cpu_form form = cg_cpu_form_of(contraction, recipe);
    cg_cpu_prices prices = {
        .form = form,
        .lanes = recipe->lanes,
        .strip = recipe->warps[0],
        .panel_vectors = recipe->warps[1],
        .depth = cg_max(traits->length[CG_K], 1),
        .a_is_in_place = form == CG_CPU_PANELS && cg_cpu_a_is_in_place(contraction, design),
        .inputs = {reading_of(traits, design, CLGEMM_A), reading_of(traits, design, CLGEMM_B)},
        .store = store_price(contraction, form, recipe->lanes)};
    prices.runs = once_in(&prices, prices.lanes);
    prices.lines = once_in(&prices, LONGEST_LINE);
    if (form == CG_CPU_CHANNELS)
        prices.inputs[CLGEMM_A].vector = cg_is_adjacent(contraction, CLGEMM_A, CG_N)
                                             ? CHANNEL_TAP
                                             : CHANNEL_TAP + LANE * recipe->lanes;
    return prices;
}

static double vectors_in(const cg_cpu_prices *prices, int64_t elements) {
    return (double)cg_ceil_div(elements, prices->lanes);
}

// For each value of k, where an input's rows are taken `together` at a time.
static double packing(const cg_cpu_prices *prices, int input, int64_t rows, int64_t together) {
    const cg_cpu_reading *reading = &prices->inputs[input];
    double times = (double)cg_ceil_div(rows, together);
    double squares = vectors_in(prices, rows) * prices->runs;
    double turning = reading->k_major == (input == CLGEMM_A) ? 0 : TRANSPOSE * prices->lanes;
    if (reading->k_major)
        return prices->runs * ((double)rows * (reading->vector + PACK) + times * reading->run) +
               prices->lines * (double)rows * reading->line + squares * turning;
    return vectors_in(prices, rows) * (reading->vector + PACK + prices->lines * reading->run) +
           times * reading->line + squares * turning;
}

static void count_panels(const cg_cpu_prices *prices, int64_t rows, int64_t cols,
                         cg_cpu_work *work) {
    double strips = (double)cg_ceil_div(rows, prices->strip);
    int64_t vectors = cg_ceil_div(cols, prices->lanes);
    int64_t panels = cg_floor_div(vectors, prices->panel_vectors);
    int64_t edge = (vectors - panels * prices->panel_vectors) * prices->strip;
    int64_t padded = cg_round_up(rows, cg_max(prices->strip / CG_CPU_PATCH_HEIGHTS, 1));
    work->multiplies = (double)(padded * panels * prices->panel_vectors) +
                       (edge ? strips * (double)cg_max(edge, FMA_LATENCY) : 0);
    work->loads = strips * prices->lines * (double)(STRIP + PATCH * (panels + (edge > 0))) +
                  packing(prices, CLGEMM_B, cols, LONGEST_LINE) +
                  (prices->a_is_in_place ? 0 : packing(prices, CLGEMM_A, rows, CG_CPU_BLOCK_ROWS));
}

static void count_rows(const cg_cpu_prices *prices, int64_t rows, int64_t cols, cg_cpu_work *work) {
    const cg_cpu_reading *b = &prices->inputs[CLGEMM_B];
    double vectors = b->k_major ? (double)cols * prices->runs : vectors_in(prices, cols);
    // Listed runs are taken one column at a time, so each multiply-add waits for the last.
    work->multiplies = vectors * (b->k_major && b->run > 0 ? FMA_LATENCY : prices->strip);
    work->loads = vectors * b->vector + packing(prices, CLGEMM_A, rows, prices->strip);
    if (b->k_major)
        work->loads +=
            prices->runs * b->run + once_in(prices, CG_CPU_STREAMED_BYTES / 4 / prices->strip) *
                                        (double)cg_round_up(cols, prices->lanes) *
                                        (ADD_LANES * (double)rows + b->line);
    else
        work->loads +=
            vectors * (LOAD + once_in(prices, CG_CPU_LINES_FOR_A_RUN) * b->run) + b->line;
}

static void count_groups(const cg_cpu_prices *prices, int64_t rows, int64_t cols,
                         cg_cpu_work *work) {
    const cg_cpu_reading *a = &prices->inputs[CLGEMM_A];
    double strips = (double)cg_ceil_div(rows, prices->strip);
    double vectors = strips * prices->strip * vectors_in(prices, cols);
    double panels = (double)cg_ceil_div(cols, (int64_t)prices->panel_vectors * prices->lanes);
    double each_block = prices->form == CG_CPU_PIXELS ? strips * a->run + 2 * TRANSPOSE * vectors
                                                      : strips * (PIXEL + panels * LINE);
    work->multiplies = vectors;
    work->loads = vectors * (a->vector - LISTED_READ) + strips * panels * LISTED_READ + a->line +
                  prices->lines * each_block + packing(prices, CLGEMM_B, cols, LONGEST_LINE);
}

cg_cpu_work cg_cpu_tile_work(const cg_cpu_prices *prices, int64_t rows, int64_t cols) {
    int64_t whole = cg_floor_div(cols, prices->lanes);
    int64_t edge = cols - whole * prices->lanes;
    cg_cpu_work work = {.stores = (double)rows * ((double)whole * prices->store +
                                                  (double)(edge ? STORE + STORE_LANE * edge : 0))};
    bool has_groups = prices->form == CG_CPU_CHANNELS || prices->form == CG_CPU_PIXELS;
    work.bytes = (double)(rows * (has_groups ? cols : 1)) * prices->inputs[CLGEMM_A].bytes +
                 (double)cols * prices->inputs[CLGEMM_B].bytes;
    if (prices->form == CG_CPU_PANELS)
        count_panels(prices, rows, cols, &work);
    else if (prices->form == CG_CPU_ROWS)
        count_rows(prices, rows, cols, &work);
    else
        count_groups(prices, rows, cols, &work);
    return work;
}

cg_costs cg_cpu_costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    const cg_constants *constants = model->constants;
    const int *tile = design->recipe.tile;
    cg_cpu_prices prices = cg_cpu_prices_of(traits, design);
    cg_cpu_work work = cg_cpu_tile_work(&prices, cg_min(tile[0], traits->length[CG_M]),
                                        cg_min(tile[1], traits->length[CG_N]));
    double cycle = model->constants->cycle_ns;
    double instruction = cycle * prices.lanes /
                         cg_multiply_adds_a_cycle(constants, design->recipe.mma, design->multiply);
    double compute = instruction * work.multiplies + cycle * work.loads * constants->load_cycles;
    // The mean, since the last k-step may be a short one.
    double depth = (double)prices.depth / (double)cg_ceil_div(prices.depth, tile[2]);

    cg_costs costs = cg_usual_costs(model, traits, design);
    costs.k_step = depth * cg_overlapped(compute / model->measured->efficiency,
                                         work.bytes / constants->unit_rate, 0);
    costs.store = costs.reduced = cycle * work.stores * constants->store_cycles;
    // The counts include a core's waits, so a GPU's terms for them do not apply.
    costs.arithmetic = costs.lone_k_step = costs.input_bytes = costs.miss = 0;
    return costs;
}
