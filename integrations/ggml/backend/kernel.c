#include "backend/kernel.h"

#include "backend/sources.h"
#include "ggml-impl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PER_LANE = 4,           // elements of a row, where rows are plenty
    FEW_ELEMENTS = 1 << 16, // up to which each has a work-item
    MOST_GROUPS = 4096,     // along each dimension; kernels loop over the rest
    CPU_GROUPS_PER_UNIT = 4,
    CPU_ELEMENTS_PER_GROUP = 4096 // fewer do not repay waking a thread
};

struct CompiledKernel {
    cl_kernel kernel;
    size_t most_lanes;
};

static const char *type_name(const View *view) {
    return view->exists ? ggml_type_name(view->type) : "none";
}

bool kernels_can_address(const Tensor *tensor) {
    return !tensor || (has_whole_strides(tensor) && ggml_nelements(tensor) <= INT32_MAX);
}

Program program_of(const Launch *launch) {
    Program program = {launch->kernel, launch->variant, {0}};
    for (int i = 0; i < MOST_TENSORS; i++) program.types[i] = type_name(&launch->tensors[i]);
    return program;
}

static const char *source_of(const char *name) {
    for (const Source *file = kernel_sources; file->name; file++)
        if (strcmp(file->name, name) == 0) return file->text;
    GGML_ABORT("there is no kernel file %s", name);
}

static void write_macros(const Device *device, const Program *program, char *text,
                         size_t capacity) {
    const char *const *tensors = program->kernel->tensors;
    int length = snprintf(text, capacity, "#define SERIAL %d\n#define VARIANT (%s)\n",
                          device->is_cpu, program->variant ? program->variant : "0");
    for (int i = 0; i < MOST_TENSORS && tensors[i]; i++)
        length += snprintf(text + length, capacity - (size_t)length, "#define %s_type %s\n",
                           tensors[i], program->types[i]);
}

static void log_build(const Device *device, cl_program program, const char *name) {
    size_t length = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = calloc(length + 1, 1);
    if (log) clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, length, log, NULL);
    GGML_LOG_ERROR("%s: the kernel %s did not compile:\n%s\n", device->name, name, log ? log : "");
    free(log);
}

static cl_kernel build(const Device *device, const Program *program, cl_int *code) {
    const char *name = program->kernel->name;
    char macros[1024];
    write_macros(device, program, macros, sizeof macros);
    const char *parts[] = {macros, source_of("arguments"), source_of("tensor"), source_of(name)};
    cl_program built =
        clCreateProgramWithSource(device->context, sizeof parts / sizeof *parts, parts, NULL, code);
    if (*code) return NULL;
    *code = clBuildProgram(built, 1, &device->id, "-w", NULL, NULL);
    if (*code) log_build(device, built, name);
    cl_kernel kernel = *code ? NULL : clCreateKernel(built, name, code);
    clReleaseProgram(built);
    return kernel;
}

CompiledKernel *kernel_compile(const Device *device, const Program *program) {
    CompiledKernel *compiled = calloc(1, sizeof *compiled);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (compiled) compiled->kernel = build(device, program, &code);
    if (compiled && !code)
        code = clGetKernelWorkGroupInfo(compiled->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                        sizeof compiled->most_lanes, &compiled->most_lanes, NULL);
    if (device_succeeded(device, code, "compiling a kernel")) return compiled;
    kernel_destroy(compiled);
    return NULL;
}

void kernel_destroy(void *compiled) {
    CompiledKernel *kernel = compiled;
    if (kernel && kernel->kernel) clReleaseKernel(kernel->kernel);
    free(kernel);
}

static Layout layout_of(const View *view) {
    if (!view->exists) return (Layout){.size0 = 1, .size1 = 1, .size2 = 1, .size3 = 1};
    return (Layout){
        .offset = view->at.offset,
        .step = view->ne[0] == 1 ? 0 : view->nb[0] / ggml_type_size(view->type),
        .stride1 = view->nb[1],
        .stride2 = view->nb[2],
        .stride3 = view->nb[3],
        .size0 = (uint32_t)view->ne[0],
        .size1 = (uint32_t)view->ne[1],
        .size2 = (uint32_t)view->ne[2],
        .size3 = (uint32_t)view->ne[3],
    };
}

static cl_int set_arguments(cl_kernel kernel, const Launch *launch, cl_mem scratch) {
    cl_int code = CL_SUCCESS;
    cl_uint next = 0;
    for (int i = 0; i < MOST_TENSORS && launch->kernel->tensors[i] && !code; i++) {
        // Some drivers refuse NULL, so a tensor that does not exist gets the first one's buffer.
        const View *view = &launch->tensors[i], *bound = view->exists ? view : launch->tensors;
        cl_mem memory = bound->at.memory ? bound->at.memory : scratch;
        Layout layout = layout_of(view);
        code = clSetKernelArg(kernel, next++, sizeof(cl_mem), &memory);
        if (!code) code = clSetKernelArg(kernel, next++, sizeof layout, &layout);
    }
    size_t bytes = launch->kernel->settings_bytes;
    return code || !bytes ? code : clSetKernelArg(kernel, next, bytes, &launch->settings);
}

typedef struct {
    size_t local[2], global[2]; // along a row, and across rows
} Grid;

static size_t divide_up(size_t count, size_t share) { return (count + share - 1) / share; }

static Grid cpu_grid(const Device *device, const Launch *launch) {
    size_t rows = (size_t)launch->rows;
    size_t groups = divide_up(rows * (size_t)launch->columns, CPU_ELEMENTS_PER_GROUP);
    return (Grid){{1, 1}, {1, MIN(MIN(groups, rows), (size_t)device->units * CPU_GROUPS_PER_UNIT)}};
}

// Adjacent work-items take adjacent elements. Short rows share a group, so that it stays full.
static Grid gpu_grid(const Launch *launch, size_t most_lanes) {
    size_t columns = (size_t)launch->columns, rows = (size_t)launch->rows;
    size_t wanted = columns * rows <= FEW_ELEMENTS ? columns : divide_up(columns, PER_LANE),
           lanes = 1;
    while (lanes < wanted && 2 * lanes <= most_lanes) lanes *= 2;
    if (launch->kernel->has_group_per_row)
        return (Grid){{lanes, 1}, {lanes, MIN(rows, MOST_GROUPS)}};
    // Some devices allow no more than this along their second dimension.
    enum { MOST_HEIGHT = 64 };
    size_t height = MIN(most_lanes / lanes, MOST_HEIGHT);
    return (Grid){{lanes, height},
                  {MIN(divide_up(wanted, lanes), MOST_GROUPS) * lanes,
                   MIN(divide_up(rows, height), MOST_GROUPS) * height}};
}

bool kernel_enqueue(const Device *device, const CompiledKernel *compiled, const Launch *launch,
                    cl_mem scratch) {
    Grid grid = device->is_cpu ? cpu_grid(device, launch)
                               : gpu_grid(launch, MIN(compiled->most_lanes, MOST_LANES));
    cl_int code = set_arguments(compiled->kernel, launch, scratch);
    if (!code)
        code = clEnqueueNDRangeKernel(device->queue, compiled->kernel, 2, NULL, grid.global,
                                      grid.local, 0, NULL, NULL);
    return device_succeeded(device, code, "launching a kernel");
}
