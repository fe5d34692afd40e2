// What the methods of attention share before any text is written: rules, schedule and cost.
//
// Their recipes give `tile` as rows by keys, where a row is one query of one head. `split` is the
// number of parts into which each tile's keys are divided.
#ifndef CLGEMM_PARTS_ATTENTION_H
#define CLGEMM_PARTS_ATTENTION_H

#include "design/method.h"

static inline int cg_line_length(const cg_contraction *scores, int line) {
    return (int)(line < CG_V_LINE ? scores->axes[CG_K].length : scores->attention.value_dim);
}

static inline clgemm_type cg_line_type(const cg_contraction *scores, int line) {
    return scores->operands[cg_slot_of_line(line)].type;
}

// The registers that a piece takes as it is fetched.
static inline int cg_piece_words(const cg_contraction *scores, int line) {
    return cg_is_in_blocks(scores, cg_slot_of_line(line))
               ? CG_PIECE / 4 + 1
               : CG_PIECE * clgemm_type_bits(cg_line_type(scores, line)) / 32;
}

// Whether an input's stored bits are the design's operands.
bool cg_is_operand_line(const cg_contraction *scores, const cg_design *design, int line);

// Only `contraction`, `length` and `multiplies` are filled in.
cg_traits cg_attention_traits(const cg_contraction *scores);
// Everything but the schedule and the workspace, as cg_design_kernel() does for a product.
const char *cg_design_attention(const cg_facts *facts, const cg_traits *traits,
                                const cg_recipe *recipe, cg_design *design);

// Rejects a design whose work-items would spill, with about `registers` each, and lowers its
// occupancy until it fits a unit.
const char *cg_fit_attention(const cg_facts *facts, int registers, cg_design *design);

// A method's schedule(). The first launches a work-group for each piece of work; in the second,
// fewer may stride over them.
const char *cg_schedule_attention(const cg_facts *facts, const cg_traits *traits,
                                  cg_design *design);
const char *cg_schedule_attention_strided(const cg_facts *facts, const cg_traits *traits,
                                          cg_design *design);
// Whether the last part of a tile to arrive can merge them all, with no second kernel.
bool cg_can_finish_last(const cg_design *design);
// The parts whose loads are in flight at once, as they are merged.
int cg_parts_together(const cg_design *design);
// The floats that one part of one row leaves for the reduction: its outputs, then its statistics.
int cg_partial_floats(const cg_contraction *scores);

// The costs of a design whose unit spends `cycles` on one tile of keys, apart from waiting.
cg_costs cg_attention_costs(const cg_model *model, const cg_traits *traits, const cg_design *design,
                            double cycles);
// Whether the soft cap takes a short formula, whose error is far below that of rounding the
// weights.
bool cg_caps_quickly(const cg_contraction *scores, const cg_design *design);
// The cycles of the softmax and of decoding K and V, for one tile of keys.
double cg_attention_overhead(const cg_model *model, const cg_traits *traits,
                             const cg_design *design);
// With the design's schedule.
double cg_attention_nanoseconds(const cg_model *model, const cg_traits *traits,
                                const cg_design *design);

#endif
