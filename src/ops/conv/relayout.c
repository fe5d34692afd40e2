// A convolution on channels-last (NHWC) copies of its NCHW images. A filter's taps shift an image
// by single pixels, so only vectors along its channels can be aligned. A kernel makes such a copy
// by itself with channels=last, but only of one image, not for groups or for wgrad, and not with
// zeros=sums. Nor can the phases of a stride that share a launch pack their filter.
//
// The copies also take the 16-bit type in which tensor cores will multiply. So an image of either
// layout is converted once, and not again for each tap and each tile.
#include "ops/conv/conv.h"
#include "ops/conv/nests.h"
#include "ops/gemm/gemm.h"
#include "ops/lower.h"
#include "ops/nest.h"

#include <string.h>

// A copy pads each pixel's channels, which may make it at most this much larger.
enum { MOST_GROWTH = 4, MOST_PADDING_BYTES = 16 << 20 };

static bool has_phases(const clgemm_problem *normal) {
    return normal->operation == CLGEMM_CONV_DATA && cg_dgrad_phase_count(normal, false) > 1;
}

// B is an image in wgrad. Elsewhere it is the filter, which a product can usually pack by itself.
static int last_copied(const clgemm_problem *normal) {
    return normal->operation == CLGEMM_CONV_WEIGHTS || has_phases(normal) ? CLGEMM_B : CLGEMM_A;
}

// The dimension that a copy puts last; the other of the first two counts the images. Dgrad adds up
// along the filter's outputs, so those are its channels.
static int channel_dim(const clgemm_problem *normal, int input) {
    return normal->operation == CLGEMM_CONV_DATA && input == CLGEMM_B ? 0 : CG_CHANNEL_DIM;
}

static bool is_fp8(clgemm_type type) { return type == CLGEMM_E4M3 || type == CLGEMM_E5M2; }

static bool may_become(const clgemm_problem *normal, int input, clgemm_type type) {
    clgemm_type stored = normal->tensors[input].type;
    unsigned permission = type == CLGEMM_F16 ? CLGEMM_MATH_F16 : CLGEMM_MATH_BF16;
    if (normal->tensors[cg_zero_of(input)].type || normal->tensors[cg_sums_of(input)].type)
        return false;
    if (stored != CLGEMM_F32) return stored == type || is_fp8(stored);
    return normal->math & permission && !normal->tensors[cg_scale_of(input)].type;
}

// Tensor cores take fp8 only with k adjacent, which wgrad's images do not have.
static clgemm_type type_of_copy(const clgemm_problem *normal, int input) {
    static const clgemm_type narrow[] = {CLGEMM_F16, CLGEMM_BF16};
    clgemm_type stored = normal->tensors[input].type;
    if ((is_fp8(stored) && normal->operation != CLGEMM_CONV_WEIGHTS) ||
        cg_needs_more_than_f32(normal))
        return stored;
    for (int i = 0; i < CG_COUNT(narrow); i++)
        if (may_become(normal, CLGEMM_A, narrow[i]) && may_become(normal, CLGEMM_B, narrow[i]))
            return narrow[i];
    return stored;
}

// An image as a matrix of pixels by channels.
typedef struct {
    int64_t pixels, pixel_stride;
} pixel_line;

// It has no pixels unless they are evenly spaced, and in order.
static pixel_line line_of(const cg_tensor *image) {
    pixel_line line = {1, 0};
    for (int dim = image->rank - 1; dim >= CG_SPATIAL_DIM; dim--) {
        if (image->sizes[dim] == 1) continue;
        if (line.pixels == 1) line.pixel_stride = image->strides[dim];
        if (image->strides[dim] != cg_product(line.pixels, line.pixel_stride))
            return (pixel_line){0};
        line.pixels = cg_product(line.pixels, image->sizes[dim]);
    }
    return line;
}

static cg_tensor copy_of(const clgemm_problem *normal, int input) {
    cg_tensor copy = normal->tensors[input];
    copy.type = type_of_copy(normal, input);
    int last = channel_dim(normal, input);
    int64_t stride = cg_packed_pitch(copy.type, copy.sizes[last]);
    copy.alignment = CG_DEFAULT_ALIGNMENT;
    copy.strides[last] = 1;
    for (int dim = copy.rank - 1; dim >= 0; dim--) {
        if (dim == last) continue;
        copy.strides[dim] = stride;
        stride = cg_product(stride, copy.sizes[dim]);
    }
    return copy;
}

static int64_t bytes_of_copy(const cg_tensor *copy) {
    return cg_bytes_of(copy->type, cg_max(cg_product(copy->strides[0], copy->sizes[0]),
                                          cg_product(copy->strides[1], copy->sizes[1])));
}

