// A patch keeps a unit busy for the sum of its parts' cycles. Its phases do not overlap, so only
// other work-groups hide its waits. The figures were fitted to random layers on an H100.
#include "methods/patch/cost.h"

#include "methods/patch/warps.h"
#include "parts/cost.h"

// A unit's cycles for what one work-item does.
static const struct {
    double visit, run, load, store, convert; // to stage an input
    double result_run, result, write,
        part_write;                     // to store results; the last fills part of a sector
    double short_load, short_store;     // for a pixel whose tile leaves most of a sector to others
    double weight, placed_weight, fold; // once for a work-group
} of_item = {.visit = 1.12,
             .run = 0.122,
             .load = 0.0589,
             .store = 0.0329,
             .convert = 0.0186,
             .result_run = 0.364,
             .result = 0.0901,
             .write = 0.29,
             .part_write = 0.199,
             .short_load = 0.603,
             .short_store = 0.578,
             .weight = 0.382,
             .placed_weight = 0.0855,
             .fold = 0.404};

// For what one warp does. A block is one fragment of A, and a product one instruction.
static const struct {
    double line, block, tf32_block, f64_block, product, f64_product, promotion;
} of_warp = {.line = 1.08,
             .block = 1.9,
             .tf32_block = 7.3,
             .f64_block = 3.98,
             .product = 1.81,
             .f64_product = 6,
             .promotion = 1.23};

static const double barrier_cycles = 319; // of a patch

// A work-item's waits, in nanoseconds: for one round of an input's loads, and for each weight.
static const double round_ns = 316, weight_ns = 36.9;
// A work-group alone takes a patch's cycles times the first of these, plus the second over its
// warps.
static const double lone_factor = 0.767, lone_warps = 3.44;

static bool shares_sectors(const cg_contraction *seen, const cg_cells *cells, int slot,
                           int channels) {
    return cells->groups < seen->image.groups.size &&
           cg_bytes_of(seen->operands[slot].type, (int64_t)cells->groups * channels) <
               CG_SECTOR_BYTES;
}

static double staging_cycles(const cg_contraction *seen, const cg_cells *cells, int input) {
    const cg_staging *staging = &cells->inputs[input];
    int turns = cg_turns_of(staging);
    int sharers = staging->is_along_x ? turns : 1; // the pixels that share a run's address
    int in_piece = (int)cg_max(CG_PIECE_BYTES / cells->operand_bytes / staging->padded, 1);
    double loads = (double)staging->run / staging->vector * (1 + cg_is_dequantised(seen, input)) *
                   cg_least((double)staging->channels / staging->padded, 1);
    double stores = staging->copies_runs ? 0
                                         : cg_most((double)staging->run / staging->padded, 1) /
                                               (double)cg_min(sharers, in_piece);
    bool converts = clgemm_type_bits(seen->operands[input].type) != 8 * cells->operand_bytes;
    bool is_short =
        staging->is_interleaved && shares_sectors(seen, cells, input, staging->channels);
    return is_short * of_item.short_load +
           cg_runs_in_pixel(cells, input) *
               (of_item.visit / turns + of_item.run / sharers + loads * of_item.load +
                stores * of_item.store + converts * staging->run * of_item.convert);
}

static double result_cycles(const cg_contraction *seen, const cg_design *design,
                            const cg_cells *cells) {
    int results = cells->groups * cells->outputs;
    int vector = (int)cg_min(cg_vector_width(seen, CLGEMM_D, CG_N), design->acc_run);
    bool fills_part = cg_interleaves_results(seen) && vector < design->acc_run;
    bool is_short =
        cg_interleaves_results(seen) && shares_sectors(seen, cells, CLGEMM_D, cells->outputs);
    return is_short * of_item.short_store +
           results *
               (of_item.result + of_item.result_run / design->acc_run / cells->stored_pixels +
                (fills_part ? of_item.part_write : of_item.write) / vector / cells->stored_pixels);
}

