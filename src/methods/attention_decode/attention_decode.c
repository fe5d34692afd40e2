// Decoding on any GPU, by plain multiply-adds. `lanes` is the size of the work-group, and `stages`
// the most keys whose loads a work-item has in flight. The tile's keys follow from those.
#include "parts/attention_kernel.h"

// The work-items that share a key.
static int team_of(const cg_contraction *scores) {
    int64_t longest = cg_max(cg_line_length(scores, CG_K_LINE), cg_line_length(scores, CG_V_LINE));
    int team = 4;
    while ((int64_t)team * CG_PIECE < longest) team *= 2;
    return team;
}

static int key_registers(const cg_contraction *scores) {
    return cg_piece_words(scores, CG_K_LINE) + cg_piece_words(scores, CG_V_LINE);
}

static const char *design_decode(const cg_facts *facts, const cg_traits *traits,
                                 cg_design *design) {
    enum { MOST_ROWS = 16, OTHER_REGISTERS = 48, MOST_HELD = 32 };
    const cg_contraction *scores = traits->contraction;
    cg_recipe *recipe = &design->recipe;
    int team = team_of(scores);
    int rows = recipe->tile[0];
    if (recipe->mma != CG_MMA_FMA) return "this loop cannot use that instruction";
    if (rows > MOST_ROWS || !recipe->stages) return "this loop needs stages, and at most 16 rows";
    if (!cg_is_power_of_two(recipe->lanes) || recipe->lanes < team)
        return "its lanes must be a power of two, with one for each 8 elements of a head";
    while (recipe->stages > 1 && recipe->stages * key_registers(scores) > MOST_HELD)
        recipe->stages /= 2;
    int teams = recipe->lanes / team;
    int table_rows = (int)cg_max((int64_t)recipe->stages * rows, CG_PIECE);
    recipe->tile[1] = teams * recipe->stages;
    design->items = recipe->lanes;
    design->local_bytes = (int)sizeof(float) *
                          (table_rows * (design->items + 1) + teams * (recipe->stages + 1) * rows);
    int registers = rows * (2 * CG_PIECE + 2 + recipe->stages) +
                    recipe->stages * key_registers(scores) + OTHER_REGISTERS;
    return cg_fit_attention(facts, registers, design);
}

// Every member of a team takes each exponential, and reads a share of the products.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    enum { FOR_A_SCORE = 2 * CG_PIECE + 14, FOR_A_KEY = 2 * CG_PIECE + 12 };
    const cg_recipe *recipe = &design->recipe;
    double operations =
        (double)design->items * recipe->stages * (recipe->tile[0] * FOR_A_SCORE + FOR_A_KEY);
    cg_costs all =
        cg_attention_costs(model, traits, design, operations / model->constants->f32_rate);
    all.lone_k_step += model->constants->latency_ns + model->constants->miss_ns;
    return all;
}

static void add_files(const cg_emitter *emitter) {
    cg_define(emitter, "TEAM", team_of(emitter->contraction));
    cg_add_kernel_attributes(emitter);
    cg_add_own(emitter, "loop");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *scores,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files};
    return cg_append_attention(builder, scores, design, &kernel);
}

const cg_method cg_attention_decode_method = {
    .name = "attention_decode",
    .task = CG_TASK_ATTENTION,
    .can = CG_SPLITS_K,
    .design = design_decode,
    .emit = emit,
    .schedule = cg_schedule_attention,
    .costs = costs,
};
