// A work-item for each row. It takes every valid problem of attention on any device.
#include "parts/attention_kernel.h"

static const char *design_plain(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    (void)traits;
    cg_recipe *recipe = &design->recipe;
    if (recipe->mma != CG_MMA_FMA) return "this loop cannot use that instruction";
    design->items = recipe->tile[0] = (int)cg_min(recipe->tile[0], facts->max_group);
    if (facts->kind != CG_KIND_CPU)
        recipe->occupancy = (int)cg_min(facts->unit_items / design->items, 16);
    return NULL;
}

// Every multiply-add loads its operands from memory.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    enum { SLOWDOWN = 16 };
    const int *tile = design->recipe.tile;
    int length = cg_line_length(traits->contraction, CG_K_LINE) +
                 cg_line_length(traits->contraction, CG_V_LINE);
    double rows =
        model->facts->kind == CG_KIND_CPU ? (double)cg_min(tile[0], traits->length[CG_M]) : tile[0];
    cg_costs all = cg_attention_costs(
        model, traits, design, SLOWDOWN * rows * tile[1] * length / model->constants->f32_rate);
    all.lone_k_step += model->constants->latency_ns * tile[1] * length / CG_PIECE;
    return all;
}

static void add_files(const cg_emitter *emitter) { cg_add_own(emitter, "loop"); }

static clgemm_status emit(cg_builder *builder, const cg_contraction *scores,
                          const cg_design *design) {
    static const cg_kernel kernel = {
        .add_files = add_files, .is_portable = true, .takes_any_grid = true};
    return cg_append_attention(builder, scores, design, &kernel);
}

const cg_method cg_attention_plain_method = {
    .name = "attention_plain",
    .task = CG_TASK_ATTENTION,
    .can = CG_SPLITS_K,
    .design = design_plain,
    .emit = emit,
    .schedule = cg_schedule_attention_strided,
    .costs = costs,
};
