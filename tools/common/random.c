// Random inputs, sized so that results neither vanish nor saturate.
#include "common/operations.h"

#include <math.h>
#include <stdlib.h>

// Inputs repeat with these periods. They are prime, so that no row pitch repeats a row, and they
// differ, so that products of A and B do not repeat either.
enum { PERIOD = 50021, PERIOD_OF_B = 49999 };
// The same for a block format, in units of the longest block.
enum { BLOCKS = 197, BLOCKS_OF_B = 193 };

// SplitMix64.
uint64_t tool_random(uint64_t *state) {
    uint64_t mixed = *state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

// Magnitudes stay away from zero, so that every term of a sum shows in the result.
typedef struct {
    double least, most;
    bool is_signed;
} value_range;

static value_range range_of_type(const tool_model *model, clgemm_type type) {
    const cg_type_info *facts = cg_type(type);
    if (facts->table || cg_block_of(type)) return (value_range){0.25, 1, true};
    if (!facts->is_integer)
        return clgemm_type_bits(type) == 4 ? (value_range){0.5, 6, true}
                                           : (value_range){0.25, 1, true};
    // A sum that saturated would hide its errors.
    double safe = fmax(sqrt(0x1p31 / ((double)tool_model_depth(model) + 1)), 1);
    return (value_range){1, fmin(facts->highest, fmin(safe, 1000)), facts->lowest < 0};
}

static double dequantised_size(const tool_model *model, int input) {
    int scale = input == CLGEMM_A ? CLGEMM_A_SCALE : CLGEMM_B_SCALE;
    return model->tensors[scale].type ? 1 : range_of_type(model, model->tensors[input].type).most;
}

static value_range range_of_scale(const tool_model *model, int slot) {
    clgemm_type owner = model->tensors[cg_owner_of(slot)].type;
    double scale = 1 / range_of_type(model, owner).most;
    if (slot == CLGEMM_D_SCALE) {
        clgemm_type d = model->tensors[CLGEMM_D].type;
        double result = fabs(model->alpha) * sqrt((double)tool_model_depth(model)) *
                        dequantised_size(model, CLGEMM_A) * dequantised_size(model, CLGEMM_B);
        scale = clgemm_type_bits(d) > 8 ? 1 : 2 * (result + 1) / cg_type(d)->highest;
    }
    while (tool_round_to(model->tensors[slot].type, scale / 2) == 0) scale *= 2;
    return (value_range){scale / 2, scale, false};
}

static value_range range_of(const tool_model *model, int slot) {
    if (cg_is_scale(slot)) return range_of_scale(model, slot);
    clgemm_type type = model->tensors[slot].type;
    // An s32 zero point outside its input's range is rare, and takes a slow path.
    if (type == CLGEMM_S32 && (slot == CLGEMM_A_ZERO || slot == CLGEMM_B_ZERO))
        type = model->tensors[cg_owner_of(slot)].type;
    value_range range = range_of_type(model, type);
    if (slot == CLGEMM_D_ZERO) range.most = fmax(range.least, fmin(range.most / 4, 8));
    return range;
}

static tool_status fill(tool_model *model, int slot, uint64_t *state) {
    tool_tensor *tensor = &model->tensors[slot];
    size_t extent = (size_t)cg_elements_in(tensor->type, (int64_t)tensor->bytes);
    size_t period = slot == CLGEMM_B ? PERIOD_OF_B : PERIOD;
    if (cg_block_of(tensor->type))
        period = (size_t)CG_LONGEST_BLOCK * (slot == CLGEMM_B ? BLOCKS_OF_B : BLOCKS);
    bool is_drawn_by_operation = cg_is_special(slot) && tensor->type == CLGEMM_S32;
    const tool_operation *operation = tool_operation_of(model);
    if (operation->period) period = operation->period(model, slot, period);
    if (extent < period || is_drawn_by_operation) period = extent;
    size_t count = period * (size_t)cg_parts_of(tensor->type);
    double *values = malloc(count * sizeof *values);
    if (!values) return TOOL_NO_MEMORY();
    value_range range = range_of(model, slot);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = tool_random(state);
        double size = range.least + (range.most - range.least) * (double)(bits >> 11) * 0x1p-53;
        values[i] = range.is_signed && bits & 1 ? -size : size;
    }
    if (is_drawn_by_operation) operation->draw(model, slot, state, values, period);
    if (operation->condition) operation->condition(model, slot, values, period);
    return tool_tensor_adopt(tensor, values, period);
}

tool_status tool_model_create(const clgemm_problem *problem, uint64_t seed, tool_model *model) {
    TOOL_TRY(tool_model_describe(problem, model));
    model->is_random = true;
    tool_status status = TOOL_OK;
    for (int slot = 0; slot < TOOL_SLOTS && status == TOOL_OK; slot++)
        if (model->tensors[slot].bytes && !tool_is_output(slot)) status = fill(model, slot, &seed);
    if (status != TOOL_OK) tool_model_free(model);
    return status;
}
