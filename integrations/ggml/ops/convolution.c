// Convolutions. With their dimensions reversed, ggml's tensors are in clgemm's order.
#include "ops/walk.h"

static const Kernel IM2COL = {"im2col", {"out", "in"}, sizeof(Window), false};

enum { CHANNELS_3D = 9, OUTPUTS_3D = 11, IM2COL_IS_2D = 6 }; // places among the parameters

static int dims_of(const Tensor *node) {
    if (node->op == GGML_OP_CONV_TRANSPOSE_1D) return 1;
    return node->op == GGML_OP_CONV_3D ? 3 : 2;
}

static bool is_transposed(const Tensor *node) {
    return node->op == GGML_OP_CONV_TRANSPOSE_1D || node->op == GGML_OP_CONV_TRANSPOSE_2D;
}

// ggml rounds toward zero, and so may give an output to a filter that overhangs the padded input.
static bool filter_fits(const Tensor *node) {
    uint32_t dims = (uint32_t)dims_of(node);
    for (uint32_t i = 0; i < dims && !is_transposed(node); i++) {
        int64_t pad = ggml_get_op_params_i32(node, dims + i),
                dilation = ggml_get_op_params_i32(node, 2 * dims + i);
        if ((node->src[0]->ne[i] - 1) * dilation >= node->src[1]->ne[i] + 2 * pad) return false;
    }
    return true;
}

static bool can_convolve(const Tensor *node) {
    const Tensor *filter = node->src[0], *in = node->src[1];
    return is_float(filter->type) && is_float(in->type) && library_can_address(filter) &&
           library_can_address(in) && filter_fits(node) &&
           (dims_of(node) > 1 || (in->ne[3] == 1 && filter->ne[3] == 1));
}

// ggml has only four dimensions, so a volume's last one holds both its channels and its images.
static void add_volume(Product *product, int role, const Tensor *tensor, int64_t channels) {
    View view = view_of(tensor);
    Axis both = axis_of(&view, 3);
    add_operand(product, role, &view, 5,
                (Axis[]){{both.size / channels, both.stride * channels},
                         {channels, both.stride},
                         axis_of(&view, 2),
                         axis_of(&view, 1),
                         axis_of(&view, 0)});
}

static void add_tensors(Product *product, const Tensor *node) {
    if (node->op == GGML_OP_CONV_3D) {
        add_volume(product, CLGEMM_A, node->src[1], ggml_get_op_params_i32(node, CHANNELS_3D));
        add_volume(product, CLGEMM_B, node->src[0], ggml_get_op_params_i32(node, CHANNELS_3D));
        add_volume(product, CLGEMM_D, node, ggml_get_op_params_i32(node, OUTPUTS_3D));
        return;
    }
    View in = view_of(node->src[1]), filter = view_of(node->src[0]), out = view_of(node);
    add_view(product, CLGEMM_A, &in, dims_of(node) + 2);
    add_view(product, CLGEMM_B, &filter, dims_of(node) + 2);
    add_view(product, CLGEMM_D, &out, dims_of(node) + 2);
}

static void record_convolution(Walk *walk, const Tensor *node) {
    bool is_depthwise = node->op == GGML_OP_CONV_2D_DW;
    uint32_t dims = (uint32_t)dims_of(node);
    Product product = {
        .problem = {.operation = is_transposed(node) ? CLGEMM_CONV_DATA : CLGEMM_CONV_FORWARD,
                    .convolution = {.dims = dims, .groups = is_depthwise ? node->ne[2] : 1}}};
    Problem *problem = &product.problem;
    if (node->src[0]->type == GGML_TYPE_F16 && !is_depthwise) problem->math = CLGEMM_MATH_F16;
    // The parameters are the strides, pads and dilations, each from the innermost dimension on. A
    // transposed convolution in two dimensions has only one stride.
    bool has_all = node->op != GGML_OP_CONV_TRANSPOSE_2D;
    for (uint32_t i = 0; i < dims; i++) {
        uint32_t dim = dims - 1 - i;
        problem->convolution.strides[dim] = ggml_get_op_params_i32(node, has_all ? i : 0);
        problem->convolution.pads[dim] = has_all ? ggml_get_op_params_i32(node, dims + i) : 0;
        problem->convolution.dilations[dim] =
            has_all ? ggml_get_op_params_i32(node, 2 * dims + i) : 1;
    }
    add_tensors(&product, node);
    script_multiply(walk->script, &product);
}

static bool can_unfold(const Tensor *node) {
    return is_float(node->type) && is_float(node->src[1]->type) && fits_kernels(node);
}

// Sees a sequence as an image of one row.
static View with_height(View view, int dim) {
    for (int i = GGML_MAX_DIMS - 1; i > dim; i--) {
        view.ne[i] = view.ne[i - 1];
        view.nb[i] = view.nb[i - 1];
    }
    view.ne[dim] = 1;
    return view;
}

static void record_im2col(Walk *walk, const Tensor *node) {
    const int32_t *params = node->op_params;
    const int64_t *filter = node->src[0]->ne;
    View out = view_of(node), in = view_of(node->src[1]);
    Window window = {(int32_t)filter[0], (int32_t)filter[1], params[0], params[1],
                     params[2],          params[3],          params[4], params[5]};
    if (!params[IM2COL_IS_2D]) {
        out = with_height(out, 2);
        in = with_height(in, 1);
        window.filter_height = 1;
        window.pad_y = 0;
    }
    script_launch(
        walk->script,
        &(Launch){&IM2COL, NULL, {out, in}, out.ne[0], view_rows(&out), {.window = window}});
}

const Operation convolution_operation = {can_convolve, record_convolution};
const Operation im2col_operation = {can_unfold, record_im2col};
