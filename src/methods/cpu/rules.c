#include "methods/cpu/rules.h"

#include "methods/cpu/work.h"
#include "parts/chunks.h"

#include <math.h>

enum {
    MOST_STRIP_ROWS = 16,
    MOST_STREAMS = 16,
    MOST_PATCH_VECTORS = 32,
    MOST_TILE = 4096,                     // that a recipe can spell
    LONGEST_AXIS = INT32_MAX - (1 << 16), // the kernel rounds indices up to whole blocks
};

// One design while it is worked out.
typedef struct {
    const cg_facts *facts;
    const cg_traits *traits;
    cg_design *design;
    cg_cpu_form form;
    int operand_bytes;
    int strip, panel; // the rows and columns of the register tile
    cg_cpu_prices prices;
} draft;

static const char *check_groups(const cg_contraction *contraction) {
    for (int slot = CLGEMM_A_SCALE; slot <= CLGEMM_A_ZERO; slot++)
        for (int axis = CG_M; axis <= CG_K; axis++)
            if (cg_has(contraction, slot) && cg_strides_needed(contraction, slot, axis))
                return "it needs one scale and one zero point for all of A";
    return NULL;
}

// AVX2 has 16 vector registers; AVX-512 and NEON have 32. Accumulators take three quarters.
static void choose_register_tile(const draft *d, cg_recipe *recipe) {
    int *warps = recipe->warps;
    bool open = warps[0] * warps[1] == 1;
    if (d->form == CG_CPU_PIXELS) {
        warps[0] = recipe->lanes;
        warps[1] = 1;
    } else if (d->form == CG_CPU_CHANNELS) {
        warps[0] = 1;
        if (open) warps[1] = 4;
    } else if (d->form == CG_CPU_PANELS && open) {
        warps[0] = 6;
        warps[1] = recipe->lanes * d->operand_bytes == 32 ? 2 : 4;
    }
}

static const char *choose_registers(draft *d) {
    cg_design *design = d->design;
    cg_recipe *recipe = &design->recipe;
    if (recipe->lanes == CG_WARP)
        recipe->lanes =
            cg_power_of_two_in(cg_max(d->facts->vector_bytes, 16), 64) / d->operand_bytes;
    if (recipe->lanes < 2 || recipe->lanes > 16 || !cg_is_power_of_two(recipe->lanes))
        return "a vector has 2, 4, 8 or 16 lanes";
    choose_register_tile(d, recipe);
    if (recipe->warps[0] > MOST_STRIP_ROWS || recipe->warps[1] > MOST_STREAMS ||
        recipe->warps[0] * recipe->warps[1] > MOST_PATCH_VECTORS)
        return "its accumulators do not fit in vector registers";
    if (d->form == CG_CPU_ROWS &&
        (!cg_is_power_of_two(recipe->warps[1]) || recipe->warps[0] > recipe->lanes))
        return "it streams 1, 2, 4, 8 or 16 columns past no more rows than a vector has lanes";
    if (cg_cpu_block_depth(d->traits->contraction, design) == 0)
        return "its rows leave the first cache no room for a whole block of k";
    design->items = design->feed_items = 1;
    design->acc_rows = d->strip = recipe->warps[0];
    design->acc_runs = recipe->warps[1];
    design->acc_run = recipe->lanes;
    d->panel = recipe->warps[1] * recipe->lanes;
    return NULL;
}

static int most_cols(const draft *d) {
    int cols = d->form == CG_CPU_ROWS ? CG_CPU_STREAMED_BYTES / d->operand_bytes / d->strip
                                      : CG_CPU_B_BYTES / d->operand_bytes /
                                            cg_cpu_block_depth(d->traits->contraction, d->design);
    return cols - cols % (d->form == CG_CPU_ROWS ? d->prices.lanes : d->panel);
}

static int most_rows(const draft *d, int cols) {
    if (d->form == CG_CPU_ROWS) return d->strip;
    int64_t row_bytes = cg_round_up(cols, d->panel) * d->operand_bytes;
    int room = cg_cpu_sum_bytes(d->traits->contraction,
                                cg_needs_chunks(d->traits, d->design, d->traits->length[CG_K]));
    int rows = (int)cg_min(cg_floor_div(room, row_bytes), MOST_TILE);
    return rows - rows % d->strip;
}

// The kernel shares an axis evenly among its tiles, in whole units.
static int even_share(int64_t length, int64_t tiles, int unit) {
    return (int)cg_round_up(cg_ceil_div(length, tiles), unit);
}

