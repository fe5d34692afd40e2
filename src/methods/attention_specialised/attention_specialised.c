// Attention on Hopper, with TMA and wgmma. Each 64 rows of the tile have a warpgroup of consumers.
// Local memory holds the rings of Q, K and V, then their barriers, and then the posts.
#include "parts/attention_tiles.h"
#include "parts/cost.h"
#include "parts/occupancy.h"
#include "parts/tensor_map.h"

enum { ROWS = 64, STEP = 16, QUAD = 4, BOX_LENGTH = CG_TMA_LINE_BYTES / 2 };
enum { STAGE_BARRIER_BYTES = 16, POST_BYTES = 48, COUNTER_BYTES = 8, COUNT_BITS = 24 };

typedef struct {
    int stages[CG_O_LINE];
} rings;
CG_STATE(rings);

static int consumers_of(const cg_recipe *recipe) { return recipe->tile[0] / ROWS; }
static bool persists(const cg_design *design) {
    return design->recipe.schedule == CG_SCHEDULE_PERSISTENT;
}

static cg_lane_share share_of(const cg_contraction *scores, const cg_recipe *recipe) {
    return (cg_lane_share){.rows = 2,
                           .keys = recipe->tile[1] / QUAD,
                           .cols = (int)cg_round_up(cg_line_length(scores, CG_V_LINE), STEP) / QUAD,
                           .depth = (int)cg_round_up(cg_line_length(scores, CG_K_LINE), STEP)};
}

static int tile_bytes(const cg_contraction *scores, const cg_recipe *recipe, int line) {
    return recipe->tile[line != CG_Q_LINE] * CG_TMA_LINE_BYTES *
           (int)cg_ceil_div(cg_line_length(scores, line), BOX_LENGTH);
}

static int ring_start(const cg_contraction *scores, const cg_design *design, int line) {
    int start = 0;
    for (int before = 0; before < line; before++)
        start += tile_bytes(scores, &design->recipe, before) * state_of(design).stages[before];
    return start;
}

// Those of CG_O_LINE stand for the posts.
static int barriers_start(const cg_contraction *scores, const cg_design *design, int line) {
    int start = ring_start(scores, design, CG_O_LINE);
    for (int before = 0; before < line; before++)
        start += STAGE_BARRIER_BYTES * state_of(design).stages[before];
    return start;
}

static bool try_rings(const cg_facts *facts, const cg_contraction *scores, rings wanted,
                      cg_design *design) {
    keep_state(design, wanted);
    design->local_bytes =
        barriers_start(scores, design, CG_O_LINE) + POST_BYTES * wanted.stages[CG_Q_LINE];
    return design->local_bytes <= cg_local_budget(facts, design->recipe.occupancy);
}

// V is released later than K, so it takes one more stage where there is room.
static bool fit_rings(const cg_facts *facts, const cg_contraction *scores, cg_design *design) {
    int queries = persists(design) ? 2 : 1;
    int *stages = &design->recipe.stages;
    for (*stages = (int)cg_max(*stages, 2); *stages >= 2; --*stages)
        if (try_rings(facts, scores, (rings){{queries, *stages, *stages + 1}}, design) ||
            try_rings(facts, scores, (rings){{queries, *stages, *stages}}, design))
            return true;
    *stages = 2;
    return try_rings(facts, scores, (rings){{1, 2, 2}}, design);
}

static int64_t key_pitch(const cg_contraction *scores, int line) {
    if (scores->axes[CG_N].length <= 1) return cg_line_length(scores, line);
    return scores->operands[cg_slot_of_line(line)].stride[CG_N][0];
}

static const char *check_cache(const cg_contraction *scores, const cg_design *design) {
    if (cg_has(scores, CG_PAGES_SLOT)) return "TMA cannot follow a table of pages";
    for (int line = CG_K_LINE; line <= CG_V_LINE; line++) {
        if (!cg_is_operand_line(scores, design, line))
            return "it needs keys and values that are stored in the multiply type";
        if (scores->attention.form.vector[line] != CG_PIECE ||
            key_pitch(scores, line) < cg_line_length(scores, line))
            return "it needs keys and values that lie in aligned vectors of 16 bytes";
    }
    return NULL;
}

static bool copies_queries(const cg_contraction *scores, const cg_design *design) {
    return cg_is_operand_line(scores, design, CG_Q_LINE) &&
           scores->attention.form.vector[CG_Q_LINE] == CG_PIECE;
}

static const char *check_schedule(const cg_facts *facts, const cg_contraction *scores,
                                  const cg_design *design) {
    if (design->recipe.schedule == CG_SCHEDULE_STREAM_K) return "attention has no stream-K";
    if (!persists(design)) return NULL;
    if (cg_is_cut(design) || facts->display == CG_YES) return "a persistent grid cannot be cut";
    return copies_queries(scores, design) && !cg_has(scores, CG_MASK_SLOT)
               ? NULL
               : "to persist, it needs no mask, and aligned queries in the multiply type";
}

