// A problem from its text: the words that matrix products and convolutions share.
#include "base/fields.h"
#include "ops/settings.h"

#include <stdio.h>

enum pattern { ONE_VALUE, EACH_ROW, EACH_COLUMN, EACH_CHANNEL, EACH_ELEMENT };

static const cg_name patterns[] = {
    {"scalar", ONE_VALUE},     {"row", EACH_ROW},        {"col", EACH_COLUMN},
    {"channel", EACH_CHANNEL}, {"full", EACH_ELEMENT},   {"tensor", ONE_VALUE},
    {"column", EACH_COLUMN},   {"matrix", EACH_ELEMENT}, {NULL, 0}};

typedef struct {
    char text[32];
} key_name;

static key_name key_of(int slot, const char *suffix) {
    key_name key;
    snprintf(key.text, sizeof key.text, "%s%s", cg_slot_name(slot), suffix);
    return key;
}

static void start_like_owner(clgemm_problem *problem, int slot) {
    const cg_tensor *owner = &problem->tensors[cg_owner_of(slot)];
    cg_tensor *tensor = &problem->tensors[slot];
    tensor->rank = owner->rank;
    for (int d = 0; d < owner->rank; d++) {
        tensor->sizes[d] = owner->sizes[d];
        tensor->strides[d] = owner->strides[d];
    }
}

static clgemm_status read_pattern(cg_span word, int slot, clgemm_problem *problem) {
    int pattern = 0;
    CG_TRY(cg_parse_name(word, "shape", patterns, &pattern));
    start_like_owner(problem, slot);
    if (pattern == EACH_ELEMENT) return CLGEMM_SUCCESS;
    cg_tensor *tensor = &problem->tensors[slot];
    int kept = pattern == EACH_ROW ? tensor->rank - 2 : tensor->rank - 1;
    if (problem->operation != CLGEMM_GEMM) {
        if (pattern == EACH_ROW || pattern == EACH_COLUMN)
            return CG_INVALID("%s: a convolution has no %.*s; say channel", cg_slot_name(slot),
                              CG_QUOTE(word));
        kept = cg_owner_of(slot) == cg_conv_slots_of(problem->operation).w ? 0 : 1;
    }
    for (int d = 0; d < tensor->rank; d++)
        if (d != kept || pattern == ONE_VALUE) tensor->sizes[d] = 1;
    cg_tensor_make_dense(tensor, NULL);
    return CLGEMM_SUCCESS;
}

// A block covers the owner's last dimensions, and the whole of the others.
static clgemm_status read_block(cg_span word, int slot, clgemm_problem *problem) {
    cg_tensor *tensor = &problem->tensors[slot];
    start_like_owner(problem, slot);
    CG_TRY(cg_parse_sizes(word, cg_slot_name(slot), 1, CG_MAX_SIZE, CLGEMM_MAX_RANK, tensor->block,
                          &tensor->block_rank));
    // People mean a group along k by it, but for B it would lie along n.
    if (tensor->block_rank == 1)
        return CG_INVALID("%s is '%.*s', but a block is rows by columns, such as 32x1 or 1x32",
                          cg_slot_name(slot), CG_QUOTE(word));
    int first = tensor->rank - tensor->block_rank;
    for (int d = 0; d < tensor->rank; d++)
        tensor->sizes[d] = d < first ? 1 : cg_ceil_div(tensor->sizes[d], tensor->block[d - first]);
    cg_tensor_make_dense(tensor, NULL);
    return CLGEMM_SUCCESS;
}

static clgemm_status read_sums(cg_span word, int slot, clgemm_problem *problem) {
    int wanted = 0;
    CG_TRY(cg_parse_name(word, cg_slot_name(slot), cg_yes_no, &wanted));
    if (wanted == CG_NO) return CLGEMM_SUCCESS;
    if (problem->operation != CLGEMM_GEMM)
        return read_pattern(cg_span_of("channel"), slot, problem);
    cg_tensor *tensor = &problem->tensors[slot];
    start_like_owner(problem, slot);
    // Validation refuses an owner that is no matrix.
    if (tensor->rank >= 2) tensor->sizes[tensor->rank - (slot == CLGEMM_A_SUMS ? 1 : 2)] = 1;
    cg_tensor_make_dense(tensor, NULL);
    return CLGEMM_SUCCESS;
}

// The tensor's own word, as in bias=col or b_scale=128x1. A rank above 0 marks it as present.
static clgemm_status read_presence(const cg_settings *settings, int slot, clgemm_problem *problem) {
    cg_span word = cg_setting(settings, cg_slot_name(slot));
    if (!word.start) return CLGEMM_SUCCESS;
    if (cg_is_output(slot)) return read_sums(word, slot, problem);
    bool is_block = cg_is_quantiser(slot) && word.length && word.start[0] <= '9';
    return (is_block ? read_block : read_pattern)(word, slot, problem);
}

