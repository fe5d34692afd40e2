// Attention is one task. ir/attention.h describes it.
#include "ops/attention/attention.h"

#include <math.h>

static cg_axis axis_of(int dims, int64_t first, int64_t second) {
    return (cg_axis){dims, {first, second}, dims > 1 ? first * second : first};
}

static bool follows_keys(int slot) {
    return cg_owner_of(slot) == CLGEMM_B || cg_owner_of(slot) == CG_V_SLOT;
}

static cg_operand operand_of(const cg_tensor *tensor, int slot, int64_t members) {
    cg_operand operand = {.type = tensor->type,
                          .role = cg_role_of(slot),
                          .alignment = tensor->alignment,
                          .extent = cg_tensor_extent(tensor),
                          .block = {1, 1, 1, 1}};
    const int64_t *strides = tensor->strides;
    int64_t *batch = operand.stride[CG_BATCH];
    bool has_keys_last = slot == CG_MASK_SLOT || slot == CG_PAGES_SLOT;
    operand.stride[has_keys_last ? CG_N : CG_K][0] = strides[CG_LINE_DIM];
    batch[CG_SEQUENCES] = strides[slot == CG_PAGES_SLOT ? CG_TABLE_SEQUENCE_DIM : CG_SEQUENCE_DIM];
    if (follows_keys(slot)) {
        batch[CG_KEY_HEADS] = strides[CG_HEAD_DIM];
        operand.stride[CG_N][0] = strides[CG_LENGTH_DIM];
    } else if (slot != CG_PAGES_SLOT) {
        batch[CG_KEY_HEADS] = cg_product(strides[CG_HEAD_DIM], members);
        operand.stride[CG_M][CG_MEMBERS] = strides[CG_HEAD_DIM];
        operand.stride[CG_M][CG_QUERIES] = strides[CG_LENGTH_DIM];
    }
    return operand;
}

static int vector_of(const cg_tensor *tensor) {
    if (clgemm_type_block_elements(tensor->type) > 1) return CG_PIECE;
    if (tensor->strides[CG_LINE_DIM] != 1) return 1;
    int bytes = (int)cg_min(tensor->alignment, CG_DEFAULT_ALIGNMENT);
    int vector = (int)cg_min(bytes * 8 / clgemm_type_bits(tensor->type), CG_PIECE);
    for (int d = 0; d < CG_LINE_DIM; d++) vector = cg_power_of_two_in(tensor->strides[d], vector);
    return cg_power_of_two_in(tensor->sizes[CG_LINE_DIM], vector);
}

// A scale that is the same for all that a key head reads multiplies the scores or the output.
static bool scales_elements(const clgemm_problem *normal, const cg_contraction *scores, int line) {
    int slot = cg_scale_of_line(line);
    const cg_operand *scale = &scores->operands[slot];
    bool by_page =
        follows_keys(slot) && cg_is_paged(normal) && scale->stride[CG_BATCH][CG_SEQUENCES];
    return by_page || scale->stride[CG_M][CG_MEMBERS] || scale->stride[CG_M][CG_QUERIES] ||
           scale->stride[CG_N][0] || scale->stride[CG_K][0];
}

static cg_attention_form form_of(const clgemm_problem *normal, const cg_contraction *scores) {
    enum { LEAST_CAP = 4, SMALL_CAP = 256 }; // below the first, the scale over it could overflow
    const cg_attention *attention = &scores->attention;
    // The exponential can take only a positive scale, and one that cannot leave f32's range there.
    bool is_tame = attention->scale > 0x1p-60 && attention->scale < 0x1p60;
    cg_attention_form form = {
        .scales_scores = !is_tame || attention->softcap != 0 || cg_has(scores, CG_MASK_SLOT) ||
                         cg_has(scores, CLGEMM_A_SCALE) || cg_has(scores, CLGEMM_B_SCALE),
        .has_small_cap = attention->softcap >= LEAST_CAP && attention->softcap <= SMALL_CAP};
    for (int line = 0; line < CG_LINES; line++)
        form.vector[line] = vector_of(&normal->tensors[cg_slot_of_line(line)]);
    for (int line = 0; line < CG_O_LINE; line++)
        form.scales_elements[line] = scales_elements(normal, scores, line);
    return form;
}

static cg_attention attention_of(const clgemm_problem *normal) {
    cg_attention_settings settings = cg_attention_settings_of(normal);
    const int64_t *k = normal->tensors[CLGEMM_B].sizes;
    return (cg_attention){
        .value_dim = normal->tensors[CG_V_SLOT].sizes[CG_LINE_DIM],
        .page_length = cg_is_paged(normal) ? k[CG_LENGTH_DIM] : 0,
        .pool = cg_is_paged(normal) ? k[CG_SEQUENCE_DIM] : 0,
        .window = settings.window ? cg_min(settings.window, CG_MAX_SIZE) : CG_MAX_SIZE,
        .scale = settings.has_scale ? settings.scale : 1 / sqrt((double)k[CG_LINE_DIM]),
        .softcap = settings.softcap,
        .is_causal = settings.is_causal || settings.window};
}

clgemm_status cg_attention_lower(const clgemm_problem *normal, cg_task_list *tasks) {
    if (cg_tensor_extent(&normal->tensors[CLGEMM_D]) == 0) return CLGEMM_SUCCESS;
    cg_contraction *scores = cg_tasks_memory(tasks, sizeof *scores);
    if (!scores) return CG_NO_MEMORY();
    const int64_t *q = normal->tensors[CLGEMM_A].sizes;
    int64_t key_heads = normal->tensors[CLGEMM_B].sizes[CG_HEAD_DIM];
    int64_t members = q[CG_HEAD_DIM] / key_heads;
    memset(scores, 0, sizeof *scores);
    scores->axes[CG_BATCH] = axis_of(2, key_heads, q[CG_SEQUENCE_DIM]);
    scores->axes[CG_M] = axis_of(2, members, q[CG_LENGTH_DIM]);
    scores->axes[CG_N] = axis_of(1, cg_most_keys(normal), 0);
    scores->axes[CG_K] = axis_of(1, q[CG_LINE_DIM], 0);
    scores->math = normal->math;
    scores->epilogue = normal->epilogue;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        if (!normal->tensors[slot].type) continue;
        scores->operands[slot] = operand_of(&normal->tensors[slot], slot, members);
        // The axes do not show how far a pool of pages or V's lines reach.
        if (scores->operands[slot].extent >= CG_MAX_SIZE) scores->wide_steps = ~0U;
    }
    scores->attention = attention_of(normal);
    scores->attention.form = form_of(normal, scores);
    return cg_tasks_add(tasks, cg_task_of(CG_TASK_ATTENTION, scores));
}