// With setmaxnreg, the producer hands the registers that it does not need to the consumers.
static const char *share_registers(const cg_facts *facts, const cg_contraction *scores,
                                   cg_design *design) {
    enum { GRANULE = 8, FOR_PRODUCER = 32, MOST = 232, OTHERS = 28 };
    int consumers = consumers_of(&design->recipe);
    int own = cg_register_limit(facts, design);
    if (own < MOST) {
        int all = own * (consumers + 1);
        own = (int)cg_min((all - FOR_PRODUCER) / consumers, MOST) / GRANULE * GRANULE;
        design->consumer_registers = own;
        design->producer_registers = all - own * consumers;
    }
    cg_lane_share share = share_of(scores, &design->recipe);
    int masks = cg_has(scores, CG_MASK_SLOT) ? share.keys : 0; // whose loads are in flight
    return 2 * share.cols + 3 * share.keys + masks + OTHERS > own ? "its registers would spill"
                                                                  : NULL;
}

static const char *design_specialised(const cg_facts *facts, const cg_traits *traits,
                                      cg_design *design) {
    enum { WIDEST = 256 };
    const cg_contraction *scores = traits->contraction;
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma != CG_MMA_WGMMA || !cg_can(facts, CG_HAS_TMA))
        return "this loop needs Hopper's wgmma";
    if (recipe->tile[0] % ROWS || recipe->tile[1] % STEP ||
        cg_max(recipe->tile[0], recipe->tile[1]) > WIDEST)
        return "its tile has a multiple of 64 rows and of 16 keys, up to 256";
    if (cg_line_length(scores, CG_V_LINE) > WIDEST) return "wgmma spans a value, of at most 256";
    const char *reason = check_cache(scores, design);
    if (!reason) reason = check_schedule(facts, scores, design);
    if (reason) return reason;
    design->items = (consumers_of(recipe) + 1) * CG_WARPGROUP;
    if (copies_queries(scores, design)) design->routes[CLGEMM_A].feed = CG_FEED_ASYNC;
    design->routes[CLGEMM_B].feed = CG_FEED_TMA;
    if (!fit_rings(facts, scores, design)) return "two stages do not fit in local memory";
    return share_registers(facts, scores, design);
}

// A persistent grid counts the pieces that it has taken, and finish=last the parts of each tile.
static int64_t counter_bytes(const cg_design *design) {
    bool finishes_last = design->recipe.finish == CG_FINISH_LAST;
    return COUNTER_BYTES * (finishes_last ? design->schedule.tiles : persists(design));
}

static const char *schedule(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    enum { MOST_COUNTED = 1 << (COUNT_BITS - 1) };
    const char *reason = persists(design) ? cg_schedule_attention_strided(facts, traits, design)
                                          : cg_schedule_attention(facts, traits, design);
    design->workspace.size = cg_sum(design->workspace.size, cg_room_for(counter_bytes(design)));
    if (reason || !persists(design)) return reason;
    cg_schedule *own = &design->schedule;
    own->groups = cg_min(own->whole, (int64_t)facts->units * design->recipe.occupancy);
    return own->whole > MOST_COUNTED ? "it would have too many pieces of work" : NULL;
}

// The softmax runs beside the tensor cores, but with few warps to hide its waits.
static const double softmax_slowdown = 1.6;

static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_lane_share share = share_of(traits->contraction, recipe);
    double multiplying = (double)recipe->tile[0] * recipe->tile[1] *
                         (share.depth + share.cols * QUAD) /
                         cg_multiply_adds_a_cycle(model->constants, recipe->mma, design->multiply);
    cg_costs all = cg_attention_costs(
        model, traits, design,
        cg_overlapped(multiplying, softmax_slowdown * cg_attention_overhead(model, traits, design),
                      0));
    all.lone_k_step = all.k_step;
    return all;
}

static void bind_own(cg_binder *binder) {
    const cg_contraction *scores = binder->emitter->contraction;
    for (int line = CG_K_LINE; line <= CG_V_LINE; line++)
        cg_bind_line_map(binder, cg_slot_of_line(line), cg_line_length(scores, line),
                         cg_max(scores->axes[CG_N].length, 1), key_pitch(scores, line),
                         binder->emitter->design->recipe.tile[1]);
    cg_define_map_unit(binder->emitter);
    int64_t bytes = counter_bytes(binder->emitter->design);
    if (!bytes) return;
    cg_bind_buffer(cg_at(binder, "counters"), "counters", CLGEMM_WORKSPACE,
                   cg_ask_for_temporary(binder->emitter->builder, bytes));
    binder->emitter->step->arguments.scalar_at[CG_TOKEN] = cg_bind_long(cg_at(binder, "token"), 0);
}

