// Chooses the types that the user did not name, so that none loses precision that the accumulators
// would keep.
#include "run/shapes.h"

#include <math.h>

static bool is_integer(clgemm_type type) { return type && cg_type(type)->is_integer; }

static bool is_wide_float(clgemm_type type) {
    return !is_integer(type) && clgemm_type_bits(type) > 8;
}

typedef struct {
    double least, most; // with 0 between them
} range;

static range range_of(const tool_array *array) {
    range found = {0, 0};
    for (int64_t i = tool_array_elements(array) - 1; i >= 0; i--) {
        double value = tool_array_value(array, i);
        found = (range){fmin(found.least, value), fmax(found.most, value)};
    }
    return found;
}

// The first type of the list that holds every value of an integer array; f64 if none does.
static clgemm_type first_to_hold(const tool_array *array, const clgemm_type *types, int count) {
    range values = range_of(array);
    for (int i = 0; i < count; i++) {
        const cg_type_info *facts = cg_type(types[i]);
        if (facts->is_integer ? values.least >= facts->lowest && values.most <= facts->highest
                              : fmax(values.most, -values.least) <= ldexp(2, facts->fraction_bits))
            return types[i];
    }
    return CLGEMM_F64;
}

// Integers too large for 8 bits are multiplied in f64, where their sums stay exact; but beside
// floats, whose sums are rounded anyway, f32 will do.
static clgemm_type type_of_input(const run_request *request, int input) {
    static const clgemm_type types[] = {CLGEMM_S8, CLGEMM_U8, CLGEMM_F32};
    const tool_array *array = &request->operands[input].array;
    clgemm_type own = tool_array_type(array);
    if (own && own != CLGEMM_S32) return own;
    return first_to_hold(array, types, request->operands[!input].array.kind == TOOL_FLOAT ? 3 : 2);
}

static bool leaves_range_of_f32(const tool_array *array) {
    for (int64_t i = tool_array_elements(array) - 1; i >= 0; i--) {
        double value = tool_array_value(array, i);
        if (isnormal(value) && !isnormal((float)value)) return true;
    }
    return false;
}

// Unless A, B or D is f64, the arithmetic is f32 and the device need not have f64. But a scale that
// f32 would flush to zero must stay as it is.
static clgemm_type type_of_auxiliary(const tool_array *array, int slot, clgemm_type draft_type,
                                     bool is_double) {
    static const clgemm_type types[] = {CLGEMM_S8, CLGEMM_U8, CLGEMM_S32};
    clgemm_type own = tool_array_type(array);
    if (cg_is_special(slot) && draft_type == CLGEMM_S32) return CLGEMM_S32; // indices
    if (own == CLGEMM_F64 && !is_double && !(cg_is_scale(slot) && leaves_range_of_f32(array)))
        return CLGEMM_F32;
    if (own) return own;
    return cg_is_quantiser(slot) ? first_to_hold(array, types, 3)
                                 : first_to_hold(array, types + 2, 1);
}

// Whether the slot, if it has a file, lets a result be a fraction.
static bool brings_fractions(const run_request *request, int slot) {
    const run_operand *operand = &request->operands[slot];
    if (!operand->path || tool_is_output(slot) || cg_is_index(slot)) return false;
    if (cg_is_scale(slot)) return true;
    return operand->type ? !is_integer(operand->type) : operand->array.kind == TOOL_FLOAT;
}

static bool result_is_whole(const run_request *request, const tool_model *draft) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (brings_fractions(request, slot)) return false;
    if (draft->gate) return false;
    for (int i = 0; i < draft->post_count; i++)
        if (!cg_post_op_is(draft->post[i].op, CG_POST_WHOLE)) return false;
    return draft->alpha == floor(draft->alpha) && draft->beta == floor(draft->beta);
}

// The largest magnitude in an input of whole numbers; 0 if there is no such file.
static double largest_in(const run_request *request, int slot) {
    const run_operand *operand = &request->operands[slot];
    if (!operand->path) return 0;
    if (operand->array.kind == TOOL_RAW) return exp2(clgemm_type_bits(operand->type));
    range values = range_of(&operand->array);
    return fmax(values.most, -values.least);
}

