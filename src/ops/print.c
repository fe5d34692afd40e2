// A problem as text: the operation's words, the shared ones, and then whatever about each tensor
// differs from the defaults that those words imply.
#include "ops/complex.h"
#include "ops/defaults.h"
#include "ops/settings.h"

#include <inttypes.h>

static void print_real(cg_text *text, const char *before, double value) {
    cg_text_add(text, before);
    cg_text_real(text, value);
}

// The pattern that is nearest to the shape of the bias, or of a post-op's operand.
static cg_pattern pattern_of(const clgemm_problem *problem, int slot) {
    const cg_tensor *tensor = &problem->tensors[slot];
    int varying = 0;
    int dim = 0;
    for (int d = 0; d < tensor->rank; d++) {
        if (tensor->sizes[d] == 1) continue;
        varying++;
        dim = d;
    }
    if (varying == 0) return CG_ONE_VALUE;
    for (int pattern = CG_EACH_ROW; varying == 1 && pattern <= CG_EACH_CHANNEL; pattern++)
        if (cg_pattern_dim(problem, slot, (cg_pattern)pattern) == dim) return (cg_pattern)pattern;
    return CG_EACH_ELEMENT;
}

static const char *pattern_name(const clgemm_problem *problem, int slot) {
    return cg_name_of(cg_pattern_names, (int)pattern_of(problem, slot));
}

static void print_epilogue(const clgemm_problem *problem, cg_text *text) {
    const cg_epilogue *epilogue = &problem->epilogue;
    if (epilogue->alpha != 1 || problem->alpha_imag != 0)
        cg_print_complex(text, "alpha", epilogue->alpha, problem->alpha_imag);
    if (cg_has_beta(cg_scalars_of(problem)))
        cg_print_complex(text, "beta", epilogue->beta, problem->beta_imag);
    for (int i = 0; i < epilogue->post_count; i++) {
        const cg_post_op *post = &epilogue->post[i];
        cg_text_format(text, "%s%s", i ? "," : " post=", cg_post_op_name(post->op));
        if (cg_post_op_parameters(post->op) > 0) print_real(text, ":", post->p);
        if (cg_post_op_parameters(post->op) > 1) print_real(text, ":", post->q);
        if (cg_is_binary(post->op))
            cg_text_format(text, ":%s", pattern_name(problem, CG_POST_SLOT + i));
    }
    if (epilogue->rounding != CLGEMM_ROUND_NEAREST)
        cg_text_format(text, " round=%s", cg_name_of(cg_rounding_names, (int)epilogue->rounding));
    if (epilogue->seed) cg_text_format(text, " seed=%" PRIu64, epilogue->seed);
}

static void print_math(unsigned math, cg_text *text) {
    const char *before = " math=";
    for (const cg_name *mode = cg_math_names; mode->name; mode++) {
        if (!(math & (unsigned)mode->value)) continue;
        cg_text_format(text, "%s%s", before, mode->name);
        before = ",";
    }
}

static void print_presence(const clgemm_problem *problem, int slot, cg_text *text) {
    const cg_tensor *tensor = &problem->tensors[slot];
    const char *name = cg_slot_name(slot);
    if (cg_is_quantiser(slot))
        cg_print_sizes(text, name, "", tensor->block, tensor->rank);
    else if (slot == CLGEMM_BIAS)
        cg_text_format(text, " bias=%s", pattern_name(problem, slot));
    else if (cg_is_sums(slot))
        cg_text_format(text, " %s=yes", name);
    if (tensor->alignment != CG_DEFAULT_ALIGNMENT)
        cg_text_format(text, " %s_align=%d", name, tensor->alignment);
    if (tensor->packed) cg_text_format(text, " %s_packed=yes", name);
}

