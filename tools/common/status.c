#include "common/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static bool progress_shown;

tool_status tool_library(clgemm_status status) {
    if (status == CLGEMM_SUCCESS) return TOOL_OK;
    tool_set_error("%s", clgemm_last_error());
    return status == CLGEMM_UNSUPPORTED ? TOOL_UNSUPPORTED : TOOL_FAILED;
}

tool_status tool_opencl(cl_int code, const char *call) {
    if (code == CL_SUCCESS) return TOOL_OK;
    bool is_full = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return TOOL_FAIL("%s failed with OpenCL error %d%s", call, (int)code,
                     is_full ? " (out of memory)" : "");
}

void tool_progress(const char *format, ...) {
    if (!isatty(STDERR_FILENO)) return;
    char line[80]; // a line that wraps could not be erased
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    fflush(stdout);
    fprintf(stderr, "\r%s\033[K", line);
    progress_shown = true;
}

void tool_progress_clear(void) {
    if (progress_shown) fputs("\r\033[K", stderr);
    progress_shown = false;
}

double tool_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