static double cell_cycles(const cg_contraction *seen, const cg_design *design,
                          const cg_cells *cells) {
    bool is_f64 = design->multiply == CG_MUL_F32_IN_F64;
    bool promotes = design->multiply == CG_MUL_INT9 && !cg_is_exact_in_f32(seen);
    double block = design->multiply == CG_MUL_TF32 ? of_warp.tf32_block : of_warp.block;
    double product = of_warp.product + promotes * of_warp.promotion;
    double blocks = seen->filters ? (double)cg_window_blocks(cells) / CG_BLOCK_ROWS
                                  : (double)cg_gradient_blocks(cells) / design->shape[2];
    return cells->groups * blocks *
           ((is_f64 ? of_warp.f64_block : block) +
            cells->col_blocks * (is_f64 ? of_warp.f64_product : product));
}

cg_patch_prices cg_price_patch(const cg_contraction *seen, const cg_design *design,
                               const cg_cells *cells, int count) {
    const cg_staging *a = &cells->inputs[CLGEMM_A];
    double cell = cell_cycles(seen, design, cells);
    cg_patch_prices made = {.pixel = staging_cycles(seen, cells, CLGEMM_A),
                            .line = of_warp.line *
                                    (a->is_interleaved ? 1 : cells->groups * a->channels),
                            .patch = barrier_cycles};
    if (seen->filters) {
        made.cell = cells->width * result_cycles(seen, design, cells);
        made.cleared_byte = 1.0 / CG_LINE_BYTES;
        made.patch += count * cell; // even those that the patch leaves empty
    } else {
        made.cell = cells->width * staging_cycles(seen, cells, CLGEMM_B) + cell;
    }
    return made;
}

// How often a work-item waits for its loads in one patch.
static int64_t rounds_of(const cg_facts *facts, const cg_contraction *seen, const cg_design *design,
                         const cg_cells *cells) {
    const cg_patch_grid grid = state_of(design);
    int64_t rounds = 0;
    for (int input = CLGEMM_A; input <= cg_last_staged(seen); input++) {
        int64_t runs = (int64_t)cg_runs_in_pixel(cells, input) *
                       cg_loaded_box(&seen->image, cells, &grid, input).pixels;
        int64_t at_once = (int64_t)design->items * cg_turns_of(&cells->inputs[input]) *
                          cg_visits_ahead(facts, seen, design, cells, input);
        rounds += cells->inputs[input].copies_runs ? 1 : cg_ceil_div(runs, at_once);
    }
    return rounds;
}

// To spread the filter, or to fold its gradient.
static double setup_ns(const cg_model *model, const cg_contraction *seen, const cg_design *design,
                       const cg_cells *cells) {
    const int *tile = design->recipe.tile;
    double weights = (double)tile[1] * tile[seen->filters ? 2 : 0];
    double cycle = model->constants->cycle_ns * design->recipe.occupancy;
    if (!seen->filters) return weights * cells->width * of_item.fold * cycle;
    return model->measured->start_ns +
           weights * ((of_item.weight + cells->width * of_item.placed_weight) * cycle +
                      weight_ns / design->items);
}

// A k-step is one patch.
cg_costs cg_patch_costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    const cg_contraction *seen = traits->contraction;
    const cg_constants *constants = model->constants;
    const cg_cells cells = cg_cells_of(seen, design);
    double work =
        (double)state_of(design).cycles * constants->cycle_ns / model->measured->efficiency;
    double waits =
        model->measured->step_ns + round_ns * (double)rounds_of(model->facts, seen, design, &cells);
    cg_costs costs = {
        .k_step = work,
        .arithmetic = work,
        .lone_k_step = waits + work * (lone_factor + lone_warps * CG_WARP / design->items),
        .start = setup_ns(model, seen, design, &cells),
        .input_bytes = traits->inputs[CLGEMM_A].bytes + traits->inputs[CLGEMM_B].bytes,
        .mean_depth = 1};
    costs.memory = (costs.input_bytes + traits->output_bytes) / constants->memory_rate;
    cg_price_copies(constants, traits, &design->recipe, &costs);
    return costs;
}
