#include "parts/warpgroups.h"

#include "ir/zero_sums.h"
#include "parts/epilogue.h"
#include "parts/feed.h"
#include "parts/mma.h"
#include "parts/occupancy.h"
#include "parts/quantisers.h"
#include "parts/schedule.h"
#include "parts/tensor_map.h"

enum {
    BARRIER_BYTES = 1024, // in front of the swizzled tiles, which it keeps aligned
    MAX_STAGES = 12,
};

// With setmaxnreg, the producer hands the registers that it does not need to the consumers.
static const char *share_registers(const cg_facts *facts, const cg_traits *traits,
                                   int working_registers, cg_design *design) {
    enum {
        GRANULE = 8,
        PRODUCER_OTHERS = 40,
        SPARE_WITH_TMA = 16,
        CONSUMER_OTHERS = 40,
        MOST = 240
    };
    int consumers = cg_consumer_items(&design->recipe) / CG_WARPGROUP;
    int producers = cg_producers(design);
    int even = (int)cg_min(facts->unit_registers / design->recipe.occupancy / design->items, MOST) /
               GRANULE * GRANULE;
    // ptxas fits each instruction into the registers with which the kernel starts.
    if (producers > 1 && design->acc_runs * 4 + CONSUMER_OTHERS > even)
        return "there are too few registers for this tile";
    bool only_asks =
        !cg_uses_feed(design, CG_FEED_REGISTERS) && !cg_uses_feed(design, CG_FEED_ASYNC);
    int queued = cg_queued_registers(design) - (only_asks ? SPARE_WITH_TMA : 0);
    int producer = (int)cg_round_up(
        PRODUCER_OTHERS + cg_feed_registers(traits, design) + cg_max(queued, 0), GRANULE);
    // Four consumers are so short of registers that a producer which only asks gives up more.
    if (consumers > 3 && only_asks && cg_queued_registers(design) == 0) producer -= GRANULE;
    if (producers > 1 && traits->phases > 1) producer += GRANULE; // for the phase's values
    if (producer > even && producer <= even + 2 * GRANULE)
        producer = even; // the estimate has slack
    int wanted = cg_accumulator_registers(design) + working_registers + CONSUMER_OTHERS;
    if (producer <= even && wanted + CONSUMER_OTHERS <= even) return NULL;
    int consumer =
        (int)cg_min((even * (consumers + producers) - producer * producers) / consumers, MOST) /
        GRANULE * GRANULE;
    if (consumer < wanted || producer > MOST)
        return "there are too few registers for this tile and these inputs";
    if (consumer == even || (producer > even) == (consumer > even))
        return producer > even ? "there are too few registers for the producer" : NULL;
    design->producer_registers = producer;
    design->consumer_registers = consumer;
    return NULL;
}

// The producer's registers have room for the addresses of CG_HELD_ADDRESSES loads. The rest spill.
static int producer_spills(const cg_traits *traits, const cg_design *design) {
    int spills = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (design->routes[input].k_major)
            spills += (int)cg_max(design->routes[input].loads - CG_HELD_ADDRESSES, 0) *
                      (1 + traits->contraction->operands[input].window_count);
    return spills;
}

// Local memory holds the barriers, then the stages, then the store's buffers.
static int store_buffers_start(const cg_design *design) {
    return BARRIER_BYTES + design->recipe.stages * cg_stage_bytes(design);
}

// TMA may send a narrower box at the end of a row. A very short row is quicker without any.
static bool fills_boxes(int store, int line_bytes) {
    bool may_be_narrow = store == CG_STORE_TMA && line_bytes > CG_TMA_LINE_BYTES / 2;
    return line_bytes % (may_be_narrow ? CG_SECTOR_BYTES : CG_TMA_LINE_BYTES) == 0;
}

// Chooses the store, and divides local memory between the stages and the store's buffers.
static const char *divide_local_memory(const cg_facts *facts, const cg_traits *traits,
                                       cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    int warps = cg_consumer_items(recipe) / recipe->slices / CG_WARP;
    int line_bytes = recipe->tile[1] * traits->d_bits / 8;
    if (!traits->d_is_matrix) recipe->store = (int)cg_min(recipe->store, CG_STORE_LOCAL);
    if (!traits->d_is_adjacent || recipe->finish == CG_FINISH_ATOMIC || traits->d_bits < 8 ||
        traits->d_bits > 32 || !fills_boxes(recipe->store, line_bytes))
        recipe->store = CG_STORE_DIRECT;
    int most_buffers = recipe->store == CG_STORE_TMA
                           ? (int)cg_ceil_div(line_bytes, CG_TMA_LINE_BYTES) * design->acc_rows / 2
                           : recipe->store == CG_STORE_LOCAL;
    int buffer_bytes = warps * CG_STORE_BUFFER_BYTES;
    int room = cg_local_budget(facts, recipe->occupancy) - BARRIER_BYTES - design->local_bytes;
    int fitting = (room - (int)cg_min(most_buffers, 2) * buffer_bytes) / cg_stage_bytes(design);
    // A third stage is worth more than a second buffer, and so is a fourth where the producer waits
    // for quantisers.
    if (fitting < (design->quantiser_groups ? 4 : 3) && most_buffers)
        fitting = (room - buffer_bytes) / cg_stage_bytes(design);
    recipe->stages = (int)cg_min(recipe->stages ? recipe->stages : MAX_STAGES, fitting);
    if (recipe->stages < 2) return "two stages do not fit in local memory";
    room -= recipe->stages * cg_stage_bytes(design);
    design->store_buffers = (int)cg_min(most_buffers, room / buffer_bytes);
    while (design->store_buffers && most_buffers % design->store_buffers) design->store_buffers--;
    design->local_bytes += store_buffers_start(design) + design->store_buffers * buffer_bytes;
    return NULL;
}

