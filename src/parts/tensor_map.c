// No document gives a map's bits. They are those that ptxas makes `tensormap.replace` write,
// and CUDA's cuTensorMapEncodeTiled() agrees.
#include "parts/tensor_map.h"

#include "parts/feed.h"
#include "parts/view.h"

#include <stdio.h>

typedef struct {
    uint32_t words[CG_TENSOR_MAP_BYTES / sizeof(uint32_t)];
} tensor_map;

enum { LINE, LINES, LOW_ADDRESS, HIGH_ADDRESS, RANK };
// Where the fields start, in words.
enum { FORMAT = 2, STRIDES = 3, STRIDE_TOPS = 7, SIZES = 8, BOX_LINE = 13, BOX_LINES = 14 };
// The parts of the format.
enum {
    RANK_SHIFT = 4,
    ELEMENT_SHIFT = 7,
    ELEMENT_F32 = 7,
    SWIZZLE_64 = 2 << 13,
    SWIZZLE_128 = 3 << 13,
    ROUND_TO_TF32 = 1 << 16,
    FETCH_WHOLE_LINES = 2 << 17,
    FETCH_PAIRS_OF_LINES = 3 << 17,
};
enum { ADDRESS_BITS = 57, STRIDE_UNIT = 16, MAP_ALIGNMENT = 64 };

// TMA rounds to tf32 on the way. Other types are plain bits: the codes 0 to 2 mean 1, 2 and 4
// bytes.
static uint32_t element_format(const cg_emitter *emitter, int slot) {
    if (slot != CLGEMM_D && emitter->design->multiply == CG_MUL_TF32)
        return ELEMENT_F32 << ELEMENT_SHIFT | ROUND_TO_TF32;
    return (uint32_t)clgemm_type_bits(emitter->contraction->operands[slot].type) / 16
           << ELEMENT_SHIFT;
}

static void set_dimension(tensor_map *map, int dim, int64_t size, int64_t stride_bytes) {
    uint64_t stride = (uint64_t)stride_bytes / STRIDE_UNIT;
    map->words[SIZES + dim] = (uint32_t)(size - 1);
    if (dim == LINE) return;
    map->words[STRIDES + dim - 1] = (uint32_t)stride;
    map->words[STRIDE_TOPS] |= (uint32_t)(stride >> 32 & 15) << 4 * (dim - 1);
}

// If an axis's dimensions do not nest, the map covers the first, and the others pick a matrix.
static int64_t box_reach(const cg_contraction *contraction, int slot, int axis) {
    const cg_axis *along = &contraction->axes[axis];
    return cg_strides_needed(contraction, slot, axis) > 1 ? along->size[0] : along->length;
}

static int box_bytes(const cg_emitter *emitter, int slot) {
    if (slot == CLGEMM_D || !emitter->design->routes[slot].stays_stored) return CG_TMA_LINE_BYTES;
    return (int)cg_bytes_of(emitter->contraction->operands[slot].type, CG_STORED_BOX_LENGTH);
}

// A matrix that lies in lines, and the boxes in which TMA moves it.
typedef struct {
    int64_t length, lines, pitch; // the first and the last count elements
    int box_bytes, box_lines;
    uint32_t fetch;   // how much a miss brings into the cache
    int unused_bytes; // at the end of each line of a box, in local memory
} boxed_matrix;

// Along a long k, memory is faster if each miss also brings the next k-step's line.
static uint32_t fetch_size(const cg_emitter *emitter, int input, boxed_matrix matrix) {
    enum { LONG_BYTES = 4096 };
    clgemm_type type = emitter->contraction->operands[input].type;
    bool streams = emitter->design->routes[input].k_major && clgemm_type_bits(type) == 16 &&
                   cg_bytes_of(type, matrix.length) >= LONG_BYTES &&
                   cg_bytes_of(type, matrix.pitch) % CG_LINE_BYTES == 0;
    return streams ? FETCH_PAIRS_OF_LINES : FETCH_WHOLE_LINES;
}

// OpenCL does not tell the host a buffer's address. So the map starts at address 0, and has two
// more dimensions, whose coordinates the kernel sets to the address: see cl/parts/target/hopper.cl.
static tensor_map tensor_map_of(const cg_emitter *emitter, int slot, boxed_matrix matrix) {
    clgemm_type type = emitter->contraction->operands[slot].type;
    int bytes = (int)cg_bytes_of(type, 1); // 4-bit elements count in whole bytes
    uint32_t swizzle = matrix.box_bytes == CG_TMA_LINE_BYTES ? SWIZZLE_128 : SWIZZLE_64;

    tensor_map map = {{0}};
    map.words[FORMAT] = (RANK - 1) << RANK_SHIFT | element_format(emitter, slot) | swizzle;
    map.words[FORMAT] |= matrix.fetch;
    set_dimension(&map, LINE, cg_bytes_of(type, matrix.length) / bytes, bytes);
    set_dimension(&map, LINES, matrix.lines, cg_bytes_of(type, matrix.pitch));
    set_dimension(&map, LOW_ADDRESS, ((int64_t)1 << 32) / STRIDE_UNIT, STRIDE_UNIT);
    set_dimension(&map, HIGH_ADDRESS, (int64_t)1 << (ADDRESS_BITS - 32), (int64_t)1 << 32);
    map.words[BOX_LINE] = (uint32_t)((matrix.box_bytes - matrix.unused_bytes) / bytes - 1) << 24;
    map.words[BOX_LINES] = (uint32_t)(matrix.box_lines - 1);
    return map;
}

