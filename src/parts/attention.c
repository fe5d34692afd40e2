#include "parts/attention.h"

#include "parts/cost.h"
#include "parts/occupancy.h"

static clgemm_type type_of_multiply(int multiply) {
    if (multiply == CG_MUL_F32) return CLGEMM_F32;
    return multiply == CG_MUL_F16 ? CLGEMM_F16 : CLGEMM_BF16;
}

bool cg_is_operand_line(const cg_contraction *scores, const cg_design *design, int line) {
    return cg_line_type(scores, line) == type_of_multiply(design->multiply) &&
           !scores->attention.form.scales_elements[line];
}

// As in a product, quantised keys and values are expanded in the type of the queries.
static bool may_round_to(const cg_contraction *scores, clgemm_type operand, bool is_permitted) {
    for (int line = 0; line < CG_O_LINE; line++) {
        clgemm_type type = cg_line_type(scores, line);
        bool is_expanded = cg_is_in_blocks(scores, cg_slot_of_line(line)) ||
                           scores->attention.form.scales_elements[line];
        bool may = is_expanded
                       ? is_permitted || cg_line_type(scores, CG_Q_LINE) == operand
                       : cg_type_holds(operand, type) || (is_permitted && type == CLGEMM_F32);
        if (!may) return false;
    }
    return true;
}

cg_traits cg_attention_traits(const cg_contraction *scores) {
    cg_traits traits = {.contraction = scores, .phases = 1};
    for (int axis = 0; axis < CG_AXES; axis++) traits.length[axis] = scores->axes[axis].length;
    traits.multiplies =
        1 << CG_MUL_F32 |
        may_round_to(scores, CLGEMM_F16, scores->math & CLGEMM_MATH_F16) << CG_MUL_F16 |
        may_round_to(scores, CLGEMM_BF16, scores->math & CLGEMM_MATH_BF16) << CG_MUL_BF16;
    return traits;
}

static const char *choose_multiply(const cg_facts *facts, const cg_traits *traits,
                                   cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    int allowed = recipe->multiply & traits->multiplies;
    if (!allowed) return "its multiply types do not suit the problem's types and math mode";
    for (int multiply = 1; multiply < CG_MUL_END; multiply++) {
        const cg_instruction *found =
            cg_find_instruction(facts, recipe->mma, multiply, recipe->lanes);
        bool exists = multiply == CG_MUL_F32 ? recipe->mma == CG_MMA_FMA : found != NULL;
        if (!(allowed >> multiply & 1) || !exists) continue;
        design->multiply = multiply;
        recipe->multiply = 1 << multiply;
        if (!found) return NULL;
        memcpy(design->shape, found->shape, sizeof design->shape);
        recipe->lanes = found->sub_group;
        return NULL;
    }
    return "the device lacks its instruction for these types";
}

const char *cg_design_attention(const cg_facts *facts, const cg_traits *traits,
                                const cg_recipe *recipe, cg_design *design) {
    *design = (cg_design){.recipe = *recipe, .shape = {1, 1, 1}};
    if (!recipe->mma) design->recipe.mma = CG_MMA_FMA;
    if (!recipe->occupancy) design->recipe.occupancy = 1;
    if (recipe->mma != CG_MMA_WGMMA) design->recipe.schedule = 0;
    if (!recipe->tile[0] || !recipe->tile[1]) return "its tile needs rows and keys";
    const char *reason = choose_multiply(facts, traits, design);
    if (!reason) reason = recipe->method->design(facts, traits, design);
    if (reason) return reason;
    if (design->items > facts->max_group) return "its work-group is larger than the device allows";
    return design->local_bytes > facts->local_bytes
               ? "it needs more local memory than the device has"
               : NULL;
}

const char *cg_fit_attention(const cg_facts *facts, int registers, cg_design *design) {
    enum { MOST = 255, MOST_ON_INTEL = 128 }; // DPAS has twice that
    bool is_narrow = facts->vendor == CG_VENDOR_INTEL && facts->kind == CG_KIND_GPU &&
                     design->recipe.mma != CG_MMA_DPAS;
    cg_fit_occupancy(facts, registers, design);
    bool fits = registers <= (is_narrow ? MOST_ON_INTEL : MOST) &&
                registers * design->items <= facts->unit_registers;
    return fits ? NULL : "its registers would spill";
}

int cg_partial_floats(const cg_contraction *scores) {
    enum { VECTOR = 4 };
    return (int)cg_round_up(scores->attention.value_dim, VECTOR) + VECTOR;
}

