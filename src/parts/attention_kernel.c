#include "parts/attention_kernel.h"

#include "parts/blocks.h"
#include "parts/occupancy.h"

#include <stdio.h>

static const double log2_e = 1.4426950408889634;

typedef struct {
    const char *name;
    int64_t value;
} number;

static const int optional_slots[] = {CLGEMM_A_SCALE, CLGEMM_B_SCALE,     CG_V_SCALE_SLOT,
                                     CG_MASK_SLOT,   CG_SINKS_SLOT,      CG_LENGTHS_SLOT,
                                     CG_PAGES_SLOT,  CG_LOG_SUM_EXP_SLOT};

static bool uses_ptx(const cg_emitter *emitter) {
    return cg_can(emitter->facts, CG_HAS_PTX) && !emitter->kernel->is_portable;
}

// The files that products use too ask about things that attention never has.
static void define_absences(const cg_emitter *emitter) {
    static const char *const names[] = {
        "USES_F64",     "REAL_IS_DOUBLE", "REAL_IS_INTEGER", "MULTIPLY_INT8", "MULTIPLY_INT32",
        "MULTIPLY_F64", "MULTIPLY_TF32",  "WIDENS_OPERANDS", "A_SIGNED",      "B_SIGNED"};
    for (int i = 0; i < CG_COUNT(names); i++) cg_define(emitter, names[i], 0);
}

static void define_design(const cg_emitter *emitter) {
    const cg_contraction *scores = emitter->contraction;
    const cg_design *design = emitter->design;
    const number numbers[] = {
        {"GENERATION", emitter->facts->generation},
        {"AXIS_DIMS", 2},
        {"MULTIPLY_F16", design->multiply == CG_MUL_F16},
        {"MULTIPLY_BF16", design->multiply == CG_MUL_BF16},
        {"MULTIPLY_F32", design->multiply == CG_MUL_F32},
        {"OPERAND_BITS", cg_multiply_bits(design->multiply)},
        {"TILE_M", design->recipe.tile[0]},
        {"TILE_N", design->recipe.tile[1]},
        {"LANES", design->recipe.lanes},
        {"ITEMS", design->items},
        {"LOCAL_BYTES", design->local_bytes},
        {"ASYNC_COPIES", cg_uses_feed(design, CG_FEED_ASYNC)},
        {"CUTS_GRID", cg_is_cut(design)},
        {"LINE_PIECE", CG_PIECE},
        {"SCALES_SCORES", scores->attention.form.scales_scores},
        {"CAPS_SCORES", scores->attention.softcap != 0},
        {"CAPS_QUICKLY", cg_caps_quickly(scores, design)},
    };
    for (int i = 0; i < CG_COUNT(numbers); i++)
        cg_define(emitter, numbers[i].name, numbers[i].value);
}

static void define_tensors(const cg_emitter *emitter) {
    const cg_contraction *scores = emitter->contraction;
    const cg_attention_form *form = &scores->attention.form;
    for (int i = 0; i < CG_COUNT(optional_slots); i++)
        cg_text_format(emitter->source, "#define HAS_%s %d\n",
                       cg_in_capitals(cg_slot_name(optional_slots[i])).text,
                       cg_has(scores, optional_slots[i]));
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        if (!cg_has(scores, slot)) continue;
        cg_define_word(emitter, slot, "TYPE", clgemm_type_name(scores->operands[slot].type));
        cg_define_for(emitter, slot, "BITS", clgemm_type_bits(scores->operands[slot].type));
    }
    for (int line = 0; line < CG_LINES; line++) {
        int slot = cg_slot_of_line(line);
        cg_define_for(emitter, slot, "LENGTH", cg_line_length(scores, line));
        cg_define_for(emitter, slot, "VECTOR", form->vector[line]);
        if (line != CG_O_LINE)
            cg_define_for(emitter, slot, "SCALES_ELEMENTS", form->scales_elements[line]);
    }
}

