// No document gives a map's bits. They are those that ptxas makes `tensormap.replace` write,
// and CUDA's cuTensorMapEncodeTiled() agrees.
#include "parts/tensor_map.h"

enum { LINE, LINES, LOW_ADDRESS, HIGH_ADDRESS, RANK };
// Where the fields start, in words.
enum { FORMAT = 2, STRIDES = 3, STRIDE_TOPS = 7, SIZES = 8, BOX_LINE = 13, BOX_LINES = 14 };
// The parts of the format.
enum {
    RANK_SHIFT = 4,
    ELEMENT_SHIFT = 7,
    ELEMENT_F32 = 7,
    SWIZZLE_128 = 3 << 13,
    ROUND_TO_TF32 = 1 << 16,
    FETCH_WHOLE_LINES = 2 << 17
};
enum { ADDRESS_BITS = 57, STRIDE_UNIT = 16, STORE_BOX_LINES = 16 };

// All but tf32 are plain bits, of which the engine knows 1, 2 and 4 bytes by the codes 0 to 2.
static uint32_t element_format(const cg_emitter *emitter, int slot) {
    if (slot != CLGEMM_D && emitter->design->multiply == CG_MUL_TF32)
        return ELEMENT_F32 << ELEMENT_SHIFT | ROUND_TO_TF32;
    return (uint32_t)clgemm_type_bits(emitter->contraction->operands[slot].type) / 16
           << ELEMENT_SHIFT;
}

static void set_dimension(cg_tensor_map *map, int dim, int64_t size, int64_t stride_bytes) {
    uint64_t stride = (uint64_t)stride_bytes / STRIDE_UNIT;
    map->words[SIZES + dim] = (uint32_t)(size - 1);
    if (dim == LINE) return;
    map->words[STRIDES + dim - 1] = (uint32_t)stride;
    map->words[STRIDE_TOPS] |= (uint32_t)(stride >> 32 & 15) << 4 * (dim - 1);
}

// Where an axis's dimensions do not nest, each turn of the first is a matrix of its own.
static int64_t box_reach(const cg_contraction *contraction, int slot, int axis) {
    const cg_axis *along = &contraction->axes[axis];
    return cg_strides_needed(contraction, slot, axis) > 1 ? along->size[0] : along->length;
}

cg_tensor_map cg_tensor_map_of(const cg_emitter *emitter, int slot) {
    const cg_contraction *contraction = emitter->contraction;
    const cg_operand *operand = &contraction->operands[slot];
    const int *tile = emitter->design->recipe.tile;
    bool rows_are_lines = slot == CLGEMM_D || emitter->design->routes[slot].k_major;
    int along = rows_are_lines ? cg_col_axis(emitter, slot) : cg_row_axis(slot);
    int across = rows_are_lines ? cg_row_axis(slot) : cg_col_axis(emitter, slot);
    int bytes = clgemm_type_bits(operand->type) / 8;
    int box_lines = slot == CLGEMM_D ? STORE_BOX_LINES : tile[across - CG_M];

    cg_tensor_map map = {{0}};
    map.words[FORMAT] = (RANK - 1) << RANK_SHIFT | element_format(emitter, slot) | SWIZZLE_128;
    if (slot != CLGEMM_D) map.words[FORMAT] |= FETCH_WHOLE_LINES;
    set_dimension(&map, LINE, box_reach(contraction, slot, along), bytes);
    set_dimension(&map, LINES, box_reach(contraction, slot, across),
                  operand->stride[across][0] * bytes);
    set_dimension(&map, LOW_ADDRESS, ((int64_t)1 << 32) / STRIDE_UNIT, STRIDE_UNIT);
    set_dimension(&map, HIGH_ADDRESS, (int64_t)1 << (ADDRESS_BITS - 32), (int64_t)1 << 32);
    map.words[BOX_LINE] = (uint32_t)(CG_SWIZZLE_BYTES / bytes - 1) << 24;
    map.words[BOX_LINES] = (uint32_t)(box_lines - 1);
    return map;
}
