#include "methods/patch/emit.h"

#include "methods/patch/grid.h"
#include "methods/patch/warps.h"
#include "parts/epilogue.h"
#include "parts/kernel.h"
#include "parts/mma_ptx.h"
#include "parts/schedule.h"
#include "parts/view.h"

#include <stdio.h>
#include <stdlib.h>

// The cells that a patch has room for.
static int room_of(const cg_emitter *emitter, const cg_cells *cells) {
    return emitter->design->recipe.tile[emitter->contraction->filters ? 0 : 2] / cells->width;
}

static int result_turns(const cg_emitter *emitter, const cg_cells *cells) {
    if (cells->stored_pixels > 1) return cells->stored_pixels;
    int turns = emitter->contraction->filters ? cg_turns_for(emitter->design->acc_run) : 1;
    return (int)cg_min(turns, cells->width);
}

// ---- Arguments

static void bind_short_divisor(cg_binder *binder, const char *member, int dim, int64_t divisor) {
    char name[sizeof binder->member];
    snprintf(name, sizeof name, dim < 0 ? "own.%s" : "own.%s[%d]", member, dim);
    cg_bind_int(cg_at(binder, "%s.value", name), divisor);
    cg_bind_int(cg_at(binder, "%s.magic", name), cg_ceil_div((int64_t)1 << 31, divisor));
}

static void bind_walk(cg_binder *binder, const char *walk, const int *sizes, int turns) {
    char member[32];
    int64_t places = 1;
    snprintf(member, sizeof member, "%s.sizes", walk);
    for (int d = 0; d < binder->emitter->contraction->image.dims; d++) {
        int64_t size = d == 0 ? cg_ceil_div(sizes[0], turns) : sizes[d];
        bind_short_divisor(binder, member, d, size);
        places *= size;
    }
    snprintf(member, sizeof member, "%s.places", walk);
    bind_short_divisor(binder, member, -1, places);
    cg_bind_int(cg_at(binder, "own.%s.width", walk), sizes[0]);
}

// Where an input's patch lies in local memory.
static void bind_planes(cg_binder *binder, const cg_cells *cells, const cg_patch_box *box,
                        int input) {
    const cg_contraction *seen = binder->emitter->contraction;
    const cg_patch_grid grid = state_of(binder->emitter->design);
    const char *name = cg_slot_name(input);
    bool is_a = input == CLGEMM_A;
    int room = room_of(binder->emitter, cells);
    int64_t step = is_a ? grid.line_bytes : grid.cells[0] * cg_cell_bytes(cells, input);
    int64_t skipped = 0;
    for (int d = 1; d < seen->image.dims; d++) {
        cg_bind_int(cg_at(binder, "own.%s_image.step_bytes[%d]", name, d), step);
        skipped += box->first[d] * step;
        step *= is_a ? cg_patch_span(&seen->image, cells, &grid, d) : grid.cells[d];
    }
    cg_bind_literal(cg_at(binder, "own.%s_image.start", name),
                    is_a ? cg_a_patch_start(seen, cells, room) : cg_b_patch_start(room));
    cg_bind_int(cg_at(binder, "own.%s_image.plane_bytes", name),
                is_a ? grid.plane_bytes : cg_b_plane_bytes(cells, room));
    cg_bind_int(cg_at(binder, "own.%s_image.skipped_pixels", name), box->first[0]);
    cg_bind_int(cg_at(binder, "own.%s_image.skipped_bytes", name), skipped);
    if (is_a)
        cg_bind_int(cg_at(binder, "own.cleared_bytes"),
                    box->is_clipped ? grid.groups * (grid.plane_bytes + CG_PLANE_SKEW) : 0);
}

static void bind_image(cg_binder *binder, const cg_cells *cells, int input) {
    const cg_image *image = &binder->emitter->contraction->image;
    const cg_patch_grid grid = state_of(binder->emitter->design);
    const cg_patch_box box = cg_loaded_box(image, cells, &grid, input);
    const char *name = cg_slot_name(input);
    bool is_a = input == CLGEMM_A;
    for (int d = 0; d < image->dims; d++) {
        const cg_image_dim *dim = &image->along[d];
        cg_bind_int(cg_at(binder, "own.%s_image.advance[%d]", name, d),
                    cg_patch_extent(cells, &grid, d) * (is_a ? dim->stride : 1));
        cg_bind_int(cg_at(binder, "own.%s_image.origin[%d]", name, d),
                    is_a ? cg_patch_origin(image, cells, d) + box.first[d] : 0);
        cg_bind_int(cg_at(binder, "own.%s_image.limit[%d]", name, d),
                    is_a ? dim->limit : dim->pixels.size);
        cg_bind_stride(cg_at(binder, "own.%s_image.pitch[%d]", name, d),
                       is_a ? dim->pitch : dim->pixels.pitch[input]);
    }
    cg_bind_stride(cg_at(binder, "own.%s_image.channel_pitch", name),
                   (is_a ? image->channels : image->outputs).pitch[input]);
    cg_bind_stride(cg_at(binder, "own.%s_image.group_pitch", name), image->groups.pitch[input]);
    bind_walk(binder, is_a ? "a_image.walk" : "b_image.walk", box.count,
              cg_turns_of(&cells->inputs[input]));
    bind_planes(binder, cells, &box, input);
}

