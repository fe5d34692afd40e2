// Attention through tiles in local memory, on any GPU. `warps` counts the sub-groups that divide a
// tile's rows, and `slices` the sets of those that divide its keys. With mma=fma, a sub-group is
// just the `lanes` work-items that share a row.
#include "methods/attention_staged/layout.h"
#include "parts/cost.h"
#include "parts/mma.h"

static const char *check_instruction(const cg_facts *facts, const cg_design *design) {
    enum { FEWEST_LANES = 4 };
    const cg_recipe *recipe = &design->recipe;
    const int *shape = design->shape;
    bool fits = shape[2] == CG_ATTENTION_STEP;
    switch (recipe->mma) {
    case CG_MMA_FMA:
        return recipe->slices == 1 && recipe->lanes >= FEWEST_LANES &&
                       cg_is_power_of_two(recipe->lanes) && recipe->warps[0] % 2 == 0
                   ? NULL
                   : "fma takes one slice, pairs of warps, and a power of two of lanes, 4 or more";
    case CG_MMA_SYNC: fits &= cg_can(facts, CG_HAS_PTX) && recipe->lanes == CG_WARP; break;
    case CG_MMA_DPAS: fits &= shape[1] == recipe->lanes && (shape[1] == 8 || shape[1] == 16); break;
    case CG_MMA_MFMA: fits &= recipe->lanes == 64; break;
    case CG_MMA_WMMA: fits &= recipe->lanes == 32; break;
    default: return "this loop cannot use that instruction";
    }
    return fits ? NULL : "the library has no kernel for an instruction of that shape";
}

static const char *design_staged(const cg_facts *facts, const cg_traits *traits,
                                 cg_design *design) {
    cg_recipe *recipe = &design->recipe;
    if (!recipe->slices) recipe->slices = 1;
    if (!recipe->warps[0]) recipe->warps[0] = 1;
    if (recipe->warps[1] > 1) return "its sub-groups divide the rows alone; slices divide the keys";
    const char *reason = check_instruction(facts, design);
    if (reason) return reason;
    design->items = recipe->warps[0] * recipe->slices * recipe->lanes;
    cg_staging staging;
    reason = cg_stage_attention(facts, traits->contraction, design, &staging);
    if (reason) return reason;
    design->local_bytes = staging.local_bytes;
    for (int line = 0; line < CG_O_LINE; line++)
        if (staging.tiles[line].is_async) design->routes[CLGEMM_B].feed = CG_FEED_ASYNC;
    return cg_fit_attention(facts, staging.registers, design);
}

// Each sub-group reads all of its slice's K and V from local memory, which limits narrow ones.
static cg_costs costs(const cg_model *model, const cg_traits *traits, const cg_design *design) {
    const cg_recipe *recipe = &design->recipe;
    cg_staging staging;
    cg_stage_attention(model->facts, traits->contraction, design, &staging);
    double operands =
        (double)recipe->tile[1] * (staging.tiles[CG_K_LINE].width + staging.tiles[CG_V_LINE].width);
    double multiplying = operands * recipe->tile[0] /
                         cg_multiply_adds_a_cycle(model->constants, recipe->mma, design->multiply);
    double reading = operands * 2 * recipe->warps[0] / CG_BANK_BYTES;
    if (recipe->mma == CG_MMA_FMA)
        reading = multiplying * (2.0 / staging.share.rows + 1.0 / staging.share.keys);
    cg_costs all = cg_attention_costs(model, traits, design,
                                      cg_overlapped(multiplying, reading, 0) +
                                          cg_attention_overhead(model, traits, design));
    all.lone_k_step += model->constants->latency_ns + model->constants->miss_ns;
    return all;
}

static void add_layout(const cg_emitter *emitter, const cg_staging *staging, int line) {
    int slot = cg_slot_of_line(line);
    const cg_line_tile *tile = &staging->tiles[line];
    if (emitter->design->recipe.mma == CG_MMA_DPAS) {
        cg_define_for(emitter, slot, "TILE", tile->is_transposed ? tile->width : tile->lines);
        cg_add_part_for(emitter, slot, "layout/slabs");
        return;
    }
    cg_define_for(emitter, slot, "LOCAL_K_MAJOR", 1);
    cg_define_for(emitter, slot, "PITCH", staging->pitch[line]);
    if (staging->is_swizzled[line])
        cg_define_for(emitter, slot, "SWIZZLE_BYTES", CG_DEFAULT_ALIGNMENT);
    cg_add_part_for(emitter, slot,
                    staging->is_swizzled[line] ? "layout/xor_swizzle" : "layout/padded");
}

