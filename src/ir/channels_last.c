// Makes an implicit GEMM read a channels-last (NHWC) copy of its image. A filter's taps shift the
// image by single pixels, so vectors along the pixels are never aligned. Vectors along the channels
// are, once zeros pad the channels to whole vectors.
#include "ir/contraction.h"

#include <stdlib.h>
#include <string.h>

enum { NARROWEST_VECTOR_BYTES = 4, MOST_SPARE_BYTES = 48 << 20 };

// How an image lies, and how its copy does.
typedef struct {
    int64_t images, image_stride, pixels, pixel_stride, channels, channel_stride;
    int64_t padded_channels, pitch;
} layout;

// Recognises NCHW, in which each channel is a plane of adjacent pixels.
static bool find_planes(const cg_contraction *contraction, layout *found) {
    const cg_operand *image = &contraction->operands[CLGEMM_A];
    const cg_axis *m = &contraction->axes[CG_M];
    const cg_axis *k = &contraction->axes[CG_K];
    // Each axis has its dimensions in the order of their strides.
    int64_t pixels = image->stride[CG_K][k->dims - 1];
    *found = (layout){.images = 1,
                      .pixels = pixels,
                      .pixel_stride = 1,
                      .channels = k->size[k->dims - 1],
                      .channel_stride = pixels};
    if (image->stride[CG_M][m->dims - 1] >= pixels) {
        found->images = m->size[m->dims - 1];
        found->image_stride = image->stride[CG_M][m->dims - 1];
    }
    for (const cg_window *window = image->windows; window < image->windows + image->window_count;
         window++)
        if ((window->step[1] && window->dim[1] == k->dims - 1) ||
            (window->step[0] && window->dim[0] == m->dims - 1 && found->images > 1))
            return false;
    // With this extent, all the other dimensions together stay within a plane.
    return pixels > 1 &&
           image->extent == (found->images - 1) * found->image_stride + found->channels * pixels &&
           (found->images == 1 || found->image_stride >= found->channels * pixels);
}

// Recognises NHWC. Lowering may have joined the channels and a row of taps into one dimension of k,
// so the count of channels is recovered as the greatest common divisor of the strides.
static bool find_pixels(const cg_contraction *contraction, layout *found) {
    const cg_operand *image = &contraction->operands[CLGEMM_A];
    const cg_axis *k = &contraction->axes[CG_K];
    if (image->stride[CG_K][0] != 1 || k->dims == CG_AXIS_DIMS) return false;
    for (int w = 0; w < image->window_count; w++)
        if (image->windows[w].step[1] && image->windows[w].dim[1] == 0) return false;
    int64_t run = cg_gcd(cg_gcd(k->size[0], image->extent), llabs(image->origin));
    for (int d = 0; d < CG_AXIS_DIMS; d++) {
        run = cg_gcd(run, llabs(image->stride[CG_M][d]));
        if (d > 0) run = cg_gcd(run, llabs(image->stride[CG_K][d]));
    }
    *found = (layout){.images = 1,
                      .pixels = image->extent / run,
                      .pixel_stride = run,
                      .channels = run,
                      .channel_stride = 1};
    return true;
}

// Added channels are zero in both inputs, and must add nothing to any sum.
static bool may_add_channels(const cg_contraction *contraction) {
    if (contraction->phase_count || clgemm_type_bits(contraction->operands[CLGEMM_B].type) < 8 ||
        (cg_has(contraction, CLGEMM_A_ZERO) && cg_has(contraction, CLGEMM_B_ZERO)) ||
        cg_has(contraction, CLGEMM_A_SUMS) || cg_has(contraction, CLGEMM_B_SUMS))
        return false;
    for (int slot = CLGEMM_C; slot < CG_SLOTS; slot++)
        if (cg_has(contraction, slot) && cg_strides_needed(contraction, slot, CG_K) > 0)
            return false;
    return true;
}

static bool find_channels(const cg_contraction *contraction, layout *found) {
    return find_planes(contraction, found) || find_pixels(contraction, found);
}

