#include "methods/patch/cells.h"

#include <stdlib.h>

enum { LONGEST_RUN = 8, MOST_WEIGHTS = 4096, LONGEST_STRIDE = 32 };
enum { MOST_TILES = 4 };  // of a group, each of which loads the patch again
enum { MOST_PIXELS = 4 }; // in a vector along x

static int power_of_two_from(int64_t least) {
    int power = 1;
    while (power < least) power *= 2;
    return power;
}

// A power of two, or else a multiple of `unit`.
static int padded_to(int64_t count, int unit) {
    return count < unit ? power_of_two_from(count) : (int)cg_round_up(count, unit);
}

static const char *check_filter(const cg_contraction *seen) {
    const cg_image *image = &seen->image;
    int64_t weights = seen->axes[seen->filters ? CG_K : CG_M].length;
    if (!image->dims || seen->axes[CG_K].length == 0) return "it takes only convolutions";
    if (weights > MOST_WEIGHTS) return "it needs a small filter of few channels";
    for (const cg_image_dim *dim = image->along; dim < image->along + image->dims; dim++)
        if (dim->stride > LONGEST_STRIDE || llabs(dim->dilation) > LONGEST_STRIDE ||
            llabs(dim->origin) > INT32_MAX / 4 || dim->limit > INT32_MAX / 4 ||
            dim->pixels.size * dim->stride > INT32_MAX / 4)
            return "the strides, dilations or images are too large for it";
    return NULL;
}

// A cell takes as many pixels as its columns hold. Too many outputs are divided among tiles.
static const char *shape_columns(const cg_contraction *seen, int most_blocks, cg_cells *cells) {
    const cg_image *image = &seen->image;
    int64_t outputs = seen->axes[CG_N].length / image->groups.size;
    int most = most_blocks * CG_BLOCK_COLS;
    if (outputs > (int64_t)MOST_TILES * most) return "a group has too many outputs for its cells";
    cells->outputs = padded_to(cg_ceil_div(outputs, cg_ceil_div(outputs, most)), CG_BLOCK_COLS);
    cells->width = 1;
    while (2 * cells->width * cells->outputs <= most) cells->width *= 2;
    cells->col_blocks = cells->width * cells->outputs / CG_BLOCK_COLS;
    if (image->groups.size > 1 && outputs % cells->outputs)
        return "a group's outputs must be a power of two, or fill its tiles";
    return NULL;
}

static const cg_image_loop *channels_of(const cg_image *image, int input) {
    return input == CLGEMM_A ? &image->channels : &image->outputs;
}

static bool is_interleaved(const cg_image *image, int input) {
    const cg_image_loop *channels = channels_of(image, input);
    return (channels->size > 1 ? channels : &image->groups)->pitch[input] == 1;
}

// The elements in the widest load or store that a tensor's start allows, up to `most` of them.
static int aligned_elements(const cg_operand *operand, int most) {
    int bits = (int)cg_min(operand->alignment, CG_PIECE_BYTES) * 8;
    return (int)cg_min(cg_max(bits / clgemm_type_bits(operand->type), 1), most);
}

static int64_t pitch_of(const cg_image_dim *dim, int input) {
    return input == CLGEMM_A ? dim->pitch : dim->pixels.pitch[input];
}

// The pixels of an input that one load can bring. A vector must not straddle a cell's gap unevenly.
static int loaded_pixels(const cg_contraction *seen, int input, int cell_step) {
    const cg_image *image = &seen->image;
    const cg_operand *operand = &seen->operands[input];
    const cg_image_dim *x = &image->along[0];
    if (pitch_of(x, input) != 1 || is_interleaved(image, input)) return 1;
    int width = aligned_elements(operand, clgemm_type_bits(operand->type) > 16 ? 2 : MOST_PIXELS);
    int64_t sizes = (input == CLGEMM_A ? x->limit : x->pixels.size) | image->groups.pitch[input] |
                    channels_of(image, input)->pitch[input];
    for (int d = 1; d < image->dims; d++) sizes |= pitch_of(&image->along[d], input);
    return cg_power_of_two_in(sizes | (cell_step > 2 ? cell_step : 0), width);
}

// Likewise of D, in one store.
static int stored_pixels(const cg_contraction *seen, const cg_cells *cells) {
    const cg_image *image = &seen->image;
    const cg_operand *d = &seen->operands[CLGEMM_D];
    if (!seen->filters || image->along[0].pixels.d_pitch != 1 || clgemm_type_bits(d->type) < 8)
        return 1;
    int64_t sizes = image->along[0].pixels.size | d->origin;
    for (int i = 1; i < image->dims; i++) sizes |= image->along[i].pixels.d_pitch;
    for (int i = 0; i < seen->axes[CG_N].dims; i++) sizes |= d->stride[CG_N][i];
    return cg_power_of_two_in(sizes, aligned_elements(d, cells->outputs < 4 ? MOST_PIXELS : 2));
}

// Cells start at whole pieces, and an odd number of them apart, which ldmatrix reads fastest.
static void begin_staging(const cg_contraction *seen, int input, int padded, int cell_step,
                          cg_cells *cells) {
    bool is_even = cell_step * padded * cells->operand_bytes / CG_PIECE_BYTES % 2 == 0;
    int pixels = loaded_pixels(seen, input, cell_step);
    cells->inputs[input] = (cg_staging){.channels = (int)channels_of(&seen->image, input)->size,
                                        .padded = padded,
                                        .vector = pixels,
                                        .cell_step = cell_step,
                                        .cell_gap = is_even ? CG_PIECE_BYTES : 0,
                                        .is_interleaved = is_interleaved(&seen->image, input),
                                        .is_along_x = pixels > 1};
    cells->across_unit = (int)cg_max(cells->across_unit, pixels / cell_step);
}

