#include "parts/feed.h"

#include "ir/zero_sums.h"
#include "parts/mma.h"

enum {
    MAX_CONVERTED_BITS = 256, // of one load, once it is in the multiply type
    MAX_LOADS = 64,
};

int cg_fastest_feed(const cg_facts *facts, const cg_traits *traits, const cg_design *design,
                    int input) {
    const cg_input_traits *from = &traits->inputs[input];
    const cg_route *route = &design->routes[input];
    // For tf32x3, TMA may bring f32, which the producer then splits in local memory.
    bool is_split = design->planes > 1 && from->type == CLGEMM_F32 && !from->dequantised;
    if (!(is_split || cg_is_stored_as(from, design->multiply)) ||
        route->k_major != route->local_k_major)
        return CG_FEED_REGISTERS;
    if (design->recipe.feed >= CG_FEED_TMA &&
        (from->fits_boxes || cg_packs(&design->recipe, input)))
        return CG_FEED_TMA;
    if (!is_split && !cg_feed_must_round(design) && design->recipe.feed >= CG_FEED_ASYNC &&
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
    // A producer must work out an address for each k that it loads. So each of its work-items takes
    // few values of k, while neighbours still read a whole line of the cache.
    if (cg_has_producer(design) && !route->k_major)
        side_by_side = (int)cg_min(side_by_side, design->recipe.tile[2] / route->vector);
    route->fast_items = cg_power_of_two_in(fast / route->vector,
                                           cg_power_of_two_in(design->feed_items, side_by_side));
    // If there are too few lines to keep every work-item busy, more of them share each line.
    while (design->feed_items / route->fast_items > slow &&
           fast / route->vector % (2 * route->fast_items) == 0 &&
           design->feed_items % (2 * route->fast_items) == 0)
        route->fast_items *= 2;
    route->loads = fast / route->vector / route->fast_items *
                   (int)cg_ceil_div((int64_t)slow * route->fast_items, design->feed_items);
    return route->loads > MAX_LOADS ? "an input is too finely strided for this tile" : NULL;
}

const char *cg_design_feed(const cg_facts *facts, const cg_traits *traits, int input,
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

    bool scale_for_each =
        cg_dequantises(&traits->inputs[input], design->multiply) && !route->k_major;
    route->vector = (int)cg_min(route->vector, MAX_CONVERTED_BITS / bits);
    if (scale_for_each) route->vector = (int)cg_min(route->vector, 8);
    return cg_share_tile(input, design);
}

const char *cg_design_feeds(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const char *reason = cg_design_feed(facts, traits, CLGEMM_A, design);
    return reason ? reason : cg_design_feed(facts, traits, CLGEMM_B, design);
}

bool cg_skips_outer_rows(const cg_contraction *contraction, const cg_design *design, int input) {
    for (int each = CLGEMM_A; each <= CLGEMM_B; each++)
        if (design->routes[each].stays_stored || cg_is_dequantised(contraction, each) ||
            cg_has(contraction, cg_source_of(each)))
            return false;
    return cg_ragged_axis(contraction) != cg_outer_axis(input);
}

int cg_feed_registers(const cg_traits *traits, const cg_design *design) {
    int registers = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        const cg_route *route = &design->routes[input];
        const cg_input_traits *from = &traits->inputs[input];
        if (route->feed == CG_FEED_REGISTERS)
            registers +=
                (1 + design->loads_ahead) * route->loads *
                (cg_loaded_words(from, route->vector) + 2 * cg_dequantises(from, design->multiply));
        if (design->loads_ahead && route->k_major != route->local_k_major)
            registers += 3 * route->loads;
        if (route->feed != CG_FEED_TMA)
            registers +=
                (int)cg_min(route->loads, design->loads_ahead ? MAX_LOADS : CG_HELD_ADDRESSES) *
                (1 + traits->contraction->operands[input].window_count);
    }
    return registers;
}

void cg_add_share(const cg_emitter *emitter, int input) {
    const cg_route *route = &emitter->design->routes[input];
    cg_define_for(emitter, input, "FAST_ITEMS", route->fast_items);
    cg_define_for(emitter, input, "LOADS", route->loads);
    cg_add_part_for(emitter, input, "feed/share");
}

void cg_add_feed(const cg_emitter *emitter, int input, const char *layout) {
    static const char *const feeds[] = {[CG_FEED_REGISTERS] = "feed/registers",
                                        [CG_FEED_ASYNC] = "feed/async",
                                        [CG_FEED_TMA] = "feed/tma"};
    int feed = emitter->design->routes[input].feed;
    cg_define_for(emitter, input, "SWIZZLE_BYTES", emitter->design->routes[input].swizzle);
    if (!emitter->design->routes[input].stays_stored) cg_add_part_for(emitter, input, layout);
    if (feed != CG_FEED_TMA) cg_add_share(emitter, input);
    if (feed == CG_FEED_ASYNC)
        cg_define_for(emitter, input, "PADS_WITH_ZERO_POINT",
                      cg_pads_with_zero_point(emitter->contraction, input));
    cg_add_part_for(emitter, input, feeds[feed]);
}

// On Hopper, all entries but those on the f64 units were timed and given their registers without
// these.
void cg_add_pins(const cg_emitter *emitter) {
    bool pins =
        emitter->design->recipe.mma == CG_MMA_SYNC &&
        (cg_multiplies_in_f64(emitter->design->multiply) || !cg_can(emitter->facts, CG_HAS_TMA));
    cg_define(emitter, "PINS_ADDRESSES", pins);
    for (int input = CLGEMM_A; pins && input <= CLGEMM_B; input++)
        cg_add_part_for(emitter, input, "feed/pin");
}

void cg_define_stages(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    const cg_route *a = &design->routes[CLGEMM_A];
    cg_define(emitter, "STAGES", design->recipe.stages);
    cg_define(emitter, "STAGE_BYTES", cg_stage_bytes(design));
    cg_define(emitter, "B_IN_STAGE", (int64_t)a->planes * a->tile_bytes);
}

static const char *layout_of(const cg_design *design, int input) {
    if (cg_has_producer(design)) return "layout/tma_swizzle";
    if (design->recipe.mma == CG_MMA_DPAS) return "layout/slabs";
    return design->routes[input].swizzle ? "layout/xor_swizzle" : "layout/padded";
}

void cg_add_feeds(const cg_emitter *emitter) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (emitter->design->routes[input].feed)
            cg_add_feed(emitter, input, layout_of(emitter->design, input));
}
