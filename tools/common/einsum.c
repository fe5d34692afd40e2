// The terms of a tensor contraction.
#include "common/operations.h"

// How many values the sum takes along each index; 1 for one that D has.
static void count_turns(const tool_model *model, int64_t *turns) {
    for (int d = 0; d < model->rank; d++) {
        int64_t of_a = model->tensors[CLGEMM_A].sizes[d];
        int64_t length = of_a != 1 ? of_a : model->tensors[CLGEMM_B].sizes[d];
        turns[d] = model->tensors[CLGEMM_D].sizes[d] == 1 ? length : 1;
    }
}

static int64_t depth(const tool_model *model) {
    int64_t turns[CLGEMM_MAX_RANK];
    count_turns(model, turns);
    int64_t product = 1;
    for (int d = 0; d < model->rank; d++) product *= turns[d];
    return product;
}

// Walks along the longest summed index, once for each value of the others. An input that lacks an
// index has stride 0 there, so both take the same coordinates.
static void add_terms(const tool_model *model, int slot, const int64_t *index, tool_terms *terms) {
    (void)slot;
    int64_t turns[CLGEMM_MAX_RANK] = {0};
    count_turns(model, turns);
    int longest = 0;
    for (int d = 1; d < model->rank; d++)
        if (turns[d] > turns[longest]) longest = d;
    int64_t length = turns[longest];
    turns[longest] = 1;
    int64_t summed[CLGEMM_MAX_RANK] = {0};
    do {
        int64_t start[CLGEMM_MAX_RANK];
        for (int d = 0; d < model->rank; d++) start[d] = index[d] + summed[d];
        tool_line b = tool_line_from(model, CLGEMM_B, start, longest);
        tool_add_products(model, tool_line_from(model, CLGEMM_A, start, longest), &b, length,
                          terms);
    } while (tool_next_index(turns, model->rank, summed));
}

const tool_operation tool_einsum = {.depth = depth, .add_terms = add_terms};
