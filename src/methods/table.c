#include "methods/table.h"

extern const cg_method cg_plain_method, cg_staged_method, cg_specialised_method, cg_mixed_method,
    cg_direct_method, cg_blocked_method, cg_skinny_method, cg_rings_method, cg_channelwise_method,
    cg_sliding_method, cg_grouped_method, cg_patch_method, cg_cpu_method, cg_attention_plain_method,
    cg_attention_cpu_method, cg_attention_decode_method, cg_attention_staged_method,
    cg_attention_specialised_method;

const cg_named_item cg_methods[] = {
    {"plain", &cg_plain_method},
    {"staged", &cg_staged_method},
    {"specialised", &cg_specialised_method},
    {"mixed", &cg_mixed_method},
    {"direct", &cg_direct_method},
    {"blocked", &cg_blocked_method},
    {"skinny", &cg_skinny_method},
    {"rings", &cg_rings_method},
    {"channelwise", &cg_channelwise_method},
    {"sliding", &cg_sliding_method},
    {"grouped", &cg_grouped_method},
    {"patch", &cg_patch_method},
    {"packed", &cg_cpu_method},
    {"attention_plain", &cg_attention_plain_method},
    {"attention_cpu", &cg_attention_cpu_method},
    {"attention_decode", &cg_attention_decode_method},
    {"attention_staged", &cg_attention_staged_method},
    {"attention_specialised", &cg_attention_specialised_method},
    {"specialized", &cg_specialised_method}, // another spelling
    {NULL, NULL},
};
