#include "runtime/context.h"

#include "base/files.h"
#include "base/process.h"
#include "runtime/opencl.h"
#include "runtime/probe/probe.h"
#include "runtime/query.h"

#include <stdlib.h>
#include <string.h>

static clgemm_status load_catalog(const clgemm_options *options, clgemm_context *context) {
    const cg_facts *facts = &context->device.facts;
    if (options->catalog.data)
        return cg_catalog_load(facts, options->catalog.length ? options->catalog.data : NULL,
                               "overlay", &context->catalog);
    cg_text path = {0};
    cg_text overlay = {0};
    bool named = cg_overlay_path(&path);
    clgemm_status status = cg_text_status(&path);
    if (status == CLGEMM_SUCCESS && path.data) status = cg_file_read_text(path.data, &overlay);
    if (status == CLGEMM_FILE_ERROR && !named) status = CLGEMM_SUCCESS; // most users have none
    if (status == CLGEMM_SUCCESS)
        status = cg_catalog_load(facts, overlay.length ? overlay.data : NULL, path.data,
                                 &context->catalog);
    cg_text_free(&path);
    cg_text_free(&overlay);
    return status;
}

static clgemm_status choose_self_check(int *which) {
    static const cg_name names[] = {{"none", CLGEMM_CHECK_NONE},
                                    {"vendor", CLGEMM_CHECK_VENDOR},
                                    {"all", CLGEMM_CHECK_ALL},
                                    {NULL, 0}};
    const char *named = cg_variable("CLGEMM_SELF_CHECK");
    if (*which) return CLGEMM_SUCCESS;
    return cg_parse_name(cg_span_of(named ? named : "all"), "CLGEMM_SELF_CHECK", names, which);
}

static clgemm_status configure(const clgemm_options *options, clgemm_context *context) {
    const char *verbose = cg_variable("CLGEMM_VERBOSE");
    const char *recipe = cg_variable("CLGEMM_RECIPE");
    context->verbose = verbose && strcmp(verbose, "0") != 0;
    context->defaults = options->plan;
    if (recipe && !options->plan.has_recipe) {
        context->defaults.has_recipe = true;
        if (cg_recipe_parse(recipe, &context->defaults.recipe) != CLGEMM_SUCCESS) {
            cg_error_prefix("CLGEMM_RECIPE");
            return CLGEMM_INVALID;
        }
    }
    CG_TRY(choose_self_check(&context->defaults.self_check));
    return cg_disk_configure(options, &context->device.disk);
}

static clgemm_status check_membership(cl_context cl, cl_device_id device) {
    size_t bytes = 0;
    CG_TRY(cg_opencl(clGetContextInfo(cl, CL_CONTEXT_DEVICES, 0, NULL, &bytes),
                     "to list the context's devices"));
    cl_device_id *devices = malloc(bytes + 1);
    if (!devices) return CG_NO_MEMORY();
    cl_int code = clGetContextInfo(cl, CL_CONTEXT_DEVICES, bytes, devices, NULL);
    bool found = false;
    for (size_t i = 0; code == CL_SUCCESS && i < bytes / sizeof(cl_device_id); i++)
        found |= devices[i] == device;
    free(devices);
    CG_TRY(cg_opencl(code, "to list the context's devices"));
    if (found) return CLGEMM_SUCCESS;
    // Some runtimes list only the device from which a sub-device was made.
    cl_device_id parent = NULL;
    clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL);
    return parent ? CLGEMM_SUCCESS : CG_INVALID("the device is not one of the cl_context's");
}

static clgemm_status describe_platform(cl_device_id id, cl_platform_info what, char **text) {
    cl_platform_id platform = NULL;
    size_t bytes = 0;
    cl_int code = clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    if (code == CL_SUCCESS) code = clGetPlatformInfo(platform, what, 0, NULL, &bytes);
    *text = calloc(bytes + 1, 1);
    if (!*text) return CG_NO_MEMORY();
    if (code == CL_SUCCESS) code = clGetPlatformInfo(platform, what, bytes, *text, NULL);
    return cg_opencl(code, "to describe the platform");
}

// Some runtimes name their compiler's version only in the platform's.
static clgemm_status learn_platform(cg_device *device) {
    char *name = NULL;
    char *version = NULL;
    clgemm_status status = describe_platform(device->id, CL_PLATFORM_NAME, &name);
    if (status == CLGEMM_SUCCESS)
        status = describe_platform(device->id, CL_PLATFORM_VERSION, &version);
    if (status == CLGEMM_SUCCESS) {
        device->platform = cg_hash_bytes((cg_hash){0, 0}, version, strlen(version));
        device->driver = cg_driver_of(name, &device->facts);
    }
    free(name);
    free(version);
    return status;
}

