// The rules of the loop for CPU devices.
#include "catalog/packed.h"

#include "catalog/loops.h"

enum {
    MOST_PATCH_VECTORS = 32,
    LONGEST_AXIS = INT32_MAX - (1 << 16), // the kernel rounds indices up to whole blocks
};

int cg_packed_a_rows(const cg_recipe *recipe) {
    int64_t unit = recipe->warps[0] / cg_gcd(recipe->warps[0], recipe->lanes) * recipe->lanes;
    return (int)cg_round_up(48, unit);
}

bool cg_runs_are_even(const cg_contraction *contraction, const cg_design *design, int input) {
    return contraction->operands[input].window_count == 0 &&
           cg_strides_needed(contraction, input, cg_run_axis(design, input)) <= 1;
}

static bool is_adjacent(const cg_contraction *contraction, int slot, int axis) {
    return cg_strides_needed(contraction, slot, axis) == 1 &&
           contraction->operands[slot].stride[axis][0] == 1;
}

static bool quantiser_suits(const cg_contraction *contraction, int slot, int axis, int lanes) {
    if (!cg_has(contraction, slot) || cg_strides_needed(contraction, slot, axis) == 0) return true;
    int64_t block = contraction->operands[slot].block[axis];
    return block == 1 ? is_adjacent(contraction, slot, axis) : block % lanes == 0;
}

bool cg_reads_vectors(const cg_contraction *contraction, const cg_design *design, int input) {
    int axis = cg_run_axis(design, input);
    int lanes = design->recipe.lanes;
    if (contraction->operands[input].role == CG_ROLE_ONES) return false;
    if (cg_runs_are_even(contraction, design, input) && !is_adjacent(contraction, input, axis))
        return false;
    return quantiser_suits(contraction, cg_zero_of(input), axis, lanes) &&
           (!cg_scales_elements(contraction, input) ||
            quantiser_suits(contraction, cg_scale_of(input), axis, lanes));
}

bool cg_a_is_in_place(const cg_contraction *contraction, const cg_design *design) {
    const cg_operand *a = &contraction->operands[CLGEMM_A];
    cg_input_traits stored = {.type = a->type,
                              .bits = clgemm_type_bits(a->type),
                              .dequantised = cg_is_dequantised(contraction, CLGEMM_A)};
    return cg_is_stored_as(&stored, design->multiply) && a->window_count == 0 &&
           is_adjacent(contraction, CLGEMM_A, CG_K);
}

static int factor_bytes(const cg_design *design) { return cg_accumulator_bytes(design->multiply); }

// AVX2 has 16 vector registers; AVX-512 and NEON have 32. The sums take three quarters of them.
static const char *choose_registers(const cg_facts *facts, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (recipe->lanes == CG_WARP)
        recipe->lanes =
            cg_power_of_two_in(cg_max(facts->vector_bytes, 16), 64) / factor_bytes(design);
    if (recipe->lanes < 2 || recipe->lanes > 16 || !cg_is_power_of_two(recipe->lanes))
        return "a vector has 2, 4, 8 or 16 lanes";
    if (cg_packs_panels(recipe) && recipe->warps[0] * recipe->warps[1] == 1) {
        recipe->warps[0] = 6;
        recipe->warps[1] = recipe->lanes * factor_bytes(design) == 32 ? 2 : 4;
    }
    if (recipe->warps[0] * recipe->warps[1] > MOST_PATCH_VECTORS)
        return "its sums do not fit in vector registers";
    design->items = design->feed_items = 1;
    design->acc_rows = recipe->warps[0];
    design->acc_runs = recipe->warps[1];
    design->acc_run = recipe->lanes;
    return NULL;
}

// The vector loads that bring one run of an input to its place.
static double loads_for_a_run(const cg_traits *traits, const cg_design *design, int input) {
    const cg_contraction *contraction = traits->contraction;
    if (input == CLGEMM_A && cg_a_is_in_place(contraction, design)) return 1;
    double loads = cg_runs_are_even(contraction, design, input) ? 4 : 8;
    if (!cg_reads_vectors(contraction, design, input)) loads = 4 * design->recipe.lanes;
    return loads + (design->routes[input].k_major == (input == CLGEMM_A) ? 0 : 4);
}

// The kernel shares an axis evenly among its tiles, in whole units.
static int even_share(int64_t length, int64_t tiles, int unit) {
    return (int)cg_round_up(cg_ceil_div(length, tiles), unit);
}