// A lane has `length` accumulators in each of two rows. After them come A, B's descriptor, and
// whether to keep the accumulators. For the sums, A is four registers and B is transposed.
static void define_product(const cg_emitter *emitter, const char *name, int length, bool is_sums) {
    const char *type = cg_name_of(cg_multiply_names, emitter->design->multiply);
    cg_text *source = emitter->source;
    int a = 2 * length;
    int b = a + (is_sums ? 4 : 1);
    cg_text_format(source, "#define PTX_%s(s)", name);
    for (int i = 0; i < a; i++)
        cg_text_format(source, "%s \"+f\"((s)[%d][%d])", i ? "," : "", i / 2 % 2,
                       i / 4 * 2 + i % 2);
    cg_text_format(source,
                   "\n#define %s_INSTRUCTION \"{.reg .pred keep; setp.ne.b32 keep, %%%d, 0; "
                   "wgmma.mma_async.sync.aligned.m64n%dk16.f32.%s.%s {%%0",
                   name, b + 1, length * QUAD, type, type);
    for (int i = 1; i < a; i++) cg_text_format(source, ", %%%d", i);
    if (is_sums)
        cg_text_format(source, "}, {%%%d, %%%d, %%%d, %%%d}, %%%d, keep, 1, 1, 1;}\"\n", a, a + 1,
                       a + 2, a + 3, b);
    else
        cg_text_format(source, "}, %%%d, %%%d, keep, 1, 1, 0, 0;}\"\n", a, b);
}

static void add_ring(const cg_emitter *emitter, cg_lane_share share, int line) {
    const cg_design *design = emitter->design;
    const cg_contraction *scores = emitter->contraction;
    int slot = cg_slot_of_line(line);
    bool is_values = line == CG_V_LINE;
    // The layout asks for the k of the line's own product.
    cg_text_add(emitter->source, "#undef TILE_K\n");
    cg_define(emitter, "TILE_K", is_values ? design->recipe.tile[1] : share.depth);
    cg_define_for(emitter, slot, "LOCAL_K_MAJOR", !is_values);
    cg_define_for(emitter, slot, "TILE", is_values ? share.cols * QUAD : design->recipe.tile[line]);
    cg_add_part_for(emitter, slot, "layout/tma_swizzle");
    cg_define_for(emitter, slot, "STAGES", state_of(design).stages[line]);
    cg_define_for(emitter, slot, "TILE_BYTES", tile_bytes(scores, &design->recipe, line));
    cg_define_for(emitter, slot, "RING_START", ring_start(scores, design, line));
    cg_define_for(emitter, slot, "BARRIERS_START", barriers_start(scores, design, line));
    cg_add_own_for(emitter, slot, "ring");
}

static void add_producer(const cg_emitter *emitter, cg_lane_share share) {
    const cg_design *design = emitter->design;
    for (int line = 0; line < CG_O_LINE; line++) add_ring(emitter, share, line);
    cg_add_line_feed(emitter, CG_Q_LINE,
                     (cg_line_tile){.lines = design->recipe.tile[0],
                                    .width = share.depth,
                                    .is_async = copies_queries(emitter->contraction, design)});
    cg_define(emitter, "PERSISTS", persists(design));
    cg_define(emitter, "POSTS_START", barriers_start(emitter->contraction, design, CG_O_LINE));
    cg_define(emitter, "POST_BYTES", POST_BYTES);
    cg_add_own(emitter, "pieces");
    cg_add_own_for(emitter, CLGEMM_B, "producer");
    cg_add_own_for(emitter, CG_V_SLOT, "producer");
}

static void add_files(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_lane_share share = share_of(emitter->contraction, &design->recipe);
    cg_define(emitter, "TMA_LINE_BYTES", CG_TMA_LINE_BYTES);
    cg_define(emitter, "MMA_M", ROWS);
    cg_define(emitter, "PRODUCER_SHARE", design->producer_registers);
    cg_define(emitter, "CONSUMER_SHARE", design->consumer_registers);
    define_product(emitter, "SCORES", share.keys, false);
    define_product(emitter, "SUMS", share.cols, true);
    cg_add_part(emitter, "target/hopper");
    cg_add_lane_share(emitter, share);
    cg_add_part(emitter, "attention/quads");
    if (counter_bytes(design)) {
        cg_define(emitter, "COUNT_BITS", COUNT_BITS);
        cg_add_part(emitter, "target/nvidia_counters");
    }
    add_producer(emitter, share);
    cg_add_tile_softmax(emitter);
    cg_add_own(emitter, "products");
    cg_define(emitter, "FINISHES_LAST", design->recipe.finish == CG_FINISH_LAST);
    cg_add_own(emitter, "reduce_last");
    cg_add_own(emitter, "loop");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *scores,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files, .bind = bind_own, .needs_sm90a = true};
    return cg_append_attention(builder, scores, design, &kernel);
}

const cg_method cg_attention_specialised_method = {
    .name = "attention_specialised",
    .task = CG_TASK_ATTENTION,
    .can = CG_SPLITS_K,
    .design = design_specialised,
    .emit = emit,
    .schedule = schedule,
    .costs = costs,
};
