#include "ir/contraction.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void exchange(void *a, void *b, size_t bytes) {
    unsigned char held[sizeof(cg_operand)];
    memcpy(held, a, bytes);
    memcpy(a, b, bytes);
    memcpy(b, held, bytes);
}

static void exchange_axes(cg_contraction *contraction, int a, int b) {
    exchange(&contraction->axes[a], &contraction->axes[b], sizeof(cg_axis));
    for (cg_operand *operand = contraction->operands;
         operand < contraction->operands + CG_KERNEL_SLOTS; operand++) {
        if (!operand->type) continue;
        exchange(operand->stride[a], operand->stride[b], sizeof operand->stride[a]);
        exchange(&operand->block[a], &operand->block[b], sizeof operand->block[a]);
        exchange(&operand->lookup[a], &operand->lookup[b], sizeof operand->lookup[a]);
    }
}

void cg_contraction_swap(cg_contraction *contraction) {
    cg_operand *operands = contraction->operands;
    exchange(&operands[CLGEMM_A], &operands[CLGEMM_B], sizeof *operands);
    exchange(&operands[CLGEMM_A_SCALE], &operands[CLGEMM_B_SCALE], sizeof *operands);
    exchange(&operands[CLGEMM_A_ZERO], &operands[CLGEMM_B_ZERO], sizeof *operands);
    exchange(&operands[CLGEMM_A_SUMS], &operands[CLGEMM_B_SUMS], sizeof *operands);
    exchange(&contraction->sums_apart[CLGEMM_A], &contraction->sums_apart[CLGEMM_B], sizeof(bool));
    for (int slot = CG_SOURCE_SLOT; slot < CG_KERNEL_SLOTS; slot += 2)
        if (operands[slot].type || operands[slot + 1].type)
            exchange(&operands[slot], &operands[slot + 1], sizeof *operands);
    exchange_axes(contraction, CG_M, CG_N);
    for (int w = 0; w < operands[CLGEMM_D].window_count; w++) {
        cg_window *window = &operands[CLGEMM_D].windows[w];
        exchange(&window->dim[0], &window->dim[1], sizeof window->dim[0]);
        exchange(&window->step[0], &window->step[1], sizeof window->step[0]);
    }
}

void cg_contraction_swap_groups(cg_contraction *contraction) {
    exchange_axes(contraction, CG_BATCH, CG_N);
}

void cg_contraction_merge_groups(cg_contraction *contraction) {
    cg_axis *n = &contraction->axes[CG_N];
    int64_t groups = contraction->axes[CG_BATCH].length;
    if (groups == 1) return;
    if (n->length == 1) {
        cg_contraction_swap_groups(contraction);
        return;
    }
    *n = (cg_axis){2, {n->length, groups}, n->length * groups};
    contraction->axes[CG_BATCH] = (cg_axis){1, {1}, 1};
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        cg_operand *operand = &contraction->operands[slot];
        operand->stride[CG_N][1] = operand->stride[CG_BATCH][0];
        operand->stride[CG_BATCH][0] = 0;
    }
}

static void add_unit_dim(cg_contraction *contraction, int axis) {
    cg_axis *along = &contraction->axes[axis];
    int last = along->dims - 1;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        int64_t *stride = contraction->operands[slot].stride[axis];
        stride[last + 1] = stride[last] * along->size[last];
    }
    along->size[along->dims++] = 1;
}

void cg_open_geometry(cg_contraction *contraction) {
    enum { WINDOWS = 2, DIMS = WINDOWS + 1 };
    while (contraction->axes[CG_M].dims < DIMS) add_unit_dim(contraction, CG_M);
    while (contraction->axes[CG_K].dims < DIMS) add_unit_dim(contraction, CG_K);
    cg_operand *image = &contraction->operands[CLGEMM_A];
    while (image->window_count < WINDOWS)
        image->windows[image->window_count++] = (cg_window){.limit = 1};
    contraction->is_open = true;
}

static void nest_strides(const cg_axis *axis, int64_t first, int64_t *strides) {
    for (int d = 0; d < axis->dims; d++)
        strides[d] = d ? strides[d - 1] * axis->size[d - 1] : first;
}

cg_operand cg_packed_operand(const cg_contraction *contraction, int input, bool k_major) {
    const cg_operand *source = &contraction->operands[input];
    int fast = k_major ? CG_K : cg_outer_axis(input);
    int slow = k_major ? cg_outer_axis(input) : CG_K;
    cg_operand packed = {.type = source->type,
                         .role = source->role,
                         .alignment = CG_DEFAULT_ALIGNMENT,
                         .block = {1, 1, 1, 1},
                         .padded = true};
    int64_t pitch = cg_packed_pitch(source->type, contraction->axes[fast].length);
    nest_strides(&contraction->axes[fast], 1, packed.stride[fast]);
    nest_strides(&contraction->axes[slow], pitch, packed.stride[slow]);
    packed.extent = cg_product(pitch, contraction->axes[slow].length);
    const cg_axis *batch = &contraction->axes[CG_BATCH];
    for (int d = 0; d < batch->dims; d++) {
        if (source->stride[CG_BATCH][d] == 0) continue;
        packed.stride[CG_BATCH][d] = packed.extent;
        packed.extent = cg_product(packed.extent, batch->size[d]);
    }
    return packed;
}

