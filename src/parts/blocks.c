#include "parts/blocks.h"

#include "ir/blocks.h"

#include <stdio.h>

enum { BYTE_BIAS = 128 };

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
