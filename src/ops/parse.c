// A problem from its text: the words that all operations share.
#include "base/fields.h"
#include "ops/complex.h"
#include "ops/defaults.h"
#include "ops/settings.h"

#include <stdio.h>

typedef struct {
    char text[32];
} key_name;

static key_name key_of(int slot, const char *suffix) {
    key_name key;
    snprintf(key.text, sizeof key.text, "%s%s", cg_slot_name(slot), suffix);
    return key;
}

static clgemm_status read_pattern(cg_span word, int slot, clgemm_problem *problem) {
    const cg_operation *operation = cg_operation_of(problem);
    int pattern = 0;
    CG_TRY(cg_parse_name(word, "shape", cg_pattern_names, &pattern));
    if (!operation->has_matrices && (pattern == CG_EACH_ROW || pattern == CG_EACH_COLUMN))
        return CG_INVALID("%s: a %s has no %.*s; say channel", cg_slot_name(slot), operation->noun,
                          CG_QUOTE(word));
    cg_shape_by_pattern(problem, slot, (cg_pattern)pattern, &problem->tensors[slot]);
    return CLGEMM_SUCCESS;
}

static clgemm_status read_block(cg_span word, int slot, clgemm_problem *problem) {
    cg_tensor *tensor = &problem->tensors[slot];
    CG_TRY(cg_parse_sizes(word, cg_slot_name(slot), 1, CG_MAX_SIZE, CLGEMM_MAX_RANK, tensor->block,
                          &tensor->block_rank));
    // By a single number people mean a group along k, but in B it would lie along n.
    if (tensor->block_rank == 1)
        return CG_INVALID("%s is '%.*s', but a block is rows by columns, such as 32x1 or 1x32",
                          cg_slot_name(slot), CG_QUOTE(word));
    cg_shape_by_block(problem, slot, tensor);
    return CLGEMM_SUCCESS;
}

static clgemm_status read_sums(cg_span word, int slot, clgemm_problem *problem) {
    int wanted = 0;
    CG_TRY(cg_parse_name(word, cg_slot_name(slot), cg_yes_no, &wanted));
    if (wanted == CG_YES) cg_shape_as_sums(problem, slot, &problem->tensors[slot]);
    return CLGEMM_SUCCESS;
}

// The tensor's own word, as in bias=col or b_scale=128x1. A rank above 0 marks it as present.
static clgemm_status read_presence(const cg_settings *settings, int slot, clgemm_problem *problem) {
    cg_span word = cg_setting(settings, cg_slot_name(slot));
    if (!word.start || cg_is_special(slot)) return CLGEMM_SUCCESS;
    if (cg_is_sums(slot)) return read_sums(word, slot, problem);
    bool is_block = cg_is_quantiser(slot) && word.length && word.start[0] <= '9';
    return (is_block ? read_block : read_pattern)(word, slot, problem);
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
    clgemm_type type = tensor->rank ? cg_default_type(problem, slot, common_type) : CLGEMM_NO_TYPE;
    int packed = CG_NO;
    int64_t alignment = CG_DEFAULT_ALIGNMENT;
    key_name key = key_of(slot, "_type");
    CG_TRY(check_present(settings, key.text, slot, tensor));
    CG_TRY(cg_setting_type(settings, key.text, &type));
    key = key_of(slot, "_align");
    CG_TRY(cg_setting_size(settings, key.text, &alignment));
    key = key_of(slot, "_packed");
    CG_TRY(cg_setting_name(settings, key.text, cg_yes_no, &packed));
    tensor->type = type;
    CG_TRY(clgemm_problem_set_alignment(problem, role, (size_t)alignment));
    return clgemm_problem_set_packed(problem, role, packed == CG_YES);
}

// D goes first, since C and every `full` tensor lie as it does.
static clgemm_status read_result_layout(const cg_settings *settings, clgemm_problem *problem) {
    CG_TRY(read_layout(settings, CLGEMM_D, problem));
    cg_tensor *c = &problem->tensors[CLGEMM_C];
    if (!c->rank) cg_shape_by_pattern(problem, CLGEMM_C, CG_EACH_ELEMENT, c);
    return CLGEMM_SUCCESS;
}

static clgemm_status read_tensors(const cg_settings *settings, clgemm_problem *problem) {
    clgemm_type type = CLGEMM_F32;
    CG_TRY(cg_setting_type(settings, "type", &type));
    if (!cg_has_beta(cg_scalars_of(problem)) && !cg_setting(settings, "c_type").start)
        problem->tensors[CLGEMM_C].rank = 0;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        CG_TRY(read_presence(settings, slot, problem));
        if (slot != CLGEMM_D) CG_TRY(read_layout(settings, slot, problem));
    }
    for (int i = 0; i < CG_TENSOR_SLOTS; i++)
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
    CG_TRY(cg_setting_complex(settings, "alpha", &epilogue->alpha, &problem->alpha_imag));
    CG_TRY(cg_setting_complex(settings, "beta", &epilogue->beta, &problem->beta_imag));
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

static clgemm_status read_operation(cg_span *rest, const cg_operation **operation) {
    cg_suggestion suggestion = {.word = *rest};
    bool has_word = cg_next_word(rest, &suggestion.word);
    for (int i = 0; (*operation = cg_operation_at(i)); i++) {
        if (has_word && cg_span_is(suggestion.word, (*operation)->name)) return CLGEMM_SUCCESS;
        cg_suggest(&suggestion, (*operation)->name);
    }
    if (!has_word)
        return CG_INVALID("the problem is empty; it starts with one of %s", suggestion.choices);
    cg_report_unknown(&suggestion, "operation");
    return CLGEMM_INVALID;
}

clgemm_status clgemm_problem_parse(const char *text, clgemm_problem **problem) {
    CG_REQUIRE(text);
    CG_REQUIRE(problem);
    cg_span rest = cg_span_of(text);
    const cg_operation *operation = NULL;
    cg_settings settings;
    CG_TRY(read_operation(&rest, &operation));
    if (cg_names_complex_type(rest)) operation = cg_complex_row(operation);
    CG_TRY(cg_settings_read(rest, operation, &settings));

    clgemm_problem parsed;
    clgemm_problem normal;
    cg_problem_init(&parsed, operation->first);
    CG_TRY(operation->parse(&settings, &parsed));
    CG_TRY(read_result_layout(&settings, &parsed));
    CG_TRY(read_math(&settings, &parsed));
    CG_TRY(read_epilogue(&settings, &parsed));
    CG_TRY(read_tensors(&settings, &parsed));
    CG_TRY(cg_problem_resolve(&parsed, &normal));
    return clgemm_problem_copy(&parsed, problem);
}