// The vector instructions of the busiest core. Cores that are left without a tile may help by
// split-K.
static double busiest_core(const draft *d, int rows, int cols) {
    enum { REDUCTION_LAUNCH = 60000, REDUCTION_VECTOR = 40 };
    const int64_t *length = d->traits->length;
    int units = d->facts->units;
    int64_t tiles = cg_product(length[CG_BATCH],
                               cg_ceil_div(length[CG_M], rows) * cg_ceil_div(length[CG_N], cols));
    cg_cpu_work work =
        cg_cpu_tile_work(&d->prices, cg_min(rows, length[CG_M]), cg_min(cols, length[CG_N]));
    double sum = (work.multiplies + work.loads) * (double)length[CG_K];
    double whole = (double)cg_ceil_div(tiles, units) * (sum + work.stores);
    int64_t parts = d->design->recipe.split == 1 ? 1 : cg_floor_div(units, tiles);
    if (parts < 2) return whole;
    double reducing = REDUCTION_LAUNCH + (double)REDUCTION_VECTOR * rows * cols / d->prices.lanes;
    return fmin(whole, sum / (double)parts + work.stores + reducing);
}

// More tiles must cut the work to this share. Narrower tiles read memory in shorter pieces,
// which the counts leave out.
static const double worth_more_tiles = 0.98;

// Large tiles need the least packing, but their number should keep all cores busy. This tries
// several widths. With each, it tries the tallest tile, and those whose number fills the last wave.
static void fit_tile(const draft *d, int *tile) {
    enum { PLANES = 16 }; // of an image, that a core's prefetcher can follow together
    const int64_t *length = d->traits->length;
    int units = d->facts->units;
    int64_t fewest = cg_ceil_div(length[CG_N], d->form == CG_CPU_PIXELS ? PLANES : most_cols(d));
    double best = 0;
    int cols = 0;
    for (int64_t more = 0; more <= units; more += 1 + more / 4) {
        int wider = cols;
        cols = even_share(length[CG_N], fewest + more, d->prices.lanes);
        if (cols == wider) continue;
        int64_t across = cg_product(cg_ceil_div(length[CG_N], cols), length[CG_BATCH]);
        int64_t down = cg_ceil_div(length[CG_M], most_rows(d, cols));
        int64_t filling =
            cg_max(cg_floor_div(cg_round_up(cg_product(across, down), units), across), down);
        const int64_t tries[] = {down, filling, filling + 1};
        int rows = 0;
        for (int i = 0; i < CG_COUNT(tries); i++) {
            int taller = rows;
            rows = even_share(length[CG_M], tries[i], d->strip);
            if (rows == taller) continue;
            double work = busiest_core(d, rows, cols);
            if (best > 0 && work >= worth_more_tiles * best) continue;
            best = work;
            tile[0] = rows;
            tile[1] = cols;
        }
    }
}

static const char *choose_tile(const draft *d) {
    int *tile = d->design->recipe.tile;
    if (most_cols(d) == 0) return "its register tile is too wide";
    if (tile[0] == 1 && tile[1] == 1) fit_tile(d, tile);
    tile[0] = (int)cg_round_up(tile[0], d->strip);
    tile[1] = (int)cg_round_up(tile[1], d->prices.lanes);
    tile[2] = (int)cg_round_up(tile[2], cg_cpu_turn_depth(d->traits->contraction, d->design));
    if (tile[1] > most_cols(d) || tile[0] > most_rows(d, tile[1]))
        return "its tile is too large for a core's caches";
    return NULL;
}

// Panels are added up block by block already, so only very many blocks need chunks.
static int chains_of(const draft *d) {
    enum { PANEL_CHAINS = 128 };
    if (d->form != CG_CPU_ROWS) return PANEL_CHAINS;
    return d->design->routes[CLGEMM_B].k_major ? d->design->recipe.lanes : 1;
}

static const char *check_recipe(const cg_facts *facts, const cg_traits *traits,
                                const cg_recipe *recipe) {
    if (facts->kind != CG_KIND_CPU) return "this loop is for CPU devices";
    if (recipe->mma != CG_MMA_FMA) return "this loop cannot use that instruction";
    if (recipe->slices != 1) return "this loop has one work-item, and so one slice";
    if (recipe->pack > CG_PACK_NONE) return "this loop does its own packing";
    for (int axis = CG_M; axis <= CG_K; axis++)
        if (traits->length[axis] > LONGEST_AXIS) return "an axis is too long for this loop";
    return recipe->swap == CG_SWAP_GROUPS ? check_groups(traits->contraction) : NULL;
}

const char *cg_design_cpu(const cg_facts *facts, const cg_traits *traits, cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    const char *reason = check_recipe(facts, traits, recipe);
    if (reason) return reason;
    if (recipe->stages != 1 || recipe->swap == CG_SWAP_GROUPS) recipe->stages = 2;
    recipe->occupancy = 1;
    draft d = {.facts = facts,
               .traits = traits,
               .design = design,
               .form = cg_cpu_form_of(traits->contraction, recipe),
               .operand_bytes = cg_accumulator_bytes(design->multiply)};
    reason = choose_registers(&d);
    if (reason) return reason;
    if (d.form == CG_CPU_PIXELS) design->routes[CLGEMM_A].k_major = false;
    design->routes[CLGEMM_A].vector = design->routes[CLGEMM_B].vector =
        1; // codecs see single lanes
    design->chains = chains_of(&d);
    d.prices = cg_cpu_prices_of(traits, design);
    return choose_tile(&d);
}
