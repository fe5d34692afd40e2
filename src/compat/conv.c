// Convgemm: a forward convolution of dense NCHW tensors.
#include "routines.h"
#include "sessions.h"
#include "status.h"

enum { AXES = 2, RANK = 4, TENSORS = 3 };

// clgemm correlates and has no negative strides, so a true convolution reverses a copy of the
// filters first. Elements move as 16-bit words, which lets one kernel serve every type.
static const char *const flip_source =
    "kernel void flip(global const ushort *from, global ushort *to,\n"
    "                 ulong offset, ulong taps, ulong words) {\n"
    "    ulong at = get_global_id(0), tap = at % taps;\n"
    "    ulong mirrored = offset + at - tap + (taps - 1 - tap);\n"
    "    for (ulong i = 0; i < words; i++) to[at * words + i] = from[mirrored * words + i];\n"
    "}\n";

typedef struct {
    clgemm_type type;
    cb_array arrays[TENSORS]; // image, filters and result, which CLBlast calls A, B and C
    size_t sizes[TENSORS][RANK];
    int64_t strides[AXES], dilations[AXES], pad_begin[AXES], pad_end[AXES];
} convolution;

static size_t element_count(const size_t *sizes) {
    size_t count = 1;
    for (int d = 0; d < RANK; d++) count = cb_multiply_add(count, sizes[d], 0);
    return count;
}

static int read_axis(const cb_axis *axis, int d, convolution *conv) {
    if (!axis->size || !axis->filter || !axis->stride || !axis->dilation)
        return CB_INVALID_DIMENSION;
    size_t padded = cb_multiply_add(2, axis->pad, axis->size);
    size_t reach = cb_multiply_add(axis->filter - 1, axis->dilation, 1);
    if (padded == SIZE_MAX || reach == SIZE_MAX) return CB_INVALID_DIMENSION;
    // Where the filter does not fit, CLBlast gives one output as if there were more padding.
    size_t overhang = reach > padded ? reach - padded : 0;
    conv->sizes[CB_A][2 + d] = axis->size;
    conv->sizes[CB_B][2 + d] = axis->filter;
    conv->sizes[CB_C][2 + d] = (padded + overhang - reach) / axis->stride + 1;
    conv->strides[d] = cb_signed(axis->stride);
    conv->dilations[d] = cb_signed(axis->dilation);
    conv->pad_begin[d] = cb_signed(axis->pad);
    conv->pad_end[d] = cb_signed(axis->pad + overhang);
    return CL_SUCCESS;
}

static int read_convolution(const cb_conv_args *args, convolution *conv) {
    if (args->mode != CB_CROSS_CORRELATION && args->mode != CB_CONVOLUTION) return CL_INVALID_VALUE;
    if (args->batch == 0) return CB_INVALID_BATCH_COUNT;
    *conv = (convolution){.type = args->type,
                          .arrays = {args->image, args->filter, args->result},
                          .sizes = {{args->batch, args->channels},
                                    {args->filters, args->channels},
                                    {args->batch, args->filters}}};
    for (int d = 0; d < AXES; d++) CB_TRY(read_axis(&args->axes[d], d, conv));
    static const cb_operand_name order[TENSORS] = {CB_B, CB_C, CB_A};
    for (int i = 0; args->filters && i < TENSORS; i++) {
        const cb_array *array = &conv->arrays[order[i]];
        CB_TRY(cb_check_buffer(order[i], array->buffer, args->type, array->offset,
                               element_count(conv->sizes[order[i]])));
    }
    return CL_SUCCESS;
}

