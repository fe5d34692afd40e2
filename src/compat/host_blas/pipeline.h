// One device's share of a call. Tiles go up, are multiplied and come back on three queues at once.
#ifndef CLGEMM_COMPAT_HOST_BLAS_PIPELINE_H
#define CLGEMM_COMPAT_HOST_BLAS_PIPELINE_H

#include "compat/host_blas/devices.h"
#include "compat/host_blas/tiles.h"

#include <stdatomic.h>

typedef struct {
    hb_tiling tiling;
    hb_strip *strips;
    int64_t strip_count;
    _Atomic int64_t next_strip;
    int threads; // for each device's copies on the host
} hb_work;

// Takes strips until none is left or something fails. The caller's memory gets a tile only once it
// has come back whole, and each strip counts those; `tiles` gets their number.
cl_int hb_run_on_device(hb_device *device, hb_work *work, int64_t *tiles);

#endif