// `macro` gets the map's offset among the arguments.
static void bind_named_map(cg_binder *binder, int slot, const char *macro, boxed_matrix matrix) {
    const cg_emitter *emitter = binder->emitter;
    char name[24];
    snprintf(name, sizeof name, "%s_%s", cg_slot_name(slot), macro);
    tensor_map map = tensor_map_of(emitter, slot, matrix);
    cg_define_for(emitter, slot, macro,
                  cg_bind_block(binder, name, map.words, CG_COUNT(map.words), MAP_ALIGNMENT));
}

static void bind_map(cg_binder *binder, int slot, boxed_matrix matrix) {
    bind_named_map(binder, slot, "MAP", matrix);
    if (slot != CLGEMM_D) cg_define_for(binder->emitter, slot, "BOX_BYTES", matrix.box_bytes);
}

void cg_bind_line_map(cg_binder *binder, int slot, int64_t length, int64_t lines, int64_t pitch,
                      int box_lines) {
    bind_map(binder, slot,
             (boxed_matrix){length, lines, pitch, CG_TMA_LINE_BYTES, box_lines,
                            slot == CLGEMM_D ? 0 : FETCH_WHOLE_LINES, 0});
}

void cg_define_map_unit(const cg_emitter *emitter) {
    cg_define(emitter, "MAP_ADDRESS_UNIT", STRIDE_UNIT);
}

static boxed_matrix matrix_of(const cg_emitter *emitter, int slot) {
    const cg_contraction *contraction = emitter->contraction;
    bool rows_are_lines = slot == CLGEMM_D || emitter->design->routes[slot].k_major;
    int along = rows_are_lines ? cg_col_axis(emitter, slot) : cg_row_axis(slot);
    int across = rows_are_lines ? cg_row_axis(slot) : cg_col_axis(emitter, slot);
    return (boxed_matrix){.length = box_reach(contraction, slot, along),
                          .lines = box_reach(contraction, slot, across),
                          .pitch = contraction->operands[slot].stride[across][0],
                          .box_bytes = box_bytes(emitter, slot),
                          .box_lines = slot == CLGEMM_D
                                           ? CG_STORE_BOX_ROWS
                                           : emitter->design->recipe.tile[across - CG_M]};
}

static bool has_tensor_map(const cg_design *design, int slot) {
    if (slot <= CLGEMM_B) return design->routes[slot].feed == CG_FEED_TMA;
    return slot == CLGEMM_D && design->recipe.store == CG_STORE_TMA;
}

// A second map serves a box that is smaller than the others. If k is adjacent, that is the box with
// the input's last rows: TMA takes three times as long to fill a line with zeros as to read it.
// Otherwise it is the last box of each tile, if whole ones do not make up its width.
static void bind_smaller_box(cg_binder *binder, int slot, boxed_matrix matrix) {
    const cg_emitter *emitter = binder->emitter;
    if (slot != CLGEMM_D && emitter->design->routes[slot].k_major) {
        if (!cg_skips_outer_rows(emitter->contraction, emitter->design, slot)) return;
        matrix.box_lines = (int)((matrix.lines - 1) % matrix.box_lines + 1);
        bind_named_map(binder, slot, "EDGE_MAP", matrix);
        return;
    }
    int64_t bytes = cg_bytes_of(emitter->contraction->operands[slot].type,
                                emitter->design->recipe.tile[slot != CLGEMM_A]);
    matrix.unused_bytes = (int)(cg_round_up(bytes, matrix.box_bytes) - bytes);
    if (matrix.unused_bytes) bind_named_map(binder, slot, "NARROW_MAP", matrix);
}

bool cg_bind_tensor_maps(cg_binder *binder) {
    const cg_emitter *emitter = binder->emitter;
    bool has_any = false;
    for (int slot = CLGEMM_A; slot <= CLGEMM_D; slot++) {
        if (!has_tensor_map(emitter->design, slot)) continue;
        boxed_matrix matrix = matrix_of(emitter, slot);
        if (slot != CLGEMM_D) matrix.fetch = fetch_size(emitter, slot, matrix);
        bind_map(binder, slot, matrix);
        bind_smaller_box(binder, slot, matrix);
        has_any = true;
    }
    if (has_any) cg_define_map_unit(emitter);
    return has_any;
}
