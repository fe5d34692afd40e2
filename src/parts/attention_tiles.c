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
