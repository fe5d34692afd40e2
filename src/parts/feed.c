// The rules of the two loops that pass tiles through local memory.
#include "catalog/loops.h"

enum {
    MAX_CONVERTED_BITS = 256, // of one load, once it is in the multiply type
    MAX_LOADS = 64,
    HELD_ADDRESSES = 16,
    BARRIER_BYTES = 1024, // in front of the swizzled tiles, which it keeps aligned
    STORE_BUFFER_BYTES = 16 * CG_SWIZZLE_BYTES,
    MAX_STAGES = 12,
};

int cg_fastest_feed(const cg_facts *facts, const cg_traits *traits, const cg_design *design,
                    int input) {
    const cg_input_traits *from = &traits->inputs[input];
    const cg_route *route = &design->routes[input];
    // Where the copy engine brings f32, the producer splits it in local memory.
    bool is_split = design->planes > 1 && from->type == CLGEMM_F32 && !from->dequantised;
    if (!(is_split || cg_is_stored_as(from, design->multiply)) ||
        route->k_major != route->local_k_major)
        return CG_FEED_REGISTERS;
    if (design->recipe.feed >= CG_FEED_TMA &&
        (from->fits_boxes || cg_packs(&design->recipe, input)))
        return CG_FEED_TMA;
    // The copy engine rounds f32 to tf32, and mma.sync's fragments are rounded. wgmma would cut.
    bool must_round = design->multiply == CG_MUL_TF32 && design->recipe.mma == CG_MMA_WGMMA;
    if (!is_split && !must_round && design->recipe.feed >= CG_FEED_ASYNC &&
        cg_can(facts, CG_HAS_ASYNC_COPY) && route->vector * from->bits >= 32)
        return CG_FEED_ASYNC;
    return CG_FEED_REGISTERS;
}

const char *cg_share_tile(int input, cg_design *design) {
    cg_route *route = &design->routes[input];
    int outer = design->recipe.tile[input];
    int fast = route->k_major ? design->recipe.tile[2] : outer;
    int slow = route->k_major ? outer : design->recipe.tile[2];

    route->vector = cg_power_of_two_in(fast, route->vector);
    // When transposing, a warp reads short pieces of many lines, so that it writes to many banks.
    int side_by_side =
        route->k_major == route->local_k_major ? CG_WARP : (int)cg_max(8 / route->vector, 2);
    // A producer works out where each of its k lies, so it takes few, in whole lines of the cache.
    if (design->recipe.loop == CG_LOOP_SPECIALISED && !route->k_major)
        side_by_side = (int)cg_min(side_by_side, design->recipe.tile[2] / route->vector);
    route->fast_items = cg_power_of_two_in(fast / route->vector,
                                           cg_power_of_two_in(design->feed_items, side_by_side));
    // More items along the line, where there are too few lines to keep them all busy.
    while (design->feed_items / route->fast_items > slow &&
           fast / route->vector % (2 * route->fast_items) == 0 &&
           design->feed_items % (2 * route->fast_items) == 0)
        route->fast_items *= 2;
    route->loads = fast / route->vector / route->fast_items *
                   (int)cg_ceil_div((int64_t)slow * route->fast_items, design->feed_items);
    return route->loads > MAX_LOADS ? "an input is too finely strided for this tile" : NULL;
}

static const char *design_route(const cg_facts *facts, const cg_traits *traits, int input,
                                cg_design *design) {
    cg_route *route = &design->routes[input];
    const cg_recipe *recipe = &design->recipe;
    int bits = cg_multiply_bits(design->multiply);
    int outer = recipe->tile[input];
    route->local_k_major =
        cg_mma_reads(design, input, route->k_major) ? route->k_major : !route->k_major;
    if (cg_packs(recipe, input)) route->k_major = route->local_k_major;
    route->feed = cg_fastest_feed(facts, traits, design, input);

    int line_bytes = (route->local_k_major ? recipe->tile[2] : outer) * bits / 8;
    if (line_bytes % 16) return "a line of the local tile must be a multiple of 16 bytes";
    cg_mma_lay_out(design, input, line_bytes);
    route->tile_bytes = route->pitch * (route->local_k_major ? outer : recipe->tile[2]);
    if (route->feed == CG_FEED_TMA) return NULL;

    bool scale_for_each = traits->inputs[input].dequantised && !route->k_major;
    route->vector = (int)cg_min(route->vector, MAX_CONVERTED_BITS / bits);
    if (scale_for_each) route->vector = (int)cg_min(route->vector, 8);
    return cg_share_tile(input, design);
}

static const char *design_tile(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const char *reason = cg_design_accumulators(design);
    for (int input = CLGEMM_A; !reason && input <= CLGEMM_B; input++)
        reason = design_route(facts, traits, input, design);
    return reason;
}

static int stage_bytes(const cg_design *design) {
    return design->planes *
           (design->routes[CLGEMM_A].tile_bytes + design->routes[CLGEMM_B].tile_bytes);
}

