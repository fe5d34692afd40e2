#include "bench/dataset.h"

enum { SEED = 1, MIB = 1 << 20, NAN_BYTE = 0xFF };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// NVIDIA's OpenCL reports far less than the 50 MB cache of an H100, hence the floor for GPUs.
size_t usual_rotation_bytes(const tool_session *session) {
    size_t least = (size_t)(session->device.type & CL_DEVICE_TYPE_CPU ? 32 : 160) * MIB;
    size_t twice = smaller(2 * (size_t)session->device.cache_bytes, (size_t)1024 * MIB);
    return twice > least ? twice : least;
}

void dataset_begin(dataset *data, const clgemm_problem *problem) {
    if (data->has_model) tool_model_free(&data->model);
    data->has_model = false;
    data->problem = problem;
    for (int kind = 0; kind < SPACE_COUNT; kind++) data->views[kind].is_filled = false;
}

static void drop(space_kind kind, held_buffer *held) {
    if (held->buffer) space_of(kind)->release(held->buffer);
    *held = (held_buffer){0};
}

void dataset_free(dataset *data) {
    dataset_begin(data, NULL);
    for (int kind = 0; kind < SPACE_COUNT; kind++)
        for (int slot = 0; slot < TOOL_SLOTS; slot++)
            drop((space_kind)kind, &data->views[kind].tensors[slot]);
    drop(SPACE_OPENCL, &data->workspace);
}

static bool reserve(const dataset *data, space_kind kind, size_t bytes, held_buffer *held) {
    if (held->buffer && held->bytes >= bytes) return true;
    size_t roomy = smaller(held->bytes + held->bytes / 2, data->session->device.max_buffer_bytes);
    if (roomy > bytes) bytes = roomy;
    bytes = pitch_of_copies(bytes ? bytes : 1);
    drop(kind, held);
    held->buffer = space_of(kind)->allocate(data->session, bytes);
    held->bytes = held->buffer ? bytes : 0;
    return held->buffer != NULL;
}

static bool rotates(int slot) { return slot <= CLGEMM_B || slot == CG_V_SLOT; }

static void count_copies(const dataset *data, operand_set *operands) {
    size_t most = SIZE_MAX;
    size_t all = 0;
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        size_t bytes = data->model.tensors[slot].bytes;
        if (!rotates(slot)) continue;
        operands->pitch[slot] = pitch_of_copies(bytes ? bytes : 1);
        most = smaller(most, data->session->device.max_buffer_bytes / operands->pitch[slot]);
        all += operands->pitch[slot];
    }
    operands->copies = smaller((data->rotation_bytes + all - 1) / all, most);
    if (operands->copies == 0) operands->copies = 1;
}

static bool fill_tensor(dataset *data, space_kind kind, int slot) {
    const tool_session *session = data->session;
    const tool_tensor *tensor = &data->model.tensors[slot];
    dataset_view *view = &data->views[kind];
    size_t pitch = rotates(slot) ? view->operands.pitch[slot] : tensor->bytes;
    size_t total = rotates(slot) ? pitch * view->operands.copies : pitch;
    if (!reserve(data, kind, total, &view->tensors[slot])) return false;
    place start = {view->tensors[slot].buffer, 0};
    view->operands.slots[slot] = start;
    if (tool_is_output(slot) || tensor->bytes == 0) return true;
    size_t first = smaller(tensor->pattern_bytes, tensor->bytes);
    return space_of(kind)->write(session, start, tensor->pattern, first) &&
           repeat_in_buffer(session, kind, start.buffer, first, tensor->bytes) &&
           repeat_in_buffer(session, kind, start.buffer, pitch, total);
}

bool dataset_provide(dataset *data, space_kind kind, size_t workspace_bytes) {
    dataset_view *view = &data->views[kind];
    if (!data->has_model && tool_model_create(data->problem, SEED, &data->model) != TOOL_OK)
        return false;
    data->has_model = true;
    if (workspace_bytes) {
        bool reserved = reserve(data, SPACE_OPENCL, workspace_bytes, &data->workspace);
        view->operands.workspace = data->workspace.buffer;
        if (!reserved) return false;
    }
    if (view->is_filled) return true;
    count_copies(data, &view->operands);
    view->next_copy = 0;
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (data->model.tensors[slot].type && !fill_tensor(data, kind, slot)) return false;
    view->is_filled = true;
    return space_of(kind)->finish(data->session);
}

bool dataset_spoil_outputs(const dataset *data, space_kind kind) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        const tool_tensor *tensor = &data->model.tensors[slot];
        if (tensor->type && tensor->bytes && tool_is_output(slot) &&
            !space_of(kind)->fill(data->session, data->views[kind].operands.slots[slot], NAN_BYTE,
                                  pitch_of_copies(tensor->bytes)))
            return false;
    }
    return space_of(kind)->finish(data->session);
}

typedef struct {
    const dataset *data;
    space_kind kind;
} output_source;

static tool_status read_output(const void *source, int slot, size_t first, size_t count,
                               void *bytes) {
    const output_source *from = source;
    place where = {from->data->views[from->kind].tensors[slot].buffer, first};
    return space_of(from->kind)->read(from->data->session, where, bytes, count) ? TOOL_OK
                                                                                : TOOL_FAILED;
}

tool_status dataset_verify(const dataset *data, space_kind kind, int64_t effort,
                           tool_verdict *verdict) {
    const output_source source = {data, kind};
    return tool_verify(&data->model, read_output, &source, effort, verdict);
}
