#include "methods/copy/copy.h"

#include "parts/expansion.h"
#include "parts/kernel.h"

enum {
    ITEMS = 128,
    VECTOR_BYTES = 16,
    MOST_GROUPS = 1 << 22,
    LINES_IN_FLIGHT = 4,                        // of a work-item that needs few loads for each
    TILE_PIECES = CG_LINE_BYTES / VECTOR_BYTES, // in a line of the tile in local memory
    GATHERED_LINES = 64,                        // in a tile whose source allows no vectors
    WIDEST_BLOCK = 8,                           // lines that one work-item transposes
};

// The last two transpose through local memory.
typedef enum { GATHERS, SHIFTS, MOVES_BLOCKS, MOVES_ELEMENTS } manner;

typedef struct {
    bool to_k_major;
    manner manner;
    int bytes; // of a line, that a work-item writes
    int lines; // of which it writes that much, unless it has tiles
} work_shape;

CG_STATE(work_shape);

static bool converts(const cg_contraction *copy) {
    return copy->operands[CLGEMM_A].type != copy->operands[CLGEMM_D].type ||
           cg_has(copy, CLGEMM_A_SCALE) || cg_has(copy, CLGEMM_A_ZERO);
}

// A conversion makes the operands of this multiply type.
static int multiply_of(const cg_contraction *copy) {
    if (!converts(copy)) return CG_MUL_F32;
    switch (copy->operands[CLGEMM_D].type) {
    case CLGEMM_F16: return CG_MUL_F16;
    case CLGEMM_BF16: return CG_MUL_BF16;
    case CLGEMM_F32: return CG_MUL_F32;
    case CLGEMM_F64: return CG_MUL_F64;
    default: return CG_MUL_INT8;
    }
}

static int elements_in(const cg_contraction *copy, int bytes) {
    return bytes * 8 / clgemm_type_bits(copy->operands[CLGEMM_D].type);
}

static void add_conversion(const cg_emitter *emitter) {
    const cg_contraction *copy = emitter->contraction;
    cg_expansion expansion = cg_expansion_of_copy(copy);
    cg_define(emitter, "A_RAISE", expansion.raise);
    cg_define(emitter, "A_LEAST_SCALE", expansion.least_scale);
    if (cg_is_in_blocks(copy, CLGEMM_A)) {
        cg_add_part_for(emitter, CLGEMM_A, "codec/blocks");
        return;
    }
    cg_define(emitter, "A_SCALES_OPERANDS", cg_has(copy, CLGEMM_A_SCALE));
    cg_define(emitter, "A_QUANTISERS",
              cg_quantisers_in_vector(copy, CLGEMM_A, CG_K, elements_in(copy, VECTOR_BYTES)));
    cg_add_part_for(emitter, CLGEMM_A, "codec/quantised");
    cg_add_own(emitter, "converted");
}

static void add_tiles(const cg_emitter *emitter, work_shape shape) {
    cg_define(emitter, "TILE_PIECES", TILE_PIECES);
    if (shape.manner == MOVES_BLOCKS) {
        cg_add_own(emitter, "fill_blocks");
    } else {
        cg_define(emitter, "COPY_LINES", GATHERED_LINES);
        cg_add_own(emitter, "piece");
        cg_add_own(emitter, "fill_elements");
    }
    cg_add_own(emitter, "through_tile");
}

static void add_gather(const cg_emitter *emitter, work_shape shape) {
    const char *piece = shape.manner == SHIFTS ? "piece_shifted" : "piece";
    cg_define(emitter, "COPY_LINES", shape.lines);
    cg_add_own(emitter, cg_is_in_blocks(emitter->contraction, CLGEMM_A) ? "piece_of_block" : piece);
    cg_add_own(emitter, "gather");
}

static void add_files(const cg_emitter *emitter) {
    work_shape shape = state_of(emitter->design);
    cg_define(emitter, "COPY_K_MAJOR", shape.to_k_major);
    cg_define(emitter, "COPY_BYTES", shape.bytes);
    cg_add_part(emitter, "schedule/order_linear");
    cg_add_own(emitter, "lines");
    if (converts(emitter->contraction))
        add_conversion(emitter);
    else
        cg_add_own(emitter, emitter->contraction->adds_one ? "plus_one" : "same");
    if (shape.manner >= MOVES_BLOCKS)
        add_tiles(emitter, shape);
    else
        add_gather(emitter, shape);
}

static int64_t lines_of(const cg_copy *copy) {
    return copy->contraction.axes[copy->to_k_major ? CG_M : CG_K].length;
}

static int64_t line_bytes_of(const cg_copy *copy) {
    return cg_bytes_of(copy->contraction.operands[CLGEMM_D].type, copy->pitch);
}

// The manners for sources that allow no vectors have run only on NVIDIA's GPUs.
static bool may_realign(const cg_facts *facts, const cg_contraction *copy) {
    return cg_can(facts, CG_HAS_PTX) && !cg_is_in_blocks(copy, CLGEMM_A) &&
           clgemm_type_bits(copy->operands[CLGEMM_A].type) >= 8;
}

