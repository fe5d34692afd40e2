#include "parts/prelude.h"

#include "parts/indices.h"
#include "parts/mma.h"
#include "parts/registers.h"
#include "parts/view.h"
#include "parts/zink.h"

#include <math.h>

// A tile that is fitted to the problem is not compiled in. Its schedule then counts in whole tiles.
static int tile_length(const cg_recipe *recipe, int input) {
    return cg_method_can(recipe, CG_FITS_TILES) ? 1 : recipe->tile[input];
}

static void define_input(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_route *route = &emitter->design->routes[input];
    cg_define_for(emitter, input, "IS_A", input == CLGEMM_A);
    cg_define_for(emitter, input, "K_MAJOR", route->k_major);
    cg_define_for(emitter, input, "VECTOR", route->vector);
    cg_define_for(emitter, input, "TAILS", cg_input_vectors(emitter, input).has_tails);
    cg_define_for(emitter, input, "PLANES", route->planes);
    cg_define_for(emitter, input, "TILE", tile_length(&emitter->design->recipe, input));
    cg_define_for(emitter, input, "SCALES_ELEMENTS", cg_scales_elements(contraction, input));
    cg_define_for(emitter, input, "HAS_MIN", cg_has_min(contraction, input));
    if (!route->feed) return;
    cg_define_for(emitter, input, "LOCAL_K_MAJOR", route->local_k_major);
    cg_define_for(emitter, input, "PITCH", route->pitch);
    cg_define_for(emitter, input, "TILE_BYTES", route->tile_bytes);
}

// For D, and the tensors that the epilogue reads beside it.
static void define_output(const cg_emitter *emitter, int slot) {
    cg_vectors vectors = cg_output_vectors(emitter, slot, emitter->design->acc_run);
    cg_define_for(emitter, slot, "VECTOR", vectors.width);
    cg_define_for(emitter, slot, "TAILS", vectors.has_tails);
}

static const char *accumulator_type(int multiply) {
    if (cg_accumulator_bytes(multiply) == sizeof(double)) return "double";
    return multiply == CG_MUL_INT8 || multiply == CG_MUL_INT9 || multiply == CG_MUL_INT32 ? "int"
                                                                                          : "float";
}

