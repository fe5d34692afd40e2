// What a device keeps between calls: slots for tiles, and pinned host memory through which tiles
// travel.
#ifndef CLGEMM_COMPAT_HOST_BLAS_MEMORY_H
#define CLGEMM_COMPAT_HOST_BLAS_MEMORY_H

#include "compat/host_blas/call.h"

// Functions that can fail give an OpenCL code.
#define HB_TRY(call)                                                                               \
    do {                                                                                           \
        cl_int tried = (call);                                                                     \
        if (tried != CL_SUCCESS) return tried;                                                     \
    } while (0)

cl_int hb_code_of(clgemm_status status);

// Each has a queue, so that the three overlap.
enum { HB_UPLOADS, HB_ARITHMETIC, HB_DOWNLOADS, HB_QUEUES };
typedef struct {
    cl_command_queue of[HB_QUEUES];
} hb_queues;

enum { HB_FEWEST_SLOTS = 4, HB_MOST_SLOTS = 2048, HB_STAGES = 4 };

typedef struct {
    cl_mem buffer;
    cl_event event; // the last command that uses it, or NULL. The next one waits for that
    hb_matrix tile; // that it holds; zeros for none
    int64_t last_use;
} hb_slot;

typedef struct {
    cl_mem buffer;
    char *mapped;
    cl_event event; // the copy that uses it, or NULL
} hb_stage;

// It starts as zeros.
typedef struct {
    cl_context cl;
    hb_queues queues;
    int64_t tile_bytes; // of each slot and stage
    int slot_count, most_slots;
    int64_t uses;
    hb_slot *slots;
    hb_stage uploads[HB_STAGES], downloads[HB_STAGES];
} hb_memory;

// Gets ready for a call, with no tile held.
cl_int hb_memory_begin(hb_memory *memory, cl_context cl, hb_queues queues, int64_t tile_bytes,
                       int64_t all_bytes);
// Waits for the queues, and releases everything.
void hb_memory_free(hb_memory *memory);

// NULL if no slot holds the tile.
hb_slot *hb_find_slot(hb_memory *memory, const hb_matrix *tile);
// Gives the tile a slot, which may be the one that has been unused for longest.
cl_int hb_take_slot(hb_memory *memory, const hb_matrix *tile, hb_slot **slot);
// Waits until the stage's copy is done, and allocates the stage if it is new.
cl_int hb_await_stage(hb_memory *memory, hb_stage *stage);
// Makes `*kept` another reference to the event.
cl_int hb_keep_event(cl_event event, cl_event *kept);

#endif