static int64_t visible_keys(const cg_contraction *scores, const cg_design *design) {
    int64_t queries = cg_ceil_div(design->recipe.tile[0], scores->axes[CG_M].size[CG_MEMBERS]);
    return cg_min(scores->axes[CG_N].length, scores->attention.window + queries - 1);
}

bool cg_can_finish_last(const cg_design *design) {
    return design->recipe.mma == CG_MMA_WGMMA && design->recipe.schedule != CG_SCHEDULE_PERSISTENT;
}

// Hopper's work-items have the registers for more.
int cg_parts_together(const cg_design *design) {
    return design->recipe.mma == CG_MMA_WGMMA && design->recipe.tile[0] <= CG_WARPGROUP ? 16 : 8;
}

static const char *choose_finish(cg_design *design) {
    int *finish = &design->recipe.finish;
    if (!*finish) *finish = CG_FINISH_STEP;
    if (design->recipe.split <= 1) *finish = 0;
    if (*finish > CG_FINISH_LAST) return "attention's parts need finish=step or finish=last";
    return *finish == CG_FINISH_LAST && !cg_can_finish_last(design)
               ? "finish=last needs Hopper's loop, and schedule=grid"
               : NULL;
}

const char *cg_schedule_attention_strided(const cg_facts *facts, const cg_traits *traits,
                                          cg_design *design) {
    const cg_contraction *scores = traits->contraction;
    const cg_recipe *recipe = &design->recipe;
    cg_schedule *schedule = &design->schedule;
    int64_t rows = scores->axes[CG_BATCH].length * scores->axes[CG_M].length;
    schedule->parts = cg_max(recipe->split, 1);
    schedule->tiles_m = cg_ceil_div(scores->axes[CG_M].length, recipe->tile[0]);
    schedule->tiles = schedule->tiles_m * scores->axes[CG_BATCH].length;
    schedule->k_steps = cg_ceil_div(visible_keys(scores, design), recipe->tile[1]);
    schedule->share = cg_ceil_div(schedule->k_steps, schedule->parts);
    schedule->whole = schedule->tiles * schedule->parts;
    schedule->workers = schedule->parts > 1 ? schedule->whole : 0; // for cg_is_split()
    schedule->groups = cg_min(schedule->whole, cg_widest_grid(facts) / design->items);
    int64_t partials = cg_product(rows * schedule->parts, cg_partial_floats(scores));
    design->workspace.size =
        schedule->parts > 1 ? cg_room_for(cg_product(partials, sizeof(float))) : 0;
    design->workspace.for_split_k = design->workspace.size;
    return schedule->whole > CG_MAX_SIZE ? "it would have too many pieces of work"
                                         : choose_finish(design);
}

const char *cg_schedule_attention(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design) {
    const char *reason = cg_schedule_attention_strided(facts, traits, design);
    if (reason || design->schedule.groups == design->schedule.whole) return reason;
    return "its grid is larger than the device allows";
}

static double line_bytes(const cg_contraction *scores, int line) {
    return (double)cg_bytes_of(cg_line_type(scores, line), cg_line_length(scores, line));
}

// The share of the longest tile's steps that the average tile takes, from a sample of the tiles.
static double mean_depth(const cg_contraction *scores, const cg_design *design) {
    enum { MOST_SAMPLES = 8 };
    const cg_axis *rows = &scores->axes[CG_M];
    const cg_schedule *schedule = &design->schedule;
    if (!scores->attention.is_causal || schedule->k_steps == 0) return 1;
    int64_t samples = cg_min(schedule->tiles_m, MOST_SAMPLES);
    int64_t steps = 0;
    for (int64_t i = 0; i < samples; i++) {
        int64_t end =
            ((2 * i + 1) * schedule->tiles_m / (2 * samples) + 1) * design->recipe.tile[0];
        int64_t later = cg_max(rows->length - end, 0) / rows->size[CG_MEMBERS];
        int64_t keys = cg_max(scores->axes[CG_N].length - later, 1);
        steps += cg_min(cg_ceil_div(keys, design->recipe.tile[1]), schedule->k_steps);
    }
    return (double)steps / (double)(samples * schedule->k_steps);
}

double cg_attention_overhead(const cg_model *model, const cg_traits *traits,
                             const cg_design *design) {
    enum { SOFTMAX_OPERATIONS = 8, DECODING_OPERATIONS = 3 }; // for each score, and each element
    const int *tile = design->recipe.tile;
    double operations = (double)tile[0] * SOFTMAX_OPERATIONS;
    for (int line = CG_K_LINE; line <= CG_V_LINE; line++)
        if (!cg_is_operand_line(traits->contraction, design, line))
            operations += cg_line_length(traits->contraction, line) * DECODING_OPERATIONS;
    return operations * tile[1] / model->constants->f32_rate;
}

