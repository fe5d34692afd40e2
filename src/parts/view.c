#include "parts/view.h"

#include "ir/tails.h"

const char *const cg_axis_names[CG_AXES] = {"batch", "m", "n", "k"};

int cg_row_axis(int slot) { return cg_owner_of(slot) == CLGEMM_B ? CG_N : CG_M; }

int cg_col_axis(const cg_emitter *emitter, int slot) {
    return cg_owner_of(slot) == CLGEMM_D && !emitter->kernel->is_copy ? CG_N : CG_K;
}

// Whether a matrix is a single line, across which `axis` runs. It then gets the pitch that it would
// have with more lines, so that it needs no program of its own.
static bool is_lone_line(const cg_contraction *contraction, int slot, int axis, int other) {
    const cg_operand *operand = &contraction->operands[slot];
    bool is_matrix = slot == CLGEMM_A || slot == CLGEMM_B || slot == CLGEMM_D;
    return is_matrix && axis != CG_K && !contraction->filters &&
           contraction->axes[axis].length == 1 && operand->stride[axis][0] == 0 &&
           operand->stride[other][0] == 1;
}

static int dims_along(const cg_contraction *contraction, int slot, int axis, int other) {
    return is_lone_line(contraction, slot, axis, other)
               ? 1
               : cg_strides_needed(contraction, slot, axis);
}

void cg_define_tensor(const cg_emitter *emitter, int slot) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_operand *operand = &contraction->operands[slot];
    int row = cg_row_axis(slot);
    int col = cg_col_axis(emitter, slot);
    cg_text_add(emitter->source, "\n");
    cg_define_word(emitter, slot, "TYPE", clgemm_type_name(operand->type));
    cg_define_for(emitter, slot, "BITS",
                  cg_block_of(operand->type) ? 8 : clgemm_type_bits(operand->type));
    cg_define_for(emitter, slot, "BLOCK_LENGTH", cg_block_length(operand->type));
    cg_define_for(emitter, slot, "BLOCK_BYTES", cg_bytes_of(operand->type, 1));
    cg_define_word(emitter, slot, "ROW_AXIS", cg_axis_names[row]);
    cg_define_word(emitter, slot, "COL_AXIS", cg_axis_names[col]);
    cg_define_for(emitter, slot, "BATCH_DIMS", cg_strides_needed(contraction, slot, CG_BATCH));
    cg_define_for(emitter, slot, "ROW_DIMS", dims_along(contraction, slot, row, col));
    cg_define_for(emitter, slot, "COL_DIMS", dims_along(contraction, slot, col, row));
    cg_define_for(emitter, slot, "ROW_BLOCKS", operand->block[row] > 1);
    cg_define_for(emitter, slot, "COL_BLOCKS", operand->block[col] > 1);
    cg_define_for(emitter, slot, "WINDOWS", operand->window_count);
    cg_define_for(emitter, slot, "READ_ONCE",
                  slot == CLGEMM_A && emitter->kernel->reads_a_once && !operand->window_count);
    cg_define_for(emitter, slot, "ROW_AXIS_DIMS", contraction->axes[row].dims);
    cg_define_for(emitter, slot, "COL_AXIS_DIMS", contraction->axes[col].dims);
}

// TMA cuts lines short by itself.
cg_vectors cg_input_vectors(const cg_emitter *emitter, int input) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_route *route = &emitter->design->routes[input];
    int axis = route->k_major ? CG_K : cg_outer_axis(input);
    bool can_be = cg_method_can(&emitter->design->recipe, CG_TAKES_TAILS) &&
                  route->feed != CG_FEED_TMA && route->vector > 1;
    return (cg_vectors){route->vector, can_be && cg_has_tails(contraction, axis) &&
                                           cg_width_with_tails(contraction, input, axis)};
}