static void write_prelude(const cg_emitter *emitter) {
    cg_text_format(emitter->source,
                   "#define offset_t %s\n#define acc_t float\n#define wide_t float\n"
                   "#define sum_t float\n#define real float\n",
                   emitter->step->wide_offsets ? "long" : "int");
    define_absences(emitter);
    define_design(emitter);
    define_tensors(emitter);
}

// Which strides a tensor has follows from its role alone, so that sizes never change the program.
static void bind_tensor(cg_binder *binder, int slot) {
    const cg_contraction *scores = binder->emitter->contraction;
    const cg_operand *operand = &scores->operands[slot];
    bool is_cache = cg_owner_of(slot) == CLGEMM_B || cg_owner_of(slot) == CG_V_SLOT;
    bool is_table = slot == CG_LENGTHS_SLOT || slot == CG_PAGES_SLOT;
    bool has_lines = is_cache || cg_owner_of(slot) == CLGEMM_A || slot == CLGEMM_D;
    const struct {
        const char *name;
        int64_t value;
        bool is_used;
    } strides[] = {
        {"sequence", operand->stride[CG_BATCH][CG_SEQUENCES], true},
        {"head", operand->stride[CG_BATCH][CG_KEY_HEADS], !is_table},
        {"member", operand->stride[CG_M][CG_MEMBERS], !is_cache && !is_table},
        {"query", operand->stride[CG_M][CG_QUERIES], !is_cache && !is_table},
        {"key", operand->stride[CG_N][0],
         is_cache || slot == CG_MASK_SLOT || slot == CG_PAGES_SLOT},
        {"col", operand->stride[CG_K][0], has_lines},
    };
    const char *name = cg_slot_name(slot);
    cg_bind_buffer(cg_at(binder, "%s_tensor.data", name), name, operand->role, operand->base);
    for (int i = 0; i < CG_COUNT(strides); i++) {
        cg_at(binder, "%s_tensor.%s", name, strides[i].name);
        if (strides[i].is_used)
            cg_bind_offset(binder, strides[i].value);
        else
            cg_bind_literal(binder, 0);
    }
}

// The key heads whose tiles are walked together. With one, its keys stay in the cache. But causal
// tiles differ in length, so a band must keep the device busy for as long as its longest one runs.
static int64_t band_of(const cg_emitter *emitter) {
    enum { LEAST_UNIT_ITEMS = 512 }; // where the facts understate what a unit holds
    const cg_contraction *scores = emitter->contraction;
    const cg_design *design = emitter->design;
    if (!scores->attention.is_causal || emitter->facts->kind == CG_KIND_CPU) return 1;
    int64_t slots =
        emitter->facts->units * cg_max(design->recipe.occupancy, LEAST_UNIT_ITEMS / design->items);
    return cg_min(cg_ceil_div(2 * slots, design->schedule.tiles_m), scores->axes[CG_BATCH].length);
}

static void bind_schedule(cg_binder *binder) {
    const cg_emitter *emitter = binder->emitter;
    const cg_contraction *scores = emitter->contraction;
    const cg_schedule *schedule = &emitter->design->schedule;
    cg_bind_int(cg_at(binder, "batch.length"), scores->axes[CG_BATCH].length);
    cg_bind_divisor(cg_at(binder, "heads"), scores->axes[CG_BATCH].size[CG_KEY_HEADS]);
    cg_bind_divisor(cg_at(binder, "members"), scores->axes[CG_M].size[CG_MEMBERS]);
    cg_bind_int(cg_at(binder, "rows"), scores->axes[CG_M].length);
    cg_bind_int(cg_at(binder, "queries"), scores->axes[CG_M].size[CG_QUERIES]);
    cg_bind_int(cg_at(binder, "keys"), scores->axes[CG_N].length);
    cg_bind_int(cg_at(binder, "pieces"), schedule->whole);
    cg_bind_divisor(cg_at(binder, "tiles"), schedule->tiles_m);
    int64_t band = band_of(emitter);
    cg_bind_divisor(cg_at(binder, "band"), band);
    cg_bind_divisor(cg_at(binder, "first_band"), (scores->axes[CG_BATCH].length - 1) % band + 1);
    if (schedule->parts > 1) {
        cg_bind_divisor(cg_at(binder, "parts"), schedule->parts);
        cg_bind_buffer(
            cg_at(binder, "partials"), "partials", CLGEMM_WORKSPACE,
            cg_ask_for_temporary(emitter->builder, emitter->design->workspace.for_split_k));
    }
    if (!cg_is_cut(emitter->design)) return;
    cg_bind_int(cg_at(binder, "groups"), (int64_t)emitter->step->groups);
    emitter->step->arguments.scalar_at[CG_FIRST_GROUP] =
        cg_bind_long(cg_at(binder, "first_group"), 0);
}

