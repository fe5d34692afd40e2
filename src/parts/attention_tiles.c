#include "parts/attention_tiles.h"

int cg_held_registers(const cg_contraction *scores, const cg_design *design, int line,
                      cg_line_tile tile) {
    int together = tile.is_transposed ? 2 : 1;
    int turns = (int)cg_ceil_div(tile.lines / together * tile.width / CG_PIECE, design->items);
    return tile.is_async ? 0 : turns * together * cg_piece_words(scores, line);
}

void cg_add_lane_share(const cg_emitter *emitter, cg_lane_share share) {
    cg_define(emitter, "OWN_ROWS", share.rows);
    cg_define(emitter, "OWN_KEYS", share.keys);
    cg_define(emitter, "OWN_COLS", share.cols);
    cg_define(emitter, "DEPTH", share.depth);
    cg_add_part(emitter, "attention/operands");
}

void cg_add_line_feed(const cg_emitter *emitter, int line, cg_line_tile tile) {
    int slot = cg_slot_of_line(line);
    cg_define_for(emitter, slot, "IS_A", line == CG_Q_LINE);
    cg_define_for(emitter, slot, "TILE_LINES", tile.lines);
    cg_define_for(emitter, slot, "WIDTH", tile.width);
    cg_define_for(emitter, slot, "IS_OPERAND",
                  cg_is_operand_line(emitter->contraction, emitter->design, line));
    cg_define_for(emitter, slot, "IS_ASYNC", tile.is_async);
    cg_define_for(emitter, slot, "IS_TRANSPOSED", tile.is_transposed);
    cg_add_part_for(emitter, slot, "attention/feed");
}

void cg_add_tile_softmax(const cg_emitter *emitter) {
    const cg_contraction *scores = emitter->contraction;
    const cg_design *design = emitter->design;
    bool has_quads = design->recipe.mma == CG_MMA_SYNC || design->recipe.mma == CG_MMA_WGMMA;
    bool has_pairs = has_quads && clgemm_type_bits(scores->operands[CG_MASK_SLOT].type) == 16;
    bool gathers = has_quads && design->schedule.parts == 1 &&
                   clgemm_type_bits(cg_line_type(scores, CG_O_LINE)) == 16 &&
                   scores->attention.form.vector[CG_O_LINE] == CG_PIECE;
    cg_add_part(emitter, has_pairs ? "attention/mask_pairs" : "attention/mask_elements");
    cg_add_part(emitter, "attention/masked_end");
    cg_add_part(emitter, "attention/scores");
    cg_add_part(emitter, gathers ? "attention/store_quads" : "attention/store_runs");
}