// Whether an input is still whole numbers once it is dequantised.
static bool stays_whole(const clgemm_problem *problem, int input) {
    const cg_type_info *zero = cg_type(problem->tensors[cg_zero_of(input)].type);
    return cg_type(problem->tensors[input].type)->is_integer &&
           !problem->tensors[cg_scale_of(input)].type && (!zero || zero->is_integer);
}

static clgemm_type default_type(const clgemm_problem *problem, int slot, clgemm_type type) {
    clgemm_type a = problem->tensors[CLGEMM_A].type;
    clgemm_type b = problem->tensors[CLGEMM_B].type;
    clgemm_type owner = problem->tensors[cg_owner_of(slot)].type;
    switch (slot) {
    case CLGEMM_A:
    case CLGEMM_B: return type;
    case CLGEMM_D: // narrow types suit inputs, not sums
        if (clgemm_type_bits(type) > 8) return type;
        return cg_type(a)->is_integer && cg_type(b)->is_integer &&
                       !problem->tensors[CLGEMM_A_SCALE].rank &&
                       !problem->tensors[CLGEMM_B_SCALE].rank
                   ? CLGEMM_S32
                   : CLGEMM_BF16;
    case CLGEMM_A_SCALE:
    case CLGEMM_B_SCALE:
    case CLGEMM_D_SCALE: return CLGEMM_F32;
    case CLGEMM_A_ZERO:
    case CLGEMM_B_ZERO:
    case CLGEMM_D_ZERO:
    case CLGEMM_C: return owner;
    case CLGEMM_A_SUMS:
    case CLGEMM_B_SUMS:
        if (stays_whole(problem, cg_owner_of(slot))) return CLGEMM_S32;
        return clgemm_type_bits(owner) > 8 ? owner : CLGEMM_F32;
    default: return clgemm_type_bits(owner) > 8 ? owner : CLGEMM_F32;
    }
}

static clgemm_status check_present(const cg_settings *settings, const char *key, int slot,
                                   const cg_tensor *tensor) {
    if (tensor->rank || !cg_setting(settings, key).start) return CLGEMM_SUCCESS;
    return CG_INVALID("%s is given, but the problem has no %s", key, cg_slot_name(slot));
}

static clgemm_status read_layout(const cg_settings *settings, int slot, clgemm_problem *problem) {
    cg_tensor *tensor = &problem->tensors[slot];
    clgemm_role role = (clgemm_role)cg_role_of(slot);
    key_name key = key_of(slot, "_shape");
    int64_t sizes[CLGEMM_MAX_RANK];
    int rank = 0;
    CG_TRY(cg_setting_sizes(settings, key.text, CLGEMM_MAX_RANK, sizes, &rank));
    if (rank) // read_details() settles the type
        CG_TRY(clgemm_problem_set_tensor(problem, role, CLGEMM_F32, rank, sizes, NULL));
    key = key_of(slot, "_strides");
    CG_TRY(check_present(settings, key.text, slot, tensor));
    cg_span text = cg_setting(settings, key.text);
    if (!text.start) return CLGEMM_SUCCESS;
    int64_t strides[CLGEMM_MAX_RANK];
    CG_TRY(cg_parse_sizes(text, key.text, -CG_HUGE, CG_HUGE, CLGEMM_MAX_RANK, strides, &rank));
    if (rank != tensor->rank)
        return CG_INVALID("%s has %d values, but %s has %d dimensions", key.text, rank,
                          cg_slot_name(slot), tensor->rank);
    return clgemm_problem_set_tensor(problem, role, CLGEMM_F32, rank, tensor->sizes, strides);
}

static clgemm_status read_details(const cg_settings *settings, int slot, clgemm_type common_type,
                                  clgemm_problem *problem) {
    cg_tensor *tensor = &problem->tensors[slot];
    clgemm_role role = (clgemm_role)cg_role_of(slot);
    clgemm_type type = default_type(problem, slot, common_type);
    int packed = CG_NO;
    int64_t alignment = CG_DEFAULT_ALIGNMENT;
    key_name key = key_of(slot, "_type");
    CG_TRY(check_present(settings, key.text, slot, tensor));
    CG_TRY(cg_setting_type(settings, key.text, &type));
    key = key_of(slot, "_align");
    CG_TRY(cg_setting_size(settings, key.text, &alignment));
    key = key_of(slot, "_packed");
    CG_TRY(cg_setting_name(settings, key.text, cg_yes_no, &packed));
    tensor->type = tensor->rank ? type : CLGEMM_NO_TYPE;
    CG_TRY(clgemm_problem_set_alignment(problem, role, (size_t)alignment));
    return clgemm_problem_set_packed(problem, role, packed == CG_YES);
}

// D goes first, since C and every `full` tensor lie as it does.
static clgemm_status read_result_layout(const cg_settings *settings, clgemm_problem *problem) {
    CG_TRY(read_layout(settings, CLGEMM_D, problem));
    if (!cg_setting(settings, "ldc").start) start_like_owner(problem, CLGEMM_C);
    return CLGEMM_SUCCESS;
}