static double largest_operand(const run_request *request, int input) {
    return largest_in(request, input) +
           largest_in(request, input == CLGEMM_A ? CLGEMM_A_ZERO : CLGEMM_B_ZERO);
}

// A bound on every value on the way to a whole result.
static double largest_result(const run_request *request, const tool_model *draft) {
    double bound = fmax(fabs(draft->alpha), 1) * (double)tool_model_depth(draft) *
                       largest_operand(request, CLGEMM_A) * largest_operand(request, CLGEMM_B) +
                   fabs(draft->beta) * largest_in(request, CLGEMM_C) +
                   largest_in(request, CLGEMM_BIAS);
    for (int i = 0; i < draft->post_count; i++)
        bound = run_bound_after(draft->post[i].op, bound, largest_in(request, TOOL_POST_SLOT + i));
    return bound + largest_in(request, CLGEMM_D_ZERO);
}

// s32 would saturate where NumPy's int64 does not.
static clgemm_type type_of_whole(double bound) {
    return bound <= INT32_MAX ? CLGEMM_S32 : CLGEMM_F64;
}

// As in NumPy, the wider of the inputs' float types. An input counts only if it was not narrowed on
// loading, and bf16 never does, since NumPy lacks it.
static clgemm_type type_of_result(const run_request *request, const tool_model *draft) {
    if (is_wide_float(request->type)) return request->type;
    clgemm_type widest = CLGEMM_NO_TYPE;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        clgemm_type type = request->operands[input].type;
        bool counts =
            type != CLGEMM_BF16 && is_wide_float(type) &&
            (type != CLGEMM_F16 || type == tool_array_type(&request->operands[input].array));
        if (counts && clgemm_type_bits(type) > clgemm_type_bits(widest)) widest = type;
    }
    if (widest) return widest;
    if (!result_is_whole(request, draft)) return CLGEMM_F32;
    // Products in the chain are formed in floating point, so they too need f64 to be exact.
    for (int i = 0; i < draft->post_count; i++)
        if (run_multiplies(draft->post[i].op)) return CLGEMM_F64;
    return type_of_whole(largest_result(request, draft));
}

static bool sums_are_whole(const run_request *request, int owner) {
    bool is_whole = !brings_fractions(request, owner);
    for (int other = 0; other < TOOL_SLOTS; other++)
        is_whole &= cg_owner_of(other) != owner || !brings_fractions(request, other);
    return is_whole;
}

static double largest_sum(const run_request *request, const tool_model *draft, int owner) {
    return (double)tool_model_depth(draft) * largest_operand(request, owner);
}

static clgemm_type type_of_sums(const run_request *request, const tool_model *draft, int slot) {
    int owner = cg_owner_of(slot);
    if (sums_are_whole(request, owner)) return type_of_whole(largest_sum(request, draft, owner));
    if (request->operands[owner].type == CLGEMM_F64) return CLGEMM_F64;
    clgemm_type result = request->operands[CLGEMM_D].type;
    return is_wide_float(result) ? result : CLGEMM_F32;
}

// Whether a whole-number output could pass 2^53. This runs before any type is chosen, so a type
// here is one that the user named, and naming a float asks for a rounded result.
static bool may_be_inexact(const run_request *request, const tool_model *draft, int slot) {
    clgemm_type named = request->operands[slot].type;
    int owner = cg_owner_of(slot);
    if (!draft->tensors[slot].type || (named && !is_integer(named))) return false;
    if (slot == CLGEMM_D)
        return result_is_whole(request, draft) && largest_result(request, draft) >= RUN_EXACT_BELOW;
    return sums_are_whole(request, owner) && largest_sum(request, draft, owner) >= RUN_EXACT_BELOW;
}

