// The CPU method's kernel, and its row in the table of methods.
#include "methods/cpu/checking.h"
#include "methods/cpu/rules.h"
#include "methods/cpu/work.h"
#include "parts/epilogue.h"
#include "parts/kernel.h"
#include "parts/schedule.h"

static void add_quantiser(const cg_emitter *emitter, int slot, int axis) {
    const cg_contraction *contraction = emitter->contraction;
    cg_define_for(emitter, slot, "VARIES",
                  cg_strides_needed(contraction, slot, axis) > 0 &&
                      contraction->operands[slot].block[axis] == 1);
    cg_add_own_for(emitter, slot, "quantiser");
}

static void add_input(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_design *design = emitter->design;
    int axis = cg_cpu_run_axis(design, input);
    bool even = cg_cpu_runs_are_even(contraction, design, input);
    cg_define_for(emitter, input, "READS_VECTORS",
                  cg_cpu_reads_vectors(contraction, design, input));
    cg_define_for(emitter, input, "RUNS_ARE_EVEN", even);
    cg_define_for(emitter, input, "STARTS_ON_BYTES",
                  even && clgemm_type_bits(contraction->operands[input].type) == 4 &&
                      cg_cpu_starts_on_bytes(contraction, input, axis) &&
                      (axis != CG_M || design->recipe.warps[0] % 2 == 0));
    cg_define_for(emitter, input, "SHARING_LANES", cg_cpu_sharing_length(contraction, input, axis));
    cg_define_for(emitter, input, "SHARING_LINES",
                  cg_cpu_sharing_length(contraction, input, CG_K + cg_outer_axis(input) - axis));
    if (cg_scales_elements(contraction, input)) add_quantiser(emitter, cg_scale_of(input), axis);
    if (cg_has(contraction, cg_zero_of(input))) add_quantiser(emitter, cg_zero_of(input), axis);
    cg_define_for(emitter, input, "MOST_SEGMENTS", CG_CPU_MOST_SEGMENTS);
    cg_add_own_for(emitter, input, "input");
    if (cg_is_in_blocks(contraction, input)) cg_add_part_for(emitter, input, "cpu/blocks");
    cg_add_own_for(emitter, input,
                   cg_is_in_blocks(contraction, input) ? "input_blocks" : "input_vectors");
    cg_add_own_for(emitter, input, even ? "run_even" : "run_listed");
}

static bool overwrites_own_rows(const cg_emitter *emitter) {
    return !cg_has(emitter->contraction, CLGEMM_D_ROWS) &&
           emitter->design->recipe.finish != CG_FINISH_ATOMIC;
}

// Whether finished values can be stored as they are.
static bool d_takes_values(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    return contraction->operands[CLGEMM_D].type ==
               (cg_uses_f64(contraction) ? CLGEMM_F64 : CLGEMM_F32) &&
           overwrites_own_rows(emitter);
}

// Whether write_narrow.cl can store them.
static bool d_takes_narrow_vectors(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_operand *d = &contraction->operands[CLGEMM_D];
    bool has_writer = d->type == CLGEMM_F16 || d->type == CLGEMM_BF16 || d->type == CLGEMM_S8 ||
                      d->type == CLGEMM_U8;
    return has_writer && !cg_uses_f64(contraction) && !cg_is_all_integer(contraction) &&
           d->stride[CG_N][0] == 1 && overwrites_own_rows(emitter);
}

static void add_output(const cg_emitter *emitter, cg_cpu_form form) {
    bool sums_are_values =
        emitter->design->multiply == (cg_uses_f64(emitter->contraction) ? CG_MUL_F64 : CG_MUL_F32);
    bool reduces = emitter->design->recipe.finish == CG_FINISH_STEP;
    cg_add_schedule(emitter);
    if (emitter->contraction->epilogue.post_count) cg_add_own(emitter, "math");
    cg_add_epilogue(emitter);
    cg_define(emitter, "HAS_REDUCE_KERNEL", reduces);
    cg_define(emitter, "D_TAKES_VALUES", d_takes_values(emitter));
    cg_define(emitter, "D_TAKES_SQUARES", form == CG_CPU_PIXELS && sums_are_values);
    bool is_narrow = d_takes_narrow_vectors(emitter);
    cg_define(emitter, "D_TAKES_NARROW", is_narrow);
    if (is_narrow) cg_add_own(emitter, "write_narrow");
    cg_add_own(emitter, "tile");
    cg_add_own(emitter, "store");
    cg_add_own(emitter, "chunks");
    if (reduces) cg_add_own(emitter, "reduce");
}

static void define_blocks(const cg_emitter *emitter) {
    enum { PADDING_VECTORS = 2 }; // keep the rows of packed A in different sets of the cache
    const cg_recipe *recipe = &emitter->design->recipe;
    int vector_bytes = recipe->lanes * cg_accumulator_bytes(emitter->design->multiply);
    int depth = cg_cpu_block_depth(emitter->contraction, emitter->design);
    cg_define(emitter, "BLOCK_DEPTH", depth);
    cg_define(emitter, "A_PACKED_ROWS", cg_cpu_block_rows(recipe));
    cg_define(emitter, "A_PACKED_PITCH", depth / recipe->lanes + PADDING_VECTORS);
    cg_define(emitter, "B_PACKED_VECTORS", CG_CPU_B_BYTES / vector_bytes);
    cg_define(emitter, "ACC_VECTORS",
              cg_cpu_sum_bytes(emitter->contraction, emitter->design->schedule.chunk > 0) /
                  vector_bytes);
    cg_define(emitter, "ROW_VECTORS", CG_CPU_STREAMED_BYTES / vector_bytes / recipe->warps[0]);
}

