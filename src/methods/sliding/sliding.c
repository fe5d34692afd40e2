// The sliding method is for depthwise filters whose windows overlap. A work-item takes a strip of
// pixels, one below another, and loads each element once for a whole column of the filter's taps.
// The groups lie along n.
#include "parts/channels.h"
#include "parts/epilogue.h"
#include "parts/feed.h"
#include "parts/kernel.h"
#include "parts/occupancy.h"
#include "parts/paths.h"
#include "parts/registers.h"
#include "parts/schedule.h"

#include <stdlib.h>

enum { MOST_TAPS = 225, MOST_LOADED_WORDS = 96, OTHER_REGISTERS = 44 };

// How the pixels are cut into strips.
typedef struct {
    int axis;      // of the pixels: m, or k in a weights pass (wgrad). The taps lie along the other
    int pixels;    // in a strip
    int taps;      // in a column of the filter
    int slide;     // the taps by which a window moves from one pixel to the next
    int span;      // the elements that a column meets along a strip
    int words;     // registers of a work-item that its loads fill
    int64_t count; // of strips
} strip_grid;

CG_STATE(strip_grid);

// The taps by which a window moves from one row of pixels to the next; negative in a data pass
// (dgrad). 0 if it moves by no whole number of taps, or so far that little is loaded twice.
static int slide_of(const cg_contraction *contraction, int pixels, int taps) {
    const cg_operand *a = &contraction->operands[CLGEMM_A];
    int last = contraction->axes[taps].dims - 1;
    int64_t tap = a->stride[taps][last];
    if (contraction->axes[pixels].dims < 2 || cg_strides_needed(contraction, CLGEMM_A, taps) < 2 ||
        tap == 0 || a->stride[pixels][1] % tap)
        return 0;
    int64_t slide = a->stride[pixels][1] / tap;
    int side = taps == CG_K;
    for (const cg_window *window = a->windows; window < a->windows + a->window_count; window++)
        if ((window->dim[!side] == 1 ? window->step[!side] : 0) !=
            (window->dim[side] == last ? window->step[side] : 0) * slide)
            return 0;
    return llabs(slide) <= 2 && llabs(slide) < contraction->axes[taps].size[last] ? (int)slide : 0;
}

static const char *cut_strips(const cg_contraction *contraction, int length, strip_grid *strips) {
    const cg_axis *pixels = &contraction->axes[strips->axis];
    const cg_axis *taps = &contraction->axes[CG_M + CG_K - strips->axis];
    strips->slide = slide_of(contraction, strips->axis, CG_M + CG_K - strips->axis);
    if (!strips->slide || contraction->is_phase || taps->length == 0 || taps->length > MOST_TAPS ||
        pixels->length == 0)
        return "it needs a small filter whose windows overlap down the image";
    strips->pixels = length;
    strips->taps = (int)taps->size[taps->dims - 1];
    strips->span = strips->taps + (length - 1) * abs(strips->slide);
    strips->count = pixels->length / pixels->size[1] * cg_ceil_div(pixels->size[1], length);
    return strips->count * length > INT32_MAX / 2 ? "the images are too large for it" : NULL;
}

// The registers that `count` loads of each of a work-item's runs fill.
static int loaded_words(const cg_traits *traits, const cg_design *design, int input, int count) {
    const cg_input_traits *from = &traits->inputs[input];
    return count * design->acc_runs *
           ((design->acc_run * from->bits + 31) / 32 + (input == CLGEMM_B) * 2 * from->dequantised);
}

// A forward or data pass: a work-item's rows are its strip, and the whole filter is one k-step.
static const char *design_filter(const cg_traits *traits, strip_grid *strips, cg_design *design) {
    cg_recipe *recipe = &design->recipe;

    const char *reason = cg_divide_channels(traits->contraction, cg_widest_run(design), design);
    strips->axis = CG_M;
    if (!reason) reason = cut_strips(traits->contraction, design->acc_rows, strips);
    if (reason) return reason;
    recipe->tile[2] = (int)traits->length[CG_K];
    int columns = recipe->tile[2] / strips->taps;
    design->routes[CLGEMM_A].loads = columns * strips->span * design->acc_runs;
    strips->words = loaded_words(traits, design, CLGEMM_A, strips->span);
    return cg_share_filter(false, design);
}