// The shape that the word from print_presence() or print_epilogue() gives a tensor of `normal`, if
// its owner is as in `owners`.
static cg_tensor implied_by_owner(const clgemm_problem *normal, const clgemm_problem *owners,
                                  int slot) {
    cg_tensor tensor = normal->tensors[slot];
    if (cg_is_quantiser(slot))
        cg_shape_by_block(owners, slot, &tensor);
    else if (cg_is_sums(slot))
        cg_shape_as_sums(owners, slot, &tensor);
    else
        cg_shape_by_pattern(owners, slot,
                            slot == CLGEMM_C ? CG_EACH_ELEMENT : pattern_of(normal, slot), &tensor);
    return tensor;
}

// Only a dimension of several elements has a stride that matters.
static bool has_strides_of(const cg_tensor *tensor, const cg_tensor *implied) {
    for (int d = 0; d < tensor->rank; d++)
        if (tensor->sizes[d] > 1 && tensor->strides[d] != implied->strides[d]) return false;
    return true;
}

static void print_type(const clgemm_problem *normal, int slot, cg_text *text) {
    cg_text_format(text, " %s_type=%s", cg_slot_name(slot),
                   clgemm_type_name(normal->tensors[slot].type));
}

static void print_differences(const clgemm_problem *normal, int slot, cg_tensor implied,
                              cg_text *text) {
    const cg_tensor *tensor = &normal->tensors[slot];
    const char *name = cg_slot_name(slot);
    // With a beta of 0, only its type says that there is a C.
    bool is_unannounced = slot == CLGEMM_C && !cg_has_beta(cg_scalars_of(normal));
    if (is_unannounced ||
        tensor->type != cg_default_type(normal, slot, normal->tensors[CLGEMM_A].type))
        print_type(normal, slot, text);
    if (!cg_same_values(tensor->sizes, implied.sizes, tensor->rank)) {
        cg_print_sizes(text, name, "_shape", tensor->sizes, tensor->rank);
        implied = *tensor;
        cg_tensor_make_dense(&implied, NULL);
    }
    if (!has_strides_of(tensor, &implied))
        cg_print_sizes(text, name, "_strides", tensor->strides, tensor->rank);
}

// They may not be: dense tensors of huge broadcast sizes, for one, overflow an address.
static bool are_defaults_valid(const clgemm_problem *normal, const clgemm_problem *implied) {
    clgemm_problem usual = *implied;
    clgemm_problem resolved;
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (normal->tensors[slot].type && cg_owner_of(slot) != slot)
            usual.tensors[slot] = implied_by_owner(normal, implied, slot);
    return cg_problem_resolve(&usual, &resolved) == CLGEMM_SUCCESS;
}

static void print_every_layout(const clgemm_problem *normal, cg_text *text) {
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++) {
        const cg_tensor *tensor = &normal->tensors[slot];
        if (!tensor->type) continue;
        print_type(normal, slot, text);
        cg_print_sizes(text, cg_slot_name(slot), "_shape", tensor->sizes, tensor->rank);
        cg_print_sizes(text, cg_slot_name(slot), "_strides", tensor->strides, tensor->rank);
    }
}

static void print_unusual_layouts(const clgemm_problem *normal, const clgemm_problem *implied,
                                  cg_text *text) {
    for (int turn = 0; turn < CG_TENSOR_SLOTS; turn++) {
        int slot = cg_slot_in_turn(turn);
        if (!normal->tensors[slot].type) continue;
        bool is_owner = cg_owner_of(slot) == slot;
        print_differences(
            normal, slot,
            is_owner ? implied->tensors[slot] : implied_by_owner(normal, normal, slot), text);
    }
}

void cg_problem_print(const clgemm_problem *normal, cg_text *text) {
    const cg_operation *operation = cg_operation_of(normal);
    clgemm_problem implied = *normal;
    cg_text_add(text, operation->name);
    operation->print(normal, text, &implied);
    cg_text_format(text, " type=%s", clgemm_type_name(normal->tensors[CLGEMM_A].type));
    print_math(normal->math, text);
    print_epilogue(normal, text);
    for (int slot = 0; slot < CG_TENSOR_SLOTS; slot++)
        if (normal->tensors[slot].type) print_presence(normal, slot, text);
    if (are_defaults_valid(normal, &implied))
        print_unusual_layouts(normal, &implied, text);
    else
        print_every_layout(normal, text);
}