static clgemm_status read_tensors(const cg_settings *settings, clgemm_problem *problem) {
    clgemm_type type = CLGEMM_F32;
    CG_TRY(cg_setting_type(settings, "type", &type));
    if (problem->epilogue.beta == 0 && !cg_setting(settings, "c_type").start)
        problem->tensors[CLGEMM_C].rank = 0;
    for (int slot = 0; slot < CG_SLOTS; slot++) {
        CG_TRY(read_presence(settings, slot, problem));
        if (slot != CLGEMM_D) CG_TRY(read_layout(settings, slot, problem));
    }
    for (int i = 0; i < CG_SLOTS; i++)
        CG_TRY(read_details(settings, cg_slot_in_turn(i), type, problem));
    return CLGEMM_SUCCESS;
}

// One link of the chain: "relu", "clip:0:6" or "add:col".
static clgemm_status read_post_op(cg_span item, clgemm_problem *problem) {
    cg_span name;
    cg_span part = cg_span_of("full");
    clgemm_post_op op = CLGEMM_RELU;
    cg_next_item(&item, ':', &name);
    CG_TRY(cg_parse_post_op(name, &op));
    double parameters[2] = {0.01, 0}; // the usual slope of leaky relu
    int wanted = cg_post_op_parameters(op);
    for (int i = 0; i < wanted; i++) {
        if (cg_next_item(&item, ':', &part))
            CG_TRY(cg_parse_real(part, "a post-op's parameter", &parameters[i]));
        else if (wanted == 2)
            return CG_INVALID("%.*s needs two numbers, as in %.*s:0:6", CG_QUOTE(name),
                              CG_QUOTE(name));
    }
    int slot = CG_POST_SLOT + problem->epilogue.post_count;
    CG_TRY(clgemm_problem_add_post_op(problem, op, parameters[0], parameters[1]));
    if (cg_is_binary(op)) {
        cg_next_item(&item, ':', &part);
        CG_TRY(read_pattern(part, slot, problem));
    }
    if (item.start) return CG_INVALID("%.*s does not take '%.*s'", CG_QUOTE(name), CG_QUOTE(item));
    return CLGEMM_SUCCESS;
}

static clgemm_status read_epilogue(const cg_settings *settings, clgemm_problem *problem) {
    cg_epilogue *epilogue = &problem->epilogue;
    int rounding = CLGEMM_ROUND_NEAREST;
    CG_TRY(cg_setting_real(settings, "alpha", &epilogue->alpha));
    CG_TRY(cg_setting_real(settings, "beta", &epilogue->beta));
    CG_TRY(cg_setting_name(settings, "round", cg_rounding_names, &rounding));
    epilogue->rounding = (clgemm_rounding)rounding;
    cg_span seed = cg_setting(settings, "seed");
    if (seed.start) CG_TRY(cg_parse_unsigned(seed, "seed", &epilogue->seed));
    cg_span item;
    for (cg_span rest = cg_setting(settings, "post"); cg_next_item(&rest, ',', &item);)
        CG_TRY(read_post_op(item, problem));
    return CLGEMM_SUCCESS;
}

static clgemm_status read_math(const cg_settings *settings, clgemm_problem *problem) {
    cg_span item;
    for (cg_span rest = cg_setting(settings, "math"); cg_next_item(&rest, ',', &item);) {
        int flag = 0;
        CG_TRY(cg_parse_name(item, "math mode", cg_math_names, &flag));
        problem->math |= (unsigned)flag;
    }
    return CLGEMM_SUCCESS;
}

clgemm_status clgemm_problem_parse(const char *text, clgemm_problem **problem) {
    static const cg_name operations[] = {
        {"gemm", CLGEMM_GEMM}, {"conv", CLGEMM_CONV_FORWARD}, {NULL, 0}};
    CG_REQUIRE(text);
    CG_REQUIRE(problem);
    cg_span rest = cg_span_of(text);
    cg_span first;
    if (!cg_next_word(&rest, &first))
        return CG_INVALID("the problem is empty; it starts with gemm or conv");
    int operation = 0;
    CG_TRY(cg_parse_name(first, "operation", operations, &operation));

    clgemm_problem parsed;
    cg_settings settings;
    cg_problem_init(&parsed, (clgemm_operation)operation);
    CG_TRY((operation == CLGEMM_GEMM ? cg_parse_gemm : cg_parse_conv)(rest, &settings, &parsed));
    CG_TRY(read_result_layout(&settings, &parsed));
    CG_TRY(read_math(&settings, &parsed));
    CG_TRY(read_epilogue(&settings, &parsed));
    CG_TRY(read_tensors(&settings, &parsed));
    CG_TRY(clgemm_problem_validate(&parsed));
    return clgemm_problem_copy(&parsed, problem);
}