const char *cg_begin_warpgroups(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    if (recipe->mma != CG_MMA_WGMMA || !cg_can(facts, CG_HAS_TMA))
        return "this loop needs Hopper's wgmma";
    if (traits->length[CG_K] == 0) return "this loop needs k above 0";
    if (recipe->tile[0] > 256) return "TMA moves at most 256 rows";
    design->feed_items = CG_WARPGROUP;
    design->items = design->feed_items + cg_consumer_items(recipe);
    return cg_design_accumulators(design);
}

// Working out a gather's addresses takes one warpgroup longer than a k-step may last. So a second
// producer takes every other k-step, if there are registers for it.
static bool add_second_producer(const cg_facts *facts, const cg_traits *traits,
                                int working_registers, cg_design *design) {
    if (!cg_uses_feed(design, CG_FEED_ASYNC) || cg_uses_feed(design, CG_FEED_REGISTERS) ||
        design->routes[CLGEMM_A].stays_stored || design->spills ||
        (design->multiply != CG_MUL_F16 && design->multiply != CG_MUL_BF16))
        return false;
    design->items += design->feed_items;
    if (!share_registers(facts, traits, working_registers, design)) return true;
    design->items -= design->feed_items;
    return false;
}

const char *cg_finish_warpgroups(const cg_facts *facts, const cg_traits *traits,
                                 int working_registers, cg_design *design) {
    const char *reason = divide_local_memory(facts, traits, design);
    if (reason) return reason;
    // A feed through registers loads a k-step ahead, if there are registers for that.
    design->loads_ahead = cg_uses_feed(design, CG_FEED_REGISTERS);
    if (design->loads_ahead && !share_registers(facts, traits, working_registers, design))
        return NULL;
    design->loads_ahead = false;
    design->spills = producer_spills(traits, design);
    if (add_second_producer(facts, traits, working_registers, design)) return NULL;
    return share_registers(facts, traits, working_registers, design);
}

static void define_register_change(const cg_emitter *emitter, const char *name, int count,
                                   int other_count) {
    if (count == 0)
        cg_text_format(emitter->source, "#define %s \"\"\n", name);
    else
        cg_text_format(emitter->source, "#define %s \"setmaxnreg.%s.sync.aligned.u32 %d;\"\n", name,
                       count < other_count ? "dec" : "inc", count);
}

static void define_pipeline(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    const cg_route *routes = design->routes;
    cg_define_stages(emitter);
    cg_define(emitter, "RING_START", BARRIER_BYTES);
    cg_define(emitter, "STORE_BUFFERS_START", store_buffers_start(design));
    cg_define(emitter, "TMA_FEEDS",
              (routes[CLGEMM_A].feed == CG_FEED_TMA) + (routes[CLGEMM_B].feed == CG_FEED_TMA));
    cg_define(emitter, "FEEDS_STORE",
              cg_uses_feed(design, CG_FEED_REGISTERS) ||
                  cg_pads_with_zero_point(emitter->contraction, CLGEMM_A) ||
                  cg_pads_with_zero_point(emitter->contraction, CLGEMM_B));
    cg_define(emitter, "LOADS_AHEAD", design->loads_ahead);
}

void cg_add_stages(const cg_emitter *emitter) {
    define_pipeline(emitter);
    cg_define(emitter, "TMA_LINE_BYTES", CG_TMA_LINE_BYTES);
    cg_add_part(emitter, "target/hopper");
    cg_add_feeds(emitter);
    cg_add_quantisers(emitter);
}

void cg_add_warpgroups(const cg_emitter *emitter) {
    int producer = emitter->design->producer_registers;
    int consumer = emitter->design->consumer_registers;
    cg_add_schedule(emitter);
    cg_add_store(emitter);
    define_register_change(emitter, "PRODUCER_REGISTERS", producer, consumer);
    define_register_change(emitter, "CONSUMER_REGISTERS", consumer, producer);
    cg_add_part(emitter, "loop/warpgroups");
}