static clgemm_status adopt(cl_context cl, cl_device_id id, cg_device *device) {
    CG_TRY(cg_opencl(clRetainContext(cl), "to retain the context"));
    device->context = cl;
    CG_TRY(cg_opencl(clRetainDevice(id), "to retain the device"));
    device->id = id;
    return learn_platform(device);
}

static clgemm_status probe(const clgemm_options *options, cg_device *device) {
    const char *named = cg_variable("CLGEMM_PROBE");
    int allowed = options->probe;
    if (!allowed)
        CG_TRY(
            cg_parse_name(cg_span_of(named ? named : "yes"), "CLGEMM_PROBE", cg_yes_no, &allowed));
    return allowed == CG_YES ? cg_probe(device) : CLGEMM_SUCCESS;
}

static clgemm_status fill(cl_context cl, cl_device_id id, const clgemm_options *options,
                          clgemm_context *context) {
    CG_TRY(configure(options, context));
    if (cl) {
        CG_TRY(adopt(cl, id, &context->device));
        CG_TRY(probe(options, &context->device));
    }
    return load_catalog(options, context);
}

// `cl` is NULL for a device that is not there.
static clgemm_status create(cl_context cl, cl_device_id id, const cg_facts *facts,
                            const clgemm_options *options, clgemm_context **context) {
    clgemm_context *made = calloc(1, sizeof *made);
    if (!made) return CG_NO_MEMORY();
    made->device.facts = *facts;
    cg_programs_init(&made->programs);
    cg_plan_cache_init(&made->plans);
    cg_workspaces_init(&made->workspaces);
    clgemm_status status = fill(cl, id, options ? options : &cg_default_options, made);
    if (status == CLGEMM_SUCCESS)
        *context = made;
    else
        clgemm_context_destroy(made);
    return status;
}

clgemm_status clgemm_context_create(cl_context cl, cl_device_id device,
                                    const clgemm_options *options, clgemm_context **context) {
    CG_REQUIRE(cl);
    CG_REQUIRE(device);
    CG_REQUIRE(context);
    cg_facts facts;
    CG_TRY(check_membership(cl, device));
    CG_TRY(cg_query_facts(device, &facts));
    return create(cl, device, &facts, options, context);
}

clgemm_status clgemm_context_create_for_queue(cl_command_queue queue, const clgemm_options *options,
                                              clgemm_context **context) {
    CG_REQUIRE(queue);
    cl_context cl = NULL;
    cl_device_id device = NULL;
    CG_TRY(cg_opencl(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &cl, NULL),
                     "to describe the queue"));
    CG_TRY(cg_opencl(
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL),
        "to describe the queue"));
    return clgemm_context_create(cl, device, options, context);
}

clgemm_status clgemm_context_create_offline(const char *profile, const clgemm_options *options,
                                            clgemm_context **context) {
    CG_REQUIRE(profile);
    CG_REQUIRE(context);
    cg_facts facts;
    CG_TRY(cg_profile_load(profile, &facts));
    return create(NULL, NULL, &facts, options, context);
}

void clgemm_context_destroy(clgemm_context *context) {
    if (!context) return;
    cg_plan_cache_free(&context->plans);
    cg_workspaces_free(&context->workspaces);
    cg_programs_free(&context->programs);
    cg_catalog_free(&context->catalog);
    cg_text_free(&context->device.disk.folder);
    if (context->device.id) clReleaseDevice(context->device.id);
    if (context->device.context) clReleaseContext(context->device.context);
    free(context);
}

size_t clgemm_context_workspace_size(clgemm_context *context) {
    return context ? cg_workspaces_size(&context->workspaces) : 0;
}

clgemm_status clgemm_context_profile(const clgemm_context *context, char *text, size_t capacity,
                                     size_t *length) {
    CG_REQUIRE(context);
    cg_text printed = {0};
    cg_profile_print(&context->device.facts, &printed);
    return cg_text_deliver(&printed, text, capacity, length);
}

clgemm_status clgemm_context_constants(const clgemm_context *context, char *text, size_t capacity,
                                       size_t *length) {
    CG_REQUIRE(context);
    cg_text printed = {0};
    cg_catalog_print_constants(&context->catalog, &printed);
    return cg_text_deliver(&printed, text, capacity, length);
}
