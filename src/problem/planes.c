// A filter's taps shift an image by single pixels, so vectors along the pixels are never aligned.
// Along the channels they are, which is worth a copy of the image.
#include "problem/contraction.h"

#include <string.h>

static bool find_planes(const cg_contraction *contraction, cg_planes *planes) {
    const cg_operand *image = &contraction->operands[CLGEMM_A];
    const cg_axis *m = &contraction->axes[CG_M];
    const cg_axis *k = &contraction->axes[CG_K];
    int bits = clgemm_type_bits(image->type);
    if (!contraction->filters || contraction->axes[CG_BATCH].length != 1 || k->length == 0 ||
        bits < 8)
        return false;
    // Each axis has its dimensions in the order of their strides.
    *planes = (cg_planes){1, 0, k->size[k->dims - 1], image->stride[CG_K][k->dims - 1]};
    if (image->stride[CG_M][m->dims - 1] >= planes->pixels) {
        planes->images = m->size[m->dims - 1];
        planes->image_stride = image->stride[CG_M][m->dims - 1];
    }
    for (const cg_window *window = image->windows; window < image->windows + image->window_count;
         window++)
        if ((window->step[1] && window->dim[1] == k->dims - 1) ||
            (window->step[0] && window->dim[0] == m->dims - 1 && planes->images > 1))
            return false;
    // With this extent, all the other dimensions together stay within a plane.
    return planes->pixels > 1 && planes->channels * bits / 8 % CG_DEFAULT_ALIGNMENT == 0 &&
           cg_product(planes->pixels, cg_packed_pitch(image->type, planes->channels)) <=
               INT32_MAX &&
           image->extent ==
               (planes->images - 1) * planes->image_stride + planes->channels * planes->pixels &&
           (planes->images == 1 || planes->image_stride >= planes->channels * planes->pixels);
}

static void move_last_to_front(int64_t *values, int count) {
    int64_t last = values[count - 1];
    memmove(values + 1, values, (size_t)(count - 1) * sizeof *values);
    values[0] = last;
}

bool cg_put_channels_last(cg_contraction *contraction) {
    cg_operand *image = &contraction->operands[CLGEMM_A];
    cg_axis *k = &contraction->axes[CG_K];
    cg_planes planes;
    if (!find_planes(contraction, &planes)) return false;
    int64_t pitch = cg_packed_pitch(image->type, planes.channels);
    image->planes = planes;
    image->alignment = CG_DEFAULT_ALIGNMENT;
    image->origin *= pitch;
    image->extent = cg_product(planes.images, planes.pixels * pitch);
    for (int d = 0; d < CG_AXIS_DIMS; d++) {
        bool is_images = planes.images > 1 && d == contraction->axes[CG_M].dims - 1;
        image->stride[CG_M][d] = pitch * (is_images ? planes.pixels : image->stride[CG_M][d]);
        image->stride[CG_K][d] = d == k->dims - 1 ? 1 : pitch * image->stride[CG_K][d];
    }
    move_last_to_front(k->size, k->dims);
    for (int slot = 0; slot < CG_SLOTS; slot++)
        move_last_to_front(contraction->operands[slot].stride[CG_K], k->dims);
    for (int w = 0; w < image->window_count; w++)
        image->windows[w].dim[1] += image->windows[w].step[1] != 0;
    return true;
}

void cg_lower_planes(const cg_operand *image, cg_contraction *copy) {
    const cg_planes *planes = &image->planes;
    const int64_t sizes[CG_AXES] = {planes->images, planes->pixels, 1, planes->channels};
    int64_t pitch = cg_packed_pitch(image->type, planes->channels);
    memset(copy, 0, sizeof *copy);
    for (int axis = 0; axis < CG_AXES; axis++)
        copy->axes[axis] = (cg_axis){1, {sizes[axis]}, sizes[axis]};
    copy->operands[CLGEMM_A] = (cg_operand){
        .type = image->type,
        .role = image->role,
        .alignment = 1,
        .block = {1, 1, 1, 1},
        .stride = {[CG_BATCH] = {planes->image_stride}, [CG_M] = {1}, [CG_K] = {planes->pixels}}};
    copy->operands[CLGEMM_D] = (cg_operand){
        .type = image->type,
        .role = CLGEMM_WORKSPACE,
        .alignment = CG_DEFAULT_ALIGNMENT,
        .base = image->base,
        .block = {1, 1, 1, 1},
        .stride = {[CG_BATCH] = {planes->pixels * pitch}, [CG_M] = {pitch}, [CG_K] = {1}}};
}
