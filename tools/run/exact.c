// Whole numbers that are too large for s32 are multiplied in f64, which is exact only below 2^53.
#include "common/operations.h"
#include "run/request.h"

#include <math.h>

static double magnitude_at(const tool_model *model, int slot, const int64_t *index) {
    return model->tensors[slot].type ? fabs(tool_value_at(model, slot, index)) : 0;
}

// No value on the way to the element is larger, in whatever order its terms are added.
static double largest_on_the_way(const tool_model *model, int slot, const int64_t *index) {
    double bound = tool_terms_of(model, slot, index).magnitudes;
    if (slot != CLGEMM_D) return bound;
    bound = fabs(model->alpha) * bound + fabs(model->beta) * magnitude_at(model, CLGEMM_C, index) +
            magnitude_at(model, CLGEMM_BIAS, index);
    for (int i = 0; i < model->post_count; i++)
        bound = run_bound_after(model->post[i].op, bound,
                                magnitude_at(model, TOOL_POST_SLOT + i, index));
    return bound + magnitude_at(model, CLGEMM_D_ZERO, index);
}

bool run_multiplies(clgemm_post_op op) { return cg_post_op_is(op, CG_POST_PRODUCT); }

double run_bound_after(clgemm_post_op op, double bound, double operand) {
    return run_multiplies(op) ? bound * fmax(operand, 1) : bound + operand;
}

tool_status run_require_exact(const run_operand *operand, const tool_model *model, int slot) {
    const tool_tensor *tensor = &model->tensors[slot];
    int64_t index[CLGEMM_MAX_RANK] = {0};
    for (bool more = tensor->bytes; more;
         more = tool_next_index(tensor->sizes, model->rank, index)) {
        double bound = largest_on_the_way(model, slot, index);
        if (bound >= RUN_EXACT_BELOW)
            return TOOL_FAIL("%s would not be exact: at %s its terms add up to %.3g, and whole "
                             "numbers are exact only below 2^53; %s_type=f64 asks for a rounded "
                             "result",
                             operand->name, tool_tuple_of(index, model->rank).text, bound,
                             operand->name);
    }
    return TOOL_OK;
}