// Registers that hold loaded elements until they go to local memory, and those of their addresses.
static int feed_registers(const cg_traits *traits, const cg_design *design) {
    int registers = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_route *route = &design->routes[input];
        const cg_input_traits *from = &traits->inputs[input];
        if (route->feed == CG_FEED_REGISTERS)
            registers += (1 + design->loads_ahead) * route->loads *
                         ((route->vector * from->bits + 31) / 32 + 2 * from->dequantised);
        if (design->loads_ahead && route->k_major != route->local_k_major)
            registers += 3 * route->loads;
        if (route->feed != CG_FEED_TMA)
            registers +=
                (int)cg_min(route->loads, design->loads_ahead ? MAX_LOADS : HELD_ADDRESSES) *
                (1 + traits->contraction->operands[input].window_count);
    }
    return registers;
}

static int accumulator_registers(const cg_design *design) {
    int words = cg_accumulators(design) * cg_accumulator_bytes(design->multiply) / 4;
    if (design->recipe.promote != CG_YES) return words;
    return words + (design->recipe.mma == CG_MMA_WGMMA ? design->acc_runs * 4 : 0);
}

// Of the staged loop: one instruction's fragments, and half of those that are being read.
static int fragment_registers(const cg_design *design) {
    int words = design->acc_rows + design->acc_runs * design->acc_run;
    if (design->recipe.mma == CG_MMA_SYNC)
        words = 2 * (design->acc_rows + design->acc_runs) * design->planes;
    return words * cg_accumulator_bytes(design->multiply) / 4 * 3 / 2;
}

int cg_local_budget(const cg_facts *facts, int resident) {
    return (int)cg_min(facts->local_bytes,
                       facts->unit_local_bytes / resident -
                           (facts->unit_local_bytes > facts->local_bytes ? 2048 : 0));
}

void cg_fit_resident(const cg_facts *facts, int registers, cg_design *design) {
    int *resident = &design->recipe.resident;
    while (*resident > 1 && (registers * design->items * *resident > facts->unit_registers ||
                             design->local_bytes > cg_local_budget(facts, *resident)))
        --*resident;
}

const char *cg_forbid_spills(const cg_facts *facts, int registers, cg_design *design) {
    enum { TIMED_GENERATION = 90 };
    if (design->recipe.mma != CG_MMA_SYNC || facts->generation == TIMED_GENERATION) return NULL;
    while (design->recipe.resident > 1 && registers > cg_register_limit(facts, design))
        design->recipe.resident--;
    return registers > cg_register_limit(facts, design) ? "its registers would spill" : NULL;
}

// What ptxas was seen to need beyond the estimates above, which were fitted to timings instead.
static int crowding_registers(const cg_traits *traits, const cg_design *design) {
    enum { FOR_PROMOTION = 16, FOR_SINGLE_LOADS = 12, FOR_TOTALS = 16 };
    int registers = design->recipe.promote == CG_YES ? FOR_PROMOTION : 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_route *route = &design->routes[input];
        bool is_relayed = route->feed == CG_FEED_REGISTERS;
        if (route->vector == 1) registers += FOR_SINGLE_LOADS + (is_relayed ? route->loads : 0);
        if (is_relayed && design->recipe.promote == CG_YES) registers += route->vector;
        if (cg_has(traits->contraction, cg_sums_of(input))) registers += FOR_TOTALS;
    }
    return registers;
}

const char *cg_design_staged(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    enum { OTHER_REGISTERS = 32, MOST_REGISTERS = 255 + OTHER_REGISTERS };
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma == CG_MMA_WGMMA) return "wgmma needs the specialised loop";
    recipe->feed = (int)cg_min(recipe->feed, CG_FEED_ASYNC);
    design->items = design->feed_items =
        recipe->warps[0] * recipe->warps[1] * recipe->slices * recipe->lanes;
    const char *reason = design_tile(facts, traits, design);
    if (!reason) reason = cg_check_vendor_feeds(traits, design);
    if (reason) return reason;
    // Registers hold one tile at a time, so more stages help only a copy that needs none.
    if (!cg_uses_feed(design, CG_FEED_ASYNC) || recipe->stages < 2) recipe->stages = 2;
    while (recipe->stages > 2 &&
           recipe->stages * stage_bytes(design) > cg_local_budget(facts, recipe->resident))
        recipe->stages--;
    design->local_bytes =
        (int)cg_max((int64_t)recipe->stages * stage_bytes(design), cg_slice_sum_bytes(design));

    int registers =
        accumulator_registers(design) + feed_registers(traits, design) + OTHER_REGISTERS;
    if (registers > MOST_REGISTERS)
        return "the inputs are too finely strided for this tile's registers";
    cg_fit_resident(facts, registers, design);
    registers += fragment_registers(design);
    reason = cg_forbid_spills(facts, registers + crowding_registers(traits, design), design);
    int room = (int)cg_min(facts->unit_registers / (design->items * recipe->resident),
                           MOST_REGISTERS - OTHER_REGISTERS);
    design->spills = (int)cg_max(registers - room, 0);
    return reason;
}