// This is no part of the program, because sizes of 1 change it.
static bool is_aligned(const cg_operand *mask) {
    int run = CG_DEFAULT_ALIGNMENT * 8 / clgemm_type_bits(mask->type);
    int64_t strides = mask->stride[CG_BATCH][CG_KEY_HEADS] | mask->stride[CG_BATCH][CG_SEQUENCES] |
                      mask->stride[CG_M][CG_MEMBERS] | mask->stride[CG_M][CG_QUERIES];
    return mask->alignment >= CG_DEFAULT_ALIGNMENT && mask->stride[CG_N][0] == 1 &&
           strides % run == 0;
}

static void bind_softmax(cg_binder *binder) {
    const cg_attention *attention = &binder->emitter->contraction->attention;
    double unit = attention->form.scales_scores ? 1 : attention->scale;
    cg_bind_int(cg_at(binder, "is_causal"), attention->is_causal);
    cg_bind_int(cg_at(binder, "window"), attention->window);
    cg_bind_real(cg_at(binder, "scale"), attention->scale);
    cg_bind_real(cg_at(binder, "rate"), unit * log2_e);
    if (attention->softcap != 0) {
        cg_bind_real(cg_at(binder, "cap"), attention->softcap);
        cg_bind_real(cg_at(binder, "over_cap"), 1 / attention->softcap);
    }
    const cg_operand *mask = &binder->emitter->contraction->operands[CG_MASK_SLOT];
    if (mask->type) cg_bind_int(cg_at(binder, "is_mask_aligned"), is_aligned(mask));
    if (!cg_has(binder->emitter->contraction, CG_PAGES_SLOT)) return;
    cg_bind_divisor(cg_at(binder, "page_length"), attention->page_length);
    cg_bind_int(cg_at(binder, "pool"), attention->pool);
}

static void write_arguments(const cg_emitter *emitter) {
    cg_binder binder = cg_begin_binding(emitter);
    if (emitter->kernel->bind) emitter->kernel->bind(&binder);
    bind_schedule(&binder);
    bind_softmax(&binder);
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (cg_has(emitter->contraction, slot)) bind_tensor(&binder, slot);
    // TMA reads the maps where they lie, so inline PTX needs the name of the struct's parameter.
    if (emitter->kernel->bind)
        cg_text_format(emitter->source, "#define VALUES_IN_PTX \"clgemm_main_param_%d\"\n",
                       emitter->step->arguments.buffer_count);
    cg_end_binding(&binder);
}

static void add_target(const cg_emitter *emitter) {
    if (!uses_ptx(emitter)) {
        cg_add_part(emitter,
                    emitter->kernel->is_portable ? "target/own_halves" : "target/driver_halves");
        cg_add_part(emitter, "target/portable");
        return;
    }
    cg_add_part(emitter, "target/nvidia");
    if (emitter->kernel->needs_sm90a) return;
    char option[40];
    snprintf(option, sizeof option, "-cl-nv-maxrregcount=%d",
             cg_register_limit(emitter->facts, emitter->design));
    cg_add_build_option(emitter->step, option);
}

static void add_blocks(const cg_emitter *emitter, int slot) {
    const cg_operand *operand = &emitter->contraction->operands[slot];
    cg_add_block_format(emitter, slot, operand->type, operand->alignment);
    cg_define_for(emitter, slot, "BLOCK_LENGTH", clgemm_type_block_elements(operand->type));
    cg_define_for(emitter, slot, "BLOCK_BYTES", clgemm_type_block_bytes(operand->type));
    cg_add_part_for(emitter, slot, "attention/blocks");
}