static int correlate(const convolution *conv, clgemm_context *context, cl_command_queue queue,
                     cl_event after, cl_event *event) {
    static const clgemm_role roles[TENSORS] = {CLGEMM_A, CLGEMM_B, CLGEMM_D};
    clgemm_arg args[TENSORS];
    clgemm_problem *problem = NULL;
    clgemm_status status = clgemm_problem_create(CLGEMM_CONV_FORWARD, &problem);
    for (int i = 0; !status && i < TENSORS; i++) {
        int64_t sizes[RANK];
        for (int d = 0; d < RANK; d++) sizes[d] = cb_signed(conv->sizes[i][d]);
        status = clgemm_problem_set_tensor(problem, roles[i], conv->type, RANK, sizes, NULL);
        args[i] = clgemm_arg_buffer(roles[i], conv->arrays[i].buffer,
                                    conv->arrays[i].offset * cb_element_bytes(conv->type));
    }
    if (!status)
        status = clgemm_problem_set_convolution(problem, AXES, conv->strides, conv->dilations,
                                                conv->pad_begin, conv->pad_end, 1);
    if (!status)
        status = clgemm_run(context, queue, problem, args, TENSORS, after != NULL, &after, event);
    int code = cb_translate(status, conv->type);
    clgemm_problem_destroy(problem);
    return code;
}

static cl_int build_flip(cb_session *session) {
    const char *source = flip_source;
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(session->cl, 1, &source, NULL, &code);
    CB_TRY(code);
    code = clBuildProgram(program, 1, &session->device, "", NULL, NULL);
    if (code == CL_SUCCESS) session->flip = clCreateKernel(program, "flip", &code);
    clReleaseProgram(program);
    return code;
}

// Needs the session's flip_lock, since a kernel holds one set of arguments.
static cl_int enqueue_flip(const convolution *conv, cb_session *session, cl_command_queue queue,
                           cl_mem flipped, cl_event *event) {
    if (!session->flip) CB_TRY(build_flip(session));
    const cb_array *filters = &conv->arrays[CB_B];
    const size_t *sizes = conv->sizes[CB_B];
    const cl_ulong numbers[] = {filters->offset, sizes[2] * sizes[3],
                                cb_element_bytes(conv->type) / sizeof(cl_ushort)};
    CB_TRY(clSetKernelArg(session->flip, 0, sizeof(cl_mem), &filters->buffer));
    CB_TRY(clSetKernelArg(session->flip, 1, sizeof(cl_mem), &flipped));
    for (cl_uint i = 0; i < sizeof numbers / sizeof *numbers; i++)
        CB_TRY(clSetKernelArg(session->flip, 2 + i, sizeof *numbers, &numbers[i]));
    size_t count = element_count(sizes);
    return clEnqueueNDRangeKernel(queue, session->flip, 1, NULL, &count, NULL, 0, NULL, event);
}

static int convolve(convolution *conv, cb_session *session, cl_command_queue queue,
                    cl_event *event) {
    size_t bytes = element_count(conv->sizes[CB_B]) * cb_element_bytes(conv->type);
    cl_device_type kind = 0;
    cl_int code = clGetDeviceInfo(session->device, CL_DEVICE_TYPE, sizeof kind, &kind, NULL);
    CB_TRY(code);
    // PoCL otherwise allocates at first use, and aborts if it cannot.
    cl_mem_flags at_once = kind & CL_DEVICE_TYPE_CPU ? CL_MEM_ALLOC_HOST_PTR : 0;
    cl_mem flipped = clCreateBuffer(session->cl, CL_MEM_READ_WRITE | at_once, bytes, NULL, &code);
    CB_TRY(code);
    cl_event ready = NULL;
    cg_lock(&session->flip_lock);
    code = enqueue_flip(conv, session, queue, flipped, &ready);
    cg_unlock(&session->flip_lock);
    if (code == CL_SUCCESS) {
        conv->arrays[CB_B] = (cb_array){.buffer = flipped};
        code = correlate(conv, session->context, queue, ready, event);
        clReleaseEvent(ready);
    }
    clReleaseMemObject(flipped); // OpenCL keeps it until the work is done
    return code;
}

int cb_conv(cb_conv_args args, cl_command_queue *queue, cl_event *event) {
    convolution conv;
    CB_TRY(read_convolution(&args, &conv));
    cb_session *session = NULL;
    CB_TRY(cb_session_acquire(queue, &session));
    bool flips = args.mode == CB_CONVOLUTION && element_count(conv.sizes[CB_B]) != 0 &&
                 (args.axes[0].filter > 1 || args.axes[1].filter > 1);
    int code = flips ? convolve(&conv, session, *queue, event)
                     : correlate(&conv, session->context, *queue, NULL, event);
    cb_session_release(session);
    return code;
}