int cg_axis_of_index(const cg_contraction *contraction, int slot) {
    for (int axis = 0; cg_has(contraction, slot) && axis < CG_AXES; axis++)
        if (contraction->operands[slot].lookup[axis]) return axis;
    return -1;
}

bool cg_has_indices(const cg_contraction *contraction) {
    for (int slot = CLGEMM_ROW_ENDS; slot <= CLGEMM_K_ORDER; slot++)
        if (cg_has(contraction, slot)) return true;
    return false;
}

int cg_strides_needed(const cg_contraction *contraction, int slot, int axis) {
    const cg_axis *along = &contraction->axes[axis];
    const cg_operand *operand = &contraction->operands[slot];
    const int64_t *stride = operand->stride[axis];
    bool is_hidden = contraction->is_open && axis != CG_BATCH;
    if (is_hidden && (operand->window_count || slot == CLGEMM_D)) return along->dims;
    bool sizes_vary = axis == CG_K && contraction->phase_count;
    for (int d = 1; d < along->dims; d++)
        if (stride[d] != stride[d - 1] * along->size[d - 1] || (sizes_vary && stride[d]))
            return along->dims;
    return stride[0] != 0 || (is_hidden && slot <= CLGEMM_B);
}

static bool window_moves_with(const cg_operand *operand, int axis, int dim) {
    int side = axis == CG_K;
    for (int w = 0; w < operand->window_count; w++)
        if (operand->windows[w].step[side] != 0 && operand->windows[w].dim[side] == dim)
            return true;
    return false;
}

// The longest vector along an axis that lies wholly inside the padding, or wholly outside. Taps
// that run along an image allow one if the stride, the padding and the image's length are its
// multiples.
static int width_within_windows(const cg_contraction *contraction, int slot, int axis, int width) {
    const cg_operand *operand = &contraction->operands[slot];
    if (!window_moves_with(operand, axis, 0)) return width;
    if (contraction->phase_count || (axis == CG_K) != contraction->filters) return 1;
    int side = axis == CG_K;
    for (const cg_window *window = operand->windows;
         window < operand->windows + operand->window_count; window++) {
        if (window->step[side] == 0 || window->dim[side] != 0) continue;
        if (window->step[side] != 1) return 1;
        width = cg_power_of_two_in(window->origin | window->limit | window->step[!side], width);
    }
    return width;
}

int cg_aligned_width(const cg_contraction *contraction, int slot, int axis) {
    const cg_operand *operand = &contraction->operands[slot];
    bool is_across_groups = slot == CLGEMM_A && axis == CG_N; // no window lies along them
    if (operand->stride[axis][0] != 1 || operand->block[axis] > 1) return 1;
    if (operand->lookup[axis] || axis == cg_ragged_axis(contraction)) return 1;
    if (cg_block_of(operand->type)) return CG_BLOCK_VECTOR;
    if (contraction->is_open || (slot == CLGEMM_D && contraction->scatters)) return 1;
    int width = (int)cg_min(operand->alignment, 16) * 8 / clgemm_type_bits(operand->type);
    if (!is_across_groups) width = width_within_windows(contraction, slot, axis, width);
    bool linear = cg_strides_needed(contraction, slot, axis) == 1 && operand->window_count == 0;
    width = cg_power_of_two_in(operand->origin | operand->matrix_stride, width);
    for (int other = 0; other < CG_AXES; other++) {
        if (other == axis && linear) continue;
        for (int d = other == axis; d < contraction->axes[other].dims; d++)
            width = cg_power_of_two_in(operand->stride[other][d], width);
    }
    return width;
}

int cg_vector_width(const cg_contraction *contraction, int slot, int axis) {
    const cg_operand *operand = &contraction->operands[slot];
    const cg_axis *along = &contraction->axes[axis];
    int width = cg_aligned_width(contraction, slot, axis);
    // A zero point would turn the padding into something other than zero.
    bool padded = operand->padded && !cg_is_dequantised(contraction, slot);
    if (width == 1 || padded || cg_block_of(operand->type)) return width;
    if (operand->has_any_length) return 1;
    bool linear = cg_strides_needed(contraction, slot, axis) == 1 && operand->window_count == 0;
    return cg_power_of_two_in(linear ? along->length : along->size[0], width);
}