static void add_inputs(const cg_emitter *emitter) {
    const cg_contraction *scores = emitter->contraction;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        if (!cg_has(scores, slot)) continue;
        cg_add_part_for(emitter, slot, "attention/tensor");
        if (slot > CLGEMM_D && slot != CG_V_SLOT && !cg_is_output(slot))
            cg_add_part_for(emitter, slot, "attention/element");
    }
    if (cg_is_in_blocks(scores, CLGEMM_B) || cg_is_in_blocks(scores, CG_V_SLOT))
        cg_add_bit_fields(emitter);
    for (int line = 0; line < CG_O_LINE; line++) {
        int slot = cg_slot_of_line(line);
        if (cg_is_in_blocks(scores, cg_slot_of_line(line)))
            add_blocks(emitter, slot);
        else
            cg_add_part_for(emitter, slot, "attention/vectors");
        cg_add_part_for(emitter, slot, "attention/piece");
    }
}

// Left alone, Intel's compiler may take sub-groups so wide that they spill.
void cg_add_kernel_attributes(const cg_emitter *emitter) {
    const cg_facts *facts = emitter->facts;
    int narrowest = facts->sub_groups & 1 << 3 ? 8 : 16;
    if (emitter->design->recipe.mma == CG_MMA_DPAS) narrowest = emitter->design->recipe.lanes;
    bool is_intel_gpu =
        facts->vendor == CG_VENDOR_INTEL && facts->kind == CG_KIND_GPU && facts->generation;
    cg_define(emitter, "SUB_GROUP_SIZE", is_intel_gpu ? narrowest : 0);
    cg_add_part(emitter, "attention/attributes");
}

static clgemm_status append_reduction(cg_builder *builder, const cg_contraction *scores) {
    enum { ITEMS = 64, COLUMNS = 4 };
    cg_step *step = NULL;
    CG_TRY(cg_append_sibling(builder, "clgemm_reduce", &step));
    int64_t runs = scores->axes[CG_BATCH].length * scores->axes[CG_M].length *
                   cg_ceil_div(scores->attention.value_dim, COLUMNS);
    int64_t items = cg_min(ITEMS, builder->facts->max_group);
    step->items = (size_t)items;
    step->groups = (size_t)cg_min(cg_ceil_div(runs, items), cg_widest_grid(builder->facts) / items);
    step->takes_any_grid = true;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_append_attention(cg_builder *builder, const cg_contraction *scores,
                                  const cg_design *design, const cg_kernel *kernel) {
    bool is_split = design->schedule.parts > 1;
    bool has_reduction = is_split && design->recipe.finish != CG_FINISH_LAST;
    cg_emitter emitter;
    builder->steps->product = builder->steps->count;
    CG_TRY(cg_begin_kernel(builder, scores, design, kernel, &emitter));
    write_prelude(&emitter);
    cg_define(&emitter, "SPLITS_KEYS", is_split);
    if (is_split) cg_define(&emitter, "PARTIAL_FLOATS", cg_partial_floats(scores));
    if (is_split) cg_define(&emitter, "PARTS_TOGETHER", cg_parts_together(design));
    cg_add_part(&emitter, "base/core");
    cg_add_part(&emitter, "attention/call");
    write_arguments(&emitter);
    add_target(&emitter);
    cg_add_part(&emitter, "codec/formats");
    add_inputs(&emitter);
    cg_add_part(&emitter, "attention/work");
    cg_add_part(&emitter, "attention/softmax");
    cg_add_part(&emitter, "attention/output");
    cg_add_part(&emitter, is_split ? "attention/finish_split" : "attention/finish_whole");
    if (has_reduction) cg_add_part(&emitter, "attention/reduce_kernel");
    kernel->add_files(&emitter);
    CG_TRY(cg_text_status(emitter.source));
    return has_reduction ? append_reduction(builder, scores) : CLGEMM_SUCCESS;
}
