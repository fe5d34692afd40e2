#include "parts/arguments.h"

#include "design/rewrite.h"
#include "parts/epilogue.h"
#include "parts/indices.h"
#include "parts/row_sums.h"
#include "parts/schedule.h"
#include "parts/split_k.h"
#include "parts/tensor_map.h"
#include "parts/view.h"

// Phases differ only in the sizes of k and in their origins.
static void bind_phase(cg_binder *binder, int number) {
    cg_contraction phase = binder->emitter->contraction->phases[number];
    cg_see_as(&binder->emitter->design->recipe, &phase);
    binder->phase = number;
    binder->phase_values = 0;
    cg_bind_axis(binder, "k", &phase.axes[CG_K]);
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        const cg_operand *operand = &phase.operands[slot];
        const char *name = cg_slot_name(slot);
        if (operand->type) cg_bind_offset(cg_at(binder, "%s_tensor.origin", name), operand->origin);
        for (int w = 0; w < operand->window_count; w++)
            cg_bind_int(cg_at(binder, "%s_tensor.windows[%d].origin", name, w),
                        operand->windows[w].origin);
    }
    binder->phase = CG_UNUSED;
}

static void bind_cut_grid(cg_binder *binder) {
    cg_step *step = binder->emitter->step;
    cg_bind_int(cg_at(binder, "groups"), (int64_t)step->groups);
    step->arguments.scalar_at[CG_FIRST_GROUP] = cg_bind_long(cg_at(binder, "first_group"), 0);
}

void cg_write_arguments(const cg_emitter *emitter) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_design *design = emitter->design;
    cg_binder binder = cg_begin_binding(emitter);
    bool has_maps = cg_bind_tensor_maps(&binder);
    for (int i = 0; i < CG_AXES; i++)
        cg_bind_axis(&binder, cg_axis_names[i], &contraction->axes[i]);
    for (int i = 0; i < contraction->phase_count; i++) bind_phase(&binder, i);
    if (!cg_method_can(&design->recipe, CG_HAS_NO_TILES)) cg_bind_schedule(&binder);
    if (cg_is_cut(design)) bind_cut_grid(&binder);
    if (design->schedule.chunk)
        cg_bind_int(cg_at(&binder, "schedule.chunk"), design->schedule.chunk);
    if (!emitter->kernel->is_copy) cg_bind_epilogue(&binder);
    for (int slot = 0; slot < CG_KERNEL_SLOTS; slot++)
        if (cg_has(contraction, slot) && !cg_is_index(slot)) cg_bind_tensor(&binder, slot);
    cg_bind_indices(&binder);
    cg_bind_reduction(&binder);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (cg_has(contraction, cg_sums_of(input))) cg_bind_row_sums(&binder, input);
    if (design->recipe.swap == CG_SWAP_GROUPS)
        cg_bind_stride(
            cg_at(&binder, "channel_stride"),
            contraction->operands[CLGEMM_A].stride[CG_N][contraction->axes[CG_N].dims - 1]);
    if (emitter->kernel->bind) emitter->kernel->bind(&binder);
    // TMA reads the maps where they lie, so inline PTX needs the name of the struct's parameter.
    if (has_maps)
        cg_text_format(emitter->source, "#define VALUES_IN_PTX \"clgemm_main_param_%d\"\n",
                       emitter->step->arguments.buffer_count);
    cg_end_binding(&binder);
}

// The rest gives an upper bound on what is bound above. It needs no design, and is far quicker.
enum { INT_BYTES = 4, LONG_BYTES = 8 };

static int axis_bytes(const cg_axis *axis) {
    return INT_BYTES + CG_DIVISOR_BYTES * (int)cg_max(axis->dims - 1, 0);
}

// With its entries in the table of phases.
static int most_tensor_bytes(const cg_contraction *joint, int slot, int offset_bytes) {
    const cg_operand *operand = &joint->operands[slot];
    int offsets = 2 + 2 * operand->window_count + joint->phase_count;
    int bytes = 2 * LONG_BYTES + (4 + joint->phase_count) * operand->window_count * INT_BYTES;
    for (int axis = 0; axis < CG_AXES; axis++) {
        offsets += cg_strides_needed(joint, slot, axis);
        if (operand->block[axis] > 1) bytes += CG_DIVISOR_BYTES;
    }
    int padding = INT_BYTES * (offset_bytes == LONG_BYTES ? 1 + joint->phase_count : 1);
    return bytes + offsets * offset_bytes + padding;
}

bool cg_phase_arguments_fit(const cg_facts *facts, const cg_contraction *joint) {
    enum { PROMISED_BYTES = 1024, NVIDIA_BYTES = 4096, TENSOR_MAPS = 6 };
    enum { SCHEDULE_BYTES = 4 * INT_BYTES + 6 * CG_DIVISOR_BYTES + 2 * LONG_BYTES };
    int offset_bytes = cg_needs_wide_offsets(joint) ? LONG_BYTES : INT_BYTES;
    int bytes = SCHEDULE_BYTES + (4 + 2 * joint->epilogue.post_count) * LONG_BYTES +
                joint->phase_count * axis_bytes(&joint->axes[CG_K]);
    for (int axis = 0; axis < CG_AXES; axis++) bytes += axis_bytes(&joint->axes[axis]);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (cg_has(joint, slot)) bytes += most_tensor_bytes(joint, slot, offset_bytes);
    if (!cg_can(facts, CG_HAS_PTX)) return bytes <= PROMISED_BYTES;
    return bytes + TENSOR_MAPS * CG_TENSOR_MAP_BYTES <= NVIDIA_BYTES;
}
