// Reads and writes the words that belong to a convolution.
#include "ops/conv/conv.h"

#include <inttypes.h>

enum layout { CHANNELS_SECOND, CHANNELS_LAST, OUTPUTS_LAST };

const char *const cg_conv_words[] = {
    "batch",   "in",       "out",    "size",   "filter",        "stride", "pad",
    "pad_end", "dilation", "groups", "layout", "filter_layout", "pass",   NULL};
static const cg_name passes[] = {{"forward", CLGEMM_CONV_FORWARD},
                                 {"data", CLGEMM_CONV_DATA},
                                 {"weights", CLGEMM_CONV_WEIGHTS},
                                 {NULL, 0}};
static const cg_name layouts[] = {{"nchw", CHANNELS_SECOND},
                                  {"nhwc", CHANNELS_LAST},
                                  {"ncw", CHANNELS_SECOND},
                                  {"nwc", CHANNELS_LAST},
                                  {"ncdhw", CHANNELS_SECOND},
                                  {"ndhwc", CHANNELS_LAST},
                                  {NULL, 0}};
static const cg_name filter_layouts[] = {
    {"oihw", CHANNELS_SECOND}, {"ohwi", CHANNELS_LAST}, {"hwio", OUTPUTS_LAST}, {NULL, 0}};

// One value stands for all dimensions.
static clgemm_status read_spatial(const cg_settings *settings, const char *key, int dims,
                                  int64_t *values) {
    int count = dims;
    CG_TRY(cg_setting_sizes(settings, key, CG_MAX_SPATIAL, values, &count));
    if (count != 1 && count != dims)
        return CG_INVALID("%s has %d values, but size has %d", key, count, dims);
    for (int d = count; d < dims; d++) values[d] = values[0];
    return CLGEMM_SUCCESS;
}

static clgemm_status read_geometry(const cg_settings *settings, int dims, clgemm_problem *problem) {
    cg_geometry given = {.stride = {1, 1, 1}, .dilation = {1, 1, 1}, .groups = 1};
    CG_TRY(read_spatial(settings, "stride", dims, given.stride));
    CG_TRY(read_spatial(settings, "dilation", dims, given.dilation));
    CG_TRY(read_spatial(settings, "pad", dims, given.pad_begin));
    CG_TRY(read_spatial(settings, "pad", dims, given.pad_end));
    CG_TRY(read_spatial(settings, "pad_end", dims, given.pad_end));
    CG_TRY(cg_setting_size(settings, "groups", &given.groups));
    return clgemm_problem_set_convolution(problem, dims, given.stride, given.dilation,
                                          given.pad_begin, given.pad_end, given.groups);
}

static void lay_out(cg_tensor *tensor, int dims, int layout) {
    int order[CG_SPATIAL_DIM + CG_MAX_SPATIAL];
    int count = 0;
    tensor->rank = CG_SPATIAL_DIM + dims;
    if (layout != OUTPUTS_LAST) order[count++] = 0;
    if (layout == CHANNELS_SECOND) order[count++] = 1;
    for (int d = 0; d < dims; d++) order[count++] = CG_SPATIAL_DIM + d;
    if (layout != CHANNELS_SECOND) order[count++] = 1;
    if (layout == OUTPUTS_LAST) order[count] = 0;
    cg_tensor_make_dense(tensor, order);
}

// Works out the sizes that the words leave unsaid, and all strides.
static void complete_tensors(clgemm_problem *problem, int layout, int filter_layout) {
    const cg_geometry geometry = cg_geometry_of(problem);
    int dims = (int)geometry.dims;
    cg_conv_slots slots = cg_conv_slots_of(problem);
    cg_tensor *x = &problem->tensors[slots.x];
    cg_tensor *w = &problem->tensors[slots.w];
    cg_tensor *y = &problem->tensors[slots.y];
    w->sizes[CG_CHANNEL_DIM] = x->sizes[CG_CHANNEL_DIM] / geometry.groups;
    y->sizes[0] = x->sizes[0];
    y->sizes[CG_CHANNEL_DIM] = w->sizes[0];
    for (int d = 0; d < dims; d++)
        y->sizes[CG_SPATIAL_DIM + d] = cg_conv_output_size(
            &geometry, d, x->sizes[CG_SPATIAL_DIM + d], w->sizes[CG_SPATIAL_DIM + d]);
    lay_out(x, dims, layout);
    lay_out(y, dims, layout);
    lay_out(w, dims, filter_layout);
}

