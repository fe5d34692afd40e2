#include "runtime/cache/build.h"

#include "base/embedded.h"
#include "runtime/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cg_hash cg_program_key(const cg_device *device, const cg_step *step) {
    const char *const parts[] = {clgemm_version(),       device->facts.name,
                                 device->facts.driver,   device->facts.architecture,
                                 device->driver.options, step->options,
                                 step->source.data};
    cg_hash key = cg_hash_bytes(device->platform, &step->occupancy, sizeof step->occupancy);
    for (int i = 0; i < CG_COUNT(parts); i++) key = cg_hash_bytes(key, parts[i], strlen(parts[i]));
    return key;
}

static cl_int build_with(const cg_device *device, cl_program program, const cg_step *step,
                         const char *more) {
    enum { ROOM_FOR_MORE = 128 };
    char options[sizeof step->options + ROOM_FOR_MORE];
    snprintf(options, sizeof options, "%s %s %s", step->options, device->driver.options, more);
    return clBuildProgram(program, 1, &device->id, options, NULL, NULL);
}

static clgemm_status report_build_log(const cg_device *device, cl_program program, cl_int code) {
    size_t bytes = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log) clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    cg_error_set(code, "the kernel did not compile (%d): %s", (int)code, log ? log : "");
    free(log);
    return CLGEMM_BUILD_FAILED;
}

// Takes ownership of `made`, whose build returned `code`.
static clgemm_status keep_if_built(const cg_device *device, cl_program made, cl_int code,
                                   cl_program *program) {
    if (code == CL_SUCCESS) {
        *program = made;
        return CLGEMM_SUCCESS;
    }
    clgemm_status status = code == CL_OUT_OF_HOST_MEMORY ? cg_opencl(code, "to compile a kernel")
                                                         : report_build_log(device, made, code);
    clReleaseProgram(made);
    return status;
}

static clgemm_status from_source(const cg_device *device, const cg_step *step,
                                 cl_program *program) {
    static const char skipping[] = "-D_OPENCL_H_ -DSKIPS_OPENCL_HEADER"; // the first is its guard
    bool skips_header = device->driver.has_slow_header;
    cg_text source = {0};
    if (skips_header)
        cg_text_format(&source, "%s#line 1\n",
                       cg_embedded_text("cl/parts/target/pocl_builtins.cl"));
    cg_text_add(&source, step->source.data);
    clgemm_status status = cg_text_status(&source);
    const char *text = source.data;
    cl_int code = CL_SUCCESS;
    cl_program made = NULL;
    if (status == CLGEMM_SUCCESS)
        made = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    cg_text_free(&source);
    CG_TRY(status);
    CG_TRY(cg_opencl(code, "to create a program"));
    if (skips_header) code = build_with(device, made, step, skipping);
    // Another release of its compiler may keep more in the header than declarations.
    if (!skips_header || code == CL_BUILD_PROGRAM_FAILURE)
        code = build_with(device, made, step, "");
    return keep_if_built(device, made, code, program);
}

static clgemm_status from_binary(const cg_device *device, const cg_step *step,
                                 const cg_text *binary, cl_program *program) {
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int code = CL_SUCCESS;
    cl_program made = clCreateProgramWithBinary(device->context, 1, &device->id, &binary->length,
                                                &bytes, NULL, &code);
    CG_TRY(cg_opencl(code, "to create a program"));
    code = build_with(device, made, step, "");
    return keep_if_built(device, made, code, program);
}