// Whole lines of the cache are faster to write, but would take a large copy past its limit.
static bool is_tight(const cg_contraction *contraction, const layout *found) {
    layout whole;
    if (contraction->original && find_channels(contraction->original, &whole)) found = &whole;
    clgemm_type type = contraction->operands[CLGEMM_A].type;
    int64_t spare = cg_product(cg_product(found->images, found->pixels),
                               cg_packed_pitch(type, found->channels) - found->channels);
    return cg_bytes_of(type, spare) > MOST_SPARE_BYTES;
}

// Chooses the channels of both copies, which fill whole words in either type. False if no copy is
// needed or possible.
static bool pad_channels(const cg_contraction *contraction, layout *found) {
    clgemm_type type = contraction->operands[CLGEMM_A].type;
    int bits = clgemm_type_bits(type);
    int64_t vector = CG_DEFAULT_ALIGNMENT * 8 / bits;
    bool is_whole = found->channels % vector == 0;
    int narrowest = (int)cg_min(bits, clgemm_type_bits(contraction->operands[CLGEMM_B].type));
    while (vector / 2 >= found->channels) vector /= 2;
    vector = cg_max(vector, NARROWEST_VECTOR_BYTES * 8 / narrowest);
    found->padded_channels = is_whole ? found->channels : cg_round_up(found->channels, vector);
    bool has_lines = is_whole && !is_tight(contraction, found);
    found->pitch = has_lines ? cg_packed_pitch(type, found->channels) : found->padded_channels;
    if (found->channels == 1 || cg_product(found->pixels, found->pitch) > INT32_MAX) return false;
    if (found->padded_channels == found->channels) return found->channel_stride > 1;
    return may_add_channels(contraction) &&
           cg_product(contraction->axes[CG_K].length / found->channels, found->padded_channels) <=
               CG_MAX_SIZE;
}

static bool find_layout(const cg_contraction *contraction, layout *found) {
    if (!contraction->filters || contraction->axes[CG_BATCH].length != 1 ||
        contraction->axes[CG_K].length == 0 || contraction->operands[CLGEMM_A].extent == 0 ||
        clgemm_type_bits(contraction->operands[CLGEMM_A].type) < 8)
        return false;
    return find_channels(contraction, found) && pad_channels(contraction, found);
}

static void move_last_to_front(int64_t *values, int count) {
    int64_t last = values[count - 1];
    memmove(values + 1, values, (size_t)(count - 1) * sizeof *values);
    values[0] = last;
}

// Makes the channels k's first dimension, with nothing else in it. Every element stays where it is.
static void count_channels_first(const layout *found, cg_contraction *contraction) {
    cg_operand *image = &contraction->operands[CLGEMM_A];
    cg_axis *k = &contraction->axes[CG_K];
    if (found->channel_stride == 1) {
        if (k->size[0] == found->channels) return;
        k->size[0] /= found->channels;
        k->size[k->dims++] = found->channels;
        for (int slot = 0; slot < CG_SLOTS; slot++) {
            int64_t *stride = contraction->operands[slot].stride[CG_K];
            stride[k->dims - 1] = stride[0];
            stride[0] *= found->channels;
        }
    }
    move_last_to_front(k->size, k->dims);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        move_last_to_front(contraction->operands[slot].stride[CG_K], k->dims);
    for (int w = 0; w < image->window_count; w++)
        image->windows[w].dim[1] += image->windows[w].step[1] != 0;
}

static void see_image_as_copy(const layout *found, cg_contraction *contraction) {
    cg_operand *image = &contraction->operands[CLGEMM_A];
    image->is_copy = true;
    image->alignment = CG_DEFAULT_ALIGNMENT;
    image->origin = image->origin / found->pixel_stride * found->pitch;
    image->extent = cg_product(found->images, found->pixels * found->pitch);
    for (int d = 0; d < CG_AXIS_DIMS; d++) {
        int64_t *along_m = &image->stride[CG_M][d];
        int64_t *along_k = &image->stride[CG_K][d];
        bool is_images = found->images > 1 && d == contraction->axes[CG_M].dims - 1;
        *along_m = found->pitch * (is_images ? found->pixels : *along_m / found->pixel_stride);
        *along_k = d == 0 ? 1 : found->pitch * (*along_k / found->pixel_stride);
    }
}

