#include "backend/stream.h"

#include "ops/operations.h"

#include "ggml-impl.h"

#include <stdlib.h>

typedef struct {
    struct ggml_backend handle;
    Script script;
    Model model;
    uint64_t scripted; // the uid of the script's graph, or 0
} Stream;

static Device *device_of(ggml_backend_t handle) { return handle->device->context; }

static const char *get_name(ggml_backend_t handle) { return device_of(handle)->name; }

static void synchronize(ggml_backend_t handle) {
    const Device *device = device_of(handle);
    device_require(device, clFinish(device->queue), "computing a graph");
}

static void destroy(ggml_backend_t handle) {
    Stream *stream = handle->context;
    clFinish(device_of(handle)->queue);
    script_destroy(&stream->script);
    free(stream);
}

static void set_tensor_async(ggml_backend_t handle, Tensor *tensor, const void *data, size_t offset,
                             size_t size) {
    (void)handle;
    write_tensor(tensor, data, offset, size, CL_FALSE);
}

static void get_tensor_async(ggml_backend_t handle, const Tensor *tensor, void *data, size_t offset,
                             size_t size) {
    (void)handle;
    read_tensor(tensor, data, offset, size, CL_FALSE);
}

static enum ggml_status graph_compute(ggml_backend_t handle, struct ggml_cgraph *graph) {
    Stream *stream = handle->context;
    if (!graph->uid || graph->uid != stream->scripted) {
        stream->scripted = 0;
        survey_graph(&stream->model, graph);
        script_restart(&stream->script);
        if (!record_graph(&stream->script, &stream->model, graph)) return GGML_STATUS_FAILED;
        enum ggml_status status = script_prepare(&stream->script);
        if (status != GGML_STATUS_SUCCESS) return status;
        stream->scripted = graph->uid;
    }
    return script_run(&stream->script);
}

// ggml calls this before it allocates a graph, and so also for the largest one, which it only
// reserves.
static void graph_optimize(ggml_backend_t handle, struct ggml_cgraph *graph,
                           struct ggml_backend_graph_optimize_params *params) {
    Stream *stream = handle->context;
    survey_graph(&stream->model, graph);
    keep_inputs_of_fusions(graph, params);
}

ggml_backend_t stream_create(Device *device) {
    static ggml_guid guid = {0x63, 0x6C, 0x67, 0x65, 0x6D, 0x6D, 0x4B, 0x1E,
                             0x9A, 0x52, 0xD7, 0x30, 0x8C, 0xE1, 0x05, 0xB6};
    static const struct ggml_backend_i interface = {
        .get_name = get_name,
        .free = destroy,
        .set_tensor_async = set_tensor_async,
        .get_tensor_async = get_tensor_async,
        .synchronize = synchronize,
        .graph_compute = graph_compute,
        .graph_optimize = graph_optimize,
    };
    Stream *stream = device_open(device) ? calloc(1, sizeof *stream) : NULL;
    if (!stream) return NULL;
    stream->handle = (struct ggml_backend){&guid, interface, &device->handle, stream};
    stream->script.device = device;
    return &stream->handle;
}
