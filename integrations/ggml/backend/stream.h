// What ggml calls a back end: one user's graphs on a device.
#ifndef GGML_CLGEMM_STREAM_H
#define GGML_CLGEMM_STREAM_H

#include "backend/device.h"

ggml_backend_t stream_create(Device *device);

#endif
