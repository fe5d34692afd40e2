// What the environment says. It is read once.
#ifndef CLGEMM_COMPAT_HOST_BLAS_SETTINGS_H
#define CLGEMM_COMPAT_HOST_BLAS_SETTINGS_H

#include "base/error.h"

enum { HB_MOST_DEVICES = 16, HB_UNSET = -1 };

typedef struct {
    int64_t threshold, tile, memory_mib, threads; // each may be HB_UNSET
    int device_count;                             // 0 if none is named
    int64_t devices[HB_MOST_DEVICES];
    bool is_verbose;
} hb_settings;

const hb_settings *hb_settings_get(void);
// Writes a line to standard error, with CLGEMM_VERBOSE.
void hb_log(const char *format, ...) CG_PRINTF(1);

#endif
