// A convolution on channels-last (NHWC) copies of its NCHW images. A filter's taps shift an image
// by single pixels, so only vectors along its channels can be aligned. A kernel makes such a copy
// by itself with channels=last, but only of one image, and not for groups or for wgrad.
#include "ops/conv/conv.h"
#include "ops/gemm/gemm.h"
#include "ops/lower.h"

#include <string.h>

// A copy pads each pixel's channels, which may make it at most this much larger.
enum { MOST_GROWTH = 4, MOST_PADDING_BYTES = 16 << 20 };

// The filter is B, except in wgrad.
static int last_image(const clgemm_problem *normal) {
    return normal->operation == CLGEMM_CONV_WEIGHTS ? CLGEMM_B : CLGEMM_A;
}

// The pixels in a channel, if they are adjacent and in order; otherwise 0.
static int64_t pixels_in_plane(const cg_tensor *image) {
    int64_t pixels = 1;
    for (int dim = image->rank - 1; dim >= CG_SPATIAL_DIM; dim--) {
        if (image->sizes[dim] > 1 && image->strides[dim] != pixels) return 0;
        pixels = cg_product(pixels, image->sizes[dim]);
    }
    return pixels;
}

static cg_tensor copy_of(const cg_tensor *image) {
    cg_tensor copy = *image;
    int64_t stride = cg_packed_pitch(image->type, image->sizes[CG_CHANNEL_DIM]);
    copy.alignment = CG_DEFAULT_ALIGNMENT;
    copy.strides[CG_CHANNEL_DIM] = 1;
    for (int dim = image->rank - 1; dim >= 0; dim--) {
        if (dim == CG_CHANNEL_DIM) continue;
        copy.strides[dim] = stride;
        stride = cg_product(stride, image->sizes[dim]);
    }
    return copy;
}

static int64_t bytes_of_copy(const cg_tensor *image) {
    return cg_bytes_of(image->type, cg_product(copy_of(image).strides[0], image->sizes[0]));
}

static bool can_copy(const cg_tensor *image) {
    int64_t pixels = pixels_in_plane(image);
    int64_t bytes = cg_tensor_bytes(image);
    return bytes > 0 && pixels > 1 && pixels <= CG_MAX_SIZE && image->sizes[CG_CHANNEL_DIM] > 1 &&
           clgemm_type_bits(image->type) >= 8 &&
           bytes_of_copy(image) <=
               cg_min(cg_product(bytes, MOST_GROWTH), cg_sum(bytes, MOST_PADDING_BYTES));
}

bool cg_conv_can_relayout(const clgemm_problem *normal) {
    bool is_depthwise = normal->tensors[cg_conv_slots_of(normal).w].sizes[CG_CHANNEL_DIM] == 1;
    if (is_depthwise || cg_tensor_extent(&normal->tensors[CLGEMM_D]) == 0) return false;
    return (normal->operation == CLGEMM_CONV_WEIGHTS || cg_geometry_of(normal).groups > 1) &&
           can_copy(&normal->tensors[CLGEMM_A]);
}

static void set_matrices(cg_tensor *tensor, clgemm_type type, const int64_t *sizes) {
    enum { RANK = 3 };
    tensor->type = type;
    tensor->rank = RANK;
    memcpy(tensor->sizes, sizes, RANK * sizeof *sizes);
    cg_tensor_make_dense(tensor, NULL);
}

// Each image is a matrix of pixels by channels, and its copy is that matrix packed as a GEMM's A.
static clgemm_status lower_copy(const cg_tensor *image, int role, int temporary,
                                cg_task_list *tasks) {
    int64_t images = image->sizes[0];
    int64_t channels = image->sizes[CG_CHANNEL_DIM];
    int64_t pixels = pixels_in_plane(image);
    clgemm_problem gemm;
    cg_problem_init(&gemm, CLGEMM_GEMM);
    cg_tensor *a = &gemm.tensors[CLGEMM_A];
    set_matrices(a, image->type, (int64_t[]){images, pixels, channels});
    set_matrices(&gemm.tensors[CLGEMM_B], image->type, (int64_t[]){1, channels, 1});
    set_matrices(&gemm.tensors[CLGEMM_D], image->type, (int64_t[]){images, pixels, 1});
    a->alignment = image->alignment;
    a->strides[0] = image->strides[0];
    a->strides[1] = 1;
    a->strides[2] = image->strides[CG_CHANNEL_DIM];
    const cg_location ends[] = {{CLGEMM_A, role, 0}, {CLGEMM_D, temporary, 0}};
    const cg_subproblem part = {&gemm, cg_gemm_pack_a, ends, CG_COUNT(ends),
                                .has_own_scalars = true};
    return cg_lower_subproblem(&part, tasks);
}

clgemm_status cg_conv_lower_relaid(const clgemm_problem *normal, cg_task_list *tasks) {
    clgemm_problem problem = *normal;
    cg_location copies[CLGEMM_B + 1];
    int count = 0;
    for (int input = CLGEMM_A; input <= last_image(normal); input++) {
        const cg_tensor *image = &normal->tensors[input];
        if (!can_copy(image)) continue;
        int temporary = 0;
        CG_TRY(cg_add_temporary(tasks, "an image in NHWC", bytes_of_copy(image), &temporary));
        CG_TRY(lower_copy(image, input, temporary, tasks));
        problem.tensors[input] = copy_of(image);
        copies[count++] = (cg_location){input, temporary, 0};
    }
    tasks->is_relaid = true;
    const cg_subproblem part = {&problem, NULL, copies, count, .has_own_scalars = false};
    return cg_lower_subproblem(&part, tasks);
}