static void shape_window(const cg_contraction *seen, cg_cells *cells) {
    const cg_image *image = &seen->image;
    const cg_image_dim *x = &image->along[0];
    int piece = CG_PIECE_BYTES / cells->operand_bytes;
    int step = cells->width * (int)x->stride;
    int dilation = (int)llabs(x->dilation);
    int padded = (int)cg_max(padded_to(image->channels.size, piece),
                             piece / cg_power_of_two_in(step, piece));
    begin_staging(seen, CLGEMM_A, padded, step, cells);
    int early = (int)((uint64_t)cg_window_origin(x) % (uint64_t)cells->inputs[CLGEMM_A].vector);
    cells->window_lead = early % (int)cg_max(piece / padded, 1);
    cells->window_start = early - cells->window_lead;
    cells->window_gap = cells->width == 1 && padded >= piece ? dilation : 1;
    int reach = cells->window_lead + step - (int)x->stride + ((int)x->taps.size - 1) * dilation;
    cells->line_pieces = (int)cg_ceil_div((reach / cells->window_gap + 1) * (int64_t)padded, piece);
    cells->window_end =
        cells->window_start + (cells->line_pieces * piece / padded - 1) * cells->window_gap + 1;
    cells->pieces = cells->line_pieces;
    for (int d = 1; d < image->dims; d++) cells->pieces *= (int)image->along[d].taps.size;
}

const char *cg_shape_cells(const cg_contraction *seen, const cg_design *design, cg_cells *cells) {
    enum { MOST_PIECES = 2048 };
    *cells = (cg_cells){.operand_bytes = cg_multiply_bits(design->multiply) / 8};
    const char *reason = check_filter(seen);
    if (!reason) reason = shape_columns(seen, (int)cg_max(design->recipe.stages, 1), cells);
    if (reason) return reason;
    cells->stored_pixels = stored_pixels(seen, cells);
    cells->across_unit = (int)cg_ceil_div(cells->stored_pixels, cells->width);
    shape_window(seen, cells);
    if (!seen->filters) begin_staging(seen, CLGEMM_B, cells->outputs, cells->width, cells);
    return cells->pieces > MOST_PIECES ? "its windows are too large" : NULL;
}

static bool holds_whole_groups(const cg_contraction *seen, const cg_cells *cells) {
    return seen->axes[CG_N].length / seen->image.groups.size == cells->outputs;
}

int cg_usual_groups(const cg_contraction *seen, const cg_cells *cells) {
    const cg_image *image = &seen->image;
    int outputs = seen->filters ? CLGEMM_D : CLGEMM_B;
    bool are_outputs_adjacent =
        seen->filters ? cg_interleaves_results(seen) : is_interleaved(image, CLGEMM_B);
    int64_t wanted = cg_ceil_div(LONGEST_RUN, cg_min(image->channels.size, cells->outputs));
    if (!holds_whole_groups(seen, cells)) return 1;
    if (is_interleaved(image, CLGEMM_A))
        wanted = cg_max(wanted, CG_SECTOR_BYTES / cg_bytes_of(seen->operands[CLGEMM_A].type,
                                                              image->channels.size));
    if (are_outputs_adjacent)
        wanted = cg_max(wanted, CG_SECTOR_BYTES /
                                    cg_bytes_of(seen->operands[outputs].type, cells->outputs));
    return power_of_two_from(cg_min(wanted, image->groups.size));
}

// A vector may span groups if they lie side by side, both in the tensor and in local memory.
static int widest_load(const cg_contraction *seen, const cg_cells *cells, int input) {
    const cg_image *image = &seen->image;
    const cg_operand *operand = &seen->operands[input];
    const cg_staging *staging = &cells->inputs[input];
    int width = aligned_elements(operand, staging->run);
    for (const cg_image_dim *dim = image->along; dim < image->along + image->dims; dim++)
        width = cg_power_of_two_in(pitch_of(dim, input), width);
    if (staging->channels == staging->padded && image->groups.pitch[input] == staging->channels)
        return cg_power_of_two_in(image->groups.size * staging->channels, width);
    return cg_power_of_two_in(staging->channels | image->groups.pitch[input], width);
}

void cg_take_groups(const cg_contraction *seen, const cg_design *design, int groups,
                    cg_cells *cells) {
    int longest = (int)cg_min(LONGEST_RUN, CG_PIECE_BYTES / cells->operand_bytes);
    cells->groups = groups;
    for (int input = CLGEMM_A; input <= cg_last_staged(seen); input++) {
        cg_staging *staging = &cells->inputs[input];
        cg_input_traits stored = {.type = seen->operands[input].type,
                                  .bits = clgemm_type_bits(seen->operands[input].type),
                                  .dequantised = cg_is_dequantised(seen, input)};
        staging->run = (int)cg_min((int64_t)groups * staging->padded, longest);
        if (!staging->is_interleaved) continue;
        staging->vector = widest_load(seen, cells, input);
        bool is_ready = cg_is_stored_as(&stored, cg_operand_multiply(design->multiply));
        staging->copies_runs = is_ready && staging->vector * stored.bits == 8 * CG_PIECE_BYTES &&
                               staging->padded >= staging->run;
    }
}
