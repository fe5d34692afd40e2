#include "ir/post_ops.h"

const cg_name cg_post_op_names[] = {{"relu", CLGEMM_RELU},
                                    {"leaky_relu", CLGEMM_LEAKY_RELU},
                                    {"gelu", CLGEMM_GELU},
                                    {"gelu_tanh", CLGEMM_GELU_TANH},
                                    {"silu", CLGEMM_SILU},
                                    {"sigmoid", CLGEMM_SIGMOID},
                                    {"tanh", CLGEMM_TANH},
                                    {"clip", CLGEMM_CLIP},
                                    {"hard_swish", CLGEMM_HARD_SWISH},
                                    {"linear", CLGEMM_LINEAR},
                                    {"add", CLGEMM_ADD},
                                    {"sub", CLGEMM_SUB},
                                    {"mul", CLGEMM_MUL},
                                    {"div", CLGEMM_DIV},
                                    {"min", CLGEMM_MIN},
                                    {"max", CLGEMM_MAX},
                                    {"prelu", CLGEMM_PRELU},
                                    {"gelu_erf", CLGEMM_GELU},
                                    {"swish", CLGEMM_SILU},
                                    {"hardswish", CLGEMM_HARD_SWISH},
                                    {NULL, 0}};

int cg_post_op_parameters(clgemm_post_op op) {
    if (op == CLGEMM_CLIP || op == CLGEMM_LINEAR) return 2;
    return op == CLGEMM_LEAKY_RELU ? 1 : 0;
}
