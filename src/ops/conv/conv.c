// The operation's row.
#include "ops/conv/conv.h"

#include "ops/gemm/gemm.h"

// A vector runs along its owner's channels, which for the filter are the output channels.
static int vector_dim(const clgemm_problem *problem, int slot) {
    return cg_owner_of(slot) == cg_conv_slots_of(problem).w ? 0 : CG_CHANNEL_DIM;
}

// Copies may take the size of the inputs, and some more.
static int64_t most_workspace(const clgemm_problem *normal) {
    enum { SPARE_BYTES = 64 << 20 };
    const cg_tensor *tensors = normal->tensors;
    int64_t inputs =
        cg_sum(cg_tensor_bytes(&tensors[CLGEMM_A]), cg_tensor_bytes(&tensors[CLGEMM_B]));
    return cg_sum(inputs, SPARE_BYTES);
}

static const cg_alternative alternatives[] = {
    {.lower = cg_conv_lower_wide_unjoined, .applies = cg_conv_has_wide_phases},
    {.lower = cg_conv_lower_wide, .applies = cg_conv_has_several_wide_phases},
    {cg_conv_lower_relaid, cg_conv_can_relayout, .relays_inputs = true},
    {cg_lower_scatter, cg_can_scatter, .adds_atomically = true},
    {cg_lower_scatter_to_temporary, cg_can_scatter_to_temporary, .adds_atomically = true,
     .is_on_request = true},
};

const cg_operation cg_conv = {
    .name = "conv",
    .noun = "convolution",
    .first = CLGEMM_CONV_FORWARD,
    .last = CLGEMM_CONV_WEIGHTS,
    .vector_dim = vector_dim,
    .check_rank = cg_conv_check_rank,
    .check_sizes = cg_conv_check_sizes,
    .words = cg_conv_words,
    .parse = cg_conv_parse,
    .print = cg_conv_print,
    .lower = cg_conv_lower,
    .lower_unjoined = cg_conv_lower_unjoined,
    .alternatives = alternatives,
    .alternative_count = CG_COUNT(alternatives),
    .most_workspace = most_workspace,
    .resize = cg_conv_resize,
    .size_of = cg_conv_size_of,
    .shrink = cg_conv_shrink,
    .make_bare = cg_make_bare_gemm,
};