static void bind_taps(cg_binder *binder) {
    const cg_image *image = &binder->emitter->contraction->image;
    cg_bind_literal(cg_at(binder, "own.channel_index"), image->channels.index);
    for (int d = 0; d + 1 < image->dims; d++) {
        cg_bind_literal(cg_at(binder, "own.taps[%d]", d), image->along[d].taps.size);
        cg_bind_literal(cg_at(binder, "own.tap_index[%d]", d), image->along[d].taps.index);
        cg_bind_literal(cg_at(binder, "own.is_flipped[%d]", d), image->along[d].dilation < 0);
    }
}

static void bind_grid(cg_binder *binder, const cg_cells *cells) {
    const cg_image *image = &binder->emitter->contraction->image;
    const cg_patch_grid grid = state_of(binder->emitter->design);
    int extents[CG_IMAGE_DIMS] = {0};
    int64_t in_patch = 1;
    int64_t pitch = grid.line_bytes; // from one coordinate of A's patch to the next, after x
    for (int d = 0; d < image->dims; d++) {
        const cg_image_dim *dim = &image->along[d];
        extents[d] = cg_patch_extent(cells, &grid, d);
        cg_bind_divisor(cg_at(binder, "own.patches[%d]", d),
                        cg_ceil_div(dim->pixels.size, extents[d]));
        bind_short_divisor(binder, "cells", d, grid.cells[d]);
        cg_bind_stride(cg_at(binder, "own.d_pitch[%d]", d), dim->pixels.d_pitch);
        cg_bind_int(cg_at(binder, "own.outputs[%d]", d), dim->pixels.size);
        cg_bind_int(cg_at(binder, "own.pixel_index[%d]", d), dim->pixels.index);
        cg_bind_int(cg_at(binder, "own.cell_bytes[%d]", d),
                    d == 0 ? cg_cell_bytes(cells, CLGEMM_A) : pitch * dim->stride);
        in_patch *= grid.cells[d];
        if (d == 0) continue;
        cg_bind_int(cg_at(binder, "own.tap_bytes[%d]", d), pitch * llabs(dim->dilation));
        pitch *= cg_patch_span(image, cells, &grid, d);
    }
    cg_bind_int(cg_at(binder, "own.patch_count"), grid.count);
    cg_bind_int(cg_at(binder, "own.cell_count"), in_patch);
    bind_walk(binder, "results", extents, result_turns(binder->emitter, cells));
    cg_bind_stride(cg_at(binder, "own.groups"), image->groups.size);
}

static void bind_patches(cg_binder *binder) {
    const cg_cells cells = cg_cells_of(binder->emitter->contraction, binder->emitter->design);
    bind_image(binder, &cells, CLGEMM_A);
    if (!binder->emitter->contraction->filters) bind_image(binder, &cells, CLGEMM_B);
    bind_taps(binder);
    bind_grid(binder, &cells);
}

// ---- Files

static void add_staging(const cg_emitter *emitter, const cg_cells *cells, int input) {
    const cg_staging *staging = &cells->inputs[input];
    cg_define_for(emitter, input, "CHANNELS", staging->channels);
    cg_define_for(emitter, input, "PIXEL_ROOM", staging->padded);
    cg_define_for(emitter, input, "RUN_LENGTH", staging->run);
    cg_define_for(
        emitter, input, "VISITS_AHEAD",
        cg_visits_ahead(emitter->facts, emitter->contraction, emitter->design, cells, input));
    cg_define_for(emitter, input, "WHOLE_RUNS",
                  emitter->contraction->image.groups.size * staging->padded % staging->run == 0);
    cg_define_for(emitter, input, "VISIT_PIXELS", cg_turns_of(staging));
    cg_define_for(emitter, input, "INTERLEAVED", staging->is_interleaved);
    cg_define_for(emitter, input, "ALONG_X", staging->is_along_x);
    cg_define_for(emitter, input, "COPIES_RUNS", staging->copies_runs);
    cg_define_for(emitter, input, "CELL_STEP", staging->cell_step);
    cg_define_for(emitter, input, "CELL_GAP", staging->cell_gap);
    cg_add_own_for(emitter, input, "stage");
}

