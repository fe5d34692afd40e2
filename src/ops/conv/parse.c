// The words that belong to a convolution.
#include "ops/settings.h"

enum layout { CHANNELS_SECOND, CHANNELS_LAST, OUTPUTS_LAST };

static const char *const words_of_conv[] = {
    "batch",   "in",       "out",    "size",   "filter",        "stride", "pad",
    "pad_end", "dilation", "groups", "layout", "filter_layout", "pass",   NULL};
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
    int order[2 + CG_MAX_SPATIAL];
    int count = 0;
    tensor->rank = 2 + dims;
    if (layout != OUTPUTS_LAST) order[count++] = 0;
    if (layout == CHANNELS_SECOND) order[count++] = 1;
    for (int d = 0; d < dims; d++) order[count++] = 2 + d;
    if (layout != CHANNELS_SECOND) order[count++] = 1;
    if (layout == OUTPUTS_LAST) order[count] = 0;
    cg_tensor_make_dense(tensor, order);
}

clgemm_status cg_parse_conv(cg_span words, cg_settings *settings, clgemm_problem *problem) {
    CG_TRY(cg_settings_read(words, words_of_conv, settings));
    static const char *const required[] = {"in", "out", "size", "filter"};
    for (int i = 0; i < CG_COUNT(required); i++) CG_TRY(cg_setting_required(settings, required[i]));
    int pass = CLGEMM_CONV_FORWARD;
    CG_TRY(cg_setting_name(settings, "pass", cg_pass_names, &pass));
    problem->operation = (clgemm_operation)pass;
    cg_conv_slots slots = cg_conv_slots_of(problem->operation);
    cg_tensor *x = &problem->tensors[slots.x];
    cg_tensor *w = &problem->tensors[slots.w];
    cg_tensor *y = &problem->tensors[slots.y];

    int dims = 0;
    x->sizes[0] = 1;
    CG_TRY(cg_setting_size(settings, "batch", &x->sizes[0]));
    CG_TRY(cg_setting_size(settings, "in", &x->sizes[1]));
    CG_TRY(cg_setting_size(settings, "out", &w->sizes[0]));
    CG_TRY(cg_setting_sizes(settings, "size", CG_MAX_SPATIAL, &x->sizes[2], &dims));
    CG_TRY(read_spatial(settings, "filter", dims, &w->sizes[2]));
    CG_TRY(read_geometry(settings, dims, problem));
    w->sizes[1] = x->sizes[1] / problem->geometry.groups;
    y->sizes[0] = x->sizes[0];
    y->sizes[1] = w->sizes[0];
    for (int d = 0; d < dims; d++)
        y->sizes[2 + d] =
            cg_conv_output_size(&problem->geometry, d, x->sizes[2 + d], w->sizes[2 + d]);

    int layout = CHANNELS_SECOND;
    CG_TRY(cg_setting_name(settings, "layout", layouts, &layout));
    lay_out(x, dims, layout);
    lay_out(y, dims, layout);
    CG_TRY(cg_setting_name(settings, "filter_layout", filter_layouts, &layout));
    lay_out(w, dims, layout);
    return CLGEMM_SUCCESS;
}
