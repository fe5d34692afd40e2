// The operation's row, and its public settings.
#include "ops/attention/attention.h"

#include <inttypes.h>
#include <math.h>

static bool takes(int slot) {
    return slot == CLGEMM_A || slot == CLGEMM_B || slot == CLGEMM_D || slot == CLGEMM_A_SCALE ||
           slot == CLGEMM_B_SCALE || (slot >= CG_V_SLOT && slot <= CG_LOG_SUM_EXP_SLOT);
}

static int vector_dim(const clgemm_problem *problem, int slot) {
    (void)problem;
    switch (slot) {
    case CG_LENGTHS_SLOT: return CG_SEQUENCE_DIM;
    case CG_MASK_SLOT:
    case CG_PAGES_SLOT: return CG_LINE_DIM;
    default: return CG_HEAD_DIM;
    }
}

static int block_dim(const clgemm_problem *problem, int slot) {
    (void)problem;
    return slot == CLGEMM_B || slot == CG_V_SLOT ? CG_LINE_DIM : -1;
}

static clgemm_type default_type(const clgemm_problem *problem, int slot, clgemm_type type) {
    switch (slot) {
    case CG_V_SLOT: return problem->tensors[CLGEMM_B].type;
    case CG_MASK_SLOT: return clgemm_type_bits(type) > 8 ? type : CLGEMM_F32;
    case CG_LENGTHS_SLOT:
    case CG_PAGES_SLOT: return CLGEMM_S32;
    default: return CLGEMM_F32;
    }
}

static clgemm_status check_rank(const clgemm_problem *problem, int slot) {
    int rank = problem->tensors[slot].rank;
    if (rank == CG_ATTENTION_RANK) return CLGEMM_SUCCESS;
    return CG_INVALID("%s has rank %d, but in attention it is (batch, heads, length, dim)",
                      cg_slot_name(slot), rank);
}

// The dimension of a tensor that has this size, or -1.
static int dim_of_size(const clgemm_problem *normal, int slot, clgemm_role size) {
    bool is_cache = cg_owner_of(slot) == CLGEMM_B || cg_owner_of(slot) == CG_V_SLOT;
    if (is_cache && cg_is_paged(normal)) return -1;
    if (size == CLGEMM_SIZE_BATCH)
        return slot == CG_PAGES_SLOT ? CG_TABLE_SEQUENCE_DIM : CG_SEQUENCE_DIM;
    if (size == CLGEMM_SIZE_M) return is_cache || slot == CG_PAGES_SLOT ? -1 : CG_LENGTH_DIM;
    if (slot == CG_MASK_SLOT) return CG_LINE_DIM;
    return is_cache ? CG_LENGTH_DIM : -1;
}

static int64_t size_of(const clgemm_problem *normal, clgemm_role size) {
    if (size == CLGEMM_SIZE_N) return cg_most_keys(normal);
    const int64_t *q = normal->tensors[CLGEMM_A].sizes;
    if (size == CLGEMM_SIZE_K) return q[CG_LINE_DIM];
    return q[size == CLGEMM_SIZE_M ? CG_LENGTH_DIM : CG_SEQUENCE_DIM];
}

static void resize_table(clgemm_problem *normal, int64_t keys) {
    cg_attention_settings settings = cg_attention_settings_of(normal);
    int64_t page = cg_max(normal->tensors[CLGEMM_B].sizes[CG_LENGTH_DIM], 1);
    normal->tensors[CG_PAGES_SLOT].sizes[CG_TABLE_PAGE_DIM] = cg_ceil_div(keys, page);
    settings.unused_keys = cg_round_up(keys, page) - keys;
    memcpy(normal->attributes, &settings, sizeof settings);
}

// A dimension along which a tensor broadcasts stays as it is.
static clgemm_status resize(clgemm_problem *normal, clgemm_role size, int64_t value) {
    if (size == CLGEMM_SIZE_K)
        return CG_INVALID("attention's head size is compiled in, so k cannot have a range");
    int64_t old = size_of(normal, size);
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        cg_tensor *tensor = &normal->tensors[slot];
        int dim = tensor->type ? dim_of_size(normal, slot, size) : -1;
        if (dim >= 0 && tensor->sizes[dim] == old) tensor->sizes[dim] = value;
    }
    if (size == CLGEMM_SIZE_N && cg_is_paged(normal)) resize_table(normal, value);
    return CLGEMM_SUCCESS;
}

const cg_operation cg_attention_operation = {
    .name = "attention",
    .noun = "problem of attention",
    .first = CLGEMM_ATTENTION,
    .last = CLGEMM_ATTENTION,
    .takes = takes,
    .default_type = default_type,
    .vector_dim = vector_dim,
    .block_dim = block_dim,
    .check_rank = check_rank,
    .check_sizes = cg_attention_check_sizes,
    .words = cg_attention_words,
    .parse = cg_attention_parse,
    .print = cg_attention_print,
    .lower = cg_attention_lower,
    .size_of = size_of,
    .resize = resize,
};

static clgemm_status require_attention(const clgemm_problem *problem) {
    if (!problem) return CG_INVALID("the problem is NULL");
    if (problem->operation == CLGEMM_ATTENTION) return CLGEMM_SUCCESS;
    return CG_INVALID("the problem is a %s, not attention", cg_operation_of(problem)->noun);
}

// Kernels take it as a normal f32, and its reciprocal too.
static bool is_usable_cap(double softcap) {
    return softcap == 0 || (softcap >= 0x1p-120 && softcap <= 0x1p120);
}

clgemm_status clgemm_problem_set_attention(clgemm_problem *problem, double scale, bool causal,
                                           int64_t window, double softcap) {
    CG_TRY(require_attention(problem));
    if (fabs(scale) > cg_type(CLGEMM_F32)->highest)
        return CG_INVALID("the scale is %g, but must be finite in f32", scale);
    if (window < 0) return CG_INVALID("the window is %" PRId64 ", but must be 0 or more", window);
    if (!is_usable_cap(softcap))
        return CG_INVALID("softcap is %g, but must be 0, or from 2^-120 to 2^120", softcap);
    // Adding zero turns -0 into 0, so that equal problems have equal bytes.
    cg_attention_settings settings = {.scale = isnan(scale) ? 0 : scale + 0.0,
                                      .softcap = softcap + 0.0,
                                      .window = window,
                                      .has_scale = !isnan(scale),
                                      .is_causal = causal};
    memcpy(problem->attributes, &settings, sizeof settings);
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_get_attention(const clgemm_problem *problem, double *scale,
                                           bool *causal, int64_t *window, double *softcap) {
    CG_TRY(require_attention(problem));
    CG_TRY(clgemm_problem_validate(problem));
    cg_attention_settings settings = cg_attention_settings_of(problem);
    if (scale) *scale = settings.has_scale ? settings.scale : (double)NAN;
    if (causal) *causal = settings.is_causal;
    if (window) *window = settings.window;
    if (softcap) *softcap = settings.softcap;
    return CLGEMM_SUCCESS;
}