static void add_mma_sync(const cg_emitter *emitter, const char *type) {
    if (emitter->facts->generation < 80) {
        cg_add_part(emitter, "mma/turing_instruction");
        cg_add_part(emitter, "mma/turing");
    } else {
        cg_text_format(
            emitter->source,
            "#define PTX_ACC(x) \"+f\"(x)\n"
            "#define MMA_INSTRUCTION \"mma.sync.aligned.m16n8k16.row.col.f32.%s.%s.f32\"\n",
            type, type);
        cg_add_part(emitter, "mma/sync_instruction");
    }
    cg_add_part(emitter, "mma/ldmatrix");
    cg_add_part(emitter, "attention/quads");
    cg_add_own(emitter, "mma_sync");
}

static void add_dpas(const cg_emitter *emitter, const char *type) {
    // Older compilers declare the built-ins only where the extensions' macros are given.
    cg_add_build_option(emitter->step, "-Dcl_intel_subgroup_matrix_multiply_accumulate");
    cg_add_build_option(emitter->step, "-Dcl_intel_subgroup_local_block_io");
    cg_add_build_option(emitter->step, "-cl-intel-256-GRF-per-thread");
    cg_text_format(emitter->source, "#define DPAS intel_sub_group_%s_%s_matrix_mad_k16\n", type,
                   type);
    cg_add_own(emitter, "xe_fragments");
    cg_add_part(emitter, "mma/dpas");
    cg_add_own(emitter, "dpas");
}

static void add_instruction(const cg_emitter *emitter, const cg_staging *staging) {
    const char *type = cg_name_of(cg_multiply_names, emitter->design->multiply);
    int mma = emitter->design->recipe.mma;
    if (mma == CG_MMA_FMA) {
        cg_define(emitter, "EXCHANGE_START", staging->exchange_start);
        cg_define(emitter, "UNROLLS_MORE",
                  emitter->facts->vendor != CG_VENDOR_INTEL &&
                      emitter->facts->vendor != CG_VENDOR_AMD);
        cg_add_own(emitter, "fma");
    } else if (mma == CG_MMA_SYNC) {
        cg_define(emitter, "HOLDS_QUERIES", staging->holds_queries);
        add_mma_sync(emitter, type);
    } else if (mma == CG_MMA_DPAS) {
        add_dpas(emitter, type);
    } else {
        cg_add_part(emitter, mma == CG_MMA_MFMA ? "mma/mfma" : "mma/wmma");
        cg_add_own(emitter, "amd");
    }
}

static void add_files(const cg_emitter *emitter) {
    cg_staging staging;
    cg_stage_attention(emitter->facts, emitter->contraction, emitter->design, &staging);
    cg_define(emitter, "SLICES", emitter->design->recipe.slices);
    cg_define(emitter, "MMA_K", emitter->design->shape[2]);
    cg_define(emitter, "BANK_BYTES", CG_BANK_BYTES);
    cg_define(emitter, "KEYS_START", staging.keys_start);
    cg_define(emitter, "VALUES_START", staging.values_start);
    cg_add_lane_share(emitter, staging.share);
    for (int line = 0; line < CG_O_LINE; line++) {
        add_layout(emitter, &staging, line);
        cg_add_line_feed(emitter, line, staging.tiles[line]);
    }
    add_instruction(emitter, &staging);
    cg_add_tile_softmax(emitter);
    cg_add_kernel_attributes(emitter);
    cg_add_own(emitter, "loop");
}

static clgemm_status emit(cg_builder *builder, const cg_contraction *scores,
                          const cg_design *design) {
    static const cg_kernel kernel = {.add_files = add_files};
    return cg_append_attention(builder, scores, design, &kernel);
}

const cg_method cg_attention_staged_method = {
    .name = "attention_staged",
    .task = CG_TASK_ATTENTION,
    .can = CG_SPLITS_K,
    .design = design_staged,
    .emit = emit,
    .schedule = cg_schedule_attention,
    .costs = costs,
};
