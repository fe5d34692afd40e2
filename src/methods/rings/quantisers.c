#include "methods/rings/quantisers.h"

#include "methods/rings/instruction.h"

enum {
    WORD_BYTES = 4,
    PIECE_BYTES = 16,
    TURN_VECTORS = 4,
    LANE_VECTORS = 4,
    SINGLE_BYTES = 5, // the word that holds one value, and a byte that says where in it
};

// See cl/methods/rings/quantiser_lines.cl.
typedef struct {
    int groups;
    bool along_rows;
    int copy_bytes; // 0 if the values must come one by one
} lines;

bool cg_has_one_quantiser_for(const cg_contraction *contraction, int count) {
    for (int slot = CLGEMM_A_SCALE; slot <= CLGEMM_A_ZERO; slot++)
        if (cg_quantises_elements(contraction, slot) &&
            (contraction->axes[CG_K].length % count ||
             (cg_strides_needed(contraction, slot, CG_K) &&
              contraction->operands[slot].block[CG_K] % count)))
            return false;
    return true;
}

bool cg_lanes_share_quantisers(const cg_contraction *contraction, const cg_design *design) {
    return cg_has_one_quantiser_for(contraction, TURN_VECTORS * design->routes[CLGEMM_A].vector);
}

// The bits to which every line along `axis` is aligned.
static int line_alignment(const cg_contraction *contraction, int slot, int axis) {
    const cg_operand *operand = &contraction->operands[slot];
    int64_t steps = operand->origin | operand->matrix_stride;
    for (int other = 0; other < CG_AXES; other++)
        for (int d = 0; other != axis && d < contraction->axes[other].dims; d++)
            steps |= operand->stride[other][d];
    int bits = clgemm_type_bits(operand->type);
    int most = (int)cg_min(operand->alignment, PIECE_BYTES) * 8;
    return cg_power_of_two_in(steps, (int)cg_max(most / bits, 1)) * bits;
}

static lines lines_of(const cg_contraction *contraction, const cg_design *design, int slot) {
    const cg_operand *operand = &contraction->operands[slot];
    int warp_k = design->recipe.tile[2] / (design->items / CG_WARP);
    int64_t depth = cg_strides_needed(contraction, slot, CG_K) ? operand->block[CG_K] : warp_k;
    lines found = {.groups = warp_k / cg_power_of_two_in(depth, warp_k),
                   .along_rows = operand->stride[CG_M][0] == 1 && operand->block[CG_M] <= 1};
    int axis = found.along_rows ? CG_M : CG_K;
    if (operand->stride[axis][0] != 1 || cg_strides_needed(contraction, slot, axis) != 1 ||
        operand->lookup[axis] || axis == cg_ragged_axis(contraction) ||
        (axis == CG_K && warp_k % depth))
        return found;
    int line_bits =
        (found.along_rows ? BLOCK_ROWS : found.groups) * clgemm_type_bits(operand->type);
    int bytes = (int)cg_min(line_bits, line_alignment(contraction, slot, axis)) / 8;
    found.copy_bytes = bytes >= PIECE_BYTES ? PIECE_BYTES : (bytes >= WORD_BYTES ? WORD_BYTES : 0);
    return found;
}

static int room_for(const cg_contraction *contraction, const cg_design *design, int slot) {
    if (!cg_quantises_elements(contraction, slot)) return 0;
    lines form = lines_of(contraction, design, slot);
    if (!form.copy_bytes)
        return CG_WARP * SINGLE_BYTES *
               (cg_lanes_share_quantisers(contraction, design) ? 1 : LANE_VECTORS);
    return (int)cg_round_up(
        cg_bytes_of(contraction->operands[slot].type, (int64_t)form.groups * BLOCK_ROWS),
        PIECE_BYTES);
}

int cg_quantiser_bytes_in_slot(const cg_contraction *contraction, const cg_design *design) {
    return room_for(contraction, design, CLGEMM_A_SCALE) +
           room_for(contraction, design, CLGEMM_A_ZERO);
}

void cg_add_ring_quantisers(const cg_emitter *emitter, int at) {
    const cg_contraction *contraction = emitter->contraction;
    cg_define(emitter, "SHARES_QUANTISERS",
              cg_lanes_share_quantisers(contraction, emitter->design));
    for (int slot = CLGEMM_A_SCALE; slot <= CLGEMM_A_ZERO; slot++) {
        int room = room_for(contraction, emitter->design, slot);
        if (!room) continue;
        lines form = lines_of(contraction, emitter->design, slot);
        cg_define_for(emitter, slot, "IN_SLOT", at);
        if (form.copy_bytes) {
            cg_define_for(emitter, slot, "GROUPS", form.groups);
            cg_define_for(emitter, slot, "ALONG_ROWS", form.along_rows);
            cg_define_for(emitter, slot, "COPY_BYTES", form.copy_bytes);
        } else {
            cg_define_for(emitter, slot, "ROOM", room);
        }
        cg_add_own_for(emitter, slot, form.copy_bytes ? "quantiser_lines" : "quantiser");
        at += room;
    }
}
