// Attention: Q, K, V and the output are (batch, heads, length, dim). docs/attention.md has the
// rest.
#ifndef CLGEMM_OPS_ATTENTION_ATTENTION_H
#define CLGEMM_OPS_ATTENTION_ATTENTION_H

#include "ops/settings.h"

#include <string.h>

enum { CG_SEQUENCE_DIM, CG_HEAD_DIM, CG_LENGTH_DIM, CG_LINE_DIM, CG_ATTENTION_RANK };
// In normal form, the table of pages is (1, 1, batch, pages).
enum { CG_TABLE_SEQUENCE_DIM = CG_LENGTH_DIM, CG_TABLE_PAGE_DIM = CG_LINE_DIM };

// The problem's attributes. They are compared as bytes, so there is no padding.
typedef struct {
    double scale, softcap;
    int64_t window;
    int64_t unused_keys; // of the last page, after a plan for ranges has resized the problem
    int32_t has_scale, is_causal;
} cg_attention_settings;
_Static_assert(sizeof(cg_attention_settings) <= CG_ATTRIBUTE_BYTES, "the settings must fit");

static inline cg_attention_settings cg_attention_settings_of(const clgemm_problem *problem) {
    cg_attention_settings settings;
    memcpy(&settings, problem->attributes, sizeof settings);
    return settings;
}

static inline bool cg_is_paged(const clgemm_problem *problem) {
    return problem->tensors[CG_PAGES_SLOT].type != CLGEMM_NO_TYPE;
}

// The most keys that a sequence can have.
static inline int64_t cg_most_keys(const clgemm_problem *normal) {
    int64_t pages = normal->tensors[CG_PAGES_SLOT].sizes[CG_TABLE_PAGE_DIM];
    return cg_product(normal->tensors[CLGEMM_B].sizes[CG_LENGTH_DIM],
                      cg_is_paged(normal) ? pages : 1) -
           cg_attention_settings_of(normal).unused_keys;
}

extern const cg_operation cg_attention_operation;

// Its members, which cg_operation describes.
extern const char *const cg_attention_words[];
clgemm_status cg_attention_check_sizes(clgemm_problem *problem);
clgemm_status cg_attention_parse(const cg_settings *settings, clgemm_problem *problem);
void cg_attention_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied);
cg_form cg_attention_lower;

#endif
