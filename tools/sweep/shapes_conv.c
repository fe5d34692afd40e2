#include "sweep/shapes.h"

typedef struct {
    int dimensions, filter, stride, dilation, pad;
    long batch, in, out, groups, size;
    bool is_separable; // the filter is one row
} layer;

// Channels and pixels both grow with the root of the scale, as the work has each of them twice.
static long channels(shape_draw *draw, range counts) {
    return aligned_size(draw, counts, sqrt(draw->scale));
}

static long pixels(shape_draw *draw, range sizes) {
    return any_size(draw, sizes, sqrt(draw->scale));
}

// Networks trade pixels for channels as they go deeper.
static layer usual_layer(shape_draw *draw) {
    layer made = {.dimensions = 2, .filter = 3, .dilation = 1, .groups = 1};
    made.stride = draw_chance(&draw->form, 0.2) ? 2 : 1;
    made.batch = any_size(draw, (range){4, 256}, draw->scale);
    long size = any_size(draw, (range){7, 128}, 1);
    double usual = 4000.0 / (double)size;
    made.size = (long)ceil((double)size * sqrt(draw->scale));
    made.in = channels(draw, (range){usual / 2, usual * 3});
    made.out = channels(draw, (range){usual / 2, usual * 3});
    return made;
}

static void vary_filter(shape_draw *draw, layer *made) {
    static const int filters[] = {3, 3, 3, 3, 3, 5, 7};
    static const int dilations[] = {1, 1, 1, 1, 1, 1, 2, 6};
    made->filter = ONE_OF(draw, filters);
    made->is_separable = draw_chance(&draw->form, 0.4) && made->filter > 3;
    if (made->stride == 1) made->dilation = ONE_OF(draw, dilations);
}

static void make_first(shape_draw *draw, layer *made) {
    static const int colours[] = {3, 3, 3, 1, 4};
    static const int filters[] = {3, 3, 7, 7, 11};
    made->in = ONE_OF(draw, colours);
    made->filter = ONE_OF(draw, filters);
    made->stride = made->filter > 7 ? 4 : 1 + draw_chance(&draw->form, 0.7);
    made->out = channels(draw, (range){24, 96});
    made->size = round_up(pixels(draw, (range){96, 640}), 8);
}

static void make_depthwise(shape_draw *draw, layer *made) {
    static const int filters[] = {3, 3, 3, 5, 5, 7, 7, 13};
    made->filter = ONE_OF(draw, filters);
    made->groups = made->in;
    made->out = made->in * (1 + draw_chance(&draw->form, 0.1));
}

static void make_grouped(shape_draw *draw, layer *made) {
    static const int widths[] = {2, 4, 8, 16, 24, 32, 64};
    long width = ONE_OF(draw, widths);
    if (draw_chance(&draw->form, 0.2)) made->filter = 1;
    made->groups = round_up(made->in, 2 * width) / width;
    made->in = made->out = made->groups * width;
}

static void make_strided(shape_draw *draw, layer *made) {
    static const int strides[] = {2, 2, 2, 4, 4, 8, 14, 16};
    made->stride = ONE_OF(draw, strides);
    made->filter = made->stride * (1 + (draw_chance(&draw->form, 0.5) && made->stride <= 4));
    if (made->stride > 4 || draw_chance(&draw->form, 0.2)) made->in = 3;
    made->size = (made->size / 2 + 1) * made->stride;
}

static void make_image(shape_draw *draw, layer *made) {
    static const int counts[] = {1, 1, 3, 4, 8, 12, 16, 32};
    static const int filters[] = {3, 3, 3, 5, 9};
    made->in = ONE_OF(draw, counts);
    made->out = draw_chance(&draw->form, 0.6) ? made->in : ONE_OF(draw, counts);
    made->filter = ONE_OF(draw, filters);
    made->batch = any_size(draw, (range){1, 4}, 1);
    made->size = round_up(any_size(draw, (range){512, 4096}, draw->scale), 4);
}

// Layers of speech models: plain, dilated, depthwise, or with a long stride as in a vocoder.
static void make_signal(shape_draw *draw, layer *made) {
    static const struct {
        int filter, stride, dilation;
        bool is_depthwise;
    } forms[] = {{3, 1, 1, false}, {3, 2, 1, false}, {7, 1, 3, false},  {11, 1, 1, false},
                 {4, 1, 1, true},  {31, 1, 1, true}, {16, 8, 1, false}, {1024, 256, 1, false}};
    int form = (int)(CG_COUNT(forms) * draw_fraction(&draw->form));
    made->dimensions = 1;
    made->filter = forms[form].filter;
    made->stride = forms[form].stride;
    made->dilation = forms[form].dilation;
    made->batch = any_size(draw, (range){1, 32}, 1);
    made->size = made->stride * any_size(draw, (range){500, 30000}, draw->scale);
    made->in = made->stride > 8 ? 1 : channels(draw, (range){64, 1024});
    made->out = forms[form].is_depthwise ? made->in : channels(draw, (range){64, 1024});
    made->groups = forms[form].is_depthwise ? made->in : 1;
}

static void make_volume(shape_draw *draw, layer *made) {
    made->dimensions = 3;
    made->batch = any_size(draw, (range){1, 8}, 1);
    made->size = pixels(draw, (range){12, 128});
    made->in = draw_chance(&draw->form, 0.15) ? 1 : channels(draw, (range){16, 256});
    made->out = channels(draw, (range){16, 256});
}

static layer draw_layer(shape_draw *draw) {
    layer made = usual_layer(draw);
    switch (draw->kind) {
    case KIND_POINTWISE: made.filter = 1; break;
    case KIND_FIRST: make_first(draw, &made); break;
    case KIND_DEPTHWISE: make_depthwise(draw, &made); break;
    case KIND_GROUPED: make_grouped(draw, &made); break;
    case KIND_STRIDED: make_strided(draw, &made); break;
    case KIND_IMAGE: make_image(draw, &made); break;
    case KIND_SIGNAL: make_signal(draw, &made); break;
    case KIND_VOLUME: make_volume(draw, &made); break;
    default: vary_filter(draw, &made);
    }
    int extent = (made.filter - 1) * made.dilation + 1;
    made.pad = extent % 2 ? extent / 2 : (extent - made.stride) / 2;
    if (draw_chance(&draw->form, 0.1)) made.pad = 0;
    if (made.size < extent) made.size = extent;
    return made;
}

void draw_conv(shape_draw *draw, cg_text *text) {
    layer made = draw_layer(draw);
    const char *one_row = made.is_separable ? "1x" : "";
    cg_text_format(text, "conv batch=%ld in=%ld out=%ld size=%ld", made.batch, made.in, made.out,
                   made.size);
    for (int i = 1; i < made.dimensions; i++) cg_text_format(text, "x%ld", made.size);
    cg_text_format(text, " filter=%s%d", one_row, made.filter);
    if (made.stride > 1) cg_text_format(text, " stride=%d", made.stride);
    if (made.dilation > 1) cg_text_format(text, " dilation=%d", made.dilation);
    if (made.pad) cg_text_format(text, " pad=%s%d", made.is_separable ? "0x" : "", made.pad);
    if (made.groups > 1) cg_text_format(text, " groups=%ld", made.groups);
    if (draw_chance(&draw->form, 0.6)) {
        cg_text_format(text, " layout=nhwc");
        if (draw_chance(&draw->form, 0.15)) cg_text_format(text, " filter_layout=hwio");
    }
    if (draw->pass) cg_text_format(text, " pass=%s", draw->pass);
}
