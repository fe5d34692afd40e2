#include "common/buffers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// POISON in every byte is a NaN in each type that has one.
enum { GUARD_BYTES = 4096, POISON = 0xFF };

static size_t guard_bytes(const tool_buffers *buffers) {
    return buffers->guarded ? GUARD_BYTES : 0;
}

// Sizes are rounded up to whole words, because buffers are filled a word at a time.
static size_t padded(const tool_buffers *buffers, size_t bytes) {
    return (bytes + guard_bytes(buffers) + 4) / 4 * 4;
}

static size_t buffer_bytes(const tool_buffers *buffers, int slot) {
    return padded(buffers, buffers->offsets[slot] + buffers->model->tensors[slot].bytes);
}

static const char *name_of(const tool_buffers *buffers, int slot) {
    return clgemm_role_name(buffers->model->tensors[slot].role);
}

static tool_status poison(const tool_buffers *buffers, cl_mem buffer, size_t bytes) {
    const uint32_t word = POISON * 0x01010101U;
    return tool_opencl(clEnqueueFillBuffer(buffers->session->queue, buffer, &word, sizeof word, 0,
                                           bytes, 0, NULL, NULL),
                       "clEnqueueFillBuffer");
}

static tool_status write_buffer(const tool_buffers *buffers, cl_mem buffer, size_t count,
                                const void *bytes) {
    return tool_opencl(clEnqueueWriteBuffer(buffers->session->queue, buffer, CL_TRUE, 0, count,
                                            bytes, 0, NULL, NULL),
                       "clEnqueueWriteBuffer");
}

static tool_status read_buffer(const tool_buffers *buffers, cl_mem buffer, size_t first,
                               size_t count, void *bytes) {
    return tool_opencl(clEnqueueReadBuffer(buffers->session->queue, buffer, CL_TRUE, first, count,
                                           bytes, 0, NULL, NULL),
                       "clEnqueueReadBuffer");
}

// Sends the pattern once, and lets the device double it.
static tool_status upload_plain(const tool_buffers *buffers, int slot) {
    const tool_tensor *tensor = &buffers->model->tensors[slot];
    cl_mem buffer = buffers->tensors[slot];
    size_t done = tensor->pattern_bytes < tensor->bytes ? tensor->pattern_bytes : tensor->bytes;
    TOOL_TRY(write_buffer(buffers, buffer, done, tensor->pattern));
    for (; done < tensor->bytes; done *= 2) {
        size_t count = done < tensor->bytes - done ? done : tensor->bytes - done;
        TOOL_TRY(tool_opencl(clEnqueueCopyBuffer(buffers->session->queue, buffer, buffer, 0, done,
                                                 count, 0, NULL, NULL),
                             "clEnqueueCopyBuffer"));
    }
    return TOOL_OK;
}

// Copies `count` adjacent elements from `from`; with no source, poisons them.
static void copy_run(clgemm_type type, size_t first, size_t count, const unsigned char *from,
                     unsigned char *to) {
    bool has_nibbles = cg_bits_of(type, 1) == 4;
    size_t start = (size_t)cg_bytes_of(type, (int64_t)first);
    size_t bytes = (size_t)cg_bytes_of(type, (int64_t)count);
    if (!has_nibbles && from) memcpy(to + start, from + start, bytes);
    if (!has_nibbles && !from) memset(to + start, POISON, bytes);
    for (size_t at = first; has_nibbles && at < first + count; at++) {
        unsigned mask = at % 2 ? 0xF0 : 0x0F;
        to[at / 2] = (unsigned char)((to[at / 2] & ~mask) | (from ? from[at / 2] & mask : mask));
    }
}

// The same for all of a tensor's elements, leaving what lies between them.
static void copy_elements(const tool_tensor *tensor, int rank, const unsigned char *from,
                          unsigned char *to) {
    int64_t sizes[CLGEMM_MAX_RANK];
    int64_t index[CLGEMM_MAX_RANK] = {0};
    memcpy(sizes, tensor->sizes, sizeof sizes);
    int64_t run = 1;
    for (int d = 0; d < rank; d++) {
        if (tensor->strides[d] == 1 && run == 1)
            run = sizes[d];
        else if (tensor->strides[d] != 0)
            continue;
        sizes[d] = 1;
    }
    do
        copy_run(tensor->type, (size_t)tool_tensor_offset(tensor, rank, index), (size_t)run, from,
                 to);
    while (tool_next_index(sizes, rank, index));
}