// A program has a binary for each device of its context, though it was built for one.
static clgemm_status get_binary(const cg_device *device, cl_program program, cg_text *binary) {
    enum { MAX_DEVICES = 64 };
    cl_device_id devices[MAX_DEVICES] = {NULL};
    size_t sizes[MAX_DEVICES] = {0};
    size_t listed = 0;
    CG_TRY(cg_opencl(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL),
                     "to list a program's devices"));
    CG_TRY(
        cg_opencl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &listed),
                  "to size a binary"));
    size_t count = listed / sizeof *sizes; // PoCL lists every device, but only the one binary
    // Some drivers write every binary, even where the specification lets a NULL skip it.
    size_t total = 1;
    for (size_t i = 0; i < count; i++) total += sizes[i];
    unsigned char *all = malloc(total);
    if (!all) return CG_NO_MEMORY();
    unsigned char *places[MAX_DEVICES] = {all};
    for (size_t i = 1; i < count; i++) places[i] = places[i - 1] + sizes[i - 1];
    cl_int code =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *places, places, NULL);
    for (size_t i = 0; code == CL_SUCCESS && i < count && binary->length == 0; i++)
        if (count == 1 || devices[i] == device->id)
            cg_text_append(binary, (const char *)places[i], sizes[i]);
    free(all);
    CG_TRY(cg_opencl(code, "to give a binary"));
    CG_TRY(cg_text_status(binary));
    return binary->length ? CLGEMM_SUCCESS
                          : CG_FAIL(CLGEMM_BUILD_FAILED, "the driver gives no binary");
}

// NVIDIA's binary is PTX text for sm_90, in which the instructions of sm_90a are still comments.
static clgemm_status retarget(const cg_step *step, cg_text *ptx) {
    char bounds[48];
    snprintf(bounds, sizeof bounds, ".minnctapersm %d\n.reqntid", step->occupancy);
    const char *const edits[][2] = {
        {".target sm_90", ".target sm_90a"}, {"//@", ""}, {".reqntid", bounds}};
    for (int i = 0; i < CG_COUNT(edits); i++) {
        if (!strstr(ptx->data, edits[i][0]))
            return CG_FAIL(CLGEMM_BUILD_FAILED,
                           "this driver's binary lacks '%s', so it cannot be retargeted to sm_90a",
                           edits[i][0]);
        cg_text edited = {0};
        cg_text_replace(&edited, ptx->data, edits[i][0], edits[i][1]);
        cg_text_free(ptx);
        *ptx = edited;
        CG_TRY(cg_text_status(ptx));
    }
    return CLGEMM_SUCCESS;
}

static cl_int launch_idle(const cg_device *device, cl_command_queue queue, cl_program program,
                          const cg_step *step, const char *name, size_t items) {
    size_t width = items;
    if (device->driver.needs_widest_launch) width *= (size_t)cg_widest_grid(&device->facts) / items;
    static const unsigned char zeros[CG_MAX_VALUE_BYTES];
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    if (code != CL_SUCCESS) return code;
    cl_uint buffers = (cl_uint)step->arguments.buffer_count;
    cl_mem none = NULL;
    code = clSetKernelArg(kernel, buffers, (size_t)step->arguments.value_bytes, zeros);
    for (cl_uint i = 0; code == CL_SUCCESS && i < buffers; i++)
        code = clSetKernelArg(kernel, i, sizeof(cl_mem), &none);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &width, &items, 0, NULL, NULL);
    if (code == CL_SUCCESS) code = clFinish(queue);
    clReleaseKernel(kernel);
    return code;
}

// An empty launch shows that the kernel fits the device. It also makes a CPU runtime finish
// compiling, after which its binary loads fifty times faster.
static clgemm_status try_launch(const cg_device *device, const cg_build_order *order,
                                cl_program program) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    CG_TRY(cg_opencl(code, "to create a queue"));
    for (int i = 0; code == CL_SUCCESS && i < order->steps->count; i++) {
        const cg_step *step = &order->steps->steps[i];
        if (strcmp(step->source.data, order->step->source.data) != 0) continue;
        code = launch_idle(device, queue, program, step, step->kernel, step->items);
        if (code == CL_SUCCESS && step->spare_kernel)
            code = launch_idle(device, queue, program, step, step->spare_kernel, step->spare_items);
    }
    clReleaseCommandQueue(queue);
    return cg_opencl(code, "to launch a new kernel");
}

// Leaves in `binary` what the disk cache should hold, if that is already known.
static clgemm_status build_afresh(const cg_device *device, const cg_build_order *order,
                                  cg_text *binary, cl_program *program) {
    const cg_step *step = order->step;
    CG_TRY(from_source(device, step, program));
    if (step->needs_sm90a) {
        clgemm_status status = get_binary(device, *program, binary);
        clReleaseProgram(*program);
        CG_TRY(status);
        CG_TRY(retarget(step, binary));
        CG_TRY(from_binary(device, step, binary, program));
    }
    clgemm_status status = try_launch(device, order, *program);
    if (status != CLGEMM_SUCCESS) clReleaseProgram(*program);
    return status;
}

