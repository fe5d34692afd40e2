// Checks attention's tensors against each other. Messages call a, b and d by both their names.
#include "ops/attention/attention.h"
#include "ops/checks.h"

#include <inttypes.h>

enum { LARGEST_HEAD = 1024 };

static const char *name_of(int slot) {
    switch (slot) {
    case CLGEMM_A: return "q (a)";
    case CLGEMM_B: return "k (b)";
    case CLGEMM_D: return "the output (d)";
    default: return cg_slot_name(slot);
    }
}

static bool is_usual_float(clgemm_type type) {
    return type == CLGEMM_F32 || type == CLGEMM_F16 || type == CLGEMM_BF16;
}

static bool is_byte(clgemm_type type) {
    return type == CLGEMM_E4M3 || type == CLGEMM_E5M2 || type == CLGEMM_S8;
}

// NULL if the slot takes the type, or else the types that it does take.
static const char *wanted_types(int slot, clgemm_type type) {
    switch (slot) {
    case CLGEMM_A:
        return is_usual_float(type) || is_byte(type) ? NULL : "f32, f16, bf16, e4m3, e5m2 or s8";
    case CLGEMM_B:
    case CG_V_SLOT:
        return is_usual_float(type) || is_byte(type) || type == CLGEMM_Q8_0 || type == CLGEMM_Q4_0
                   ? NULL
                   : "f32, f16, bf16, e4m3, e5m2, s8, q8_0 or q4_0";
    case CG_LENGTHS_SLOT:
    case CG_PAGES_SLOT: return type == CLGEMM_S32 ? NULL : "s32";
    default: return is_usual_float(type) ? NULL : "f32, f16 or bf16";
    }
}

static clgemm_status check_types(const clgemm_problem *problem) {
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        const cg_tensor *tensor = &problem->tensors[slot];
        if (!tensor->type) continue;
        const char *wanted = wanted_types(slot, tensor->type);
        if (wanted)
            return CG_INVALID("%s has type %s, but attention takes %s for it", name_of(slot),
                              clgemm_type_name(tensor->type), wanted);
    }
    return CLGEMM_SUCCESS;
}

// One size of a problem, and the tensor that it comes from.
typedef struct {
    const char *noun;
    int source;
    int64_t value;
} size;

static size size_in(const clgemm_problem *problem, int slot, int dim, const char *noun) {
    return (size){noun, slot, problem->tensors[slot].sizes[dim]};
}

static clgemm_status check_dim(const clgemm_problem *problem, int slot, int dim, size expected,
                               bool broadcasts) {
    int64_t value = problem->tensors[slot].sizes[dim];
    if (!problem->tensors[slot].type || value == expected.value || (broadcasts && value == 1))
        return CLGEMM_SUCCESS;
    return CG_INVALID("%s is %" PRId64 " in %s, but %" PRId64 " in %s", expected.noun, value,
                      name_of(slot), expected.value, name_of(expected.source));
}

// Only the dimensions in `kept`, a set of bits, may have a size other than 1.
static clgemm_status check_only(const clgemm_problem *problem, int slot, unsigned kept,
                                const char *shape) {
    const cg_tensor *tensor = &problem->tensors[slot];
    for (int d = 0; tensor->type && d < CG_ATTENTION_RANK; d++)
        if (!(kept >> d & 1) && tensor->sizes[d] != 1)
            return CG_INVALID("%s has size %" PRId64 " in dimension %d of 4, but must be %s",
                              name_of(slot), tensor->sizes[d], d, shape);
    return CLGEMM_SUCCESS;
}