static void add_patches(const cg_emitter *emitter, const cg_cells *cells, int row_blocks) {
    const cg_contraction *seen = emitter->contraction;
    const cg_image *image = &seen->image;
    cg_define(emitter, "IMAGE_DIMS", image->dims);
    cg_define(emitter, "TILE_GROUPS", cells->groups);
    cg_define(emitter, "GROUP_OUTPUTS", seen->axes[CG_N].length / image->groups.size);
    cg_define(emitter, "CELL_WIDTH", cells->width);
    cg_define(emitter, "CELL_OUTPUTS", cells->outputs);
    cg_define(emitter, "WARP_GROUPS", cg_warp_groups(emitter->design, cells));
    cg_define(emitter, "OWN_ROW_BLOCKS", row_blocks);
    cg_define(emitter, "PLANE_SKEW", CG_PLANE_SKEW);
    cg_add_own(emitter, "patches");
    add_staging(emitter, cells, CLGEMM_A);
    cg_define(emitter, "X_STRIDE", image->along[0].stride);
    cg_define(emitter, "X_DILATION", llabs(image->along[0].dilation));
    cg_define(emitter, "WINDOW_GAP", cells->window_gap);
    cg_define(emitter, "WINDOW_START", cells->window_start);
    cg_define(emitter, "WINDOW_LEAD", cells->window_lead);
    cg_define(emitter, "TAP_ROW_PIECES", cells->line_pieces);
    cg_define(emitter, "WINDOW_PIECES", cells->pieces);
    cg_add_own(emitter, "windows");
    cg_add_part(emitter, "mma/ldmatrix");
    cg_add_mma_sync(emitter);
    cg_add_schedule(emitter);
    if (cg_sums_integers(seen)) return;
    cg_text_add(emitter->source, "#define element_t float\n");
    cg_add_part_for_inputs(emitter, "codec/element");
    cg_add_part(emitter, "codec/product");
}

static void add_filter_files(const cg_emitter *emitter) {
    const cg_contraction *seen = emitter->contraction;
    const cg_cells cells = cg_cells_of(emitter->contraction, emitter->design);
    int room = room_of(emitter, &cells);
    add_patches(emitter, &cells, room / CG_BLOCK_ROWS / cg_group_warps(emitter->design, &cells));
    cg_define(emitter, "EXACT_IN_F32", cg_is_exact_in_f32(seen));
    cg_add_own(emitter, "filter");
    cg_add_epilogue(emitter);
    cg_define(emitter, "STORES_INTERLEAVED", cg_interleaves_results(seen));
    cg_define(emitter, "STORED_PIXELS", result_turns(emitter, &cells));
    cg_define(emitter, "WHOLE_RUNS", seen->axes[CG_N].length % emitter->design->acc_run == 0);
    cg_define(emitter, "STORES_ALONG_X", cells.stored_pixels > 1);
    cg_define(emitter, "SUM_PIXEL_WORDS", cg_sum_pixel_words(&cells));
    cg_define(emitter, "SUM_PLANE_WORDS", cg_sum_plane_words(&cells, room * cells.width));
    cg_add_own(emitter, "filter_kernel");
}

static void add_gradient_files(const cg_emitter *emitter) {
    const cg_cells cells = cg_cells_of(emitter->contraction, emitter->design);
    cg_warp_share share =
        cg_share_gradient(emitter->facts, emitter->contraction, emitter->design, &cells);
    add_patches(emitter, &cells, share.row_blocks);
    add_staging(emitter, &cells, CLGEMM_B);
    cg_define(emitter, "ROW_PARTS", share.row_parts);
    cg_add_own(emitter, "gradient");
    cg_add_own(emitter, "gradient_places");
    cg_add_store(emitter);
    cg_add_own(emitter, "gradient_kernel");
}

clgemm_status cg_emit_patches(cg_builder *builder, const cg_contraction *seen,
                              const cg_design *design) {
    static const cg_kernel filter = {.add_files = add_filter_files, .bind = bind_patches};
    static const cg_kernel gradient = {.add_files = add_gradient_files, .bind = bind_patches};
    return cg_append_product(builder, seen, design, seen->filters ? &filter : &gradient);
}
