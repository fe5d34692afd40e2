// The bytes are, for each need but the workspace, a need_header with its strides and sizes; and
// then for each launch, a launch_header with its buffers and values. Each of these fills whole
// words.
#include "runtime/ranges/script.h"

typedef struct {
    int64_t bytes, run, dims;
} need_header;

typedef struct {
    cg_kernel_name name;
    cg_launch launch;
} launch_header;

int cg_kernel_index(const cg_kernel_set *kernels, cg_kernel_name name) {
    for (int i = 0; i < kernels->count; i++)
        if (cg_same_kernel(kernels->names[i], name)) return i;
    return -1;
}

void cg_script_begin(cg_text *script, clgemm_plan *plan, const clgemm_problem *normal) {
    script->length = 0;
    script->failed = false;
    for (cg_need *need = plan->needs; need->role != CLGEMM_WORKSPACE; need++) {
        cg_size_need(normal, need);
        const cg_footprint *footprint = &need->footprint;
        const need_header header = {(int64_t)need->bytes, footprint->run, footprint->dims};
        cg_text_append(script, &header, sizeof header);
        cg_text_append(script, footprint->strides, (size_t)header.dims * sizeof(int64_t));
        cg_text_append(script, footprint->sizes, (size_t)header.dims * sizeof(int64_t));
    }
}

clgemm_status cg_script_add(cg_text *script, const clgemm_plan *plan, const cg_task_steps *work,
                            const cg_step *step, cg_kernel_name name) {
    cg_launch_buffer buffers[CG_MAX_BUFFERS];
    launch_header header = {.name = name};
    CG_TRY(cg_describe_launch(plan, work, step, buffers, &header.launch));
    cg_text_append(script, &header, sizeof header);
    cg_text_append(script, buffers, (size_t)header.launch.buffer_count * sizeof *buffers);
    cg_text_append(script, step->values, header.launch.value_bytes);
    return cg_text_status(script);
}

// Gives the next `bytes` bytes, and moves past them.
static void *take(char **at, size_t bytes) {
    void *taken = *at;
    *at += bytes;
    return taken;
}

static void load_need(char **at, cg_need *need) {
    const need_header *header = take(at, sizeof *header);
    const int64_t *values = take(at, 2 * (size_t)header->dims * sizeof *values);
    need->bytes = (size_t)header->bytes;
    need->footprint.run = header->run;
    need->footprint.dims = (int)header->dims;
    for (int d = 0; d < header->dims; d++) {
        need->footprint.strides[d] = values[d];
        need->footprint.sizes[d] = values[header->dims + d];
    }
}

// A table is larger than the nearest caches. Each header says where the next one lies, so their
// misses would otherwise follow each other.
static void prefetch(cg_script script) {
#ifdef __GNUC__
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < script.length; at += CACHE_LINE) __builtin_prefetch(script.bytes + at);
#else
    (void)script;
#endif
}

void cg_script_load(cg_script script, const cg_kernel_set *kernels, clgemm_plan *plan) {
    char *at = script.bytes;
    const char *end = at + script.length;
    prefetch(script);
    for (cg_need *need = plan->needs; need->role != CLGEMM_WORKSPACE; need++) load_need(&at, need);
    for (plan->launch_count = 0; at < end; plan->launch_count++) {
        const launch_header *header = take(&at, sizeof *header);
        cg_launch *launch = &plan->launches[plan->launch_count];
        *launch = header->launch;
        launch->kernel = kernels->built[cg_kernel_index(kernels, header->name)];
        launch->buffers = take(&at, (size_t)launch->buffer_count * sizeof *launch->buffers);
        launch->values = take(&at, launch->value_bytes);
    }
}
