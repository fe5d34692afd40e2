#include "compat/host_blas/pipeline.h"

#include "compat/host_blas/staging.h"

// A tile on its way back.
typedef struct {
    hb_matrix tile;
    hb_strip *strip;
} result;

// The counts pick the stages in turn.
typedef struct {
    hb_device *device;
    hb_memory *memory;
    hb_work *work;
    clgemm_type type;
    int64_t uploaded, requested, delivered;
    result results[HB_STAGES];
} pipeline;

static cl_int deliver_next(pipeline *p) {
    const result *next = &p->results[p->delivered % HB_STAGES];
    hb_stage *stage = &p->memory->downloads[p->delivered % HB_STAGES];
    HB_TRY(hb_await_stage(p->memory, stage));
    hb_unpack(&next->tile, p->type, stage->mapped, p->work->threads);
    next->strip->done++;
    p->delivered++;
    return CL_SUCCESS;
}

// Another queue may wait for the copy, so it is flushed.
static cl_int copy(pipeline *p, int direction, hb_stage *stage, hb_slot *slot) {
    cl_command_queue queue = p->device->queues.of[direction];
    size_t bytes = hb_padded_bytes(&slot->tile, p->type);
    const cl_event *after = slot->event ? &slot->event : NULL;
    cl_event done = NULL;
    HB_TRY(direction == HB_UPLOADS
               ? clEnqueueWriteBuffer(queue, slot->buffer, CL_FALSE, 0, bytes, stage->mapped,
                                      after != NULL, after, &done)
               : clEnqueueReadBuffer(queue, slot->buffer, CL_FALSE, 0, bytes, stage->mapped,
                                     after != NULL, after, &done));
    stage->event = done;
    HB_TRY(hb_keep_event(done, &slot->event));
    return clFlush(queue);
}

static bool is_on_its_way_back(const pipeline *p, const hb_matrix *tile) {
    for (int64_t i = p->delivered; i < p->requested; i++)
        if (p->results[i % HB_STAGES].tile.data == tile->data) return true;
    return false;
}

// A solve reads its own results, and may have lost one's slot before the host has it.
static cl_int upload(pipeline *p, hb_slot *slot) {
    while (is_on_its_way_back(p, &slot->tile)) HB_TRY(deliver_next(p));
    hb_stage *stage = &p->memory->uploads[p->uploaded++ % HB_STAGES];
    HB_TRY(hb_await_stage(p->memory, stage));
    hb_pack(&slot->tile, p->type, stage->mapped, p->work->threads);
    return copy(p, HB_UPLOADS, stage, slot);
}

static cl_int download(pipeline *p, hb_slot *slot, hb_strip *strip) {
    if (p->requested - p->delivered == HB_STAGES) HB_TRY(deliver_next(p));
    hb_stage *stage = &p->memory->downloads[p->requested % HB_STAGES];
    HB_TRY(hb_await_stage(p->memory, stage));
    HB_TRY(copy(p, HB_DOWNLOADS, stage, slot));
    p->results[p->requested++ % HB_STAGES] = (result){slot->tile, strip};
    if (p->work->tiling.call.blas.routine != CLGEMM_TRSM) slot->tile = (hb_matrix){0};
    return CL_SUCCESS;
}

// `slot` gets NULL for a matrix that is absent or empty.
static cl_int bring(pipeline *p, const hb_call *step, int which, hb_slot **slot) {
    hb_matrix tile = hb_matrix_of(step, which);
    *slot = NULL;
    if (tile.rows == 0 || tile.cols == 0) return CL_SUCCESS;
    *slot = hb_find_slot(p->memory, &tile);
    if (*slot) return CL_SUCCESS;
    HB_TRY(hb_take_slot(p->memory, &tile, slot));
    return which == HB_C && hb_is_number(step->blas.beta, 0) ? CL_SUCCESS : upload(p, *slot);
}

static cl_int enqueue(pipeline *p, const hb_call *step, hb_slot *const *slots) {
    cl_command_queue queue = p->device->queues.of[HB_ARITHMETIC];
    clgemm_blas_call call = step->blas;
    cl_event after[HB_MATRICES];
    cl_uint waits = 0;
    call.m = hb_padded(call.m);
    call.n = hb_padded(call.n);
    call.k = hb_padded(call.k);
    for (int which = 0; which < HB_MATRICES; which++) {
        *hb_argument(&call, which) =
            (clgemm_matrix){.buffer = slots[which] ? slots[which]->buffer : NULL,
                            .ld = hb_padded(hb_matrix_of(step, which).rows)};
        if (slots[which] && slots[which]->event) after[waits++] = slots[which]->event;
    }
    cl_event done = NULL;
    HB_TRY(hb_code_of(clgemm_blas(p->device->context, queue, &call, waits, after, &done)));
    cl_int code = clFlush(queue);
    for (int which = 0; code == CL_SUCCESS && which < HB_MATRICES; which++)
        if (slots[which]) code = hb_keep_event(done, &slots[which]->event);
    clReleaseEvent(done);
    return code;
}

// The output goes first, so that its slot is never the one that has been unused for longest.
static cl_int run_step(pipeline *p, const hb_call *step, hb_slot **output) {
    hb_slot *slots[HB_MATRICES];
    for (int which = HB_C; which >= HB_A; which--) HB_TRY(bring(p, step, which, &slots[which]));
    *output = slots[hb_output_of(step)];
    return enqueue(p, step, slots);
}

static cl_int run_strip(pipeline *p, hb_strip *strip) {
    for (int64_t tile = 0; tile < strip->length; tile++) {
        hb_slot *output = NULL;
        hb_call step;
        for (int64_t number = 0; hb_step_of(&p->work->tiling, strip, tile, number, &step); number++)
            HB_TRY(run_step(p, &step, &output));
        if (output) HB_TRY(download(p, output, strip));
    }
    return CL_SUCCESS;
}

static cl_int run(pipeline *p) {
    hb_device *device = p->device;
    hb_work *work = p->work;
    HB_TRY(hb_memory_begin(p->memory, device->cl, device->queues, hb_tile_bytes(&work->tiling),
                           device->memory_bytes));
    for (int64_t next = 0; (next = atomic_fetch_add(&work->next_strip, 1)) < work->strip_count;)
        HB_TRY(run_strip(p, &work->strips[next]));
    while (p->delivered < p->requested) HB_TRY(deliver_next(p));
    return CL_SUCCESS;
}

cl_int hb_run_on_device(hb_device *device, hb_work *work, int64_t *tiles) {
    pipeline p = {.device = device,
                  .memory = &device->memory,
                  .work = work,
                  .type = work->tiling.call.blas.type};
    cl_int code = run(&p);
    *tiles = p.delivered;
    if (code != CL_SUCCESS) hb_memory_free(p.memory);
    return code;
}
