// Attention on Hopper, with TMA and wgmma. Each 64 rows of the tile have a warpgroup of consumers.
// Local memory holds Q's tile, the stages of K, those of V, and then their barriers.
#include "parts/attention_tiles.h"
#include "parts/cost.h"
#include "parts/tensor_map.h"

enum { ROWS = 64, STEP = 16, QUAD = 4, BOX_LENGTH = CG_TMA_LINE_BYTES / 2, BARRIER_BYTES = 8 };

static int consumers_of(const cg_recipe *recipe) { return recipe->tile[0] / ROWS; }

static cg_lane_share share_of(const cg_contraction *scores, const cg_recipe *recipe) {
    return (cg_lane_share){.rows = 2,
                           .keys = recipe->tile[1] / QUAD,
                           .cols = (int)cg_round_up(cg_line_length(scores, CG_V_LINE), BOX_LENGTH) /
                                   QUAD,
                           .depth = (int)cg_round_up(cg_line_length(scores, CG_K_LINE), STEP)};
}

static int tile_bytes(const cg_contraction *scores, const cg_recipe *recipe, int line) {
    return recipe->tile[line != CG_Q_LINE] * CG_TMA_LINE_BYTES *
           (int)cg_ceil_div(cg_line_length(scores, line), BOX_LENGTH);
}

// Where the tiles of a line begin. Those of CG_O_LINE stand for the barriers.
static int start_of(const cg_contraction *scores, const cg_recipe *recipe, int line) {
    int start = 0;
    for (int before = 0; before < line; before++)
        start += tile_bytes(scores, recipe, before) * (before == CG_Q_LINE ? 1 : recipe->stages);
    return start;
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

static const char *design_specialised(const cg_facts *facts, const cg_traits *traits,
                                      cg_design *design) {
    enum { WIDEST = 256, OTHER_REGISTERS = 40 };
    const cg_contraction *scores = traits->contraction;
    cg_recipe *recipe = &design->recipe;
    int consumers = consumers_of(recipe);
    cg_lane_share share = share_of(scores, recipe);
    if (recipe->mma != CG_MMA_WGMMA || !cg_can(facts, CG_HAS_TMA))
        return "this loop needs Hopper's wgmma";
    if (recipe->tile[0] != 2 * ROWS && recipe->tile[0] != 3 * ROWS)
        return "its tile has 128 or 192 rows";
    // For the layout, a tile of just one box's keys would say that Q has one box too.
    if (recipe->tile[1] % STEP || recipe->tile[1] > WIDEST || recipe->tile[1] == BOX_LENGTH)
        return "its tile has a multiple of 16 keys up to 256, other than 64";
    if (share.cols * QUAD > WIDEST) return "wgmma spans a value, of at most 256";
    const char *reason = check_cache(scores, design);
    if (reason) return reason;
    recipe->stages = (int)cg_max(recipe->stages, 2);
    recipe->occupancy = 1;
    design->items = (consumers + 1) * CG_WARPGROUP;
    design->producer_registers = consumers == 2 ? 24 : 32;
    design->consumer_registers = consumers == 2 ? 240 : 160;
    design->routes[CLGEMM_B].feed = CG_FEED_TMA;
    design->local_bytes = start_of(scores, recipe, CG_O_LINE) + 4 * recipe->stages * BARRIER_BYTES;
    int masks = cg_has(scores, CG_MASK_SLOT) ? share.keys : 0; // whose loads are in flight
    return 2 * share.cols + 3 * share.keys + masks + OTHER_REGISTERS > design->consumer_registers
               ? "its registers would spill"
               : NULL;
}

// The softmax runs beside the tensor cores.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_lane_share share = share_of(traits->contraction, recipe);
    double multiplying = (double)recipe->tile[0] * recipe->tile[1] *
                         (share.depth + share.cols * QUAD) /
                         cg_multiply_adds_a_cycle(model->constants, recipe->mma, design->multiply);
    cg_costs all = cg_attention_costs(
        model, traits, design,
        cg_overlapped(multiplying, cg_attention_overhead(model, traits, design), 0));
    all.lone_k_step = all.k_step;
    return all;
}

static void bind_maps(cg_binder *binder) {
    const cg_contraction *scores = binder->emitter->contraction;
    for (int line = CG_K_LINE; line <= CG_V_LINE; line++)
        cg_bind_line_map(binder, cg_slot_of_line(line), cg_line_length(scores, line),
                         cg_max(scores->axes[CG_N].length, 1), key_pitch(scores, line),
                         binder->emitter->design->recipe.tile[1]);
    cg_define_map_unit(binder->emitter);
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

static void add_tiles(const cg_emitter *emitter, cg_lane_share share) {
    const cg_recipe *recipe = &emitter->design->recipe;
    const cg_contraction *scores = emitter->contraction;
    cg_define(emitter, "TILE_K", recipe->tile[1]); // the k of the second product
    cg_define(emitter, "STAGES", recipe->stages);
    for (int line = 0; line < CG_O_LINE; line++) {
        int slot = cg_slot_of_line(line);
        cg_define_for(emitter, slot, "LOCAL_K_MAJOR", line != CG_V_LINE);
        cg_define_for(emitter, slot, "TILE",
                      line == CG_V_LINE ? share.cols * QUAD : recipe->tile[line]);
        cg_add_part_for(emitter, slot, "layout/tma_swizzle");
        if (line == CG_Q_LINE) continue;
        cg_define_for(emitter, slot, "TILE_BYTES", tile_bytes(scores, recipe, line));
        cg_define_for(emitter, slot, "RING_START", start_of(scores, recipe, line));
        cg_define_for(emitter, slot, "BARRIERS_START",
                      start_of(scores, recipe, CG_O_LINE) +
                          (line - CG_K_LINE) * 2 * recipe->stages * BARRIER_BYTES);
        cg_add_own_for(emitter, slot, "ring");
    }
    cg_add_line_feed(emitter, CG_Q_LINE,
                     (cg_line_tile){.lines = recipe->tile[0], .width = share.depth});
}

static void add_files(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    cg_lane_share share = share_of(emitter->contraction, &design->recipe);
    cg_define(emitter, "TMA_LINE_BYTES", CG_TMA_LINE_BYTES);
    cg_define(emitter, "MMA_M", ROWS);
    cg_text_format(emitter->source,
                   "#define PRODUCER_REGISTERS \"setmaxnreg.dec.sync.aligned.u32 %d;\"\n"
                   "#define CONSUMER_REGISTERS \"setmaxnreg.inc.sync.aligned.u32 %d;\"\n",
                   design->producer_registers, design->consumer_registers);
    define_product(emitter, "SCORES", share.keys, false);
    define_product(emitter, "SUMS", share.cols, true);
    cg_add_part(emitter, "target/hopper");
    cg_add_lane_share(emitter, share);
    cg_add_part(emitter, "attention/quads");
    add_tiles(emitter, share);
    cg_add_part(emitter, "attention/scores");
    cg_add_part(emitter, "attention/masked_end");
    cg_add_own(emitter, "products");
    cg_add_own(emitter, "loop");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *scores,
                          const cg_design *design) {
    static const cg_kernel kernel = {
        .add_files = add_files, .bind = bind_maps, .needs_sm90a = true};
    return cg_append_attention(builder, scores, design, &kernel);
}

const cg_method cg_attention_specialised_method = {
    .name = "attention_specialised",
    .task = CG_TASK_ATTENTION,
    .can = CG_SPLITS_K,
    .design = design_specialised,
    .emit = emit,
    .schedule = cg_schedule_attention,
    .costs = costs,
};