// A driver may accept a binary that it no longer understands, and find no kernel in it.
static bool load(const cg_device *device, const cg_build_order *order, const cg_text *binary,
                 cl_program *program) {
    const cg_step *step = order->step;
    if (!binary->length || from_binary(device, step, binary, program) != CLGEMM_SUCCESS)
        return false;
    cl_kernel kernel = clCreateKernel(*program, step->kernel, NULL);
    if (kernel) clReleaseKernel(kernel);
    if (!kernel || (device->driver.needs_widest_launch &&
                    try_launch(device, order, *program) != CLGEMM_SUCCESS)) {
        clReleaseProgram(*program);
        return false;
    }
    return true;
}

static void store(const cg_device *device, const cg_build_order *order, cg_hash key,
                  cg_disk_entry *entry) {
    snprintf(entry->note.device, sizeof entry->note.device, "%s", device->facts.name);
    snprintf(entry->note.kernel, sizeof entry->note.kernel, "%s", order->label);
    cg_saved_error report;
    cg_error_save(&report);
    cg_disk_store(&device->disk, key, entry);
    cg_error_restore(&report);
}

// A new binary has passed no check yet, but earlier failures of the same source still count.
static clgemm_status build_and_store(const cg_device *device, const cg_build_order *order,
                                     cg_hash key, cg_disk_entry *entry, cl_program *program) {
    cg_record *record = &entry->note.record;
    // Processes that only compile ahead do without checks, and are killed when their time is up.
    // That must not count against the kernel.
    cg_mark mark = {.file = -1};
    if (!order->caution.ignores_checks) cg_disk_mark(&device->disk, key, CG_DIED_BUILDING, &mark);
    clgemm_status status = build_afresh(device, order, &entry->binary, program);
    // Asking for a binary can cost a driver as much as the build did.
    bool has_binary =
        status == CLGEMM_SUCCESS && cg_disk_prepare(&device->disk) &&
        (entry->binary.length || get_binary(device, *program, &entry->binary) == CLGEMM_SUCCESS);
    cg_mark_remove(&mark);
    if (status == CLGEMM_OUT_OF_MEMORY) return status;
    if (!has_binary) cg_text_free(&entry->binary);
    record->paths = 0;
    if (status != CLGEMM_SUCCESS)
        cg_record_setback(record, cg_setback_of(status));
    else if (record->verdict < CG_DIED_RUNNING)
        *record = (cg_record){0};
    if (has_binary || status != CLGEMM_SUCCESS) store(device, order, key, entry);
    return status != CLGEMM_SUCCESS && record->verdict == CG_UNBUILT ? CLGEMM_BUILD_FAILED : status;
}

static clgemm_status load_or_build(const cg_device *device, const cg_build_order *order,
                                   cg_hash key, cg_disk_entry *entry, cl_program *program) {
    cg_record *record = &entry->note.record;
    if (!entry->binary.length && cg_disk_take_abandoned(&device->disk, key, CG_DIED_BUILDING)) {
        cg_error_set(CL_SUCCESS, "a process ended while the driver compiled it");
        cg_distrust(&device->facts);
        cg_record_setback(record, CG_DIED_BUILDING);
        store(device, order, key, entry);
    }
    CG_TRY(cg_record_admit(record, order->caution));
    if (load(device, order, &entry->binary, program)) return CLGEMM_SUCCESS;
    cg_text_free(&entry->binary);
    return build_and_store(device, order, key, entry, program);
}

clgemm_status cg_build(const cg_device *device, const cg_build_order *order, cg_hash key,
                       cl_program *program, cg_record *record) {
    CG_TRY(cg_record_admit(record, order->caution));
    cg_disk_entry entry = {.note.record = *record};
    if (!cg_disk_load(&device->disk, key, &entry)) cg_text_free(&entry.binary);
    clgemm_status status = load_or_build(device, order, key, &entry, program);
    *record = entry.note.record;
    cg_text_free(&entry.binary);
    return status;
}