// The producer hands the registers that it does not need to the consumers.
static const char *share_registers(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design) {
    enum { GRANULE = 8, PRODUCER_OTHERS = 40, CONSUMER_OTHERS = 40, MOST = 240 };
    int consumers = design->recipe.warps[0];
    int even = (int)cg_min(facts->unit_registers / design->recipe.resident / design->items, MOST) /
               GRANULE * GRANULE;
    int producer = (int)cg_round_up(PRODUCER_OTHERS + feed_registers(traits, design), GRANULE);
    if (producer > even && producer <= even + 2 * GRANULE)
        producer = even; // the estimate has slack
    int wanted = accumulator_registers(design) + CONSUMER_OTHERS;
    if (producer <= even && wanted + CONSUMER_OTHERS <= even) return NULL;
    int consumer =
        (int)cg_min((even * (consumers + 1) - producer) / consumers, MOST) / GRANULE * GRANULE;
    if (consumer < wanted || producer > MOST)
        return "there are too few registers for this tile and these inputs";
    if (consumer == even || (producer > even) == (consumer > even))
        return producer > even ? "there are too few registers for the producer" : NULL;
    design->producer_registers = producer;
    design->consumer_registers = consumer;
    return NULL;
}

// A producer is given registers for the addresses of only so many loads.
static int producer_spills(const cg_traits *traits, const cg_design *design) {
    int spills = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (design->routes[input].k_major)
            spills += (int)cg_max(design->routes[input].loads - HELD_ADDRESSES, 0) *
                      (1 + traits->contraction->operands[input].window_count);
    return spills;
}

static const char *divide_local_memory(const cg_facts *facts, const cg_traits *traits,
                                       cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    int warps = recipe->warps[0] * CG_WARPGROUP / CG_WARP;
    int line_bytes = recipe->tile[1] * traits->d_bits / 8;
    if (!traits->d_is_matrix) recipe->store = (int)cg_min(recipe->store, CG_STORE_LOCAL);
    if (!traits->d_is_adjacent || recipe->finish == CG_FINISH_ATOMIC || traits->d_bits < 8 ||
        traits->d_bits > 32 || line_bytes % CG_SWIZZLE_BYTES)
        recipe->store = CG_STORE_DIRECT;
    int most_buffers = recipe->store == CG_STORE_TMA
                           ? line_bytes / CG_SWIZZLE_BYTES * design->acc_rows / 2
                           : recipe->store == CG_STORE_LOCAL;
    int buffer_bytes = warps * STORE_BUFFER_BYTES;
    int room = cg_local_budget(facts, recipe->resident) - BARRIER_BYTES;
    int fitting = (room - (int)cg_min(most_buffers, 2) * buffer_bytes) / stage_bytes(design);
    // A third stage is worth more than a second buffer.
    if (fitting < 3 && most_buffers) fitting = (room - buffer_bytes) / stage_bytes(design);
    recipe->stages = (int)cg_min(recipe->stages ? recipe->stages : MAX_STAGES, fitting);
    if (recipe->stages < 2) return "two stages do not fit in local memory";
    room -= recipe->stages * stage_bytes(design);
    design->store_buffers = (int)cg_min(most_buffers, room / buffer_bytes);
    while (design->store_buffers && most_buffers % design->store_buffers) design->store_buffers--;
    design->local_bytes =
        BARRIER_BYTES + recipe->stages * stage_bytes(design) + design->store_buffers * buffer_bytes;
    return NULL;
}

const char *cg_design_specialised(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma != CG_MMA_WGMMA || !cg_can(facts, CG_HAS_TMA))
        return "this loop needs Hopper's wgmma";
    if (traits->length[CG_K] == 0) return "this loop needs k above 0";
    if (recipe->tile[2] * cg_multiply_bits(design->multiply) != CG_SWIZZLE_BYTES * 8 ||
        recipe->slices != 1)
        return "this loop takes k in whole steps of 128 bytes";
    if (recipe->tile[0] > 256) return "the copy engine moves at most 256 rows";
    design->feed_items = CG_WARPGROUP;
    design->items = (recipe->warps[0] + 1) * CG_WARPGROUP;
    const char *reason = design_tile(facts, traits, design);
    // The producer's warps either split what the copy engine brought, or all load.
    if (!reason && design->planes > 1 && cg_uses_feed(design, CG_FEED_TMA) &&
        cg_uses_feed(design, CG_FEED_REGISTERS)) {
        recipe->feed = CG_FEED_REGISTERS;
        reason = design_tile(facts, traits, design);
    }
    if (!reason) reason = divide_local_memory(facts, traits, design);
    if (reason) return reason;
    design->loads_ahead = cg_uses_feed(design, CG_FEED_REGISTERS);
    if (design->loads_ahead && !share_registers(facts, traits, design)) return NULL;
    design->loads_ahead = false;
    reason = share_registers(facts, traits, design);
    design->spills = producer_spills(traits, design);
    return reason;
}
