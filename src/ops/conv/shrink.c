// The sizes of a miniature convolution.
#include "ops/shrink.h"

#include "ops/conv/conv.h"

// Where channels share their axis with the filter's taps, fewer of them make up its length.
static void share_with_taps(const cg_tensor *filter, const int64_t *spacing, cg_size_rule *rule) {
    for (int d = CG_SPATIAL_DIM; d < filter->rank; d++) {
        int64_t taps = spacing ? filter->sizes[d] / spacing[d - CG_SPATIAL_DIM] : filter->sizes[d];
        rule->least = cg_ceil_div(rule->least, cg_max(taps, 1));
    }
    rule->least = cg_max(rule->least, CG_WIDEST_VECTOR);
}

void cg_conv_shrink(clgemm_problem *problem, cg_resizing *resizing) {
    cg_geometry geometry = cg_geometry_of(problem);
    cg_conv_slots slots = cg_conv_slots_of(problem);
    const cg_tensor *x = &problem->tensors[slots.x];
    const cg_tensor *w = &problem->tensors[slots.w];
    const cg_tensor *y = &problem->tensors[slots.y];
    cg_size_rule ins = resizing->axes[CG_K];
    cg_size_rule outs = resizing->axes[CG_N];
    if (problem->operation == CLGEMM_CONV_WEIGHTS) ins = resizing->axes[CG_M];
    if (problem->operation == CLGEMM_CONV_DATA) {
        ins = resizing->axes[CG_N];
        outs = resizing->axes[CG_K];
    }
    if (problem->operation == CLGEMM_CONV_DATA && !resizing->scatters)
        share_with_taps(w, geometry.stride, &outs);
    else
        share_with_taps(w, NULL, &ins);
    if (resizing->keeps_groups_narrow) ins.may_grow = outs.may_grow = false;
    int64_t in = w->sizes[CG_CHANNEL_DIM];
    int64_t out = w->sizes[0] / geometry.groups;
    if (resizing->keeps_groups_whole) {
        int64_t columns = problem->operation == CLGEMM_CONV_DATA ? in : out;
        resizing->groups.least = cg_ceil_div(resizing->groups.least, cg_max(columns, 1)) + 1;
    } else {
        in = cg_resized(in, ins);
        out = cg_resized(out, outs);
    }
    int64_t groups = geometry.groups = cg_resized(geometry.groups, resizing->groups);
    cg_set_geometry(problem, &geometry);
    resizing->sizes[slots.x][CG_CHANNEL_DIM] = groups * in;
    resizing->sizes[slots.w][CG_CHANNEL_DIM] = in;
    resizing->sizes[slots.w][0] = resizing->sizes[slots.y][CG_CHANNEL_DIM] = groups * out;
    int64_t wanted_images =
        resizing->axes[problem->operation == CLGEMM_CONV_WEIGHTS ? CG_K : CG_M].least;
    // A single image stays one, so its outermost dimension must make up the pixels.
    int stretched = CG_SPATIAL_DIM;
    while (stretched < y->rank && (y->sizes[stretched] == 1 || x->sizes[0] > 1)) stretched++;
    for (int d = x->rank - 1; d >= CG_SPATIAL_DIM; d--) {
        int64_t stride = geometry.stride[d - CG_SPATIAL_DIM];
        cg_size_rule pixels = resizing->pixels;
        if (d == stretched && wanted_images > pixels.least) {
            pixels.least = wanted_images;
            pixels.may_grow = resizing->images.may_grow;
        }
        // Add the outputs that see only padding, or nothing might be left of the image.
        pixels.least += cg_max(y->sizes[d] - x->sizes[d] / stride, 0);
        resizing->sizes[slots.y][d] = cg_resized(y->sizes[d], pixels);
        resizing->sizes[slots.x][d] =
            x->sizes[d] - (y->sizes[d] - resizing->sizes[slots.y][d]) * stride;
        resizing->sizes[slots.w][d] = w->sizes[d];
        wanted_images = cg_ceil_div(wanted_images, resizing->sizes[slots.y][d]);
    }
    cg_size_rule images = resizing->images;
    images.least = cg_max(images.least, wanted_images);
    resizing->sizes[slots.x][0] = resizing->sizes[slots.y][0] = cg_resized(x->sizes[0], images);
}