static void define_types(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    int multiply = emitter->design->multiply;
    bool only_moves_bits = emitter->kernel->is_copy && !cg_has(contraction, CLGEMM_A_SCALE) &&
                           !cg_has(contraction, CLGEMM_A_ZERO) &&
                           !cg_is_in_blocks(contraction, CLGEMM_A);
    bool is_double = cg_uses_f64(contraction) && !only_moves_bits;
    bool is_integer = !emitter->kernel->is_copy && cg_is_all_integer(contraction);
    int operands = cg_operand_multiply(multiply);
    bool accumulates_doubles = cg_accumulator_bytes(multiply) == sizeof(double);
    bool uses_f64 = is_double || accumulates_doubles;
    if (uses_f64) cg_text_add(emitter->source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    cg_define(emitter, "USES_F64", uses_f64);
    cg_text_format(emitter->source,
                   "#define offset_t %s\n#define acc_t %s\n#define wide_t %s\n#define real %s\n",
                   emitter->step->wide_offsets ? "long" : "int", accumulator_type(multiply),
                   accumulator_type(operands),
                   is_integer ? "long" : (is_double ? "double" : "float"));
    cg_text_format(emitter->source, "#define sum_t %s\n",
                   emitter->design->widens_sums ? "long" : "acc_t");
    cg_define(emitter, "REAL_IS_DOUBLE", is_double && !is_integer);
    cg_define(emitter, "REAL_IS_INTEGER", is_integer);
}

const cg_type_info *cg_type_with_table(const cg_contraction *contraction) {
    for (int slot = 0; slot < CG_KERNEL_SLOTS; slot++) {
        const cg_type_info *type = cg_type(contraction->operands[slot].type);
        if (type && type->table) return type;
    }
    return NULL;
}

// Each value is written as a whole number of units, which no locale or rounding can change.
static void define_table(const cg_emitter *emitter) {
    const cg_type_info *type = cg_type_with_table(emitter->contraction);
    if (!type) return;
    cg_text_format(emitter->source, "#define %s_VALUES ", cg_in_capitals(type->names[0]).text);
    for (int i = 0; i < CG_TABLE_LENGTH; i++)
        cg_text_format(emitter->source, "%ld * 0x1p-27f,",
                       lrint(ldexp((double)type->table[i], 27)));
    cg_text_add(emitter->source, "\n");
}

static void define_multiply(const cg_emitter *emitter) {
    static const int tested[] = {CG_MUL_INT8, CG_MUL_INT32,  CG_MUL_F16, CG_MUL_BF16,
                                 CG_MUL_TF32, CG_MUL_TF32X3, CG_MUL_F32, CG_MUL_F64};
    const cg_contraction *contraction = emitter->contraction;
    int multiply = emitter->design->multiply;
    for (int i = 0; i < CG_COUNT(tested); i++)
        cg_text_format(emitter->source, "#define MULTIPLY_%s %d\n",
                       cg_in_capitals(cg_name_of(cg_multiply_names, tested[i])).text,
                       tested[i] == cg_operand_multiply(multiply));
    cg_define(emitter, "WIDENS_OPERANDS", multiply == CG_MUL_F32_IN_F64);
    cg_define(emitter, "PROMOTES_TO_INTEGERS", multiply == CG_MUL_INT9);
    cg_define(emitter, "OPERAND_BITS", cg_multiply_bits(multiply));
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        cg_define_for(emitter, input, "SIGNED", contraction->operands[input].type != CLGEMM_U8);
}

static bool branches_on_loads(const cg_emitter *emitter) {
    const cg_facts *facts = emitter->facts;
    if (cg_suits_zink(facts, emitter->design)) return true;
    return facts->kind == CG_KIND_GPU && !cg_can(facts, CG_HAS_ASYNC_COPY) &&
           (facts->vendor == CG_VENDOR_AMD || facts->vendor == CG_VENDOR_INTEL);
}

static void define_design(const cg_emitter *emitter) {
    const cg_design *design = emitter->design;
    const cg_recipe *recipe = &design->recipe;
    const struct {
        const char *name;
        int value;
    } numbers[] = {
        {"GENERATION", emitter->facts->generation},
        {"HAS_OWN_ARGUMENTS", emitter->kernel->bind != NULL},
        {"TILE_M", tile_length(recipe, CLGEMM_A)},
        {"TILE_N", tile_length(recipe, CLGEMM_B)},
        {"TILE_K", recipe->tile[2]},
        {"WARPS_M", recipe->warps[0]},
        {"WARPS_N", recipe->warps[1]},
        {"LANES", recipe->lanes},
        {"SLICES", recipe->slices},
        {"PROMOTE", recipe->promote == CG_YES},
        {"MMA_M", design->shape[0]},
        {"MMA_K", design->shape[2]},
        {"ITEMS", design->items},
        {"FEED_ITEMS", design->feed_items},
        {"ACC_ROWS", design->acc_rows},
        {"ACC_RUNS", design->acc_runs},
        {"ACC_RUN", design->acc_run},
        {"PLANES", design->planes},
        {"LONG_SUM", design->schedule.chunk > 0},
        {"CUTS_GRID", cg_is_cut(design)},
        {"WIDE_SUMS", design->widens_sums},
        {"GROUPS_ALONG_N", recipe->swap == CG_SWAP_GROUPS},
        {"LOCAL_BYTES", design->local_bytes},
        {"AMD_WAVES", cg_amd_waves(emitter->facts, design)},
        {"BRANCHES_ON_LOADS", branches_on_loads(emitter)},
        {"BANK_BYTES", CG_BANK_BYTES},
        {"ASYNC_COPIES", cg_uses_feed(design, CG_FEED_ASYNC)},
    };
    for (int i = 0; i < CG_COUNT(numbers); i++)
        cg_define(emitter, numbers[i].name, numbers[i].value);
}

// The most values that bind_phase() in arguments.c binds: a divisor for each dimension of k, and
// the origins of the tensors and the windows.
static int64_t phase_values(int64_t dims) {
    enum { DIVISOR_VALUES = 3 };
    return DIVISOR_VALUES * dims + CG_SLOTS + CG_MAX_SPATIAL;
}

// The sizes of the arrays in the kernel's Call, and its tensors.
static void define_call(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    int64_t dims = 1;
    for (int axis = 0; axis < CG_AXES; axis++) dims = cg_max(dims, contraction->axes[axis].dims);
    cg_define(emitter, "AXIS_DIMS", dims);
    cg_define(emitter, "N_DIMS", contraction->axes[CG_N].dims);
    cg_define(emitter, "K_DIMS", contraction->axes[CG_K].dims);
    cg_define(emitter, "HAS_BATCH", contraction->axes[CG_BATCH].length > 1);
    cg_define(emitter, "PHASES", cg_max(contraction->phase_count, 1));
    cg_define(emitter, "PHASE_VALUES", contraction->phase_count ? phase_values(dims) : 1);
    cg_define(emitter, "MOST_WINDOWS", CG_MAX_SPATIAL);
    cg_define(emitter, "POST_OPS", contraction->epilogue.post_count);
    cg_text_add(emitter->source, "#define TENSORS a_tensor");
    for (int slot = CLGEMM_B; slot < CG_KERNEL_SLOTS; slot++)
        if (cg_has(contraction, slot) && !cg_is_index(slot))
            cg_text_format(emitter->source, ", %s_tensor", cg_slot_name(slot));
    cg_text_add(emitter->source, "\n");
}

void cg_write_prelude(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    define_types(emitter);
    define_table(emitter);
    define_multiply(emitter);
    define_design(emitter);
    define_call(emitter);
    cg_define_indices(emitter);
    // Only generated code reads the operands of post-ops, so no file asks whether they exist.
    for (int slot = 0; slot < CG_KERNEL_SLOTS; slot++)
        if (!cg_is_post_operand(slot) && !cg_is_min(slot) &&
            (slot < CG_SLOTS || slot >= CG_SOURCE_SLOT))
            cg_text_format(emitter->source, "#define HAS_%s %d\n",
                           cg_in_capitals(cg_slot_name(slot)).text, cg_has(contraction, slot));
    for (int slot = 0; slot < CG_KERNEL_SLOTS; slot++) {
        if (!cg_has(contraction, slot) || cg_is_index(slot)) continue;
        cg_define_tensor(emitter, slot);
        cg_define_lookups(emitter, slot, cg_row_axis(slot), cg_col_axis(emitter, slot));
        if (slot <= CLGEMM_B) define_input(emitter, slot);
        if (cg_col_axis(emitter, slot) == CG_N) define_output(emitter, slot);
    }
}