// Tiles need whole lines of the cache in D, and blocks need whole words from A. False if there are
// no tiles.
static bool design_tiles(const cg_facts *facts, const cg_copy *copy, cg_design *design) {
    const cg_contraction *contraction = &copy->contraction;
    cg_route *route = &design->routes[CLGEMM_A];
    int across = cg_vector_width(contraction, CLGEMM_A, copy->to_k_major ? CG_M : CG_K);
    int vector = (int)cg_min(across, WIDEST_BLOCK);
    bool has_blocks = vector * clgemm_type_bits(contraction->operands[CLGEMM_A].type) >= 32;
    if (route->k_major == copy->to_k_major || line_bytes_of(copy) % CG_LINE_BYTES ||
        !(has_blocks || may_realign(facts, contraction)) || design->items != ITEMS ||
        (int64_t)ITEMS * vector * VECTOR_BYTES > facts->local_bytes)
        return false;
    route->vector = has_blocks ? vector : 1;
    keep_state(design, (work_shape){copy->to_k_major, has_blocks ? MOVES_BLOCKS : MOVES_ELEMENTS,
                                    VECTOR_BYTES, 1});
    design->schedule.tiles_m = line_bytes_of(copy) / CG_LINE_BYTES;
    design->schedule.tiles_n =
        cg_ceil_div(lines_of(copy), has_blocks ? ITEMS / TILE_PIECES * vector : GATHERED_LINES);
    return true;
}

// Whether a line's elements are adjacent, in a tensor that is aligned, but in short vectors.
static bool can_shift(const cg_facts *facts, const cg_copy *copy, int vector) {
    const cg_contraction *contraction = &copy->contraction;
    const cg_operand *from = &contraction->operands[CLGEMM_A];
    int along = copy->to_k_major ? CG_K : CG_M;
    return may_realign(facts, contraction) && !converts(contraction) && !cg_has_lookup(from) &&
           from->alignment >= VECTOR_BYTES && from->stride[along][0] == 1 &&
           cg_strides_needed(contraction, CLGEMM_A, along) == 1 &&
           line_bytes_of(copy) % CG_LINE_BYTES == 0 && vector * clgemm_type_bits(from->type) < 32;
}

static void design_gather(const cg_facts *facts, const cg_copy *copy, cg_design *design) {
    const cg_contraction *contraction = &copy->contraction;
    cg_route *route = &design->routes[CLGEMM_A];
    bool transposes = route->k_major != copy->to_k_major;
    // When transposing, neighbours write far apart, so each must fill a whole sector of the cache.
    int bytes =
        cg_power_of_two_in(line_bytes_of(copy), transposes ? CG_SECTOR_BYTES : VECTOR_BYTES);
    int piece = elements_in(contraction, (int)cg_min(bytes, VECTOR_BYTES));
    int along = cg_vector_width(contraction, CLGEMM_A, copy->to_k_major ? CG_K : CG_M);
    route->vector = (int)cg_min(along, piece);
    int at_once = !transposes && piece <= 2 * route->vector ? LINES_IN_FLIGHT : 1;
    bool shifts = !transposes && can_shift(facts, copy, route->vector);
    keep_state(design, (work_shape){copy->to_k_major, shifts ? SHIFTS : GATHERS, bytes, at_once});
    int64_t lines = cg_ceil_div(lines_of(copy), at_once);
    int64_t pieces = line_bytes_of(copy) / bytes;
    design->schedule.tiles_m = transposes ? pieces : lines;
    design->schedule.tiles_n = transposes ? lines : pieces;
}

clgemm_status cg_append_copy(cg_builder *builder, const cg_copy *copy) {
    static const cg_method method = {.name = "copy"};
    static const cg_kernel kernel = {
        .add_files = add_files, .is_copy = true, .takes_any_grid = true};
    const cg_contraction *contraction = &copy->contraction;
    cg_design design = {.recipe = {.method = &method, .order = CG_ORDER_LINEAR},
                        .multiply = multiply_of(contraction),
                        .items = (int)cg_min(ITEMS, builder->facts->max_group),
                        .routes = {{.k_major = cg_is_k_major(contraction, CLGEMM_A)}}};
    bool has_tiles = design_tiles(builder->facts, copy, &design);
    if (!has_tiles) design_gather(builder->facts, copy, &design);
    int64_t tiles = cg_product(design.schedule.tiles_m, design.schedule.tiles_n);
    if (tiles > INT32_MAX) return CG_FAIL(CLGEMM_UNSUPPORTED, "the matrix is too large to pack");
    tiles *= contraction->axes[CG_BATCH].length;
    design.schedule.groups =
        cg_min(has_tiles ? tiles : cg_ceil_div(tiles, design.items),
               cg_min(cg_widest_grid(builder->facts) / design.items, MOST_GROUPS));
    CG_TRY(cg_note_copy(builder, copy));
    return cg_append_kernel(builder, contraction, &design, &kernel);
}