static void add_columns(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    if (cg_is_in_blocks(contraction, CLGEMM_B)) {
        cg_add_own(emitter, "columns_of_blocks");
        return;
    }
    int together = cg_cpu_runs_together(contraction, emitter->design);
    for (int slot = CLGEMM_B_SCALE; together && slot <= CLGEMM_B_ZERO; slot++) {
        if (!cg_quantises_elements(contraction, slot)) continue;
        cg_define_for(emitter, slot, "FOLLOWS_GROUPS",
                      cg_is_adjacent(contraction, slot, CG_K) &&
                          contraction->operands[slot].block[CG_K] ==
                              cg_cpu_sharing_length(contraction, CLGEMM_B, CG_K));
        cg_define_for(emitter, slot, "FOLLOWS_COLUMNS",
                      cg_is_adjacent(contraction, slot, CG_N) &&
                          contraction->operands[slot].block[CG_N] == 1);
        cg_add_own_for(emitter, slot, "quantiser_list");
    }
    if (together) cg_define(emitter, "RUNS_TOGETHER", together);
    cg_add_own(emitter, together ? "columns_in_groups" : "columns");
}

static void add_rows(const cg_emitter *emitter) {
    cg_define(emitter, "LINES_FOR_A_RUN", CG_CPU_LINES_FOR_A_RUN);
    cg_add_own_for(emitter, CLGEMM_A, "pack");
    bool is_along_k = emitter->design->routes[CLGEMM_B].k_major;
    if (is_along_k) add_columns(emitter);
    cg_add_own(emitter, is_along_k ? "b_along_k" : "b_along_n");
    cg_add_own(emitter, "rows");
}

static void add_product_strips(const cg_emitter *emitter) {
    cg_define(emitter, "A_IN_PLACE", cg_cpu_a_is_in_place(emitter->contraction, emitter->design));
    cg_define(emitter, "IN_PLACE_DEEPENING", CG_CPU_IN_PLACE_DEEPENING);
    cg_define(emitter, "PATCH_WIDTHS", CG_CPU_PATCH_WIDTHS);
    cg_define(emitter, "PATCH_HEIGHTS", CG_CPU_PATCH_HEIGHTS);
    cg_define(emitter, "HAS_VNNI", cg_can(emitter->facts, CG_HAS_VNNI));
    cg_add_own_for(emitter, CLGEMM_A, "pack");
    cg_add_own(emitter, "pairs");
    cg_add_own(emitter, "patch");
    cg_add_own(emitter, "strip_product");
}

static void add_group_strips(const cg_emitter *emitter, cg_cpu_form form) {
    const cg_contraction *contraction = emitter->contraction;
    cg_define(emitter, "CHANNELS_ARE_VECTORS", cg_is_adjacent(contraction, CLGEMM_A, CG_N));
    cg_add_own(emitter, "groups");
    cg_add_own(emitter, form == CG_CPU_PIXELS ? "strip_pixels" : "strip_channels");
}

static void add_panels(const cg_emitter *emitter, cg_cpu_form form) {
    cg_add_own_for(emitter, CLGEMM_B, "pack");
    cg_add_own(emitter, "block");
    if (form == CG_CPU_PANELS)
        add_product_strips(emitter);
    else
        add_group_strips(emitter, form);
    cg_add_own(emitter, "panels");
}

static void add_files(const cg_emitter *emitter) {
    cg_cpu_form form = cg_cpu_form_of(emitter->contraction, &emitter->design->recipe);
    define_blocks(emitter);
    cg_add_part(emitter, "cpu/vector");
    cg_add_part(emitter, "cpu/formats");
    cg_add_own(emitter, "lookahead");
    add_input(emitter, CLGEMM_A);
    add_input(emitter, CLGEMM_B);
    add_output(emitter, form);
    if (form == CG_CPU_ROWS)
        add_rows(emitter);
    else
        add_panels(emitter, form);
    cg_add_own(emitter, "loop");
}

static void bind_extents(cg_binder *binder) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        cg_bind_offset(cg_at(binder, "own.%s_extent", cg_slot_name(input)),
                       binder->emitter->contraction->operands[input].extent);
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *seen,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files, .bind = bind_extents};
    return cg_append_product(builder, seen, design, &kernel);
}

const cg_method cg_cpu_method = {
    .name = "cpu",
    .can = CG_TAKES_MATRICES | CG_TAKES_GROUPS | CG_SPLITS_K | CG_OPENS_GEOMETRY | CG_FITS_TILES |
           CG_STORES_IN_A_LOOP | CG_REDUCES_BY_VECTORS,
    .design = cg_design_cpu,
    .emit = emit,
    .costs = cg_cpu_costs,
    .paths = cg_cpu_paths,
    .pipeline_depth = cg_cpu_pipeline_depth,
    .shrink_tile = cg_cpu_shrink_tile,
};