bool cg_caps_quickly(const cg_contraction *scores, const cg_design *design) {
    return scores->attention.form.has_small_cap && design->multiply != CG_MUL_F32;
}

// A soft cap takes a tanh of each score, which no kernel can hide.
static double capping_cycles(const cg_model *model, const cg_contraction *scores,
                             const cg_design *design) {
    enum { TANH_OPERATIONS = 37, QUICK_OPERATIONS = 14 };
    if (scores->attention.softcap == 0) return 0;
    double count = (double)design->recipe.tile[0] * design->recipe.tile[1];
    return count * (cg_caps_quickly(scores, design) ? QUICK_OPERATIONS : TANH_OPERATIONS) /
           model->constants->f32_rate;
}

cg_costs cg_attention_costs(const cg_model *model, const cg_traits *traits, const cg_design *design,
                            double cycles) {
    const cg_contraction *scores = traits->contraction;
    const cg_constants *constants = model->constants;
    double key_bytes = line_bytes(scores, CG_K_LINE) + line_bytes(scores, CG_V_LINE);
    double row_bytes = line_bytes(scores, CG_Q_LINE) + line_bytes(scores, CG_O_LINE);
    double keys = (double)cg_min(traits->length[CG_N],
                                 scores->attention.window + scores->axes[CG_M].size[CG_QUERIES]);
    double capping = capping_cycles(model, scores, design);
    double busy = cycles / model->measured->efficiency + capping;
    cg_costs costs = {.arithmetic = busy * constants->cycle_ns,
                      .k_step_bytes = key_bytes * design->recipe.tile[1],
                      .store = row_bytes * design->recipe.tile[0] / constants->unit_rate,
                      .tile = model->measured->tile_ns,
                      .start = model->measured->start_ns,
                      .input_bytes = (double)traits->length[CG_BATCH] *
                                     (keys * key_bytes + (double)traits->length[CG_M] * row_bytes)};
    costs.k_step = cg_overlapped(costs.arithmetic, costs.k_step_bytes / constants->unit_rate, 0);
    // Work-groups that share a unit also wait for each other's caps.
    costs.lone_k_step = costs.k_step + model->measured->step_ns +
                        (design->recipe.occupancy - 1) * capping * constants->cycle_ns;
    costs.memory = costs.input_bytes / constants->memory_rate;
    return costs;
}

// Both kinds of reduction wait for the cache once for each trip that a work-item makes there.
static double reduction_time(const cg_model *model, const cg_traits *traits,
                             const cg_design *design) {
    enum { RUN = 4 };
    const cg_constants *constants = model->constants;
    const cg_recipe *recipe = &design->recipe;
    if (design->schedule.parts == 1) return 0;
    double trips = (double)cg_ceil_div(design->schedule.parts, cg_parts_together(design));
    double moving = 2 * (double)design->workspace.for_split_k / constants->memory_rate;
    if (recipe->finish == CG_FINISH_STEP)
        return constants->gap_ns + (trips + 1) * constants->latency_ns + moving;
    int64_t runs = cg_min(traits->length[CG_M], recipe->tile[0]) *
                   cg_ceil_div(traits->contraction->attention.value_dim, RUN);
    trips *= (double)cg_ceil_div(runs, design->items - CG_WARPGROUP);
    return (trips + 1) * constants->latency_ns + moving;
}

double cg_attention_nanoseconds(const cg_model *model, const cg_traits *traits,
                                const cg_design *design) {
    const cg_schedule *schedule = &design->schedule;
    cg_costs costs = design->recipe.method->costs(model, traits, design);
    double on_one = (double)cg_ceil_div(schedule->whole, model->facts->units);
    double rounds = ceil(on_one / design->recipe.occupancy);
    double depth = mean_depth(traits->contraction, design);
    double longest = (double)schedule->share;
    // The longest pieces go first, so only the first round waits for one of them.
    double busy = on_one * costs.store + cg_most(on_one * depth, 1) * longest * costs.k_step;
    double waiting = rounds * costs.tile + cg_most(rounds * depth, 1) * longest * costs.lone_k_step;
    double running = cg_overlapped(cg_most(busy, waiting), costs.memory, 0);
    double host = model->constants->launch_ns * (design->recipe.finish == CG_FINISH_STEP ? 2 : 1);
    double device =
        model->constants->gap_ns + costs.start + running + reduction_time(model, traits, design);
    return cg_overlapped(device, host, 0);
}
