// PyTorch's conv: images are (N, C, spatial...), and filters (O, I / groups, spatial...).
#include "run/shapes.h"

#include "common/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_BYTES = 64 };

// As in PyTorch, a single image may come without its batch dimension.
static bool is_unbatched(const run_request *request) {
    return request->operation != CLGEMM_CONV_WEIGHTS &&
           request->operands[CLGEMM_A].array.shape.rank + 1 ==
               request->operands[CLGEMM_B].array.shape.rank;
}

// 1 where the word is no count, which the library then reports.
static int64_t groups_of(const run_request *request) {
    char value[VALUE_BYTES] = "1";
    tool_find_value(cg_text_string(&request->words), "groups", value, sizeof value);
    int64_t groups = strtoll(value, NULL, 10);
    return groups >= 1 && groups <= INT32_MAX ? groups : 1;
}

static tool_status check_channels(const run_request *request) {
    int64_t channels = request->operands[CLGEMM_A].shape.sizes[1];
    int64_t each = request->operands[CLGEMM_B].shape.sizes[1];
    int64_t groups = groups_of(request);
    if (channels % groups == 0 && channels / groups == each) return TOOL_OK;
    tool_set_error("x has %" PRId64 " channels, but w takes %" PRId64 " with groups=%" PRId64,
                   channels, each * groups, groups);
    if (each && channels % each == 0)
        return TOOL_FAIL("%s; groups=%" PRId64 " would fit", tool_error(), channels / each);
    return TOOL_FAIL("%s; x is (N, C, spatial...) whatever the layout", tool_error());
}

// The library takes the count of dimensions from size=, so one value is repeated for each.
static void repeat_size(const run_request *request, int dims, cg_text *text) {
    char value[VALUE_BYTES];
    if (!tool_find_value(cg_text_string(&request->words), "size", value, sizeof value) ||
        strpbrk(value, "xX"))
        return;
    for (int d = 0; d < dims; d++) cg_text_format(text, "%s%s", d ? "x" : " size=", value);
}

static tool_status shape_conv(run_request *request, cg_text *text) {
    tool_shape *a = &request->operands[CLGEMM_A].shape;
    const tool_shape *b = &request->operands[CLGEMM_B].shape;
    if (is_unbatched(request)) run_insert_dimension(a, 0);
    int dims = a->rank - 2;
    if (a->rank != b->rank || dims < 1 || dims > 3)
        return TOOL_FAIL("%s and %s must both have 3, 4 or 5 dimensions",
                         request->operands[CLGEMM_A].name, request->operands[CLGEMM_B].name);
    if (b->sizes[1] > INT32_MAX) return TOOL_FAIL("there are too many channels");
    if (request->operation == CLGEMM_CONV_FORWARD) TOOL_TRY(check_channels(request));
    bool has_x = request->operation != CLGEMM_CONV_DATA;
    bool has_w = request->operation != CLGEMM_CONV_WEIGHTS;
    cg_text_format(text, "conv batch=%" PRId64 " in=%" PRId64 " out=%" PRId64, a->sizes[0],
                   has_x ? a->sizes[1] : b->sizes[1] * groups_of(request), b->sizes[!has_w]);
    if (has_x) run_add_sizes(text, "size", a->sizes + 2, dims);
    if (has_w) run_add_sizes(text, "filter", b->sizes + 2, dims);
    cg_text_format(text, "%s", cg_text_string(&request->words));
    repeat_size(request, dims, text);
    return TOOL_OK;
}

static tool_shape saved_shape(const run_request *request, const tool_model *model, int slot) {
    tool_shape shape = run_shape_of(model, slot);
    if (slot != CLGEMM_D) return (tool_shape){.rank = 1, .sizes = {shape.sizes[1]}};
    if (is_unbatched(request)) run_remove_dimension(&shape, 0);
    return shape;
}

static const char tiny[] = "in=1 out=1 size=1 filter=1";

const run_operation run_conv_forward = {
    "conv",
    tiny,
    {"x", "w", "c", "y"},
    "conv x=X.npy w=W.npy -o Y.npy (dy= needs pass=data or pass=weights)",
    shape_conv,
    saved_shape};
const run_operation run_conv_data = {"conv",
                                     tiny,
                                     {"dy", "w", "c", "dx"},
                                     "conv pass=data dy=DY.npy w=W.npy size=56x56 -o DX.npy",
                                     shape_conv,
                                     saved_shape};
const run_operation run_conv_weights = {"conv",
                                        tiny,
                                        {"x", "dy", "c", "dw"},
                                        "conv pass=weights x=X.npy dy=DY.npy filter=3x3 -o DW.npy",
                                        shape_conv,
                                        saved_shape};