static bool converts(const clgemm_problem *normal, int input) {
    return type_of_copy(normal, input) != normal->tensors[input].type;
}

static bool can_copy(const clgemm_problem *normal, int input) {
    const cg_tensor *image = &normal->tensors[input];
    const cg_tensor copy = copy_of(normal, input);
    pixel_line line = line_of(image);
    int64_t bytes = cg_bytes_of(copy.type, cg_tensor_extent(image));
    return bytes > 0 && line.pixels > 1 && line.pixels <= CG_MAX_SIZE &&
           (line.pixel_stride == 1 || converts(normal, input)) &&
           image->sizes[channel_dim(normal, input)] > 1 && clgemm_type_bits(image->type) >= 8 &&
           bytes_of_copy(&copy) <=
               cg_min(cg_product(bytes, MOST_GROWTH), cg_sum(bytes, MOST_PADDING_BYTES));
}

static bool has_integer_zero_point(const clgemm_problem *normal) {
    return normal->tensors[CLGEMM_A_ZERO].type &&
           cg_type(normal->tensors[CLGEMM_B].type)->is_integer;
}

bool cg_conv_can_relayout(const clgemm_problem *normal) {
    bool is_depthwise = normal->tensors[cg_conv_slots_of(normal).w].sizes[CG_CHANNEL_DIM] == 1;
    if (is_depthwise || cg_tensor_extent(&normal->tensors[CLGEMM_D]) == 0) return false;
    return (normal->operation == CLGEMM_CONV_WEIGHTS || cg_geometry_of(normal).groups > 1 ||
            converts(normal, CLGEMM_A) || has_phases(normal) || has_integer_zero_point(normal)) &&
           can_copy(normal, CLGEMM_A);
}

static void set_matrices(cg_tensor *tensor, clgemm_type type, const int64_t *sizes) {
    enum { RANK = 3 };
    tensor->type = type;
    tensor->rank = RANK;
    memcpy(tensor->sizes, sizes, RANK * sizeof *sizes);
    cg_tensor_make_dense(tensor, NULL);
}

// Each image is a matrix of pixels by channels, and its copy is that matrix packed as a GEMM's A.
static clgemm_status lower_copy(const clgemm_problem *normal, int input, int temporary,
                                cg_task_list *tasks) {
    const cg_tensor *image = &normal->tensors[input];
    clgemm_type type = type_of_copy(normal, input);
    int last = channel_dim(normal, input);
    int first = CG_CHANNEL_DIM - last;
    int64_t images = image->sizes[first];
    int64_t channels = image->sizes[last];
    int64_t pixels = line_of(image).pixels;
    clgemm_problem gemm;
    cg_problem_init(&gemm, CLGEMM_GEMM);
    cg_tensor *a = &gemm.tensors[CLGEMM_A];
    set_matrices(a, image->type, (int64_t[]){images, pixels, channels});
    set_matrices(&gemm.tensors[CLGEMM_B], image->type, (int64_t[]){1, channels, 1});
    set_matrices(&gemm.tensors[CLGEMM_D], type, (int64_t[]){images, pixels, 1});
    a->alignment = image->alignment;
    a->strides[0] = image->strides[first];
    a->strides[1] = line_of(image).pixel_stride;
    a->strides[2] = image->strides[last];
    const cg_location ends[] = {{CLGEMM_A, input, 0}, {CLGEMM_D, temporary, 0}};
    const cg_subproblem part = {&gemm, cg_gemm_convert_a, ends, CG_COUNT(ends),
                                .has_own_scalars = true};
    return cg_lower_subproblem(&part, tasks);
}

clgemm_status cg_conv_lower_relaid(const clgemm_problem *normal, cg_task_list *tasks) {
    clgemm_problem problem = *normal;
    cg_location copies[CLGEMM_B + 1];
    int count = 0;
    for (int input = CLGEMM_A; input <= last_copied(normal); input++) {
        if (!can_copy(normal, input)) continue;
        const cg_tensor copy = problem.tensors[input] = copy_of(normal, input);
        int temporary = 0;
        CG_TRY(cg_add_temporary(tasks, "an image in NHWC", bytes_of_copy(&copy), &temporary));
        CG_TRY(lower_copy(normal, input, temporary, tasks));
        copies[count++] = (cg_location){input, temporary, 0};
    }
    tasks->is_relaid = true;
    const cg_subproblem part = {&problem, NULL, copies, count, .has_own_scalars = false};
    return cg_lower_subproblem(&part, tasks);
}