// The library's own integer arithmetic is exact however large its sums grow, and then saturates.
static bool stays_in_integers(const run_request *request, const tool_model *draft, int output) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const run_operand *operand = &request->operands[slot];
        bool counts = slot == output || (operand->path && !tool_is_output(slot));
        if (counts && !is_integer(operand->type)) return false;
    }
    for (int i = 0; output == CLGEMM_D && i < draft->post_count; i++)
        if (run_multiplies(draft->post[i].op)) return false;
    return true;
}

static tool_status check_raw(const run_operand *operand) {
    int bits = 8 * operand->array.item_bytes;
    if (operand->array.kind != TOOL_RAW || clgemm_type_bits(operand->type) == bits) return TOOL_OK;
    return TOOL_FAIL(
        "%s does not say what its %d-bit elements are; name the type, as in %s_type=%s",
        operand->path, bits, operand->name, bits == 8 ? "e4m3" : "bf16");
}

// It is complex if any input is, and in single precision only if all are.
clgemm_type run_level3_type(const run_request *request) {
    bool is_complex = cg_is_complex(request->type);
    bool is_single = true;
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const run_operand *operand = &request->operands[slot];
        clgemm_type type = operand->type ? operand->type : tool_array_type(&operand->array);
        is_complex |= cg_is_complex(type);
        if (operand->array.kind || operand->type)
            is_single &= type && type != CLGEMM_S32 && cg_real_type(type) != CLGEMM_F64;
    }
    if (!is_complex && request->operation < CLGEMM_GEMMT) return CLGEMM_NO_TYPE;
    if (request->type) return request->type;
    if (is_complex) return is_single ? CLGEMM_C64 : CLGEMM_C128;
    return is_single ? CLGEMM_F32 : CLGEMM_F64;
}

static tool_status choose_one_type(run_request *request, clgemm_type type) {
    for (run_operand *operand = request->operands; operand < request->operands + TOOL_SLOTS;
         operand++) {
        bool is_real = operand->array.kind && operand->array.kind != TOOL_COMPLEX;
        if (is_real && cg_is_complex(type) && !request->type && !operand->type)
            return TOOL_FAIL("%s holds real numbers, but another input is complex; give type=%s to "
                             "convert them",
                             operand->path, clgemm_type_name(type));
        if (!operand->type && (operand->path || operand == &request->operands[CLGEMM_D]))
            operand->type = type;
        TOOL_TRY(check_raw(operand));
        if (operand->array.kind == TOOL_COMPLEX && !cg_is_complex(operand->type))
            return TOOL_FAIL("%s holds complex numbers, but %s is to have type %s", operand->path,
                             operand->name, clgemm_type_name(operand->type));
    }
    return TOOL_OK;
}

tool_status run_choose_types(run_request *request, const tool_model *draft) {
    run_operand *operands = request->operands;
    if (run_level3_type(request)) return choose_one_type(request, run_level3_type(request));
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        if (!operands[slot].type && slot <= CLGEMM_B) operands[slot].type = request->type;
        TOOL_TRY(check_raw(&operands[slot]));
    }
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        operands[slot].may_be_inexact =
            (slot == CLGEMM_D || cg_is_sums(slot)) && may_be_inexact(request, draft, slot);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++)
        if (!operands[input].type) operands[input].type = type_of_input(request, input);
    if (!operands[CLGEMM_D].type) operands[CLGEMM_D].type = type_of_result(request, draft);
    bool is_double = operands[CLGEMM_A].type == CLGEMM_F64 ||
                     operands[CLGEMM_B].type == CLGEMM_F64 || operands[CLGEMM_D].type == CLGEMM_F64;
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        run_operand *operand = &operands[slot];
        if (!operand->path || operand->type) continue;
        if (cg_is_special(slot) && tool_is_output(slot)) {
            operand->type = draft->tensors[slot].type;
            continue;
        }
        operand->type = cg_is_sums(slot) ? type_of_sums(request, draft, slot)
                                         : type_of_auxiliary(&operand->array, slot,
                                                             draft->tensors[slot].type, is_double);
    }
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (stays_in_integers(request, draft, slot)) operands[slot].may_be_inexact = false;
    return TOOL_OK;
}