// The test for a short vector costs a CPU nothing, so there one program serves every length.
cg_vectors cg_output_vectors(const cg_emitter *emitter, int slot, int most) {
    const cg_contraction *contraction = emitter->contraction;
    if (emitter->facts->kind == CG_KIND_CPU || cg_has_tails(contraction, CG_N)) {
        int width = (int)cg_min(cg_width_with_tails(contraction, slot, CG_N), most);
        if (width > 1) return (cg_vectors){width, true};
    }
    return (cg_vectors){(int)cg_min(cg_vector_width(contraction, slot, CG_N), most), false};
}

void cg_add_view(const cg_emitter *emitter, int input) {
    bool is_padded = emitter->contraction->operands[input].window_count > 0;
    cg_add_part_for(emitter, input, is_padded ? "view/window" : "view/strided");
}

// A value that `describes_layout` is compiled in, unless the program is to serve any geometry.
static void bind_layout(cg_binder *binder, int64_t value, bool describes_layout) {
    if (describes_layout && !binder->emitter->contraction->is_open)
        cg_bind_literal(binder, value);
    else
        cg_bind_offset(binder, value);
}

// Strides of 0 and 1 describe a layout, not a size, and the compiler gains from knowing them.
void cg_bind_stride(cg_binder *binder, int64_t value) {
    bind_layout(binder, value, value == 0 || value == 1);
}

static void bind_strides(cg_binder *binder, int slot, int axis, const char *member) {
    const cg_contraction *contraction = binder->emitter->contraction;
    for (int d = 0; d < cg_strides_needed(contraction, slot, axis); d++)
        cg_bind_stride(cg_at(binder, "%s_tensor.%s[%d]", cg_slot_name(slot), member, d),
                       contraction->operands[slot].stride[axis][d]);
    if (contraction->operands[slot].block[axis] > 1)
        cg_bind_divisor(cg_at(binder, "%s_tensor.%s_block", cg_slot_name(slot), member),
                        contraction->operands[slot].block[axis]);
}

static void bind_side(cg_binder *binder, int slot, int axis, int other, const char *member) {
    if (is_lone_line(binder->emitter->contraction, slot, axis, other))
        cg_bind_offset(cg_at(binder, "%s_tensor.%s[%d]", cg_slot_name(slot), member, 0), 0);
    else
        bind_strides(binder, slot, axis, member);
}

void cg_bind_tensor(cg_binder *binder, int slot) {
    const cg_operand *operand = &binder->emitter->contraction->operands[slot];
    const char *name = cg_slot_name(slot);
    int row = cg_row_axis(slot);
    int col = cg_col_axis(binder->emitter, slot);
    cg_bind_buffer(cg_at(binder, "%s_tensor.data", name), name, operand->role, operand->base);
    bind_layout(cg_at(binder, "%s_tensor.origin", name), operand->origin, operand->origin == 0);
    if (operand->lookup[CG_BATCH])
        cg_bind_offset(cg_at(binder, "%s_tensor.matrix", name), operand->matrix_stride);
    bind_strides(binder, slot, CG_BATCH, "batch");
    bind_side(binder, slot, row, col, "row");
    bind_side(binder, slot, col, row, "col");
    for (int w = 0; w < operand->window_count; w++) {
        const cg_window *window = &operand->windows[w];
        bind_layout(cg_at(binder, "%s_tensor.windows[%d].row_dim", name, w), window->dim[0], true);
        bind_layout(cg_at(binder, "%s_tensor.windows[%d].col_dim", name, w), window->dim[1], true);
        cg_bind_int(cg_at(binder, "%s_tensor.windows[%d].row_stride", name, w), window->step[0]);
        cg_bind_int(cg_at(binder, "%s_tensor.windows[%d].col_stride", name, w), window->step[1]);
        cg_bind_int(cg_at(binder, "%s_tensor.windows[%d].origin", name, w), window->origin);
        cg_bind_int(cg_at(binder, "%s_tensor.windows[%d].limit", name, w), window->limit);
    }
}

void cg_bind_axis(cg_binder *binder, const char *name, const cg_axis *axis) {
    cg_bind_int(cg_at(binder, "%s.length", name), axis->length);
    for (int d = 0; d + 1 < axis->dims; d++)
        cg_bind_divisor(cg_at(binder, "%s.size[%d]", name, d), axis->size[d]);
}
