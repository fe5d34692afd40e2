// What an attention task has beyond its contraction, which is that of the scores, Q K^T:
//
//   batch  key heads, then sequences
//   m      the query heads that share a key head, then queries. An index of m is a "row"
//   n      keys
//   k      the head size
//
// V, the output and the other tensors have their strides along the same axes, with their own last
// dimension along k. With pages, K, V and their scales step from page to page by their stride
// between sequences.
#ifndef CLGEMM_IR_ATTENTION_H
#define CLGEMM_IR_ATTENTION_H

#include "ir/roles.h"

enum { CG_KEY_HEADS, CG_SEQUENCES }; // the dimensions of the batch
enum { CG_MEMBERS, CG_QUERIES };     // and of m

// The tensors whose lines kernels move in vectors. The first three are the inputs.
enum cg_line { CG_Q_LINE, CG_K_LINE, CG_V_LINE, CG_O_LINE, CG_LINES };
enum { CG_PIECE = 8 }; // the adjacent elements of a line that a work-item takes together

// Settings that are compiled in. A miniature takes these from its original.
typedef struct {
    int vector[CG_LINES]; // elements that can be moved at once
    // Whether an input's scale changes within a head, so that each element needs its own.
    bool scales_elements[CG_O_LINE];
    // Whether each score is scaled before the softmax. If not, the exponential takes the scale.
    bool scales_scores;
    // Whether there is a soft cap so small that a few ulps of it are lost in a 16-bit weight.
    bool has_small_cap;
} cg_attention_form;

typedef struct {
    int64_t value_dim;
    int64_t page_length, pool; // zeros without pages
    int64_t window;            // CG_MAX_SIZE for none
    double scale, softcap;
    bool is_causal;
    cg_attention_form form;
} cg_attention;

static inline int cg_slot_of_line(int line) {
    static const int slots[CG_LINES] = {CLGEMM_A, CLGEMM_B, CG_V_SLOT, CLGEMM_D};
    return slots[line];
}

static inline int cg_scale_of_line(int line) {
    return line == CG_V_LINE ? CG_V_SCALE_SLOT : cg_scale_of(line);
}

#endif