static tool_status upload_guarded(const tool_buffers *buffers, int slot) {
    const tool_tensor *tensor = &buffers->model->tensors[slot];
    size_t bytes = buffer_bytes(buffers, slot);
    unsigned char *image = malloc(bytes + tensor->bytes);
    if (!image) return TOOL_NO_MEMORY();
    memset(image, POISON, bytes);
    tool_tensor_expand(tensor, image + bytes);
    copy_elements(tensor, buffers->model->rank, image + bytes, image + buffers->offsets[slot]);
    tool_status status = write_buffer(buffers, buffers->tensors[slot], bytes, image);
    free(image);
    return status;
}

static tool_status create_tensor(tool_buffers *buffers, int slot) {
    const tool_tensor *tensor = &buffers->model->tensors[slot];
    if (buffers->guarded)
        buffers->offsets[slot] =
            tensor->alignment + (tensor->alignment < GUARD_BYTES ? GUARD_BYTES : 0);
    size_t bytes = buffer_bytes(buffers, slot);
    TOOL_TRY(tool_session_allocate(buffers->session, name_of(buffers, slot), bytes,
                                   &buffers->tensors[slot]));
    if (tool_is_output(slot) || !tensor->bytes)
        return poison(buffers, buffers->tensors[slot], bytes);
    return (buffers->guarded ? upload_guarded : upload_plain)(buffers, slot);
}

static tool_status run_pack(tool_buffers *buffers, clgemm_role role, const clgemm_plan *plan,
                            size_t bytes) {
    bytes = padded(buffers, bytes);
    TOOL_TRY(
        tool_session_allocate(buffers->session, "a packed operand", bytes, &buffers->packed[role]));
    TOOL_TRY(poison(buffers, buffers->packed[role], bytes));
    TOOL_TRY(tool_buffers_prepare(buffers, plan));
    clgemm_arg args[] = {
        clgemm_arg_buffer(role, buffers->tensors[role], buffers->offsets[role]),
        clgemm_arg_buffer(CLGEMM_D, buffers->packed[role], 0),
        clgemm_arg_buffer(CLGEMM_WORKSPACE, buffers->workspace, guard_bytes(buffers))};
    return tool_library(clgemm_plan_enqueue(plan, buffers->session->queue, args,
                                            buffers->workspace ? 3 : 2, 0, NULL, NULL));
}

static tool_status pack(tool_buffers *buffers, clgemm_role role) {
    clgemm_plan *plan = NULL;
    size_t bytes = 0;
    TOOL_TRY(tool_library(clgemm_plan_create_pack(buffers->session->context,
                                                  buffers->model->problem, role, &plan, &bytes)));
    tool_status status = run_pack(buffers, role, plan, bytes);
    clgemm_plan_destroy(plan);
    return status;
}

tool_status tool_buffers_require_room(const tool_session *session, const tool_model *model) {
    uint64_t left = session->device.memory_bytes;
    for (int slot = 0; slot < TOOL_SLOTS && session->device.memory_bytes; slot++) {
        const tool_tensor *tensor = &model->tensors[slot];
        if (tensor->bytes > left)
            return TOOL_FAIL("%s needs %zu bytes, but the device's memory has %" PRIu64
                             " left for it",
                             clgemm_role_name(tensor->role), tensor->bytes, left);
        left -= tensor->bytes;
    }
    return TOOL_OK;
}

tool_status tool_buffers_create(const tool_session *session, const tool_model *model, bool guarded,
                                tool_buffers *buffers) {
    *buffers = (tool_buffers){.session = session, .model = model, .guarded = guarded};
    tool_status status = tool_buffers_require_room(session, model);
    for (int slot = 0; slot < TOOL_SLOTS && status == TOOL_OK; slot++)
        if (model->tensors[slot].type) status = create_tensor(buffers, slot);
    for (int input = CLGEMM_A; input <= CLGEMM_B && status == TOOL_OK; input++)
        if (model->tensors[input].packed) status = pack(buffers, (clgemm_role)input);
    if (status != TOOL_OK) tool_buffers_free(buffers);
    return status;
}

static void release(cl_mem *buffer) {
    if (*buffer) clReleaseMemObject(*buffer);
    *buffer = NULL;
}

void tool_buffers_free(tool_buffers *buffers) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) release(&buffers->tensors[slot]);
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) release(&buffers->packed[input]);
    release(&buffers->workspace);
    *buffers = (tool_buffers){0};
}

