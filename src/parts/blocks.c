#include "parts/blocks.h"

#include "ir/blocks.h"

#include <stdio.h>

enum { BYTE_BIAS = 128, PIECE_BYTES = 16 };

void cg_add_bit_fields(const cg_emitter *emitter) { cg_add_part(emitter, "codec/bit_fields"); }

// Kernels get every integer as an unsigned byte, so a signed one has a bias in place of a zero.
static void define_integer(const cg_emitter *emitter, int slot, const char *name,
                           const cg_block_integer *kind, bool is_looked_up) {
    char text[96];
    snprintf(text, sizeof text, "((BlockInteger){{%d, %d, %d}, {%d, %d, %d}, %d})", kind->low.at,
             kind->low.bits, kind->low.span, kind->high.at, kind->high.bits, kind->high.span,
             kind->low.bits == 8 || is_looked_up ? BYTE_BIAS : kind->zero);
    cg_define_word(emitter, slot, name, text);
}

static void define_table(const cg_emitter *emitter, int slot, const int8_t *table) {
    unsigned words[CG_TABLE_LENGTH / 4] = {0};
    for (int i = 0; table && i < CG_TABLE_LENGTH; i++)
        words[i / 4] |= (unsigned)(table[i] + BYTE_BIAS) << i % 4 * 8;
    char text[80];
    snprintf(text, sizeof text, "(uint4)(%#xu, %#xu, %#xu, %#xu)", words[0], words[1], words[2],
             words[3]);
    cg_define_for(emitter, slot, "HAS_TABLE", table != NULL);
    cg_define_word(emitter, slot, "TABLE", text);
}

void cg_add_block_format(const cg_emitter *emitter, int slot, clgemm_type type, int alignment) {
    const cg_block_format *format = cg_block_of(type);
    cg_define_for(emitter, slot, "BLOCK_ALIGNMENT",
                  cg_power_of_two_in(format->bytes, (int)cg_min(alignment, CG_DEFAULT_ALIGNMENT)));
    cg_define_for(emitter, slot, "BLOCK_GROUP", format->group);
    cg_define_for(emitter, slot, "BLOCK_GROUPS", format->elements / format->group);
    cg_define_for(emitter, slot, "SCALE_AT", format->scale_at);
    cg_define_for(emitter, slot, "SCALE_IS_POWER", format->scale_is_power);
    cg_define_for(emitter, slot, "MIN_SIGN", format->min_sign);
    cg_define_for(emitter, slot, "SIX_BIT_PAIRS", format->has_six_bit_pairs);
    define_integer(emitter, slot, "CODE", &format->code, format->table != NULL);
    define_integer(emitter, slot, "SUB_SCALE", &format->sub_scale, false);
    define_table(emitter, slot, format->table);
    cg_add_part_for(emitter, slot, "codec/block_format");
}

// There are only two cases, so that pitches share programs: that of a dense matrix whose k is a
// multiple of the longest block, and that of any block.
int cg_row_alignment(const cg_contraction *contraction) {
    const cg_operand *a = &contraction->operands[CLGEMM_A];
    int64_t steps = a->origin | a->matrix_stride;
    for (int axis = CG_BATCH; axis <= CG_M; axis++)
        for (int d = 0; d < contraction->axes[axis].dims; d++) steps |= a->stride[axis][d];
    int64_t grain = steps % CG_LONGEST_BLOCK ? cg_block_of(a->type)->elements : CG_LONGEST_BLOCK;
    return cg_power_of_two_in(cg_bytes_of(a->type, grain), (int)cg_min(a->alignment, PIECE_BYTES));
}

// With an odd number of pieces, eight rows lie in different banks.
int cg_pitch_in_slot(const cg_contraction *contraction) {
    int64_t bytes = cg_bytes_of(contraction->operands[CLGEMM_A].type, CG_LONGEST_BLOCK);
    int64_t most_skew = PIECE_BYTES - cg_row_alignment(contraction);
    return ((int)cg_ceil_div(bytes + most_skew, PIECE_BYTES) | 1) * PIECE_BYTES;
}

void cg_add_block_slots(const cg_emitter *emitter) {
    cg_define(emitter, "ROW_ALIGNMENT", cg_row_alignment(emitter->contraction));
    cg_add_part(emitter, "codec/block_slots");
}
