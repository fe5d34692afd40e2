#include "methods/copy/copy.h"

#include "parts/kernel.h"

enum { ITEMS = 128, VECTOR_BYTES = 16, MOST_GROUPS = 1 << 22 };

// What one work-item writes.
typedef struct {
    bool to_k_major;
    int bytes;
} piece;

CG_STATE(piece);

static void add_files(const cg_emitter *emitter) {
    piece each = state_of(emitter->design);
    cg_define(emitter, "COPY_K_MAJOR", each.to_k_major);
    cg_define(emitter, "COPY_BYTES", each.bytes);
    cg_add_part(emitter, "schedule/order_linear");
    cg_add_own(emitter, "loop");
}

clgemm_status cg_append_copy(cg_builder *builder, const cg_copy *copy) {
    static const cg_method method = {.name = "copy"};
    static const cg_kernel kernel = {
        .add_files = add_files, .is_copy = true, .takes_any_grid = true};
    const cg_contraction *contraction = &copy->contraction;
    bool from_k_major = cg_is_k_major(contraction, CLGEMM_A);
    bool transposes = from_k_major != copy->to_k_major;
    // When transposing, neighbours write far apart, so each must fill a whole sector of the cache.
    int64_t line_bytes = cg_bytes_of(contraction->operands[CLGEMM_A].type, copy->pitch);
    int piece_bytes = cg_power_of_two_in(line_bytes, transposes ? CG_SECTOR_BYTES : VECTOR_BYTES);
    int64_t lines = contraction->axes[copy->to_k_major ? CG_M : CG_K].length;
    int64_t pieces = line_bytes / piece_bytes;
    if (cg_product(lines, pieces) > INT32_MAX)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the matrix is too large to pack");

    cg_design design = {.recipe = {.method = &method, .order = CG_ORDER_LINEAR},
                        .multiply = CG_MUL_F32,
                        .items = (int)cg_min(ITEMS, builder->facts->max_group),
                        .routes = {{.k_major = from_k_major, .vector = 1}}};
    keep_state(&design, (piece){copy->to_k_major, piece_bytes});
    design.schedule.tiles_m = transposes ? pieces : lines;
    design.schedule.tiles_n = transposes ? lines : pieces;
    design.schedule.groups =
        cg_min(cg_ceil_div(lines * pieces * contraction->axes[CG_BATCH].length, design.items),
               cg_min(cg_widest_grid(builder->facts) / design.items, MOST_GROUPS));
    CG_TRY(cg_note_copy(builder, copy));
    return cg_append_kernel(builder, contraction, &design, &kernel);
}