// A weights pass: each slice takes a strip in each k-step, and each lane a column of taps.
static const char *design_gradient(const cg_traits *traits, strip_grid *strips, cg_design *design) {
    const cg_contraction *contraction = traits->contraction;
    cg_recipe *recipe = &design->recipe;

    if (recipe->tile[2] < recipe->slices) return "the work-items do not divide the tile";
    strips->axis = CG_K;
    const char *reason = cut_strips(contraction, recipe->tile[2] / recipe->slices, strips);
    if (reason) return reason;
    recipe->tile[0] = (int)traits->length[CG_M];
    recipe->warps[0] = 1;
    recipe->lanes = recipe->tile[0] / strips->taps;
    reason = cg_divide_channels(
        contraction,
        (int)cg_min(cg_vector_width(contraction, CLGEMM_B, CG_N), cg_widest_run(design)), design);
    if (reason) return reason;
    design->routes[CLGEMM_A].loads = strips->span * design->acc_runs;
    design->routes[CLGEMM_B] =
        (cg_route){.vector = design->acc_run, .loads = strips->pixels * design->acc_runs};
    strips->words = loaded_words(traits, design, CLGEMM_A, strips->span) +
                    loaded_words(traits, design, CLGEMM_B, strips->pixels);
    return NULL;
}

// Slices divide the pixels among them, and only in a weights pass do those lie along k.
static unsigned needs(const cg_recipe *recipe) {
    return recipe->slices > 1 ? CG_NEEDS_NO_FILTERING : CG_NEEDS_FILTERING;
}

static const char *design_sliding(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design) {
    bool filters = traits->contraction->filters;
    strip_grid strips = {0};
    const char *reason = (filters ? design_filter : design_gradient)(traits, &strips, design);
    if (reason) return reason;
    if (strips.words > MOST_LOADED_WORDS) return "a strip is too large for its registers";
    keep_state(design, strips);
    // Strips are whole, even where they pass the bottom of an image.
    design->covered[strips.axis - CG_M] = strips.count * strips.pixels;
    design->recipe.stages = 1;
    int registers = cg_accumulator_registers(design) + strips.words + OTHER_REGISTERS;
    if (design->multiply == CG_MUL_INT32) registers += registers / 3; // for the widened bytes
    cg_fit_occupancy(facts, registers, design);
    // A gradient's spilled accumulators are touched for every pixel of a strip.
    if (!filters)
        design->spills =
            (int)cg_max(registers - cg_register_limit(facts, design), 0) * strips.pixels;
    return NULL;
}

static int count_registers(const cg_register_file *file, const cg_traits *traits,
                           const cg_design *design) {
    enum { OTHERS = 48 };
    (void)traits;
    strip_grid strips = state_of(design);
    int loads = (strips.span + (strips.axis == CG_K ? strips.pixels : 0)) * design->acc_runs;
    return OTHERS + cg_registers_for(design, cg_accumulators(design)) + strips.words +
           loads * (int)cg_max(cg_load_overhead(file, design), 1);
}

static void bind_strips(cg_binder *binder) {
    strip_grid strips = state_of(binder->emitter->design);
    const int64_t *sizes = binder->emitter->contraction->axes[strips.axis].size;
    cg_bind_int(cg_at(binder, "own.strips"), strips.count);
    cg_bind_int(cg_at(binder, "own.height"), sizes[1]);
    cg_bind_divisor(cg_at(binder, "own.width"), sizes[0]);
    cg_bind_divisor(cg_at(binder, "own.strips_down"), cg_ceil_div(sizes[1], strips.pixels));
}

static void add_files(const cg_emitter *emitter) {
    strip_grid strips = state_of(emitter->design);
    int taps_axis = CG_M + CG_K - strips.axis;
    cg_define(emitter, "STRIP_PIXELS", strips.pixels);
    cg_define(emitter, "SLIDE", strips.slide);
    cg_define(emitter, "TAPS_ALONG_K", taps_axis == CG_K);
    cg_define(emitter, "COLUMN_TAPS", strips.taps);
    cg_define(emitter, "COLUMN_SPAN", strips.span);
    cg_define(emitter, "COLUMN_DIM", emitter->contraction->axes[taps_axis].dims - 1);
    cg_add_feeds(emitter);
    cg_add_part(emitter, "mma/tile");
    cg_add_part(emitter, "mma/channels");
    cg_add_schedule(emitter);
    cg_add_part(emitter, "loop/slices");
    cg_add_own(emitter, "loop");
    cg_add_own(emitter, taps_axis == CG_K ? "filter" : "gradient");
    cg_add_store(emitter);
    cg_add_part(emitter, "loop/uniform");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files, .bind = bind_strips};
    return cg_append_product(builder, seen, design, &kernel);
}

static cg_paths paths(const cg_contraction *seen, const cg_design *design) {
    enum { WHOLE_STRIP = CG_PATH_OWN, SHORT_STRIP };
    strip_grid strips = state_of(design);
    int64_t height = seen->axes[strips.axis].size[1];
    return cg_usual_paths(seen, design) | cg_path_if(height >= strips.pixels, WHOLE_STRIP) |
           cg_path_if(height % strips.pixels != 0, SHORT_STRIP);
}

const cg_method cg_sliding_method = {
    .name = "sliding",
    .can = CG_TAKES_GROUPS | CG_TAKES_PHASES | CG_SPLITS_K,
    .design = design_sliding,
    .emit = emit,
    .needs = needs,
    .registers = count_registers,
    .paths = paths,
};
