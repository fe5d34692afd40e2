#include "parts/kernel.h"

#include "parts/arguments.h"
#include "parts/blocks.h"
#include "parts/codec.h"
#include "parts/extensions.h"
#include "parts/indices.h"
#include "parts/occupancy.h"
#include "parts/prelude.h"
#include "parts/row_sums.h"
#include "parts/split_k.h"
#include "parts/zink.h"

#include <stdio.h>

static bool uses_ptx(const cg_emitter *emitter) {
    return cg_can(emitter->facts, CG_HAS_PTX) && !emitter->kernel->is_portable;
}

static bool uses_zink_parts(const cg_emitter *emitter) {
    return cg_suits_zink(emitter->facts, emitter->design) && !emitter->kernel->is_portable &&
           !emitter->kernel->is_copy;
}

// NVIDIA's compiler would otherwise take more registers than the design's occupancy leaves.
static void limit_registers(const cg_emitter *emitter) {
    if (!uses_ptx(emitter) || emitter->kernel->needs_sm90a || emitter->kernel->is_copy) return;
    char option[40];
    snprintf(option, sizeof option, "-cl-nv-maxrregcount=%d",
             cg_register_limit(emitter->facts, emitter->design));
    cg_add_build_option(emitter->step, option);
}

static void add_target(const cg_emitter *emitter) {
    if (uses_ptx(emitter)) {
        cg_add_part(emitter, "target/nvidia");
        if (cg_type_with_table(emitter->contraction)) cg_add_part(emitter, "codec/table");
        return;
    }
    cg_add_part(emitter,
                emitter->kernel->is_portable ? "target/own_halves" : "target/driver_halves");
    cg_add_part(emitter, "target/portable");
    if (uses_zink_parts(emitter)) cg_add_part(emitter, "target/zink_moves");
    if (emitter->design->recipe.mma == CG_MMA_DOT) cg_add_dot_products(emitter);
}

static void add_tensors(const cg_emitter *emitter) {
    bool has_blocks = false;
    cg_add_indices(emitter);
    for (int slot = 0; slot < CG_KERNEL_SLOTS; slot++) {
        const cg_operand *operand = &emitter->contraction->operands[slot];
        if (operand->type && !cg_is_index(slot)) cg_add_part_for(emitter, slot, "view/tensor");
        if (!cg_block_of(operand->type)) continue;
        if (!has_blocks) cg_add_bit_fields(emitter);
        has_blocks = true;
        cg_add_block_format(emitter, slot, operand->type, operand->alignment);
    }
}

static void add_foundations(const cg_emitter *emitter) {
    cg_add_part(emitter, "base/core");
    if (emitter->kernel->bind) cg_add_own(emitter, "arguments");
    cg_add_part(emitter, "base/call");
    cg_write_arguments(emitter);
    add_target(emitter);
    cg_add_part(emitter, "codec/formats");
    cg_add_part(emitter, "codec/operands");
    add_tensors(emitter);
}

clgemm_status cg_append_kernel(cg_builder *builder, const cg_contraction *seen,
                               const cg_design *design, const cg_kernel *kernel) {
    cg_emitter emitter;
    CG_TRY(cg_begin_kernel(builder, seen, design, kernel, &emitter));
    limit_registers(&emitter);
    cg_write_prelude(&emitter);
    add_foundations(&emitter);
    if (!kernel->is_copy) {
        cg_add_inputs(&emitter);
        cg_add_row_sums(&emitter);
    }
    if (uses_zink_parts(&emitter)) cg_add_part(&emitter, "target/zink_sums");
    kernel->add_files(&emitter);
    return cg_text_status(emitter.source);
}

clgemm_status cg_append_product(cg_builder *builder, const cg_contraction *seen,
                                const cg_design *design, const cg_kernel *kernel) {
    builder->steps->product = builder->steps->count;
    CG_TRY(cg_append_kernel(builder, seen, design, kernel));
    return cg_append_reduction(builder, design);
}
