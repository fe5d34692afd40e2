#include "compat/host_blas/offload.h"

#include "base/integers.h"
#include "base/threads.h"
#include "compat/host_blas/gain.h"
#include "compat/host_blas/pipeline.h"
#include "compat/host_blas/settings.h"
#include "compat/host_blas/system.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LARGE_TILE = 2048,
    MOST_COPY_THREADS = 8,
    MOST_FAILURES = 3, // in a row, after which a device is left alone
    MOST_LAG = 4       // of a device behind the fastest; a slower one would hold up the last tiles
};

// Calls take turns with the devices. A child process cannot use its parent's OpenCL, and may have
// been forked while the lock was held.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_forked;
static _Thread_local bool
    is_inside; // the system's BLAS may call its own routines through this library

static void note_fork(void) { is_forked = true; }
static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

typedef struct {
    hb_work work;
    int count;
    hb_device *devices[HB_MOST_DEVICES];
} team;

static double rate_of(const hb_device *device, const hb_call *call) {
    return device->failures < MOST_FAILURES
               ? device->rates[cg_real_type(call->blas.type) == CLGEMM_F64]
               : 0;
}

// Gives their multiply-adds a second.
static double choose_devices(const hb_call *call, team *t) {
    int count = 0;
    hb_device *all = hb_devices(&count);
    double fastest = 0;
    double together = 0;
    for (int i = 0; i < count; i++) fastest = fmax(fastest, rate_of(&all[i], call));
    for (int i = 0; i < count; i++) {
        double rate = rate_of(&all[i], call);
        if (rate == 0 || (hb_settings_get()->device_count == 0 && rate * MOST_LAG < fastest))
            continue;
        t->devices[t->count++] = &all[i];
        together += rate;
    }
    return together;
}

// A call of only a few large tiles takes smaller ones, so that its copies overlap its arithmetic.
static int64_t usual_tile(const hb_call *call) {
    hb_tiling large = hb_tiling_of(call, LARGE_TILE);
    int64_t given = hb_settings_get()->tile;
    if (given != HB_UNSET) return cg_round_up(given, HB_GRAIN);
    return large.rows.count * large.cols.count >= 4 ? LARGE_TILE : LARGE_TILE / 2;
}

static bool cut_into_tiles(const hb_call *call, team *t) {
    const hb_settings *settings = hb_settings_get();
    hb_work *work = &t->work;
    int64_t buffer_bytes = CG_HUGE;
    int64_t memory_bytes = CG_HUGE;
    for (int i = 0; i < t->count; i++) {
        buffer_bytes = cg_min(buffer_bytes, t->devices[i]->buffer_bytes);
        memory_bytes = cg_min(memory_bytes, t->devices[i]->memory_bytes);
    }
    // A buffer may be up to twice as large as its tile.
    int64_t side = usual_tile(call);
    while (side > HB_GRAIN && cg_bytes_of(call->blas.type, 2 * side * side) > buffer_bytes)
        side = cg_round_up(side / 2, HB_GRAIN);
    work->tiling = hb_tiling_of(call, side);
    work->strips = hb_list_strips(
        &work->tiling, cg_min(memory_bytes / hb_tile_bytes(&work->tiling), HB_MOST_SLOTS),
        &work->strip_count);
    work->threads =
        (int)(settings->threads != HB_UNSET
                  ? settings->threads
                  : cg_min(cg_max(sysconf(_SC_NPROCESSORS_ONLN) / t->count, 1), MOST_COPY_THREADS));
    return work->strips != NULL;
}

static clgemm_status run_member(void *subject, int index) {
    team *t = subject;
    hb_device *device = t->devices[index];
    int64_t tiles = 0;
    cl_int code = hb_run_on_device(device, &t->work, &tiles);
    device->failures = code == CL_SUCCESS ? 0 : device->failures + 1;
    if (code != CL_SUCCESS) hb_log("device %d failed with OpenCL error %d", device->number, code);
    const clgemm_blas_call *blas = &t->work.tiling.call.blas;
    hb_log("%c%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 ": device %d made %" PRId64 " tiles",
           cg_blas_letter(blas->type), cg_routine_name(blas->routine), blas->m, blas->n,
           t->work.tiling.depth.length, device->number, tiles);
    return CLGEMM_SUCCESS;
}

// False if the devices were not tried.
static bool run_on_devices(const hb_call *call, team *t) {
    double rate = choose_devices(call, t);
    if (t->count == 0) hb_log("no device can take the call, so the system's BLAS does");
    if (t->count == 0 || !hb_gains(call, rate) || !cut_into_tiles(call, t)) return false;
    int members = (int)cg_min(t->count, t->work.strip_count);
    cg_in_parallel(members, members, run_member, t, NULL);
    return true;
}

// Whatever a failure has left undone is still as the caller gave it.
static void finish_on_system(const hb_work *work) {
    int64_t tiles = 0;
    for (const hb_strip *strip = work->strips; strip < work->strips + work->strip_count; strip++) {
        hb_call step;
        for (int64_t tile = strip->done; tile < strip->length; tile++, tiles++)
            for (int64_t number = 0; hb_step_of(&work->tiling, strip, tile, number, &step);
                 number++)
                hb_run_on_system(&step);
    }
    if (tiles) hb_log("the system's BLAS made %" PRId64 " tiles", tiles);
}

// A driver's compiler raises floating-point exceptions, which the caller may trap or report.
static bool offload(const hb_call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    team t = {0};
    fenv_t environment;
    pthread_once(&once, watch_forks);
    feholdexcept(&environment);
    pthread_mutex_lock(&lock);
    bool was_tried = run_on_devices(call, &t);
    pthread_mutex_unlock(&lock);
    fesetenv(&environment);
    if (was_tried) finish_on_system(&t.work);
    free(t.work.strips);
    return was_tried;
}

bool hb_offload(hb_call call, const void *alpha, const void *beta) {
    if (!hb_might_gain(&call) || is_inside || is_forked) return false;
    hb_set_scalars(&call, alpha, beta);
    if (!hb_normalise(&call)) return false;
    if (!hb_simplify(&call)) return true;
    if (!hb_might_gain(&call)) return false;
    is_inside = true;
    // Loading a driver is slow, and needless if the copies alone would take too long.
    bool is_done = hb_gains(&call, HUGE_VAL) && offload(&call);
    is_inside = false;
    return is_done;
}
