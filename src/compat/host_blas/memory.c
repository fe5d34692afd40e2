#include "compat/host_blas/memory.h"

#include "base/integers.h"
#include "compat/host_blas/settings.h"

#include <stdlib.h>

cl_int hb_code_of(clgemm_status status) {
    if (status == CLGEMM_SUCCESS) return CL_SUCCESS;
    cl_int code = clgemm_last_opencl_error();
    hb_log("%s", clgemm_last_error());
    return code == CL_SUCCESS ? CL_INVALID_OPERATION : code;
}

static void forget_event(cl_event *event) {
    if (*event) clReleaseEvent(*event);
    *event = NULL;
}

cl_int hb_keep_event(cl_event event, cl_event *kept) {
    HB_TRY(clRetainEvent(event));
    forget_event(kept);
    *kept = event;
    return CL_SUCCESS;
}

static void free_stage(const hb_memory *memory, hb_stage *stage) {
    forget_event(&stage->event);
    if (stage->mapped)
        clEnqueueUnmapMemObject(memory->queues.of[HB_UPLOADS], stage->buffer, stage->mapped, 0,
                                NULL, NULL);
    if (stage->buffer) clReleaseMemObject(stage->buffer);
}

void hb_memory_free(hb_memory *memory) {
    if (!memory->slots) return;
    for (int i = 0; i < HB_QUEUES; i++) clFlush(memory->queues.of[i]);
    for (int i = 0; i < HB_QUEUES; i++) clFinish(memory->queues.of[i]);
    for (int i = 0; i < HB_STAGES; i++) {
        free_stage(memory, &memory->uploads[i]);
        free_stage(memory, &memory->downloads[i]);
    }
    for (int i = 0; i < memory->slot_count; i++) {
        forget_event(&memory->slots[i].event);
        clReleaseMemObject(memory->slots[i].buffer);
    }
    clFinish(memory->queues.of[HB_UPLOADS]);
    free(memory->slots);
    *memory = (hb_memory){0};
}

// Buffers only grow, and by doubling, so that few calls pay for new ones.
cl_int hb_memory_begin(hb_memory *memory, cl_context cl, hb_queues queues, int64_t tile_bytes,
                       int64_t all_bytes) {
    for (int i = 0; i < memory->slot_count; i++) memory->slots[i].tile = (hb_matrix){0};
    if (memory->tile_bytes >= tile_bytes) return CL_SUCCESS;
    int64_t bytes = 1;
    while (bytes < tile_bytes) bytes *= 2;
    hb_memory_free(memory);
    hb_slot *slots = calloc(HB_MOST_SLOTS, sizeof *slots);
    if (!slots) return CL_OUT_OF_HOST_MEMORY;
    *memory = (hb_memory){cl, queues, bytes, .slots = slots};
    memory->most_slots = (int)cg_min(cg_max(all_bytes / bytes, HB_FEWEST_SLOTS), HB_MOST_SLOTS);
    return CL_SUCCESS;
}

static bool is_same_tile(const hb_matrix *a, const hb_matrix *b) {
    return a->data == b->data && a->rows == b->rows && a->cols == b->cols && a->ld == b->ld &&
           a->uplo == b->uplo;
}

hb_slot *hb_find_slot(hb_memory *memory, const hb_matrix *tile) {
    for (hb_slot *slot = memory->slots; slot < memory->slots + memory->slot_count; slot++) {
        if (!is_same_tile(&slot->tile, tile)) continue;
        slot->last_use = ++memory->uses;
        return slot;
    }
    return NULL;
}

// A slot that has just been emptied is still being read back, so a few are left to finish.
static hb_slot *slot_to_reuse(hb_memory *memory) {
    hb_slot *oldest = NULL;
    hb_slot *oldest_empty = NULL;
    int empty = 0;
    for (hb_slot *slot = memory->slots; slot < memory->slots + memory->slot_count; slot++) {
        if (!oldest || slot->last_use < oldest->last_use) oldest = slot;
        if (slot->tile.data) continue;
        if (!oldest_empty || slot->last_use < oldest_empty->last_use) oldest_empty = slot;
        empty++;
    }
    if (empty > 2) return oldest_empty;
    return memory->slot_count == memory->most_slots ? oldest : NULL;
}

cl_int hb_take_slot(hb_memory *memory, const hb_matrix *tile, hb_slot **slot) {
    *slot = slot_to_reuse(memory);
    if (!*slot) {
        cl_int code = CL_SUCCESS;
        cl_mem buffer =
            clCreateBuffer(memory->cl, CL_MEM_READ_WRITE, (size_t)memory->tile_bytes, NULL, &code);
        HB_TRY(code);
        *slot = &memory->slots[memory->slot_count++];
        (*slot)->buffer = buffer;
    }
    (*slot)->tile = *tile;
    (*slot)->last_use = ++memory->uses;
    return CL_SUCCESS;
}

// Drivers pin the memory of such a buffer, and copy from its mapping at the bus's full rate.
cl_int hb_await_stage(hb_memory *memory, hb_stage *stage) {
    cl_int code = stage->event ? clWaitForEvents(1, &stage->event) : CL_SUCCESS;
    forget_event(&stage->event);
    if (code != CL_SUCCESS || stage->mapped) return code;
    size_t bytes = (size_t)memory->tile_bytes;
    stage->buffer = clCreateBuffer(memory->cl, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    HB_TRY(code);
    stage->mapped = clEnqueueMapBuffer(memory->queues.of[HB_UPLOADS], stage->buffer, CL_TRUE,
                                       CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    return code;
}