tool_status tool_buffers_prepare(tool_buffers *buffers, const clgemm_plan *plan) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (tool_is_output(slot) && buffers->tensors[slot])
            TOOL_TRY(poison(buffers, buffers->tensors[slot], buffer_bytes(buffers, slot)));
    size_t needed = clgemm_plan_workspace_size(plan);
    size_t bytes = padded(buffers, guard_bytes(buffers) + needed);
    // Guard bytes must start right after the workspace that this plan needs, so it is made anew.
    if (needed > buffers->workspace_bytes || buffers->guarded) {
        release(&buffers->workspace);
        buffers->workspace_bytes = 0;
        if (needed)
            TOOL_TRY(tool_session_allocate(buffers->session, "the workspace", bytes,
                                           &buffers->workspace));
        buffers->workspace_bytes = needed;
    }
    return needed ? poison(buffers, buffers->workspace, bytes) : TOOL_OK;
}

tool_status tool_buffers_clear(const tool_buffers *buffers, int slot) {
    const unsigned char zero = 0;
    size_t bytes = buffers->model->tensors[slot].bytes;
    if (bytes == 0) return TOOL_OK;
    return tool_opencl(clEnqueueFillBuffer(buffers->session->queue, buffers->tensors[slot], &zero,
                                           1, buffers->offsets[slot], bytes, 0, NULL, NULL),
                       "clEnqueueFillBuffer");
}

tool_status tool_buffers_enqueue(const tool_buffers *buffers, const clgemm_plan *plan) {
    clgemm_arg args[TOOL_SLOTS + 1];
    size_t count = 0;
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        if (!buffers->tensors[slot]) continue;
        clgemm_role role = buffers->model->tensors[slot].role;
        args[count++] =
            slot <= CLGEMM_B && buffers->packed[slot]
                ? clgemm_arg_buffer(role, buffers->packed[slot], 0)
                : clgemm_arg_buffer(role, buffers->tensors[slot], buffers->offsets[slot]);
    }
    if (buffers->workspace)
        args[count++] =
            clgemm_arg_buffer(CLGEMM_WORKSPACE, buffers->workspace, guard_bytes(buffers));
    return tool_library(
        clgemm_plan_enqueue(plan, buffers->session->queue, args, count, 0, NULL, NULL));
}

tool_status tool_buffers_read(const void *buffers, int slot, size_t first, size_t count,
                              void *bytes) {
    const tool_buffers *from = buffers;
    return read_buffer(from, from->tensors[slot], from->offsets[slot] + first, count, bytes);
}

// `start` is where bytes[0] lies, counting from the tensor's first byte.
static tool_status require_poison(const char *name, const unsigned char *bytes, size_t count,
                                  int64_t start) {
    if (bytes[0] == POISON && memcmp(bytes, bytes + 1, count - 1) == 0) return TOOL_OK;
    int64_t at = 0;
    while (bytes[at] == POISON) at++;
    return TOOL_FAIL("stray write: byte %" PRId64 " from the start of %s is no part of it",
                     start + at, name);
}

static tool_status check_output_guards(const tool_buffers *buffers, int slot) {
    const tool_tensor *tensor = &buffers->model->tensors[slot];
    size_t bytes = buffer_bytes(buffers, slot);
    unsigned char *image = malloc(bytes);
    if (!image) return TOOL_NO_MEMORY();
    tool_status status = read_buffer(buffers, buffers->tensors[slot], 0, bytes, image);
    if (tensor->bytes)
        copy_elements(tensor, buffers->model->rank, NULL, image + buffers->offsets[slot]);
    if (status == TOOL_OK)
        status =
            require_poison(name_of(buffers, slot), image, bytes, -(int64_t)buffers->offsets[slot]);
    free(image);
    return status;
}

static tool_status check_workspace_guard(const tool_buffers *buffers, size_t first) {
    unsigned char guard[GUARD_BYTES];
    TOOL_TRY(read_buffer(buffers, buffers->workspace, first, sizeof guard, guard));
    return require_poison("the workspace", guard, sizeof guard, (int64_t)first - GUARD_BYTES);
}

tool_status tool_buffers_verify(const tool_buffers *buffers, int64_t effort,
                                tool_verdict *verdict) {
    TOOL_TRY(tool_opencl(clFinish(buffers->session->queue), "clFinish"));
    TOOL_TRY(tool_verify(buffers->model, tool_buffers_read, buffers, effort, verdict));
    if (!buffers->guarded) return TOOL_OK;
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (tool_is_output(slot) && buffers->tensors[slot])
            TOOL_TRY(check_output_guards(buffers, slot));
    if (!buffers->workspace) return TOOL_OK;
    TOOL_TRY(check_workspace_guard(buffers, 0));
    return check_workspace_guard(buffers, GUARD_BYTES + buffers->workspace_bytes);
}
