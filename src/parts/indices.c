#include "parts/indices.h"

#include "parts/view.h"

#include <stdio.h>

void cg_define_indices(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    cg_define(emitter, "RAGGED_M", cg_ragged_axis(contraction) == CG_M);
    cg_define(emitter, "RAGGED_N", cg_ragged_axis(contraction) == CG_N);
    cg_define(emitter, "PASSES", cg_passes(contraction));
    cg_define(emitter, "HAS_INDICES", cg_has_indices(contraction));
}

void cg_define_lookups(const cg_emitter *emitter, int slot, int row_axis, int col_axis) {
    const struct {
        const char *name;
        int axis;
    } lookups[] = {{"MATRIX_LOOKUP", CG_BATCH}, {"ROW_LOOKUP", row_axis}, {"COL_LOOKUP", col_axis}};
    for (int i = 0; i < CG_COUNT(lookups); i++) {
        int index = emitter->contraction->operands[slot].lookup[lookups[i].axis];
        char function[32];
        snprintf(function, sizeof function, "%s_look_up", cg_slot_name(index));
        if (index) cg_define_word(emitter, slot, lookups[i].name, function);
    }
}

static int strides_of_index(const cg_contraction *contraction, int slot) {
    if (slot != CLGEMM_B_INDEX) return 1;
    return cg_strides_needed(contraction, slot, CG_BATCH);
}

void cg_add_indices(const cg_emitter *emitter) {
    static const char *const places[] = {
        [CG_BATCH] = "batch", [CG_M] = "row", [CG_N] = "col", [CG_K] = "k"};
    const cg_contraction *contraction = emitter->contraction;
    for (int slot = CLGEMM_ROW_ENDS; slot <= CLGEMM_K_ORDER; slot++) {
        if (!cg_has(contraction, slot)) continue;
        int axis = cg_axis_of_index(contraction, slot);
        cg_define_word(emitter, slot, "AXIS", cg_axis_names[axis]);
        cg_define_word(emitter, slot, "PLACE", places[axis]);
        cg_define_for(emitter, slot, "DIMS", strides_of_index(contraction, slot));
        cg_add_part_for(emitter, slot, "view/indices");
    }
    if (cg_has(contraction, CLGEMM_ROW_ENDS)) cg_add_part(emitter, "view/groups");
}

// The ends run along the groups, although their axis is the one that they divide.
static void bind_index(cg_binder *binder, int slot) {
    const cg_contraction *contraction = binder->emitter->contraction;
    const cg_operand *index = &contraction->operands[slot];
    const char *name = cg_slot_name(slot);
    bool are_ends = slot == CLGEMM_ROW_ENDS;
    int axis = are_ends ? CG_BATCH : cg_axis_of_index(contraction, slot);
    int skipped = are_ends ? cg_passes(contraction) - 1 : 0; // the gate's dimension
    cg_bind_buffer(cg_at(binder, "%s_tensor.data", name), name, index->role, index->base);
    cg_bind_int(cg_at(binder, "%s_tensor.count", name),
                contraction->axes[axis].length / (1 + skipped));
    cg_bind_int(cg_at(binder, "%s_tensor.limit", name), index->limit);
    for (int d = 0; d < strides_of_index(contraction, slot); d++)
        cg_bind_stride(cg_at(binder, "%s_tensor.strides[%d]", name, d),
                       index->stride[axis][d + skipped]);
}

void cg_bind_indices(cg_binder *binder) {
    for (int slot = CLGEMM_ROW_ENDS; slot <= CLGEMM_K_ORDER; slot++)
        if (cg_has(binder->emitter->contraction, slot)) bind_index(binder, slot);
}