static int most_cols(const cg_design *design) {
    return CG_PACKED_B_BYTES / factor_bytes(design) / design->recipe.tile[2];
}

static int most_rows(const cg_design *design, int cols) {
    return (int)cg_min(CG_PACKED_SUM_BYTES / factor_bytes(design) / cols, 4096);
}

// The multiply-adds and loads of the busiest core, for each index of k.
static double busiest_core(const cg_facts *facts, const cg_traits *traits, const double *loads,
                           int rows, int cols) {
    int64_t tiles =
        cg_product(traits->length[CG_BATCH], cg_ceil_div(traits->length[CG_M], rows) *
                                                 cg_ceil_div(traits->length[CG_N], cols));
    return (double)cg_ceil_div(tiles, facts->units) *
           ((double)rows * cols + loads[CLGEMM_A] * rows + loads[CLGEMM_B] * cols);
}

// Large tiles pack least, but their number should suit the cores. For each number of columns of
// tiles, this tries the fewest rows of them, and as many as fill the last wave.
static void fit_tile(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    int strip = recipe->warps[0];
    int panel = recipe->warps[1] * recipe->lanes;
    const int64_t *length = traits->length;
    const double loads[] = {2 * loads_for_a_run(traits, design, CLGEMM_A),
                            2 * loads_for_a_run(traits, design, CLGEMM_B)};
    int64_t fewest = cg_ceil_div(length[CG_N], cg_max(most_cols(design) / panel, 1) * panel);
    double best = 0;
    for (int64_t more = 0; more <= facts->units; more += 1 + more / 4) {
        int cols = even_share(length[CG_N], fewest + more, panel);
        int64_t across = cg_product(cg_ceil_div(length[CG_N], cols), length[CG_BATCH]);
        int64_t down =
            cg_ceil_div(length[CG_M], cg_max(most_rows(design, cols) / strip, 1) * strip);
        int64_t filling = cg_round_up(cg_product(across, down), facts->units) / across;
        const int64_t tries[] = {down, cg_max(filling, down), cg_max(filling, down) + 1};
        for (int i = 0; i < CG_COUNT(tries); i++) {
            int rows = even_share(length[CG_M], tries[i], strip);
            double work = busiest_core(facts, traits, loads, rows, cols);
            if (best > 0 && work >= best) continue;
            best = work;
            recipe->tile[0] = rows;
            recipe->tile[1] = cols;
        }
    }
}

static const char *choose_tile(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    int panel = recipe->warps[1] * recipe->lanes;
    if (recipe->tile[2] % recipe->lanes) return "a step of k must be whole vectors";
    if (recipe->tile[0] == 1 && recipe->tile[1] == 1) fit_tile(facts, traits, design);
    recipe->tile[0] = (int)cg_round_up(recipe->tile[0], recipe->warps[0]);
    recipe->tile[1] = (int)cg_round_up(recipe->tile[1], panel);
    int a_bytes = cg_packed_a_rows(recipe) * recipe->tile[2] * factor_bytes(design);
    if (recipe->tile[1] > most_cols(design) || a_bytes > CG_PACKED_A_BYTES ||
        recipe->tile[0] > most_rows(design, recipe->tile[1]))
        return "its tile is too large for a thread's stack";
    return NULL;
}

const char *cg_design_packed(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (facts->kind != CG_KIND_CPU) return "this loop is for CPU devices";
    if (recipe->mma != CG_MMA_FMA) return "this loop cannot use that instruction";
    if (recipe->slices != 1) return "this loop has one work-item, and so one slice";
    if (recipe->pack > CG_PACK_NONE) return "this loop does its own packing";
    for (int axis = CG_M; axis <= CG_K; axis++)
        if (traits->length[axis] > LONGEST_AXIS) return "an axis is too long for this loop";
    recipe->stages = recipe->stages == 1 ? 1 : 2;
    recipe->resident = 1;
    const char *reason = choose_registers(facts, design);
    if (!reason) reason = choose_tile(facts, traits, design);
    if (reason) return reason;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        double runs = (double)recipe->tile[input] * recipe->tile[2] / recipe->lanes;
        design->routes[input].vector = 1; // of the codec, which reads single lanes
        design->routes[input].loads = (int)(runs * loads_for_a_run(traits, design, input));
    }
    return NULL;
}