clgemm_status cg_conv_parse(const cg_settings *settings, clgemm_problem *problem) {
    static const char *const required[] = {"in", "out", "size", "filter"};
    for (int i = 0; i < CG_COUNT(required); i++) CG_TRY(cg_setting_required(settings, required[i]));
    int pass = CLGEMM_CONV_FORWARD;
    CG_TRY(cg_setting_name(settings, "pass", passes, &pass));
    problem->operation = (clgemm_operation)pass;
    cg_conv_slots slots = cg_conv_slots_of(problem);
    cg_tensor *x = &problem->tensors[slots.x];
    cg_tensor *w = &problem->tensors[slots.w];

    int dims = 0;
    x->sizes[0] = 1;
    CG_TRY(cg_setting_size(settings, "batch", &x->sizes[0]));
    CG_TRY(cg_setting_size(settings, "in", &x->sizes[CG_CHANNEL_DIM]));
    CG_TRY(cg_setting_size(settings, "out", &w->sizes[0]));
    CG_TRY(cg_setting_sizes(settings, "size", CG_MAX_SPATIAL, &x->sizes[CG_SPATIAL_DIM], &dims));
    CG_TRY(read_spatial(settings, "filter", dims, &w->sizes[CG_SPATIAL_DIM]));
    CG_TRY(read_geometry(settings, dims, problem));

    int layout = CHANNELS_SECOND;
    CG_TRY(cg_setting_name(settings, "layout", layouts, &layout));
    int filter_layout = layout;
    CG_TRY(cg_setting_name(settings, "filter_layout", filter_layouts, &filter_layout));
    complete_tensors(problem, layout, filter_layout);
    return CLGEMM_SUCCESS;
}

static void print_spatial(cg_text *text, const char *name, const int64_t *values,
                          const int64_t *usual, int dims) {
    if (cg_same_values(values, usual, dims)) return;
    bool all_alike = cg_same_values(values, values + 1, dims - 1);
    cg_print_sizes(text, name, "", values, all_alike ? 1 : dims);
}

void cg_conv_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied) {
    static const int64_t zeros[CG_MAX_SPATIAL] = {0};
    static const int64_t ones[CG_MAX_SPATIAL] = {1, 1, 1};
    const cg_geometry geometry = cg_geometry_of(normal);
    int dims = (int)geometry.dims;
    cg_conv_slots slots = cg_conv_slots_of(normal);
    const cg_tensor *x = &normal->tensors[slots.x];
    const cg_tensor *w = &normal->tensors[slots.w];
    cg_text_format(text, " batch=%" PRId64 " in=%" PRId64 " out=%" PRId64, x->sizes[0],
                   x->sizes[CG_CHANNEL_DIM], w->sizes[0]);
    cg_print_sizes(text, "size", "", x->sizes + CG_SPATIAL_DIM, dims);
    cg_print_sizes(text, "filter", "", w->sizes + CG_SPATIAL_DIM, dims);
    print_spatial(text, "stride", geometry.stride, ones, dims);
    print_spatial(text, "pad", geometry.pad_begin, zeros, dims);
    print_spatial(text, "pad_end", geometry.pad_end, geometry.pad_begin, dims);
    print_spatial(text, "dilation", geometry.dilation, ones, dims);
    print_spatial(text, "groups", &geometry.groups, ones, 1);
    bool is_channels_last =
        x->strides[CG_CHANNEL_DIM] == 1 || normal->tensors[slots.y].strides[CG_CHANNEL_DIM] == 1;
    if (is_channels_last) cg_text_add(text, " layout=nhwc");
    if (normal->operation != CLGEMM_CONV_FORWARD)
        cg_text_format(text, " pass=%s", cg_name_of(passes, (int)normal->operation));
    int layout = is_channels_last ? CHANNELS_LAST : CHANNELS_SECOND;
    complete_tensors(implied, layout, layout);
}