bool cg_overlaps_itself(const cg_contraction *contraction, int input) {
    const cg_operand *operand = &contraction->operands[input];
    if (operand->lookup[cg_outer_axis(input)]) return false; // its copy holds the gathered rows
    return operand->window_count > 0 || operand->is_copy ||
           cg_product(contraction->axes[cg_outer_axis(input)].length,
                      contraction->axes[CG_K].length) > operand->extent;
}

bool cg_is_k_major(const cg_contraction *contraction, int input) {
    const cg_operand *operand = &contraction->operands[input];
    int64_t along_k = llabs(operand->stride[CG_K][0]);
    int64_t across = llabs(operand->stride[cg_outer_axis(input)][0]);
    if (along_k == 0 || across == 0) return across != 1;
    // Where taps and pixels both run along a row of the image, the longer run is the better one,
    // unless a long stride spreads it out.
    enum { LONG_STRIDE = 8 };
    if (cg_max(along_k, across) < LONG_STRIDE && window_moves_with(operand, CG_K, 0) &&
        window_moves_with(operand, cg_outer_axis(input), 0))
        return contraction->axes[CG_K].size[0] > contraction->axes[cg_outer_axis(input)].size[0];
    return along_k <= across;
}

// Unscaled products of such elements could overflow the accumulators, though the result fits.
static bool has_unbounded_products(const cg_contraction *contraction, int input) {
    clgemm_type other = contraction->operands[CLGEMM_A + CLGEMM_B - input].type;
    return clgemm_type_bits(contraction->operands[input].type) >= 32 &&
           (clgemm_type_bits(other) >= 32 || other == CLGEMM_BF16) &&
           !(contraction->math & CLGEMM_MATH_F16);
}

bool cg_scales_elements(const cg_contraction *contraction, int input) {
    int scale = cg_scale_of(input);
    return cg_has(contraction, scale) &&
           (cg_strides_needed(contraction, scale, CG_K) > 0 || cg_has_min(contraction, input) ||
            has_unbounded_products(contraction, input));
}

int64_t cg_quantiser_depth(const cg_contraction *contraction, int input) {
    int64_t depth = 0;
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        if (cg_has(contraction, slot) && cg_strides_needed(contraction, slot, CG_K))
            depth = cg_gcd(depth, contraction->operands[slot].block[CG_K]);
    return depth;
}

bool cg_can_stage_quantisers(const cg_contraction *contraction, int input, int depth) {
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        if (contraction->operands[slot].type == CLGEMM_F64) return false;
    return cg_quantiser_depth(contraction, input) % depth == 0;
}

int cg_quantisers_in_vector(const cg_contraction *contraction, int input, int axis, int vector) {
    int64_t sharing = vector;
    for (int slot = cg_scale_of(input); slot <= cg_zero_of(input); slot++)
        if (cg_has(contraction, slot) && cg_strides_needed(contraction, slot, axis))
            sharing = cg_gcd(sharing, cg_max(contraction->operands[slot].block[axis], 1));
    return vector / (int)sharing;
}

static bool is_integer_or_absent(const cg_contraction *contraction, int slot) {
    return !cg_has(contraction, slot) || cg_type(contraction->operands[slot].type)->is_integer;
}

double cg_largest_difference(clgemm_type element_type, clgemm_type zero_type) {
    const cg_type_info *type = cg_type(element_type);
    if (!zero_type) return fmax(type->highest, -type->lowest);
    // Where an s32 zero point lies outside its owner's range, kernels take a slow, exact path.
    const cg_type_info *zero = zero_type == CLGEMM_S32 ? type : cg_type(zero_type);
    return fmax(type->highest - zero->lowest, zero->highest - type->lowest);
}

bool cg_sums_integers(const cg_contraction *contraction) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (!is_integer_or_absent(contraction, input) || cg_scales_elements(contraction, input) ||
            !is_integer_or_absent(contraction, cg_zero_of(input)))
            return false;
    return true;
}

static bool is_whole(double value) { return fabs(value) <= 1 << 30 && value == floor(value); }

bool cg_is_all_integer(const cg_contraction *contraction) {
    const cg_epilogue *epilogue = &contraction->epilogue;
    if (contraction->operands[CLGEMM_D].type != CLGEMM_S32 || epilogue->gate ||
        !cg_sums_integers(contraction) || !is_whole(epilogue->alpha) || !is_whole(epilogue->beta) ||
        cg_has(contraction, CLGEMM_A_SCALE) || cg_has(contraction, CLGEMM_B_SCALE) ||
        cg_has(contraction, CLGEMM_D_SCALE))
        return false;
    for (int i = 0; i < epilogue->post_count; i++)
        if (!cg_post_op_takes_integers(epilogue->post[i].op)) return false;
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (!cg_is_output(slot) && !is_integer_or_absent(contraction, slot)) return false;
    return true;
}

bool cg_uses_f64(const cg_contraction *contraction) {
    for (int slot = 0; slot < CG_SLOTS; slot++)
        if (contraction->operands[slot].type == CLGEMM_F64) return true;
    return false;
}