static void see_filter_as_copy(const layout *found, cg_contraction *contraction) {
    cg_axis *k = &contraction->axes[CG_K];
    cg_operand *filter = &contraction->operands[CLGEMM_B];
    k->size[0] = found->padded_channels;
    k->length = k->length / found->channels * found->padded_channels;
    *filter = cg_packed_operand(contraction, CLGEMM_B, true);
    filter->padded = false; // nothing is written past the last tap
    filter->is_copy = true;
}

static void see_as_copies(const layout *found, cg_contraction *contraction) {
    see_image_as_copy(found, contraction);
    if (found->padded_channels > found->channels) see_filter_as_copy(found, contraction);
}

bool cg_put_channels_last(cg_contraction *contraction) {
    layout found;
    if (!find_layout(contraction, &found)) return false;
    count_channels_first(&found, contraction);
    see_as_copies(&found, contraction);
    return true;
}

static cg_axis axis_of(int64_t length) { return (cg_axis){1, {length}, length}; }

// The images are the copy's batch, and the pixels its rows.
static void lower_image(const layout *found, cg_contraction *copy) {
    cg_operand *from = &copy->operands[CLGEMM_A];
    cg_operand *to = &copy->operands[CLGEMM_D];
    copy->axes[CG_BATCH] = axis_of(found->images);
    copy->axes[CG_M] = axis_of(found->pixels);
    from->stride[CG_BATCH][0] = found->image_stride;
    from->stride[CG_M][0] = found->pixel_stride;
    to->stride[CG_BATCH][0] = found->pixels * found->pitch;
    to->stride[CG_M][0] = found->pitch;
}

// The outputs are the copy's batch, and the taps its rows.
static void lower_filter(const layout *found, const cg_contraction *source, cg_contraction *copy) {
    cg_contraction copied = *source;
    see_as_copies(found, &copied);
    const cg_operand *filters[] = {&source->operands[CLGEMM_B], &copied.operands[CLGEMM_B]};
    cg_operand *ends[] = {&copy->operands[CLGEMM_A], &copy->operands[CLGEMM_D]};
    const cg_axis *k = &source->axes[CG_K];
    size_t tap_bytes = (size_t)(k->dims - 1) * sizeof(int64_t);
    copy->axes[CG_BATCH] = source->axes[CG_N];
    copy->axes[CG_M] = (cg_axis){(int)cg_max(k->dims - 1, 1), {1}, k->length / found->channels};
    memcpy(copy->axes[CG_M].size, k->size + 1, tap_bytes);
    ends[1]->stride[CG_M][0] = found->padded_channels;
    for (int i = 0; i < CG_COUNT(ends); i++) {
        ends[i]->origin = filters[i]->origin;
        memcpy(ends[i]->stride[CG_BATCH], filters[i]->stride[CG_N], sizeof *ends[i]->stride);
        memcpy(ends[i]->stride[CG_M], filters[i]->stride[CG_K] + 1, tap_bytes);
    }
}

void cg_lower_channels_last(const cg_contraction *given, int input, cg_contraction *copy) {
    layout found;
    memset(copy, 0, sizeof *copy);
    if (!find_layout(given, &found)) return;
    cg_contraction source = *given;
    count_channels_first(&found, &source);
    const cg_operand *operand = &source.operands[input];
    // Joined phases lower the alignment to that of their origins, which the copy does not have.
    int alignment = (given->phase_count ? given->phases : given)->operands[input].alignment;
    copy->axes[CG_N] = axis_of(1);
    copy->axes[CG_K] = axis_of(found.channels);
    copy->operands[CLGEMM_A] = (cg_operand){.type = operand->type,
                                            .role = operand->role,
                                            .alignment = alignment,
                                            .base = operand->base,
                                            .block = {1, 1, 1, 1},
                                            .stride = {[CG_K] = {operand->stride[CG_K][0]}}};
    copy->operands[CLGEMM_D] = (cg_operand){.type = operand->type,
                                            .role = CLGEMM_WORKSPACE,
                                            .alignment = CG_DEFAULT_ALIGNMENT,
                                            .block = {1, 1, 1, 1},
                                            .stride = {[CG_K] = {1}}};
    if (input == CLGEMM_A)
        lower_image(&found, copy);
    else
        lower_filter(&found, &source, copy);
}