// The sizes that q shares with the output, and with the tensors that describe its rows.
static clgemm_status check_rows(const clgemm_problem *problem) {
    static const char *const nouns[] = {"the batch size", "the number of heads",
                                        "the number of queries"};
    CG_TRY(check_only(problem, CG_SINKS_SLOT, 1 << CG_HEAD_DIM, "(heads)"));
    CG_TRY(check_only(problem, CG_LENGTHS_SLOT, 1 << CG_SEQUENCE_DIM, "(batch)"));
    CG_TRY(check_only(problem, CG_LOG_SUM_EXP_SLOT, (1 << CG_LINE_DIM) - 1,
                      "(batch, heads, queries, 1)"));
    for (int d = 0; d < CG_LINE_DIM; d++) {
        size own = size_in(problem, CLGEMM_A, d, nouns[d]);
        CG_TRY(check_dim(problem, CLGEMM_D, d, own, false));
        CG_TRY(check_dim(problem, CG_LOG_SUM_EXP_SLOT, d, own, false));
        CG_TRY(check_dim(problem, CG_MASK_SLOT, d, own, true));
        CG_TRY(check_dim(problem, CG_SINKS_SLOT, d, own, true));
        CG_TRY(check_dim(problem, CG_LENGTHS_SLOT, d, own, true));
    }
    return cg_check_axis("batch * heads * queries",
                         cg_product_of_sizes(problem->tensors[CLGEMM_A].sizes, 0, CG_LINE_DIM));
}

static clgemm_status check_heads(const clgemm_problem *problem) {
    int64_t heads = problem->tensors[CLGEMM_A].sizes[CG_HEAD_DIM];
    size shared = size_in(problem, CLGEMM_B, CG_HEAD_DIM, "the number of heads");
    CG_TRY(check_dim(problem, CG_V_SLOT, CG_HEAD_DIM, shared, false));
    if (shared.value ? heads % shared.value : heads)
        return CG_INVALID("the %" PRId64 " heads of q (a) are no multiple of the %" PRId64
                          " of k (b)",
                          heads, shared.value);
    const size dims[] = {size_in(problem, CLGEMM_A, CG_LINE_DIM, "the head size"),
                         size_in(problem, CG_V_SLOT, CG_LINE_DIM, "the head size")};
    for (int i = 0; i < CG_COUNT(dims); i++) {
        if (dims[i].value < 1 || dims[i].value > LARGEST_HEAD)
            return CG_INVALID("%s has a head size of %" PRId64 ", but it must be from 1 to %d",
                              name_of(dims[i].source), dims[i].value, LARGEST_HEAD);
        CG_TRY(check_dim(problem, i ? CLGEMM_D : CLGEMM_B, CG_LINE_DIM, dims[i], false));
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status check_keys(const clgemm_problem *problem) {
    bool is_paged = cg_is_paged(problem);
    size batch = size_in(problem, CLGEMM_A, CG_SEQUENCE_DIM, "the batch size");
    size length = size_in(problem, CLGEMM_B, CG_LENGTH_DIM,
                          is_paged ? "the length of a page" : "the number of keys");
    size pool = size_in(problem, CLGEMM_B, CG_SEQUENCE_DIM, "the number of pages");
    CG_TRY(check_dim(problem, CG_V_SLOT, CG_LENGTH_DIM, length, false));
    CG_TRY(check_dim(problem, CG_V_SLOT, CG_SEQUENCE_DIM, is_paged ? pool : batch, !is_paged));
    if (!is_paged) CG_TRY(check_dim(problem, CLGEMM_B, CG_SEQUENCE_DIM, batch, true));
    CG_TRY(check_only(problem, CG_PAGES_SLOT, 1 << CG_TABLE_SEQUENCE_DIM | 1 << CG_TABLE_PAGE_DIM,
                      "(batch, pages)"));
    CG_TRY(check_dim(problem, CG_PAGES_SLOT, CG_TABLE_SEQUENCE_DIM, batch, true));
    size keys = {"the number of keys", is_paged ? CG_PAGES_SLOT : CLGEMM_B, cg_most_keys(problem)};
    CG_TRY(cg_check_axis("the number of keys", keys.value));
    return check_dim(problem, CG_MASK_SLOT, CG_LINE_DIM, keys, true);
}

clgemm_status cg_attention_check_sizes(clgemm_problem *problem) {
    const cg_epilogue *epilogue = &problem->epilogue;
    if (!problem->tensors[CG_V_SLOT].type) return CG_INVALID("the problem has no tensor v");
    if (epilogue->alpha != 1) return CG_INVALID("attention has no alpha; give it a scale");
    if (epilogue->post_count) return CG_INVALID("attention takes no post-ops");
    if (epilogue->rounding != CLGEMM_ROUND_NEAREST)
        return CG_INVALID("attention rounds to nearest only");
    CG_TRY(check_heads(problem));
    CG_TRY(check_rows(problem));
    CG_TRY(check_keys(problem));
    return check_types(problem);
}
