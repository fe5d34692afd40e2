// Attention on CPU devices: one work-item decodes a tile of keys into floats, and runs all of its
// rows past it. A tile of at least a panel's rows has its vectors along the rows, and a smaller one
// along the head size. `lanes` is the floats in a vector.
#include "parts/attention_kernel.h"

enum { ACROSS_VECTORS = 3, MOST_LONE_ROWS = 8, KEY_TILE_BYTES = 96 << 10, STACK_BYTES = 640 << 10 };

static bool has_panels(const cg_recipe *recipe) { return recipe->tile[0] > MOST_LONE_ROWS; }

static int pair_length(const cg_traits *traits) {
    return cg_line_length(traits->contraction, CG_K_LINE) +
           cg_line_length(traits->contraction, CG_V_LINE);
}

static const char *design_cpu(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    enum { FEWEST_LANES = 4, MOST_LANES = 16 };
    cg_recipe *recipe = &design->recipe;
    if (facts->kind != CG_KIND_CPU || recipe->mma != CG_MMA_FMA) return "this loop is for CPUs";
    if (!recipe->lanes)
        recipe->lanes = (int)cg_min(cg_max(facts->vector_bytes / 4, FEWEST_LANES), MOST_LANES);
    if (recipe->lanes < FEWEST_LANES || recipe->lanes > MOST_LANES ||
        !cg_is_power_of_two(recipe->lanes))
        return "a vector has 4, 8 or 16 lanes";
    int line_bytes = pair_length(traits) * (int)sizeof(float);
    while (recipe->tile[1] > MOST_LANES && recipe->tile[1] * line_bytes > KEY_TILE_BYTES)
        recipe->tile[1] /= 2;
    if (recipe->tile[1] % recipe->lanes ||
        (has_panels(recipe) && recipe->tile[0] % (ACROSS_VECTORS * recipe->lanes)))
        return "its keys must be whole vectors, and more than 8 rows whole panels of three";
    design->items = 1;
    return (recipe->tile[0] + recipe->tile[1]) * line_bytes > STACK_BYTES
               ? "its tile is too large for a thread's stack"
               : NULL;
}

// Only the panels or the rows that the problem has are multiplied.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    enum { SOFTMAX_OPERATIONS = 24, DECODING_OPERATIONS = 4, LONE_ROW_SLOWDOWN = 2 };
    const cg_recipe *recipe = &design->recipe;
    int64_t unit = has_panels(recipe) ? ACROSS_VECTORS * recipe->lanes : 1;
    double rows =
        (double)cg_round_up(traits->length[CG_M], unit) / (double)design->schedule.tiles_m;
    double operations = rows * (pair_length(traits) + SOFTMAX_OPERATIONS) *
                            (has_panels(recipe) ? 1 : LONE_ROW_SLOWDOWN) +
                        pair_length(traits) * DECODING_OPERATIONS;
    cg_costs all = cg_attention_costs(model, traits, design,
                                      operations * recipe->tile[1] / model->constants->f32_rate);
    all.store = rows * pair_length(traits) * 2 * model->constants->cycle_ns;
    return all;
}

static void add_files(const cg_emitter *emitter) {
    cg_add_part(emitter, "cpu/vector");
    cg_add_part(emitter, "cpu/formats");
    cg_add_own(emitter, "vectors");
    for (int line = 0; line < CG_O_LINE; line++) {
        cg_define_for(emitter, cg_slot_of_line(line), "IN_BLOCKS",
                      cg_is_in_blocks(emitter->contraction, cg_slot_of_line(line)));
        if (cg_is_in_blocks(emitter->contraction, cg_slot_of_line(line)))
            cg_add_part_for(emitter, cg_slot_of_line(line), "cpu/blocks");
        cg_add_own_for(emitter, cg_slot_of_line(line), "lines");
    }
    cg_add_own(emitter, "keys");
    if (has_panels(&emitter->design->recipe)) cg_define(emitter, "ACROSS_VECTORS", ACROSS_VECTORS);
    cg_add_own(emitter, has_panels(&emitter->design->recipe) ? "panels" : "rows");
    cg_add_own(emitter, "loop");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *scores,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files, .takes_any_grid = true};
    return cg_append_attention(builder, scores, design, &kernel);
}

const cg_method cg_attention_cpu_method = {
    .name = "attention_cpu",
    .task = CG_TASK_ATTENTION,
    .can = CG_SPLITS_K,
    .design = design_cpu,
    .emit = emit,
    .schedule = cg_schedule_attention_strided,
    .costs = costs,
};
